use super::flags::Target;
use super::output::Outputs;
use crate::error::Result;
use crate::pipeline::Status;
use crate::pipeline::coverage::coverage;
use crate::report::command::incomplete::Incomplete;

/// Find the rules and clauses that the dataset does not test
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  guard-eval coverage example")]
pub(crate) struct Args {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    outputs: Outputs,
}

impl Args {
    pub(crate) fn execute(self) -> Result<Status> {
        let plan = self.target.plan()?;
        let sinks = self.outputs.prepare(&plan.files(), &[])?;
        let coverage = coverage(plan)?;
        let scored = &coverage.scored;
        if !scored.is_complete() {
            return sinks.deliver(&Incomplete(scored), &scored.dataset);
        }
        sinks.deliver(&coverage, &scored.dataset)
    }
}
