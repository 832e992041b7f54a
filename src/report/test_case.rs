//! A report's result as test cases. One fails only if it fails the command.

use super::doc::{Block, Doc};
use super::format::terminal;
use crate::pipeline::Status;

/// How many calls a failure's body lists, and how many failing calls are shown with their text.
pub(crate) const LIST_CAP: usize = 100;

#[derive(Debug, Clone)]
pub(crate) struct Test {
    pub suite: &'static str,
    pub name: String,
    pub verdict: Verdict,
    /// Further lines for the body of a failure.
    pub details: Vec<String>,
}

#[derive(Debug, Clone)]
pub(crate) enum Verdict {
    Passed,
    /// Wrong, but no check fails for it.
    Tolerated(String),
    Failed(String),
    Undecided(String),
}

impl Test {
    pub(crate) fn new(suite: &'static str, name: &str, verdict: Verdict) -> Self {
        Self {
            suite,
            name: name.into(),
            verdict,
            details: Vec::new(),
        }
    }

    /// One case for a whole report, with the rest of the report as its body.
    pub(crate) fn of_verdict(status: Status, doc: &Doc) -> Self {
        let words = doc.verdict().to_owned();
        let verdict = match status {
            Status::Pass => Verdict::Passed,
            Status::Unchecked => Verdict::Tolerated(words),
            Status::Fail => Verdict::Failed(words),
            Status::Incomplete => Verdict::Undecided(words),
        };
        let rest = doc
            .blocks
            .iter()
            .filter(|block| !matches!(block, Block::Verdict(..)));
        Self {
            details: rest.flat_map(terminal::plain_lines).collect(),
            ..Self::new("checks", "verdict", verdict)
        }
    }
}
