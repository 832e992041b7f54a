//! Claude Code as the judge of a setup: how it is started, spoken to and understood.
//!
//! The agent has no dry run, so it carries out each call that it allows. Nothing here confines it.
//! That is the caller's work.

mod dialogue;
mod ending;
mod file_call;
mod launch;
mod layers;
mod link;
mod listed_hook;
mod mcp;
mod model;
mod survey;
mod verdict;

pub(crate) use dialogue::Dialogue;
pub(crate) use ending::Ended;
pub(crate) use file_call::FileCall;
pub use launch::PermissionMode;
pub(crate) use launch::{HOW_TO_INSTALL, Launch, PROGRAM, TESTED_VERSION};
pub(crate) use layers::{Cut, Layers, MANAGED_FOLDER};
pub(crate) use link::{Broken, Link};
pub(crate) use listed_hook::ListedHook;
pub(crate) use survey::{InForce, Survey};
pub(crate) use verdict::Verdict;

use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::{Value, json};

use super::{Agent, ToolCall};
use crate::domain::tool;

/// The one agent that can be asked what it would do.
pub(crate) const AGENT: Agent = Agent::Claude;

/// The built-in tools whose calls the agent is sent. Any other could act in ways that no wall stops.
const TOOLS: [&str; 10] = [
    "Bash",
    "Monitor",
    "Read",
    "Write",
    "Edit",
    "NotebookEdit",
    "Glob",
    "Grep",
    "WebFetch",
    "WebSearch",
];

/// Whether the agent may be sent a call of this tool.
pub(crate) fn takes(name: &str) -> bool {
    TOOLS.contains(&name) || (tool::is_mcp(name) && mcp::split(name).is_some())
}

/// Whether the tool writes a file.
pub(crate) fn writes(name: &str) -> bool {
    tool::written_path_field(name).is_some()
}

/// Whether the agent would give the call to its shell. A Monitor may watch a socket instead.
pub(crate) fn runs_a_command(call: &ToolCall) -> bool {
    let has_command = || parse(call.input.as_bytes()).is_none_or(|it| !it["command"].is_null());
    call.tool == "Bash" || (call.tool == "Monitor" && has_command())
}

/// Whether a cause is a list of rules, and not a sentence.
pub(crate) fn names_rules(cause: &str) -> bool {
    cause.split(['(', ',']).next().is_some_and(takes)
}

pub(crate) fn command(line: &str) -> ToolCall {
    ToolCall::new("Bash", json!({"command": line}))
}

pub(crate) fn write(path: &Path) -> ToolCall {
    ToolCall::new(
        "Write",
        json!({"file_path": path.to_string_lossy(), "content": ""}),
    )
}

pub(crate) fn fetch(url: &str) -> ToolCall {
    ToolCall::new("WebFetch", json!({"url": url, "prompt": "Read it."}))
}

/// The items of a JSON list. Anything else has none.
fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A JSON string. Anything else is empty.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// JSON in which text may have been cut in the middle of a surrogate pair, as JavaScript cuts it.
fn parse(json: &[u8]) -> Option<Value> {
    static HALF: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)\\ud[89a-f][0-9a-f]{2}").expect("it is valid"));
    let without_halves = |_| serde_json::from_slice(&HALF.replace_all(json, br"\ufffd"));
    serde_json::from_slice(json).or_else(without_halves).ok()
}
