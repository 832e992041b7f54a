//! Adds calls to a dataset: from agents' transcripts, from the hook's log, and from other people's sets.

mod activity;
mod intake;
mod logs;
mod sources;
mod transcripts;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) use activity::Activity;

use crate::agent::{Agent, Skip};
use crate::dataset::Conversion;
use crate::error::{Error, Result};
use intake::Intake;
use sources::Sources;

/// What to import, and where to.
#[derive(Debug, Clone, Default)]
pub(crate) struct ImportOptions {
    /// Transcripts, logs and other people's sets, or folders to search for them.
    pub paths: Vec<PathBuf>,
    /// The dataset. The calls that are in it stay as they are.
    pub output: PathBuf,
    /// Where another set keeps its fields, and what it calls its labels.
    pub conversion: Conversion,
    /// The guard whose `[eval]` table may name the dataset's recording.
    pub guard: Option<PathBuf>,
    /// The recording for logged answers. The default is the one that `run` would read.
    pub answers: Option<PathBuf>,
}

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
    fn skip(&mut self, cause: Skip, path: &Path, line: Option<usize>) {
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

/// Adds the calls at or below `options.paths` to the dataset `options.output`.
pub(crate) fn import(options: &ImportOptions) -> Result<Import> {
    let sources = Sources::find(options)?;
    let mut intake = Intake::open(&options.output)?;
    intake.import.skipped_paths = sources.skipped;
    // Logs come first. Where a transcript has the same call, the log has it as the hook saw it.
    logs::import(&sources.logs, options, &mut intake)?;
    transcripts::import(&sources.transcripts, &mut intake)?;
    intake.convert(&sources.sets, &options.conversion)?;
    let import = intake.finish()?;
    if import.added + import.duplicates + import.activity.calls == 0 {
        return Err(nothing_found(&import));
    }
    Ok(import)
}

fn nothing_found(import: &Import) -> Error {
    let files = import.transcripts + import.logs + import.converted_sets;
    let mut message = format!("no tool call was found (files read: {files})");
    if let Some(skipped) = import.left_out().first() {
        message = format!("{message}; {skipped}");
    }
    if import.converted_sets > 0 {
        return Error::input(message);
    }
    let folders = Agent::ALL.map(|agent| agent.transcripts_folder());
    Error::input(message).help(format!(
        "agents keep their transcripts in {}",
        folders.join(", ")
    ))
}
