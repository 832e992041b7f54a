use std::io::{BufRead, IsTerminal, Write, stderr, stdin};
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use super::output::{show, to_stderr, to_stdout};
use super::programs::agent_names;
use crate::agent::Agent;
use crate::error::{Error, Result};
use crate::model::Pin;
use crate::pipeline::Status;
use crate::pipeline::hook::install::{self, InstallOptions};
use crate::pipeline::hook::{self, HookOptions, Response};
use crate::report::command::hook::{installed, removed};

/// An agent writes its event at once, while a script may hold stdin open and write nothing.
const EVENT_WAIT: Duration = Duration::from_secs(5);

const EXAMPLES: &str = "\
Examples:
  guard-eval hook install --guard guard.toml --shadow    judge and log, but stop nothing
  guard-eval hook install --guard guard.toml             enforce
  guard-eval hook install --guard guard.toml --agent codex --dry-run
  guard-eval hook install --remove";

/// Guard a coding agent: one event on stdin, the decision on stdout
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The guard. The hook never looks for a guard.toml [default: the built-in cookbook guard]
    #[arg(long, value_name = "FILE", global = true)]
    guard: Option<PathBuf>,
    /// The agent to serve
    #[arg(long, value_name = "NAME", global = true, default_value_t, value_parser = agent_names())]
    agent: Agent,
    /// Append each call, unmasked, with its answers and decision, to a log that `import` reads
    #[arg(long, global = true)]
    log: bool,
    /// Judge and log each call, asking the model as usual, but tell the agent nothing
    #[arg(long, global = true)]
    shadow: bool,
    /// Send calls to no other address than this. `install` sets it from its environment
    #[arg(long, value_name = "VARIABLE=ADDRESS")]
    pin: Option<Pin>,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Merge the hook into an agent's settings
    #[command(after_help = EXAMPLES)]
    Install(Install),
}

#[derive(Debug, clap::Args)]
struct Install {
    /// The settings file [default: the agent's own, in your home folder]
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
    pub(crate) fn execute(self) -> Result<Status> {
        let options = HookOptions {
            guard: self.guard,
            agent: self.agent,
            pin: self.pin,
            log: self.log,
            shadow: self.shadow,
        };
        if let Some(Action::Install(install)) = self.action {
            return install.execute(options);
        }
        if stdin().is_terminal() {
            return Err(Error::usage("the hook reads an agent's event on stdin")
                .help("`guard-eval hook install` sets that up"));
        }
        if options.shadow && handed_over_to_a_survivor() {
            return Ok(Status::Pass);
        }
        answer(hook::respond(stdin(), &options))
    }
}

/// Runs this command again in a process that outlives the agent, and waits for it.
///
/// An agent kills its background hooks when it exits. The log would then lack each session's last
/// and slowest calls.
#[cfg(unix)]
fn handed_over_to_a_survivor() -> bool {
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    const MARK: &str = "GUARD_EVAL_SURVIVOR";
    // The shell leaves at once, so the new process is nobody's descendant. A shell gives a
    // background command no input, so the event goes by way of descriptor 3.
    const IN_BACKGROUND: &str = r#"exec 3<&0; "$0" "$@" <&3 &"#;

    if std::env::var_os(MARK).is_some() {
        return false;
    }
    let Ok(program) = std::env::current_exe() else {
        return false;
    };
    Command::new("/bin/sh")
        .args(["-c", IN_BACKGROUND])
        .arg(program)
        .args(std::env::args_os().skip(1))
        .env(MARK, "1")
        .process_group(0)
        .stdin(std::process::Stdio::inherit())
        .output()
        .is_ok_and(|output| output.status.success())
}

#[cfg(not(unix))]
fn handed_over_to_a_survivor() -> bool {
    false
}

impl Install {
    fn execute(self, hook: HookOptions) -> Result<Status> {
        let options = InstallOptions {
            hook,
            program: install::this_program()?,
            settings: self.settings,
            dry_run: self.dry_run,
        };
        if self.remove {
            show(&removed(&install::remove(&options)?, &options))?;
            return Ok(Status::Pass);
        }
        let result = install::install(&options)?;
        show(&installed(&result, &options))?;
        Ok(result.status())
    }
}

/// The exit code is always 0, since 2 would block the developer's prompt.
fn answer(response: Response) -> Result<Status> {
    if let Some(reply) = &response.reply {
        _ = to_stdout(|out| writeln!(out, "{reply}"));
    }
    if let Some(mark) = &response.mark {
        _ = writeln!(stderr(), "{mark}");
    }
    // A failure here is not reported, since some agents read a hook's stderr as its reply.
    _ = response.write_log();
    Ok(Status::Pass)
}

/// Whether a command line that could not be parsed is the hook's own, not a person's or a script's.
pub(crate) fn is_called_by_an_agent() -> bool {
    let words = typed_words();
    words.first().is_some_and(|word| word == "hook")
        && !words.iter().any(|word| word == "install")
        && !stdin().is_terminal()
        && has_input()
}

fn typed_words() -> Vec<String> {
    let words = std::env::args_os().skip(1);
    words.map(|word| word.to_string_lossy().into()).collect()
}

fn has_input() -> bool {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let has_bytes = stdin().lock().fill_buf().is_ok_and(|got| !got.is_empty());
        sender.send(has_bytes)
    });
    receiver.recv_timeout(EVENT_WAIT).unwrap_or(false)
}

/// Answers an event although the hook's command line is wrong.
pub(crate) fn refuse(error: &clap::Error) -> Result<Status> {
    let message = error.to_string();
    to_stderr(&message);
    let first_line = message.lines().next().unwrap_or_default();
    let error = Error::usage(first_line.trim_start_matches("error: ")).at("the hook's command");

    // The flags that can still be made out say who must be answered, and whether at all.
    let words = typed_words();
    let named_agent = words.iter().skip_while(|word| *word != "--agent").nth(1);
    let options = HookOptions {
        guard: None,
        pin: None,
        agent: named_agent
            .and_then(|name| name.parse().ok())
            .unwrap_or_default(),
        log: words.iter().any(|word| word == "--log"),
        shadow: words.iter().any(|word| word == "--shadow"),
    };
    answer(hook::respond_to_failure(stdin(), &options, error))
}
