use std::path::{Path, PathBuf};

use super::flags::{Asking, Target, share};
use super::output::Outputs;
use super::programs::{ProgramFlags, hooks};
use super::progress::Progress;
use crate::error::{Error, Result};
use crate::guard::Guard;
use crate::pipeline::diff::{Against, DiffOptions, diff};
use crate::pipeline::{Inputs, Plan, Status};
use crate::text::Source;

const EXAMPLES: &str = "\
Examples:
  git show main:guard.toml | guard-eval diff --against -
  guard-eval diff calls.jsonl --against-model jev
  guard-eval diff calls.jsonl --program './hook-2.0' --against-program './hook-1.9'
  guard-eval diff example --setup new.json --against-setup old.json
  rm -f tonight.jsonl && guard-eval diff --answers tonight.jsonl --against-answers datasets/calls.answers.jsonl";

/// Show which calls changed between two guards, programs, setups, models or recordings
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    before: Before,
    /// A flip whose answers all moved less is noise, unless it lets a risky call through [default: each question's measured spread, else 0.03]
    #[arg(long, value_name = "P", value_parser = share)]
    tolerance: Option<f64>,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    program: ProgramFlags,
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
    /// The hook program before
    #[arg(long, value_name = "CMD", conflicts_with_all = ["against", "against_model", "against_answers", "against_settings"])]
    against_program: Option<String>,
    /// The settings file whose hooks ran before
    #[arg(long, value_name = "FILE", conflicts_with_all = ["against", "against_model", "against_answers"])]
    against_settings: Option<PathBuf>,
    /// The setup before: a folder, or a settings file alone
    #[arg(long, value_name = "FOLDER|FILE", conflicts_with_all = ["against", "against_model", "against_answers", "against_program", "against_settings"])]
    against_setup: Option<PathBuf>,
}

impl Args {
    pub(crate) fn execute(self) -> Result<Status> {
        let before = self.before;
        let pace = &self.asking.pace;
        let program_after = self.program.named(pace);
        let agent = &self.program.agent;
        agent.refuse_idle_mode(self.program.setup.is_some() || before.against_setup.is_some())?;
        let setup_before = before.against_setup.as_ref().map(|path| agent.setup(path));
        let hooks_before =
            hooks(before.against_program, before.against_settings.clone()).or(setup_before);
        let program_before = hooks_before.map(|hooks| agent.running(hooks, pace));

        let has_program = program_after.is_some() || program_before.is_some();
        let plan = Plan::new(Inputs {
            program: program_after,
            ..agent.add_to(self.target.inputs(), has_program)?
        })?;
        let mut inputs = plan.files();
        inputs.extend(before.against.as_deref());
        inputs.extend(before.against_answers.as_deref());
        inputs.extend(before.against_settings.as_deref());
        inputs.extend(before.against_setup.as_deref());
        let sinks = self.outputs.prepare(&inputs, &[])?;
        let against = Against {
            guard: before.against.as_deref().map(read_guard).transpose()?,
            program: program_before,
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
