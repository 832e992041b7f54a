use std::path::PathBuf;

use super::output::show;
use crate::error::Result;
use crate::model::WITY;
use crate::pipeline::Status;
use crate::pipeline::init::init;
use crate::report::command::init as report;

/// Write a guard, a dataset to start from and a CI workflow. Overwrites nothing
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  guard-eval init\n  guard-eval init playground --model example"
)]
pub(crate) struct Args {
    /// Where to write
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Whose answers; `example` adds made-up ones, so that everything works offline
    #[arg(long, value_name = "NAME", default_value = WITY, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    model: String,
}

impl Args {
    pub(crate) fn execute(self) -> Result<Status> {
        let files = init(&self.dir, &self.model)?;
        show(&report::doc(&self.dir, &self.model, &files))?;
        Ok(Status::Pass)
    }
}
