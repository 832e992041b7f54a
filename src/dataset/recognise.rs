//! Tells guard-eval's own reports from users' files, which may have the same names and formats.
//!
//! The marks are spelled out here because every release's reports must stay recognisable.

use std::path::Path;

use serde_json::{Map, Value};

use crate::error::Result;
use crate::text::Source;

/// Enough of a file's start to tell what it is.
const START_BYTES: u64 = 64 << 10;
const STATUSES: [&str; 4] = ["pass", "fail", "incomplete", "unchecked"];

/// What is at a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Occupant {
    /// No file, a blank one, a pipe or a device.
    Nothing,
    Report,
    /// Any other file, and one that can't be read.
    UsersFile,
}

impl Occupant {
    pub(crate) fn of(path: &Path) -> Self {
        // Reading a pipe or a device would wait or use it up.
        if !path.is_file() {
            return Self::Nothing;
        }
        Self::of_file(path).unwrap_or(Self::UsersFile)
    }

    fn of_file(path: &Path) -> Result<Self> {
        let source = Source::open(path)?;
        let mut buffer = Vec::new();
        let start = String::from_utf8_lossy(source.bytes(0, START_BYTES, &mut buffer)?);
        Ok(if source.size() <= START_BYTES && start.trim().is_empty() {
            Self::Nothing
        } else if starts_a_report(&start) {
            Self::Report
        } else {
            Self::UsersFile
        })
    }
}

fn starts_a_report(start: &str) -> bool {
    let is_junit = start.starts_with("<?xml") && start.contains("<testsuites name=\"guard-eval\"");
    let is_page = start.starts_with("<!doctype html>") && start.contains("<title>guard-eval");
    is_junit || is_page || is_json(start) || is_markdown(start) || is_table(start)
}

fn is_json(start: &str) -> bool {
    if let Some(rest) = start.strip_prefix("{\"version\":1,\"status\":\"") {
        return rest
            .split_once('"')
            .is_some_and(|(status, _)| STATUSES.contains(&status));
    }
    // The two reports of `label` have no status.
    let is_queue = ["picked", "random", "review"]
        .iter()
        .any(|order| start.starts_with(&format!("{{\"order\":\"{order}\",\"next\":[")));
    let is_one_label = serde_json::from_str::<Map<String, Value>>(start)
        .is_ok_and(|object| object.keys().eq(["id", "want", "was"]));
    is_queue || is_one_label
}

fn is_markdown(start: &str) -> bool {
    let first_line = start.lines().next().unwrap_or_default();
    // The reports of `coverage` and `explain` have no verdict, and so no title.
    let is_coverage =
        first_line.starts_with("The dataset notices ") && first_line.contains(" to the rules.");
    let is_explanation = first_line.contains(", got ") && start.contains("\n### State\n");
    first_line.starts_with("## guard-eval: ") || is_coverage || is_explanation
}

/// A table that someone has added a column to is theirs now, so both of its ends must be ours.
fn is_table(start: &str) -> bool {
    let header = start.lines().next().unwrap_or_default();
    let is_calls = header.starts_with("id,want,got,rule,reasons,tool,call,")
        && header.ends_with(",guard,model,source");
    let is_sweep = header.contains("risky_let_through,wrong,interrupted,")
        && header.ends_with(",unanswered,guard,model");
    let is_comparison =
        header.starts_with("contender,by,slice,") && header.ends_with(",cost_per_1000");
    is_calls || is_sweep || is_comparison
}
