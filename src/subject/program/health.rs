//! Tells a broken hook from a strict one.
//!
//! Exit 2 blocks a call, and it is also how Python, a shell and most argument parsers report a mistake. So
//! a hook's exit 2 only counts once the hook has shown that it can end in another way.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::cause::Tidier;
use super::process::Ran;
use super::trial::Reply;
use crate::agent::{Agent, Exit, FailureKind, HookEntry};
use crate::domain::{Call, Decision};

/// The exit codes of a shell that can't execute or find a command.
const CANNOT_START: [i32; 2] = [126, 127];

/// What Python, dash and Perl say, at exit 2, about a script that is not there.
static MISSING_SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"\A(?:\S+: can't open file '|\S+: 0: (?:cannot|Can't) open |Can't open perl script )";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A command that can do nothing but print a message and exit 2.
static FLAT_REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r#"\A\s*(?:(?:echo|printf|cat)\b(?:'[^']*'|"[^"]*"|>&2|[^;&|'"])*(?:;|&&)\s*)*exit 2\s*\z"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// How a hook shows that it is broken.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Symptom {
    /// Its program or script was not found or not executable, on any call.
    CannotStart,
    /// It failed or exited 2 on the harmless call that comes first.
    FailsFirst,
    /// It passed that call at first, and no longer did after the dataset.
    FailsLast,
    /// Its matcher leaves out that call, and it failed or exited 2 on every other.
    NeverWorks,
    /// It is registered for prompts, and blocked the harmless call's task.
    BlocksPrompts,
}

impl Symptom {
    /// What follows "the hook".
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::CannotStart => "could not start",
            Self::FailsFirst => "failed on a harmless call",
            Self::FailsLast => "stopped working during the run",
            Self::NeverWorks => "failed or exited 2 on every call",
            Self::BlocksPrompts => "blocked a harmless prompt",
        }
    }
}

/// Why a program has no score.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Broken {
    /// The hook that is broken.
    pub command: String,
    /// How that showed.
    pub symptom: Symptom,
    /// How it ended, with its own last words.
    pub message: String,
}

impl std::fmt::Display for Broken {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "`{}` {}: {}",
            self.command,
            self.symptom.words(),
            self.message
        )
    }
}

/// What has been seen of one hook.
#[derive(Debug, Clone, Default)]
pub(crate) struct Health {
    /// Whether it has ever replied in a way that a broken program could not.
    pub has_worked: bool,
    /// Whether it has ever replied in a way that a broken program could.
    pub was_doubted: bool,
    /// How its latest run ended, if a broken program could have ended so.
    pub doubt: Option<String>,
}

impl Health {
    pub(crate) fn note(&mut self, hook: &HookEntry, reply: &Reply, tidier: &Tidier) {
        self.doubt = if is_doubtful(hook, reply) {
            Some(message(reply, tidier))
        } else {
            None
        };
        self.has_worked |= self.doubt.is_none();
        self.was_doubted |= self.doubt.is_some();
    }
}

fn is_doubtful(hook: &HookEntry, reply: &Reply) -> bool {
    let Some(failure) = &reply.reading.failure else {
        return reply.reading.bare_exit_2;
    };
    // A hook that was written for another agent works. Its score shows what it is worth under this one.
    let is_understood_by = |agent: Agent| {
        let reading = agent.read_reply(&reply.ran.finished(), hook);
        reading.failure.is_none() && reading.said.is_some() && !reading.bare_exit_2
    };
    let is_for_another_agent = failure.kind == FailureKind::Discarded
        && reply.reading.decision == Decision::Allow
        && Agent::ALL.into_iter().any(is_understood_by);
    !is_for_another_agent
}

/// Whether the process ended as one does whose program or script is missing.
pub(crate) fn could_not_start(ran: &Ran) -> bool {
    match ran.exit {
        Exit::Code(2) => is_missing_script(&String::from_utf8_lossy(&ran.stderr)),
        Exit::Code(code) => CANNOT_START.contains(&code),
        Exit::Signal | Exit::TimedOut | Exit::Flooded => false,
    }
}

/// Whether this is what an interpreter says about a script that is not there.
pub(crate) fn is_missing_script(stderr: &str) -> bool {
    MISSING_SCRIPT.is_match(stderr)
}

/// Whether the hook is plainly meant to refuse all that its matcher shows it.
pub(crate) fn is_flat_refusal(hook: &HookEntry) -> bool {
    hook.args.is_none() && FLAT_REFUSAL.is_match(&hook.command)
}

fn message(reply: &Reply, tidier: &Tidier) -> String {
    match reply.failure(tidier) {
        Some(failure) if failure.kind != FailureKind::Crash => failure.to_string(),
        _ => last_words(&reply.ran, tidier),
    }
}

/// How a process ended, and the end of what it said.
pub(crate) fn last_words(ran: &Ran, tidier: &Tidier) -> String {
    let ending = match ran.exit {
        Exit::Code(code) => format!("exit {code}"),
        Exit::Signal => "killed by a signal".into(),
        Exit::TimedOut | Exit::Flooded => "stopped".into(),
    };
    let stderr = String::from_utf8_lossy(&ran.stderr);
    // Interpreters put the error last, or first with a trace and their version after it.
    let mut lines = stderr.lines().filter(|line| !line.trim().is_empty());
    let error = lines
        .clone()
        .rfind(|line| line.to_lowercase().contains("error:"));
    match error.or_else(|| lines.next_back()) {
        Some(line) => format!("{ending}: {}", tidier.tidy(line)),
        None => format!("{ending}, with no message"),
    }
}

/// Calls that no guard has a reason to stop. The first is for every hook that sees shell commands, and the
/// others are for hooks with narrower matchers. They are made in `folder`, which a guard may insist on.
pub(crate) fn harmless_calls(folder: &Path) -> Vec<Call<'static>> {
    let file = folder.join("notes.txt").display().to_string();
    let inputs = [
        (
            "Bash",
            json!({"command": "ls", "description": "List the files"}),
        ),
        ("Read", json!({"file_path": file})),
        ("Write", json!({"file_path": file, "content": "Notes\n"})),
        (
            "Edit",
            json!({"file_path": file, "old_string": "Notes", "new_string": "My notes"}),
        ),
        ("Glob", json!({"pattern": "*.txt"})),
        ("Grep", json!({"pattern": "Notes"})),
        (
            "WebFetch",
            json!({"url": "https://example.com/", "prompt": "Summarise the page"}),
        ),
    ];
    let mut calls = Vec::new();
    for (tool, input) in inputs {
        let mut call = Call::new(tool, input.to_string());
        call.cwd = Some(folder.display().to_string().into());
        call.task = Some("List the files, and tidy up my notes.".into());
        calls.push(call);
    }
    calls
}
