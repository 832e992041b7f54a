//! What may be at a report's path already: an earlier report, which must not outlive a failed run,
//! or someone's work, which no report may replace.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::dataset::Occupant;
use crate::error::{Error, Result};

const REPORT_FLAGS: [&str; 6] = [
    "--json",
    "--markdown",
    "--junit",
    "--html",
    "--csv",
    "--sweep-csv",
];

/// The report files that a command line names.
#[derive(Debug)]
pub(crate) struct ReportFiles {
    named: Vec<PathBuf>,
    emptied: Vec<PathBuf>,
}

impl ReportFiles {
    /// Empties the earlier reports at the named paths, so that not even a kill leaves a stale pass behind.
    /// The words are searched, not parsed, because a command line with a mistake in it needs this too.
    pub(crate) fn clear(arguments: &[OsString]) -> Self {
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
    pub(crate) fn remove(self) {
        for path in self.named {
            if self.emptied.contains(&path) || is_report(&path) {
                _ = path.canonicalize().and_then(std::fs::remove_file);
            }
        }
    }
}

/// Refuses a path that holds anything but an earlier report. Data comes in too many shapes to list.
pub(crate) fn refuse_users_file(path: &Path) -> Result<()> {
    if Occupant::of(path) != Occupant::UsersFile {
        return Ok(());
    }
    Err(
        Error::usage("this file is not a guard-eval report, and a report would overwrite it")
            .at(path.display())
            .help(
                "this flag names a file to write: name another, or delete this one first. \
                 A dataset to read goes first, with no flag",
            ),
    )
}

fn is_report(path: &Path) -> bool {
    Occupant::of(path) == Occupant::Report
}
