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

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::Result;
use crate::pipeline::Status;
use report_files::ReportFiles;

const EXAMPLES: &str = "\
Examples:
  guard-eval run example              try it offline, with no key
  guard-eval init --model example     a playground to edit
  guard-eval run calls.csv --max-risky 0

Environment:
  WITY_API_KEY, WITY_BASE_URL              for model wity
  SYSTEMONE_BASE_URL, SYSTEMONE_API_KEY    for any other model
  NO_COLOR                                 no colour

Exit codes:
  0 passed, or nothing was checked    2 bad usage or input
  1 a check failed                    3 some calls have no answer";

/// Measures tool-call guards for coding agents
#[derive(Debug, Parser)]
#[command(name = "guard-eval", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    Run(run::Args),
    Record(record::Args),
    Fetch(fetch::Args),
    Init(init::Args),
    Accept(accept::Args),
    Diff(diff::Args),
    /// Set any number of guards, models, hook programs and snapshots side by side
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

pub fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let parsed = match Cli::try_parse_from(&arguments) {
        // clap hands over help and the version as errors that belong on stdout.
        Err(error) if !error.use_stderr() => error.exit(),
        Err(error) if hook::is_called_by_claude_code() => return exit::code(hook::refuse(&error)),
        parsed => parsed,
    };
    let reports = ReportFiles::clear(&arguments);
    let cli = match parsed {
        Ok(cli) => cli,
        Err(error) => {
            reports.remove();
            output::to_stderr(&error.to_string());
            return ExitCode::from(exit::ERROR);
        }
    };
    let outcome = cli.command.execute();
    if outcome.is_err() {
        reports.remove();
    }
    exit::code(outcome)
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
