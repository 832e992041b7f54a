//! What may be at a report's path already: an earlier report, which must not outlive a failed run,
//! or someone's work, which no report may replace.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::dataset::looks_like_dataset;
use crate::error::{Error, Result};
use crate::report::command::compare;
use crate::report::format::{csv, markdown};
use crate::snapshot;
use crate::text::Source;

const REPORT_FLAGS: [&str; 6] = [
    "--json",
    "--markdown",
    "--junit",
    "--html",
    "--csv",
    "--sweep-csv",
];
/// Enough of a file's start to tell what it is.
const START_BYTES: u64 = 64 << 10;

/// The report files that a command line names.
#[derive(Debug)]
pub struct ReportFiles {
    named: Vec<PathBuf>,
    emptied: Vec<PathBuf>,
}

impl ReportFiles {
    /// Empties the earlier reports at the named paths, so that not even a kill leaves a stale pass behind.
    /// The words are searched, not parsed, because a command line with a mistake in it needs this too.
    pub fn clear(arguments: &[OsString]) -> Self {
        let mut named = Vec::new();
        for (at, word) in arguments
            .iter()
            .take_while(|word| *word != "--")
            .enumerate()
        {
            let word = word.to_string_lossy();
            match word.split_once('=') {
                Some((flag, path)) if REPORT_FLAGS.contains(&flag) => {
                    named.push(PathBuf::from(path))
                }
                None if REPORT_FLAGS.contains(&&*word) => {
                    named.extend(arguments.get(at + 1).map(PathBuf::from))
                }
                _ => {}
            }
        }
        // Through such a name, a shell may be appending to a file that holds other runs' reports.
        named.retain(|path| path != "-" && !path.starts_with("/dev") && !path.starts_with("/proc"));
        let mut emptied = Vec::new();
        for path in &named {
            if is_report(path) && std::fs::write(path, "").is_ok() {
                emptied.push(path.clone());
            }
        }
        Self { named, emptied }
    }

    /// Removes the reports after an error, also one that was written before the error came.
    pub fn remove(self) {
        for path in self.named {
            if self.emptied.contains(&path) || is_report(&path) {
                _ = path.canonicalize().and_then(std::fs::remove_file);
            }
        }
    }
}

/// Refuses a path that holds a dataset, a guard, a recording or a snapshot.
pub fn refuse_stored_work(path: &Path) -> Result<()> {
    let Some(kind) = stored_kind(path) else {
        return Ok(());
    };
    Err(
        Error::usage(format!("this is {kind}, and a report would overwrite it"))
            .at(path.display())
            .help("this flag names a file to write. A dataset to read goes first, with no flag"),
    )
}

fn stored_kind(path: &Path) -> Option<&'static str> {
    let start = start_of(path).filter(|start| !start.is_empty() && !starts_a_report(start))?;
    let has_line = |prefix: &str| {
        start
            .lines()
            .any(|line| line.trim_start().starts_with(prefix))
    };
    let is_toml = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    if snapshot::is_snapshot(&start) {
        Some("a snapshot")
    } else if has_line("{\"v\":") {
        Some("a recording")
    } else if is_toml || has_line("otherwise") || has_line("[[rules]]") {
        Some("a guard file")
    } else if looks_like_dataset(path) {
        Some("a dataset")
    } else {
        None
    }
}

fn is_report(path: &Path) -> bool {
    start_of(path).is_some_and(|start| starts_a_report(&start))
}

fn starts_a_report(start: &str) -> bool {
    let first_line = start.lines().next().unwrap_or_default();
    let is_json = start.starts_with("{\"version\":1,\"status\":");
    let is_junit = start.starts_with("<?xml") && start.contains("<testsuites name=\"guard-eval\"");
    let is_page = start.starts_with("<!doctype html>") && start.contains("<title>guard-eval");
    // A table that someone has added a column to is theirs now, so both of its ends must be ours.
    let is_calls = first_line.starts_with(&csv::CALL_COLUMNS.join(","))
        && first_line.ends_with(",guard,model,source");
    let is_sweep =
        first_line.contains(&csv::SWEEP_COLUMNS.join(",")) && first_line.ends_with(",guard,model");
    let is_comparison = first_line.starts_with(compare::CSV_START);
    is_comparison
        || is_json
        || is_junit
        || is_page
        || is_calls
        || is_sweep
        || start.starts_with(markdown::TITLE)
}

/// A pipe or a device has no start, since reading it would wait or use it up.
fn start_of(path: &Path) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    let source = Source::open(path).ok()?;
    let mut buffer = Vec::new();
    let start = source.bytes(0, START_BYTES, &mut buffer).ok()?;
    Some(String::from_utf8_lossy(start).into_owned())
}
