use super::flags::Target;
use super::output::Outputs;
use crate::error::Result;
use crate::pipeline::Status;
use crate::pipeline::explain::explain;

/// Show one call: its state, its answers, each rule's outcome, and the thresholds that flip it
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  guard-eval explain example --id 33")]
pub(crate) struct Args {
    /// The call
    #[arg(long)]
    id: String,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    outputs: Outputs,
}

impl Args {
    pub(crate) fn execute(self) -> Result<Status> {
        let plan = self.target.plan()?;
        let sinks = self.outputs.prepare(&plan.files(), &[])?;
        let explanation = explain(plan, &self.id)?;
        sinks.deliver(&explanation, &explanation.scored.dataset)
    }
}
