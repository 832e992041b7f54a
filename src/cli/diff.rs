use std::path::{Path, PathBuf};

use super::flags::{Asking, Target, share};
use super::output::Outputs;
use super::progress::Progress;
use crate::analysis::sweep::ANSWER_NOISE;
use crate::error::{Error, Result};
use crate::guard::Guard;
use crate::pipeline::Status;
use crate::pipeline::diff::{Against, DiffOptions, diff};
use crate::text::Source;

const EXAMPLES: &str = "\
Examples:
  git show main:guard.toml | guard-eval diff --against -
  guard-eval diff calls.jsonl --against-model jev
  guard-eval diff --answers tonight.jsonl --against-answers datasets/calls.answers.jsonl";

/// Set two guards, two models or two recordings side by side
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    before: Before,
    /// A flip whose answers all moved less is noise, unless it lets a risky call through
    #[arg(long, value_name = "P", default_value_t = ANSWER_NOISE, value_parser = share)]
    tolerance: f64,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    outputs: Outputs,
}

#[derive(Debug, clap::Args)]
#[group(required = true)]
struct Before {
    /// The guard before, or `-` for stdin
    #[arg(long, value_name = "GUARD")]
    against: Option<PathBuf>,
    /// The model before
    #[arg(long, value_name = "NAME")]
    against_model: Option<String>,
    /// The recording before. It is only read
    #[arg(long, value_name = "FILE")]
    against_answers: Option<PathBuf>,
}

impl Args {
    pub fn execute(self) -> Result<Status> {
        let plan = self.target.plan()?;
        let before = self.before;
        let mut inputs = plan.files();
        inputs.extend(before.against.as_deref());
        inputs.extend(before.against_answers.as_deref());
        let sinks = self.outputs.prepare(&inputs, &[])?;
        let against = Against {
            guard: before.against.as_deref().map(read_guard).transpose()?,
            model: before.against_model,
            answers: before.against_answers,
        };
        let options = DiffOptions {
            tolerance: self.tolerance,
            ask: self.asking.options(),
        };
        let diff = diff(plan, against, options, &Progress::new())?;
        sinks.deliver(&diff, &diff.after.dataset)
    }
}

fn read_guard(path: &Path) -> Result<Guard> {
    if path != "-" {
        return Guard::open(path);
    }
    let source = Source::from_reader("stdin", std::io::stdin())?;
    if source.size() == 0 {
        return Err(Error::usage("no guard came in")
            .at("stdin")
            .help("see whether the command before the pipe failed"));
    }
    Guard::parse(&source)
}
