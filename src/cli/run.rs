use std::io::{self, Write};
use std::path::PathBuf;

use super::checks::Checks;
use super::flags::{Asking, Slicer, TargetWithSnapshot, parsed};
use super::output::{Outputs, write};
use super::programs::ProgramFlags;
use super::progress::Progress;
use crate::error::{Error, Result};
use crate::guard::SweepSpec;
use crate::pipeline::run::{RunOptions, run};
use crate::pipeline::{Scored, Status};
use crate::report::format::csv;

const EXAMPLES: &str = "\
Examples:
  guard-eval run example
  guard-eval run example --setup .
  guard-eval run calls.jsonl --offline --max-risky 0 --junit report.xml
  guard-eval run example --sweep SURE=0.5:1 --html report.html";

/// Measure a guard, and check its gates and its snapshot
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A list (0.6,0.7), a grid (0.5:0.95:0.05) or an exact range (0.5:1); repeatable [default: the guard's [sweep]]
    #[arg(long, value_name = "NAME=SPEC", value_parser = parsed::<SweepSpec>)]
    sweep: Vec<SweepSpec>,
    /// Also give the counts for each tool, project, tag, command, cause of a stop, or question; repeatable
    #[arg(long, value_name = "WHAT")]
    by: Vec<Slicer>,
    #[command(flatten)]
    target: TargetWithSnapshot,
    #[command(flatten)]
    program: ProgramFlags,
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

impl Args {
    pub(crate) fn execute(self) -> Result<Status> {
        let plan = self.program.plan(self.target.inputs(), &self.asking.pace)?;
        let sinks = self
            .outputs
            .prepare(&plan.files(), &[&self.csv, &self.sweep_csv])?;
        if self.sweep_csv.is_some()
            && self.sweep.is_empty()
            && plan.rules()?.guard.sweep.axes.is_empty()
        {
            return Err(
                Error::usage("--sweep-csv has no sweep to write").help("add --sweep NAME=SPEC")
            );
        }
        let options = RunOptions {
            sweep: self.sweep,
            gates: self.checks.gates,
            fail_on: self.checks.fail_on,
            by: Slicer::of_calls(&self.by),
            by_question: self.by.contains(&Slicer::Question),
            ask: self.asking.options(),
        };
        let run = run(plan, &options, &Progress::new())?;
        let status = sinks.deliver(&run, &run.scored.dataset)?;
        write(&self.csv, |out| write_calls(&run.scored, out))?;
        if let Some((thresholds, rules)) = run.thresholds_and_rules() {
            write(&self.sweep_csv, |out| {
                csv::sweep(&run.scored, rules, &thresholds.swept, out)
            })?;
        }
        Ok(status)
    }
}

/// The table has every call, so their text is read a batch at a time.
fn write_calls(scored: &Scored, out: &mut dyn Write) -> io::Result<()> {
    csv::calls_header(scored, out)?;
    for batch in csv::batches(scored.dataset.rows.len()) {
        let calls = scored.dataset.excerpt(batch.clone().collect())?;
        csv::calls(scored, batch, &calls, out)?;
    }
    Ok(())
}
