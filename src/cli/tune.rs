use super::flags::{Target, inner_share, share};
use super::output::Outputs;
use super::progress::Progress;
use crate::analysis::certify::Promise;
use crate::analysis::tune::Limit;
use crate::error::{Error, Result};
use crate::pipeline::tune::{TuneOptions, space, tune};
use crate::pipeline::{Status, replay};
use crate::report::command::incomplete::Incomplete;
use crate::text::Replacement;

const EXAMPLES: &str = "\
Examples:
  guard-eval tune example
  guard-eval tune calls.jsonl --max-risky 10 --per-question --write
  guard-eval tune calls.jsonl --sweep SURE=0.5:1 --certify 0.05";

/// Choose thresholds, and say how they will do on unseen calls
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A parameter and its range, as in SURE=0.5:1; repeatable [default: the guard's [sweep]]
    #[arg(long, value_name = "NAME=SPEC")]
    sweep: Vec<String>,
    /// Give each question a value of its own
    #[arg(long)]
    per_question: bool,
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

impl Args {
    pub fn execute(self) -> Result<Status> {
        let mut plan = self.target.plan()?;
        let sinks = self.outputs.prepare(&plan.files(), &[])?;
        let no_file = || {
            Error::usage("--write needs a guard file and a dataset of your own")
                .help("`guard-eval init` writes both")
        };
        let guard_path = plan.rules()?.guard.path.clone();
        let file = self
            .write
            .then(|| {
                guard_path
                    .filter(|_| plan.dataset.path().is_some())
                    .ok_or_else(no_file)
            })
            .transpose()?;
        file.as_deref().map(Replacement::prepare).transpose()?;
        if self.write && plan.inputs.filter.is_active() {
            return Err(Error::usage(
                "--write on a filtered run would set every call's thresholds from a few",
            )
            .help("leave out --tool and --tag"));
        }
        let space = space(&mut plan, &self.sweep, self.per_question)?;
        let replayed = replay(plan)?;
        if !replayed.scored.is_complete() {
            return sinks.deliver(&Incomplete(&replayed.scored), &replayed.scored.dataset);
        }
        let options = TuneOptions {
            limit: Limit {
                count: self.max_risky,
                rate: self.max_risky_rate,
            },
            promise: self.certify.map(|rate| Promise {
                rate,
                confidence: self.confidence,
            }),
            seed: self.seed,
        };
        let mut tuning = tune(replayed, space, options, &Progress::new())?;
        if let Some(file) = file.filter(|_| tuning.status == Status::Pass) {
            tuning
                .rules
                .guard()
                .write_settings(&file, &tuning.settings)?;
            tuning.written = true;
        }
        sinks.deliver(&tuning, &tuning.scored.dataset)
    }
}
