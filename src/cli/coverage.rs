use super::flags::Target;
use super::output::Outputs;
use crate::analysis::coverage::mutants;
use crate::error::Result;
use crate::pipeline::{Status, replay};
use crate::report::command::coverage::Coverage;
use crate::report::command::incomplete::Incomplete;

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
        let plan = self.target.plan()?;
        let sinks = self.outputs.prepare(&plan.files(), &[])?;
        let replayed = replay(plan)?;
        if !replayed.scored.is_complete() {
            return sinks.deliver(&Incomplete(&replayed.scored), &replayed.scored.dataset);
        }
        let rules = &replayed.rules;
        let mutants = mutants(&rules.cases, rules.guard(), rules.settings());
        sinks.deliver(
            &Coverage(&replayed.scored, &mutants),
            &replayed.scored.dataset,
        )
    }
}
