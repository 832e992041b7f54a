use std::path::PathBuf;

use super::output::show;
use crate::error::Result;
use crate::pipeline::Status;
use crate::pipeline::import::import;
use crate::report::imported;

/// Turn Claude Code transcripts into a dataset ready for labelling
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  guard-eval import ~/.claude/projects -o calls.csv")]
pub struct Args {
    /// Transcripts, or folders to search for them
    #[arg(required = true)]
    path: Vec<PathBuf>,
    /// A .json, .jsonl, .csv or .tsv file. Calls already in it stay as they are
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Args {
    pub fn execute(self) -> Result<Status> {
        show(&imported(&import(&self.path, &self.output)?, &self.output)).map(|()| Status::Pass)
    }
}
