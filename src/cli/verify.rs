use std::time::Duration;

use super::flags::{Target, concurrency, positive};
use super::output::Outputs;
use super::progress::Progress;
use crate::error::Result;
use crate::pipeline::hook::TIMEOUT;
use crate::pipeline::verify::{VerifyOptions, verify};
use crate::pipeline::{Status, replay};

const EXAMPLES: &str = "\
Examples:
  guard-eval verify -- python3 hooks/wity_guard.py
  guard-eval verify example -- guard-eval hook";

/// Run any hook program over the dataset, and compare it with the guard
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Seconds before the hook is stopped
    #[arg(long, value_name = "S", default_value_t = TIMEOUT.as_secs_f64(), value_parser = positive)]
    timeout: f64,
    /// Hooks at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = concurrency)]
    concurrency: Option<usize>,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    outputs: Outputs,
    /// The hook program and its arguments
    #[arg(last = true, required = true, value_name = "CMD", help_heading = None)]
    command: Vec<String>,
}

impl Args {
    pub fn execute(self) -> Result<Status> {
        let plan = self.target.plan()?;
        let sinks = self.outputs.prepare(&plan.files(), &[])?;
        let options = VerifyOptions {
            command: self.command,
            timeout: Duration::from_secs_f64(self.timeout),
            concurrency: self.concurrency.unwrap_or_else(rayon::current_num_threads),
        };
        let verification = verify(replay(plan)?, &options, &Progress::new())?;
        sinks.deliver(&verification, &verification.scored.dataset)
    }
}
