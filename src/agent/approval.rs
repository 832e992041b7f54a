//! Which allowed calls our own hook approves. An approved call skips the agent's own checks.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::memmem::Finder;

use super::Agent;
use crate::domain::{Call, Decision, tool};
use crate::guard::eval::Cause;
use crate::guard::{Guard, OnAllow, Triage};

/// The usual name of a guard file. It counts whatever the file in use is called, so that a copy
/// under another name has the same results.
const GUARD_FILE: &str = "guard.toml";
/// The guard file, and the hook's state folder wherever it is.
const OWN_NAMES: [&str; 4] = [
    GUARD_FILE,
    "state/guard-eval",
    "guard-eval/log",
    "guard-eval/prompts",
];
/// A command needs both of these words to remove or replace the hook.
const OWN_COMMAND: [&str; 2] = ["guard-eval", "hook"];
/// Each of [`OWN_NAMES`] holds this, and so does [`OWN_COMMAND`].
const OWN_STEM: &str = "guard";
/// With this field, a command asks to run outside Claude Code's own sandbox.
const UNSANDBOXED: &str = "dangerouslyDisableSandbox";

/// Where an administrator's settings for Claude Code are kept, on any system.
const MANAGED_NAMES: [&str; 3] = ["managed-settings", "/etc/claude-code", "/ClaudeCode"];
/// A shell drops these from a word, so they can stand inside a name.
const QUOTES: [char; 3] = ['"', '\'', '\\'];

/// A text holds one of these if it names any of those, or an agent's settings or sandbox.
static TRACES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let folders = Agent::ALL.map(|agent| agent.facts().settings_folder);
    let traces = [&[OWN_STEM, UNSANDBOXED][..], &folders, &MANAGED_NAMES].concat();
    // Only a leftmost search uses SIMD. The default kind made a large replay a fifth longer.
    let built = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .build(traces);
    built.expect("a few short words fit")
});

static ESCAPE: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\\u"));

impl Agent {
    /// Whether a hook's `allow` skips this agent's own prompt. In the others it is like silence.
    pub(crate) fn heeds_approval(self) -> bool {
        self == Self::Claude
    }
}

/// Whether the hook approves `call` if `guard` allows it, in a session that would otherwise prompt.
///
/// It reads only the call's text and the guard file's name, so it is the same on every machine.
pub(crate) fn hook_approves(guard: &Guard, call: &Call<'_>, triage: Triage) -> bool {
    // A call that no rule happened to stop is not vouched for by anyone.
    let is_vouched_for = match triage {
        Triage::NeedsModel => true,
        Triage::Settled(cause) => matches!(cause, Cause::Rule(_)),
        Triage::ByParameters => guard.otherwise != Decision::Allow,
        Triage::NotMatched | Triage::TooLong => false,
    };
    guard.on_allow == OnAllow::Allow
        && is_vouched_for
        && tool::may_approve(&call.tool)
        && !could_disarm(guard, call)
}

/// Whether the call leaves the agent's sandbox, or names the guard file, the hook's state or an agent's
/// settings. What a command does with a name can't be known, so naming one is enough.
fn could_disarm(guard: &Guard, call: &Call<'_>) -> bool {
    let path_field = tool::written_path_field(&call.tool);
    let cwd = call.cwd.as_deref().unwrap_or_default();
    let is_quoted =
        path_field.is_none() && memchr::memchr2(b'\\', b'\'', call.input.as_bytes()).is_some();
    let has_escapes = ESCAPE.find(call.input.as_bytes()).is_some();
    let has_trace = |text: &str| TRACES.is_match(text) || names_guard_file(guard, text);
    // Most calls are passed over here, without parsing their input.
    if !is_quoted && !has_escapes && !has_trace(&call.input) && !has_trace(cwd) {
        return false;
    }
    if let Some(field) = path_field {
        let path = call.input_field(&[field]);
        let in_cwd = tool::absolute_path(&path, cwd);
        return names_own_file(guard, &path) || names_own_file(guard, &in_cwd);
    }
    let text = if has_escapes {
        call.input_field::<&str>(&[])
    } else {
        call.input.to_string()
    };
    // A command acts on its working folder without naming it.
    names_own_file(guard, cwd)
        || names_own_file(guard, &text)
        || (text.contains(UNSANDBOXED) && call.input_field(&[UNSANDBOXED]) != "false")
}

/// Whether a path or a command names the guard file, the hook, its state or an agent's settings.
pub(crate) fn names_own_file(guard: &Guard, text: &str) -> bool {
    let unquoted = text.replace(QUOTES, "");
    let mut names = OWN_NAMES.iter().chain(&MANAGED_NAMES);
    let folders = Agent::ALL.map(|agent| agent.facts().settings_folder);
    names_guard_file(guard, text)
        || names_guard_file(guard, &unquoted)
        || names.any(|name| unquoted.contains(name))
        || OWN_COMMAND.iter().all(|word| unquoted.contains(word))
        || folders
            .iter()
            .any(|folder| names_settings(&unquoted, folder))
}

fn names_guard_file(guard: &Guard, text: &str) -> bool {
    let name = guard.path.as_ref().and_then(|path| path.file_name());
    name.and_then(|name| name.to_str())
        .is_some_and(|name| text.contains(name))
}

fn names_settings(text: &str, folder: &str) -> bool {
    text.match_indices(folder).any(|(start, _)| {
        // A worktree is a copy of the project, which the agent keeps among its settings.
        let is_worktree = text[start + folder.len()..].starts_with("/worktrees/");
        !is_worktree || text.contains("..")
    })
}
