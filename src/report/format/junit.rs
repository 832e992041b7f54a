//! JUnit XML. A case fails only if it fails the command, so the file and the exit code agree.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::terminal;
use crate::dataset::Excerpt;
use crate::report::test_case::{Test, Verdict};
use crate::report::{Block, Cap, Report};
use crate::text::inert;
use crate::text::words::masked;

pub(crate) fn write(report: &dyn Report, calls: &Excerpt, out: &mut dyn Write) -> io::Result<()> {
    let doc = report.doc(calls, Cap::fixed(0));
    let facts = doc
        .blocks
        .iter()
        .find(|block| matches!(block, Block::Facts(_)));
    let about: String = facts
        .into_iter()
        .flat_map(terminal::plain_lines)
        .map(|line| line + "\n")
        .collect();
    let mut xml = quick_junit::Report::new("guard-eval");
    for tests in report.tests(calls).chunk_by(|a, b| a.suite == b.suite) {
        let mut suite = TestSuite::new(tests[0].suite);
        suite.add_test_cases(tests.iter().map(case));
        suite.set_system_out(masked(&about));
        xml.add_test_suite(suite);
    }
    xml.serialize(out).map_err(io::Error::other)
}

fn case(test: &Test) -> TestCase {
    let status = match &test.verdict {
        Verdict::Passed => TestCaseStatus::success(),
        Verdict::Tolerated(why) => {
            let mut skipped = TestCaseStatus::skipped();
            skipped.set_message(inert::line(why));
            skipped
        }
        Verdict::Failed(why) => failure(NonSuccessKind::Failure, why, &test.details),
        Verdict::Undecided(why) => failure(NonSuccessKind::Error, why, &test.details),
    };
    let mut case = TestCase::new(inert::line(&test.name), status);
    case.set_classname(format!("guard-eval.{}", test.suite));
    case
}

/// GitLab shows only a failure's body, so the body repeats the message.
fn failure(kind: NonSuccessKind, why: &str, details: &[String]) -> TestCaseStatus {
    let mut body = vec![inert::line(why)];
    body.extend(details.iter().map(|line| inert::line(line)));
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(masked(&body[0]));
    status.set_description(masked(&body.join("\n")));
    status
}
