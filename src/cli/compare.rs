use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{ArgMatches, Command};

use super::flags::{Asking, Selection, Slicer, parsed};
use super::output::{Outputs, write};
use super::programs::AgentFlag;
use super::progress::Progress;
use crate::error::{Error, Result};
use crate::pipeline::compare::{Entrant, Field, compare};
use crate::pipeline::{Assignment, Hooks, Inputs, Status};
use crate::report::command::compare::write_csv;

const EXAMPLES: &str = "\
Examples:
  guard-eval compare example --program './my-hook' --settings ~/.claude/settings.json
  guard-eval compare --guard guard.toml --guard strict.toml --snapshot last-release.tsv
  guard-eval compare calls.jsonl --model wity --model jev --by tag --html compare.html";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
struct Flags {
    /// A .json, .jsonl, .csv or .tsv file, `cookbook` or `example` [default: the guard's [eval] dataset]
    dataset: Option<PathBuf>,
    #[command(flatten)]
    contenders: Contenders,
    #[command(flatten)]
    agent: AgentFlag,
    /// The recording of every guard [default: each guard's own]
    #[arg(long, value_name = "FILE", help_heading = "What to measure")]
    answers: Option<PathBuf>,
    /// Override a parameter in every guard, as in SURE=0.8; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = parsed::<Assignment>, help_heading = "What to measure")]
    set: Vec<Assignment>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    outputs: Outputs,
    /// Write a row for each contender
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    csv: Option<PathBuf>,
    /// Also give the counts for each tool, project or tag; repeatable
    #[arg(long, value_name = "WHAT", help_heading = "Reports")]
    by: Vec<Slicer>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Contenders, each repeatable")]
struct Contenders {
    /// A guard file
    #[arg(long, value_name = "FILE")]
    guard: Vec<PathBuf>,
    /// Run each guard with this model. With no --guard, that is the one that `run` would find
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    model: Vec<String>,
    /// A hook program: a shell command, as it would stand in the agent's settings
    #[arg(long, value_name = "CMD", value_parser = NonEmptyStringValueParser::new())]
    program: Vec<String>,
    /// The hooks in an agent's settings file, or in a plugin's hooks.json
    #[arg(long, value_name = "FILE")]
    settings: Vec<PathBuf>,
    /// A whole setup, as the installed Claude Code applies it: a folder, or a settings file alone
    #[arg(long, value_name = "FOLDER|FILE")]
    setup: Vec<PathBuf>,
    /// The decisions stored in a snapshot
    #[arg(long, value_name = "FILE")]
    snapshot: Vec<PathBuf>,
    /// Name the contenders, in the order that they were typed
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    name: Vec<String>,
}

/// The flags, and where they stood. A derived parser would forget the order of different flags.
#[derive(Debug)]
pub(crate) struct Args {
    flags: Flags,
    matches: ArgMatches,
}

impl Args {
    pub(crate) fn execute(self) -> Result<Status> {
        let entrants = self.entrants();
        let flags = self.flags;
        flags
            .agent
            .refuse_idle_mode(!flags.contenders.setup.is_empty())?;
        if flags.by.contains(&Slicer::Question) {
            return Err(Error::usage("contenders have no questions in common")
                .at("--by question")
                .help("use it with `run`"));
        }
        let shared = Inputs {
            dataset: flags.dataset,
            answers: flags.answers,
            set: flags.set,
            ..flags.selection.inputs()
        };
        let is_program = |entrant: &Entrant| matches!(entrant, Entrant::Program(_));
        let field = Field::new(
            flags
                .agent
                .add_to(shared, entrants.iter().any(is_program))?,
            entrants,
            &flags.contenders.model,
            flags.contenders.name,
        )?;
        let sinks = flags.outputs.prepare(&field.files(), &[&flags.csv])?;
        let by = Slicer::of_calls(&flags.by);
        let comparison = compare(field, &by, flags.asking.options(), &Progress::new())?;
        let status = sinks.deliver(&comparison, &comparison.dataset)?;
        write(&flags.csv, |out| write_csv(&comparison, out))?;
        Ok(status)
    }

    /// The contenders in the order that they were typed.
    fn entrants(&self) -> Vec<Entrant> {
        let Flags {
            contenders,
            agent,
            asking,
            ..
        } = &self.flags;
        let places = |flag: &str| self.matches.indices_of(flag).into_iter().flatten();
        let program = |hooks: Hooks| Entrant::Program(agent.running(hooks, &asking.pace));
        let mut typed: Vec<(usize, Entrant)> = Vec::new();
        typed.extend(places("guard").zip(contenders.guard.iter().cloned().map(Entrant::Guard)));
        typed.extend(
            places("program").zip(
                contenders
                    .program
                    .iter()
                    .cloned()
                    .map(Hooks::Command)
                    .map(program),
            ),
        );
        typed.extend(
            places("settings").zip(
                contenders
                    .settings
                    .iter()
                    .cloned()
                    .map(Hooks::Settings)
                    .map(program),
            ),
        );
        let setups = contenders.setup.iter().map(|path| agent.setup(path));
        typed.extend(places("setup").zip(setups.map(program)));
        typed.extend(
            places("snapshot").zip(contenders.snapshot.iter().cloned().map(Entrant::Snapshot)),
        );
        if contenders.guard.is_empty() {
            typed.extend(
                places("model")
                    .next()
                    .map(|place| (place, Entrant::FoundGuard)),
            );
        }
        typed.sort_by_key(|(place, _)| *place);
        typed.into_iter().map(|(_, entrant)| entrant).collect()
    }
}

impl clap::Args for Args {
    fn augment_args(command: Command) -> Command {
        Flags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Flags::augment_args_for_update(command)
    }
}

impl clap::FromArgMatches for Args {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self {
            flags: Flags::from_arg_matches(matches)?,
            matches: matches.clone(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
