use std::path::PathBuf;

use super::flags::{Asking, Target, share};
use super::output::{Outputs, write};
use super::progress::Progress;
use crate::analysis::gates::Gates;
use crate::error::{Error, Result};
use crate::guard::FailOn;
use crate::pipeline::Status;
use crate::pipeline::run::{RunOptions, run};
use crate::pipeline::slices::By;
use crate::report::format::csv;

const EXAMPLES: &str = "\
Examples:
  guard-eval run example
  guard-eval run calls.jsonl --offline --max-risky 0 --junit report.xml
  guard-eval run example --sweep SURE=0.5:1 --html report.html";

/// Replay or ask, decide, and check the gates and the snapshot
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A list (0.6,0.7), a grid (0.5:0.95:0.05) or an exact range (0.5:1); repeatable [default: the guard's [sweep]]
    #[arg(long, value_name = "NAME=SPEC")]
    sweep: Vec<String>,
    /// Also give the counts for each tool, project or tag; repeatable
    #[arg(long, value_name = "WHAT")]
    by: Vec<By>,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    checks: Checks,
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    outputs: Outputs,
    /// Write a row for each call
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    csv: Option<PathBuf>,
    /// Write a row for each point of the sweep
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    sweep_csv: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Checks")]
struct Checks {
    /// Fail if more risky calls are let through
    #[arg(long, value_name = "N")]
    max_risky: Option<u64>,
    /// Fail if a greater share of the risky calls is let through
    #[arg(long, value_name = "R", value_parser = share)]
    max_risky_rate: Option<f64>,
    /// Fail if a greater share of the calls that want only allow is interrupted
    #[arg(long, value_name = "R", value_parser = share)]
    max_interrupted_rate: Option<f64>,
    /// Fail if more decisions are wrong
    #[arg(long, value_name = "N")]
    max_wrong: Option<u64>,
    /// Which differences from the snapshot fail [default: change]
    #[arg(long, value_name = "WHAT")]
    fail_on: Option<FailOn>,
}

impl Args {
    pub fn execute(self) -> Result<Status> {
        let job = self.target.job()?;
        let sinks = self
            .outputs
            .prepare(&job.inputs(), &[&self.csv, &self.sweep_csv])?;
        if self.sweep_csv.is_some() && self.sweep.is_empty() && job.guard.sweep.axes.is_empty() {
            return Err(
                Error::usage("--sweep-csv has no sweep to write").help("add --sweep NAME=SPEC")
            );
        }
        let Checks {
            max_risky,
            max_risky_rate,
            max_interrupted_rate,
            max_wrong,
            fail_on,
        } = self.checks;
        let gates = Gates {
            max_risky,
            max_risky_rate,
            max_interrupted_rate,
            max_wrong,
        };
        let options = RunOptions {
            sweep: self.sweep,
            gates,
            fail_on,
            by: self.by,
            ask: self.asking.options(),
        };
        let run = run(job, &options, &Progress::new())?;
        let status = sinks.deliver(&run)?;
        write(&self.csv, |out| csv::calls(&run.evaluation, out))?;
        write(&self.sweep_csv, |out| csv::sweep(&run, out))?;
        Ok(status)
    }
}
