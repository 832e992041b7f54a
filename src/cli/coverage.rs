use super::flags::Target;
use super::output::Outputs;
use crate::analysis::coverage::mutants;
use crate::error::Result;
use crate::pipeline::{Evaluation, Status};
use crate::report::{Coverage, Incomplete};

/// Find the rules and clauses that the dataset does not test
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  guard-eval coverage example")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    outputs: Outputs,
}

impl Args {
    pub fn execute(self) -> Result<Status> {
        let job = self.target.job()?;
        let sinks = self.outputs.prepare(&job.inputs(), &[])?;
        let evaluation = Evaluation::replay(job)?;
        if !evaluation.is_complete() {
            return sinks.deliver(&Incomplete(&evaluation));
        }
        sinks.deliver(&Coverage(
            &evaluation,
            &mutants(
                &evaluation.cases,
                evaluation.guard(),
                &evaluation.job.settings,
            ),
        ))
    }
}
