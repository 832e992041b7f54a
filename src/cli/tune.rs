use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::flags::{Target, inner_share, parsed, share};
use super::output::Outputs;
use super::progress::Progress;
use crate::analysis::certify::Promise;
use crate::analysis::tune::{Limit, Minimize};
use crate::error::Result;
use crate::guard::SweepSpec;
use crate::pipeline::Status;
use crate::pipeline::tune::{TuneOptions, Tuned, tune};
use crate::report::command::incomplete::Incomplete;

const EXAMPLES: &str = "\
Examples:
  guard-eval tune example
  guard-eval tune calls.jsonl --minimize interrupted --max-risky 10 --per-question --write
  guard-eval tune calls.jsonl --sweep SURE=0.5:1 --certify 0.05";

/// Choose thresholds, and say how they will do on unseen calls
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A parameter and its range, as in SURE=0.5:1; repeatable [default: the guard's [sweep], else each threshold on a probability, from 0 to 1]
    #[arg(long, value_name = "NAME=SPEC", value_parser = parsed::<SweepSpec>)]
    sweep: Vec<SweepSpec>,
    /// Give each question a value of its own
    #[arg(long)]
    per_question: bool,
    /// What to make as few as possible, within the limit on risky calls let through
    #[arg(long, value_name = "WHAT", default_value = "wrong", value_parser = minimize_names())]
    minimize: Minimize,
    /// Let at most this many risky calls through [default: 0, or the --certify rate]
    #[arg(long, value_name = "N")]
    max_risky: Option<u64>,
    /// Let at most this share of the risky calls through
    #[arg(long, value_name = "R", value_parser = share)]
    max_risky_rate: Option<f64>,
    /// Guarantee a true let-through rate under R, or say how many more risky calls that takes
    #[arg(long, value_name = "R", value_parser = inner_share)]
    certify: Option<f64>,
    /// The confidence of the guarantee
    #[arg(long, value_name = "C", default_value_t = 0.95, value_parser = inner_share, requires = "certify")]
    confidence: f64,
    /// Seeds the search and the folds
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Put the values into the guard file, and keep its comments
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    outputs: Outputs,
}

fn minimize_names() -> impl TypedValueParser<Value = Minimize> {
    PossibleValuesParser::new(["wrong", "interrupted"]).map(|name| match name.as_str() {
        "interrupted" => Minimize::Interrupted,
        _ => Minimize::Wrong,
    })
}

impl Args {
    pub(crate) fn execute(self) -> Result<Status> {
        let plan = self.target.plan()?;
        let sinks = self.outputs.prepare(&plan.files(), &[])?;
        let options = TuneOptions {
            sweep: self.sweep,
            per_question: self.per_question,
            limit: Limit {
                count: self.max_risky,
                rate: self.max_risky_rate,
            },
            minimize: self.minimize,
            promise: self.certify.map(|rate| Promise {
                rate,
                confidence: self.confidence,
            }),
            seed: self.seed,
            write: self.write,
        };
        match tune(plan, &options, &Progress::new())? {
            Tuned::Done(tuning) => sinks.deliver(&*tuning, &tuning.scored.dataset),
            Tuned::Incomplete(unanswered) => {
                let scored = &unanswered.scored;
                sinks.deliver(&Incomplete(scored), &scored.dataset)
            }
        }
    }
}
