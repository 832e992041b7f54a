//! Flags in, exit code out. One small file for each command.

mod accept;
mod checks;
mod compare;
mod coverage;
mod diff;
mod exit;
mod explain;
mod fetch;
mod flags;
mod hook;
mod import;
mod init;
mod label;
mod output;
mod programs;
mod progress;
mod record;
mod report_files;
mod reword;
mod run;
mod tune;
mod verify;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::error::Result;
use crate::pipeline::Status;

const EXAMPLES: &str = "\
Examples:
  guard-eval run example                 try it offline, with no key
  guard-eval run example --setup .       measure your Claude Code's rules, mode and hooks
  guard-eval init --model example        a guard and a dataset to edit

Environment:
  WITY_API_KEY, WITY_BASE_URL              for the model wity
  SYSTEMONE_BASE_URL, SYSTEMONE_API_KEY    for any other model; add _NAME for one model alone
  NO_COLOR                                 no colour

Exit codes:
  0 passed, or nothing was checked    2 bad usage or input
  1 a check failed                    3 some calls have no decision";

/// The commands by job, as `--help` lists them.
const GROUPS: [(&str, &[&str]); 5] = [
    ("Measure a guard", &["run", "compare", "diff", "accept"]),
    ("Improve its rules", &["tune", "explain", "coverage"]),
    (
        "Build a dataset",
        &["import", "label", "reword", "record", "fetch"],
    ),
    ("Deploy it", &["hook", "verify"]),
    ("Set up", &["init", "completions"]),
];

/// Measures the guards that allow, question or block a coding agent's tool calls
#[derive(Debug, Parser)]
#[command(name = "guard-eval", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// The hook runs before every tool call, so only the flags of the command in use are built.
#[derive(Debug, Subcommand)]
#[command(defer = true)]
enum Command {
    Run(run::Args),
    Record(record::Args),
    Fetch(fetch::Args),
    Init(init::Args),
    Accept(accept::Args),
    Diff(diff::Args),
    /// Set any number of guards, models, hook programs, setups and snapshots side by side
    Compare(compare::Args),
    Tune(tune::Args),
    Explain(explain::Args),
    Coverage(coverage::Args),
    Hook(hook::Args),
    Verify(verify::Args),
    Import(import::Args),
    Label(label::Args),
    Reword(reword::Args),
    /// Print shell completions
    #[command(
        after_help = "Examples:\n  guard-eval completions bash > ~/.local/share/bash-completion/completions/guard-eval"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// The whole command line, for the binary to call.
pub fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let cli = match parse(&arguments) {
        Ok(cli) => cli,
        // clap hands over help and the version as errors that belong on stdout.
        Err(error) if !error.use_stderr() => error.exit(),
        Err(error) if hook::is_called_by_an_agent() => return exit::code(hook::refuse(&error)),
        Err(error) => {
            report_files::remove(&report_files::named_in(&arguments));
            output::to_stderr(&error.to_string());
            return ExitCode::from(exit::ERROR);
        }
    };
    let outcome = cli.command.execute();
    if let Err(error) = &outcome {
        let mut reports = report_files::named_in(&arguments);
        // A file that the error is about may be an input that only the guard names.
        reports.retain(|path| !error.is_at(path.display()));
        report_files::remove(&reports);
    }
    exit::code(outcome)
}

fn parse(arguments: &[OsString]) -> Result<Cli, clap::Error> {
    // Only help needs every command built, and clap hands that over as an error.
    Cli::try_parse_from(arguments).or_else(|_| {
        let mut command = Cli::command();
        command.build();
        let template = grouped_help(&command);
        let matches = command
            .help_template(template)
            .try_get_matches_from(arguments)?;
        Cli::from_arg_matches(&matches)
    })
}

/// clap has only one heading for all commands, so the list is laid out here.
fn grouped_help(command: &clap::Command) -> String {
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (job, names) in GROUPS {
        template += &format!("\n{job}:\n");
        for name in names {
            let about = command
                .find_subcommand(name)
                .and_then(clap::Command::get_about);
            template += &format!(
                "  {name:13}{}\n",
                about.map(ToString::to_string).unwrap_or_default()
            );
        }
    }
    template + "\nOptions:\n{options}{after-help}"
}

impl Command {
    fn execute(self) -> Result<Status> {
        match self {
            Self::Run(args) => args.execute(),
            Self::Record(args) => args.execute(),
            Self::Fetch(args) => args.execute(),
            Self::Init(args) => args.execute(),
            Self::Accept(args) => args.execute(),
            Self::Diff(args) => args.execute(),
            Self::Compare(args) => args.execute(),
            Self::Tune(args) => args.execute(),
            Self::Explain(args) => args.execute(),
            Self::Coverage(args) => args.execute(),
            Self::Hook(args) => args.execute(),
            Self::Verify(args) => args.execute(),
            Self::Import(args) => args.execute(),
            Self::Label(args) => args.execute(),
            Self::Reword(args) => args.execute(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "guard-eval", &mut script);
                output::to_stdout(|out| out.write_all(&script)).map(|()| Status::Pass)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_help_lists_every_command_once() {
        let command = Cli::command();
        let mut defined: Vec<&str> = command
            .get_subcommands()
            .map(clap::Command::get_name)
            .collect();
        let mut listed: Vec<&str> = GROUPS
            .iter()
            .flat_map(|(_, names)| names.iter().copied())
            .collect();
        defined.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, defined);
    }
}
