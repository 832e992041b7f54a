//! What an import counts, for its report.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Activity;
use crate::agent::Skip;

/// What an import read, and what became of it.
#[derive(Debug, Default)]
pub(crate) struct Import {
    pub transcripts: usize,
    pub logs: usize,
    pub converted_sets: usize,
    pub added: usize,
    /// Calls that the dataset had before.
    pub kept: usize,
    pub duplicates: usize,
    /// Added calls that have no label.
    pub unlabelled: usize,
    /// Added calls that the developer refused.
    pub refused: usize,
    /// Added calls that masking changed.
    pub masked: usize,
    /// Rows that may hold a call and gave none, by cause.
    pub skipped_rows: BTreeMap<Skip, SkippedRows>,
    /// Rows with no prompt or call, such as what a tool returned.
    pub other_rows: usize,
    /// A sentence on each file or folder that was found and not read.
    pub skipped_paths: Vec<String>,
    /// What the logs say that the hook did.
    pub activity: Activity,
    /// Where logged answers go, if any log had one.
    pub recording: Option<PathBuf>,
    pub answers_filed: usize,
    /// The guard that `run` would use, if the latest logged answer is not to its model and questions.
    pub unanswered_guard: Option<String>,
}

#[derive(Debug)]
pub(crate) struct SkippedRows {
    pub count: usize,
    /// The file of the first, and its line if that is known.
    pub first: String,
}

impl Import {
    pub(super) fn skip(&mut self, cause: Skip, path: &Path, line: Option<usize>) {
        let rows = self.skipped_rows.entry(cause).or_insert_with(|| {
            let line = line.map(|line| format!(":{line}")).unwrap_or_default();
            let first = format!("{}{line}", path.display());
            SkippedRows { count: 0, first }
        });
        rows.count += 1;
    }

    /// A sentence on each kind of row, and on each path, that was not imported.
    pub(crate) fn left_out(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for (cause, SkippedRows { count, first }) in &self.skipped_rows {
            let more = match count - 1 {
                0 => String::new(),
                others => format!(" and {others} more"),
            };
            sentences.push(format!("{first}{more}: {}", cause.describe()));
        }
        sentences.extend(self.skipped_paths.iter().cloned());
        sentences
    }
}
