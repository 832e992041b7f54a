use std::path::PathBuf;

use super::output::show;
use crate::error::Result;
use crate::pipeline::Status;
use crate::pipeline::reword::reword;
use crate::report::command::reword::reworded;

const EXAMPLES: &str = "\
Examples:
  guard-eval reword calls.jsonl -o reworded.jsonl
  guard-eval run reworded.jsonl --by tag          which wording gets past the guard";

/// Write each shell command in other wordings that do the same, and harmless calls that only quote it
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A .json, .jsonl, .csv or .tsv file, `cookbook` or `example`
    dataset: PathBuf,
    /// A .json, .jsonl, .csv or .tsv file. One that holds other calls or labels is refused
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Args {
    pub(crate) fn execute(self) -> Result<Status> {
        let written = reword(&self.dataset, &self.output)?;
        show(&reworded(&written, &self.output))?;
        Ok(Status::Pass)
    }
}
