use crate::error::{Error, Result};
use crate::pipeline::Status;

/// Write each call in other wordings that do the same
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  guard-eval reword calls.jsonl")]
pub struct Args {}

impl Args {
    pub fn execute(self) -> Result<Status> {
        Err(Error::usage("this command is not built yet"))
    }
}
