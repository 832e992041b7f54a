//! Adds calls to a dataset: from agents' transcripts, from the hook's log, and from other people's sets.

mod activity;
mod intake;
mod logs;
mod options;
mod sources;
mod tally;
mod transcripts;

pub(crate) use activity::Activity;
pub(crate) use options::ImportOptions;
pub(crate) use tally::Import;

use crate::agent::Agent;
use crate::error::{Error, Result};
use intake::Intake;
use sources::Sources;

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
