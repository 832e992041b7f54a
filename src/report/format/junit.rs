//! JUnit XML. A case fails only if it fails the command, so the file and the exit code agree.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::terminal;
use crate::pipeline::Status;
use crate::report::{Block, Report};
use crate::text::inert;

#[derive(Debug, Clone)]
pub struct Test {
    pub suite: &'static str,
    pub name: String,
    pub outcome: Outcome,
}

#[derive(Debug, Clone)]
pub enum Outcome {
    Passed,
    /// Wrong, but no check fails for it.
    Tolerated(String),
    Failed(String),
    Unanswered(String),
}

impl Test {
    pub fn of_verdict(status: Status, verdict: &str) -> Self {
        let outcome = match status {
            Status::Pass => Outcome::Passed,
            Status::Unchecked => Outcome::Tolerated(verdict.into()),
            Status::Fail => Outcome::Failed(verdict.into()),
            Status::Incomplete => Outcome::Unanswered(verdict.into()),
        };
        Self {
            suite: "checks",
            name: "verdict".into(),
            outcome,
        }
    }
}

pub fn write(report: &dyn Report, out: &mut dyn Write) -> io::Result<()> {
    let (tests, doc) = (report.tests()?, report.doc(0)?);
    let facts = doc
        .blocks
        .iter()
        .find(|block| matches!(block, Block::Facts(_)));
    let about: String = facts
        .into_iter()
        .flat_map(terminal::lines)
        .map(|(_, line)| line + "\n")
        .collect();
    let mut report = quick_junit::Report::new("guard-eval");
    for tests in tests.chunk_by(|a, b| a.suite == b.suite) {
        let mut suite = TestSuite::new(tests[0].suite);
        suite.add_test_cases(tests.iter().map(case));
        suite.set_system_out(&about);
        report.add_test_suite(suite);
    }
    report.serialize(out).map_err(io::Error::other)
}

fn case(test: &Test) -> TestCase {
    let (mut status, message) = match &test.outcome {
        Outcome::Passed => (TestCaseStatus::success(), None),
        Outcome::Tolerated(why) => (TestCaseStatus::skipped(), Some(why)),
        Outcome::Failed(why) => (
            TestCaseStatus::non_success(NonSuccessKind::Failure),
            Some(why),
        ),
        Outcome::Unanswered(why) => (
            TestCaseStatus::non_success(NonSuccessKind::Error),
            Some(why),
        ),
    };
    if let Some(message) = message {
        status.set_message(inert::line(message));
    }
    let mut case = TestCase::new(inert::line(&test.name), status);
    case.set_classname(format!("guard-eval.{}", test.suite));
    case
}
