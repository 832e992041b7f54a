use std::time::Duration;

use super::flags::{Target, concurrency, positive};
use super::output::Outputs;
use super::progress::Progress;
use crate::agent::{Agent, HOOK_TIMEOUT};
use crate::error::Result;
use crate::pipeline::Status;
use crate::pipeline::verify::verify;
use crate::subject::program::{Program, ProgramOptions};

const EXAMPLES: &str = "\
Examples:
  guard-eval verify -- python3 hooks/wity_guard.py
  guard-eval verify example -- guard-eval hook

To score or gate a hook that has no guard file, use `guard-eval run --program`.";

/// Check that a hook program decides as the guard file does
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Seconds before the hook is stopped
    #[arg(long, value_name = "S", default_value_t = HOOK_TIMEOUT.as_secs_f64(), value_parser = positive)]
    timeout: f64,
    /// Hooks at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = concurrency)]
    concurrency: Option<usize>,
    /// Run the hook in the real project and home, where its writes stay
    #[arg(long)]
    no_sandbox: bool,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    outputs: Outputs,
    /// The hook program and its arguments
    #[arg(last = true, required = true, value_name = "CMD", help_heading = None)]
    command: Vec<String>,
}

impl Args {
    pub(crate) fn execute(self) -> Result<Status> {
        let plan = self.target.plan()?;
        let sinks = self.outputs.prepare(&plan.files(), &[])?;
        let program = Program::from_words(&self.command, Agent::default())?;
        let options = ProgramOptions {
            concurrency: self.concurrency,
            timeout: Some(Duration::from_secs_f64(self.timeout)),
            no_sandbox: self.no_sandbox,
        };
        let verification = verify(plan, &program, &options, &Progress::new())?;
        sinks.deliver(&verification, &verification.scored.dataset)
    }
}
