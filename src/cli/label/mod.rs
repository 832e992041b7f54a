use crate::error::{Error, Result};
use crate::pipeline::Status;

/// Label calls, the most useful first
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  guard-eval label calls.jsonl")]
pub struct Args {}

impl Args {
    pub fn execute(self) -> Result<Status> {
        Err(Error::usage("this command is not built yet"))
    }
}
