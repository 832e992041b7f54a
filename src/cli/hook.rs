use std::io::{BufRead, IsTerminal, stdin};
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use super::output::{show, to_stderr, to_stdout};
use crate::error::{Error, Result};
use crate::pipeline::Status;
use crate::pipeline::hook::{self, install};
use crate::report::{Block, Doc, Tone};
use crate::text;

/// Claude Code writes its event at once, while a script may hold stdin open and write nothing.
const EVENT_WAIT: Duration = Duration::from_secs(5);

const EXAMPLES: &str = "\
Examples:
  guard-eval hook install --dry-run
  guard-eval hook install --guard ~/guards/guard.toml
  guard-eval hook install --remove";

/// Be the Claude Code hook: one event on stdin, the decision on stdout
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The guard [default: the built-in cookbook guard, never ./guard.toml]
    #[arg(long, value_name = "FILE", global = true)]
    guard: Option<PathBuf>,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Merge the hook into Claude Code's settings
    #[command(after_help = EXAMPLES)]
    Install(Install),
}

#[derive(Debug, clap::Args)]
struct Install {
    /// The settings [default: ~/.claude/settings.json]
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Show the entries, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Take the hook out
    #[arg(long)]
    remove: bool,
}

impl Args {
    pub fn execute(self) -> Result<Status> {
        match self.action {
            Some(Action::Install(install)) => install.execute(self.guard),
            None if stdin().is_terminal() => Err(Error::usage(
                "the hook reads an event from Claude Code on stdin",
            )
            .help("`guard-eval hook install` sets that up")),
            None => answer(hook::respond(stdin(), self.guard)),
        }
    }
}

/// The exit code is always 0, since 2 would block the developer's prompt.
fn answer(reply: Option<String>) -> Result<Status> {
    _ = to_stdout(|out| reply.iter().try_for_each(|reply| writeln!(out, "{reply}")));
    Ok(Status::Pass)
}

/// Whether a command line that could not be parsed is the hook's own, not a person's or a script's.
pub fn is_called_by_claude_code() -> bool {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    words.first().is_some_and(|word| word == "hook")
        && !words.iter().any(|word| word == "install")
        && !stdin().is_terminal()
        && has_input()
}

fn has_input() -> bool {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        sender.send(
            stdin()
                .lock()
                .fill_buf()
                .is_ok_and(|bytes| !bytes.is_empty()),
        )
    });
    receiver.recv_timeout(EVENT_WAIT).unwrap_or(false)
}

pub fn refuse(error: &clap::Error) -> Result<Status> {
    let message = error.to_string();
    to_stderr(&message);
    let cause = message
        .lines()
        .next()
        .unwrap_or_default()
        .trim_start_matches("error: ");
    answer(hook::respond_to_failure(
        stdin(),
        Error::usage(cause).at("the hook's command"),
    ))
}

impl Install {
    fn execute(self, guard: Option<PathBuf>) -> Result<Status> {
        let path = self.settings.map_or_else(install::user_settings, Ok)?;
        let program = std::env::current_exe()
            .map_err(|cause| Error::usage(format!("cannot find this program: {cause}")))?;
        let action = if self.remove {
            install::Action::Remove
        } else {
            install::Action::Install(guard.as_deref())
        };
        let edit = install::edit(&path, &program, action)?;
        if edit.changed && !self.dry_run {
            text::create(&path, &edit.text)?;
        }
        let outcome = match (self.remove, edit.changed, self.dry_run) {
            (false, false, _) => "The hook is already in",
            (false, true, false) => "Installed the hook in",
            (false, true, true) => "Would install the hook in",
            (true, false, _) => "The hook is not in",
            (true, true, false) => "Removed the hook from",
            (true, true, true) => "Would remove the hook from",
        };
        let mut doc = Doc::new(0);
        doc.line(Tone::Good, format!("{outcome} {}", path.display()));
        if !self.remove {
            doc.add(Block::Verbatim(
                format!("{:#}", serde_json::Value::from(edit.entries))
                    .lines()
                    .map(String::from)
                    .collect(),
            ));
            doc.line(Tone::Plain, "Claude Code needs the model's key in its environment. Until it has one, the hook asks about every call.");
            if edit.all_hooks_disabled {
                doc.line(
                    Tone::Bad,
                    "disableAllHooks is set there, so the hook will not run.",
                );
            }
        }
        for command in edit.other_hooks {
            doc.line(
                Tone::Warning,
                format!("This guard hook was left as it is, and judges calls too: {command}"),
            );
        }
        show(&doc).map(|()| Status::Pass)
    }
}
