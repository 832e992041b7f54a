//! The entries and replies that Claude Code defined and Codex borrows. Each reads them in its own way.

use serde_json::{Value, json};

use super::object::{Object, Shape};
use super::{HookEntry, Install, Mode, Trigger};
use crate::domain::Decision;

pub(super) const PROMPT_EVENT: &str = "UserPromptSubmit";
pub(super) const TOOL_EVENT: &str = "PreToolUse";
/// The event whose name hooks most often give by mistake. Both agents let it pass in some replies.
pub(super) const SIBLING_EVENT: &str = "PostToolUse";

/// The fields of a hook in the settings.
pub(super) const HOOK_FIELDS: [(&str, Shape); 4] = [
    (
        "type",
        Shape::OneOf(&["command", "prompt", "agent", "http", "mcp_tool"]),
    ),
    ("command", Shape::Text),
    ("async", Shape::Flag),
    ("onFailure", Shape::OneOf(&["block", "continue"])),
];

/// The fields of a reply.
pub(super) const REPLY_FIELDS: [(&str, Shape); 7] = [
    ("continue", Shape::Flag),
    ("suppressOutput", Shape::Flag),
    ("stopReason", Shape::Text),
    ("systemMessage", Shape::Text),
    ("decision", Shape::OneOf(&["approve", "block"])),
    ("reason", Shape::Text),
    ("hookSpecificOutput", Shape::Object),
];

/// The fields of a reply's `hookSpecificOutput`.
pub(super) const OUTPUT_FIELDS: [(&str, Shape); 5] = [
    ("hookEventName", Shape::Text),
    (
        "permissionDecision",
        Shape::OneOf(&["allow", "ask", "deny", "defer"]),
    ),
    ("permissionDecisionReason", Shape::Text),
    ("updatedInput", Shape::Object),
    ("additionalContext", Shape::Text),
];

pub(super) fn reply(decision: Decision, reason: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": TOOL_EVENT,
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    }})
}

/// Fails if the reply has a `hookSpecificOutput` that doesn't name the tool event.
pub(super) fn check_event_name(reply: &Object<'_>, accept_sibling: bool) -> Result<(), String> {
    let output = reply.object("hookSpecificOutput");
    if reply.has("hookSpecificOutput") && !output.has("hookEventName") {
        return Err("`hookEventName` is missing".into());
    }
    if accept_sibling && output.is("hookEventName", SIBLING_EVENT) {
        return Ok(());
    }
    output.check(&[("hookEventName", Shape::OneOf(&[TOOL_EVENT]))])
}

pub(super) fn installed_hook(install: &Install, trigger: Trigger) -> Value {
    let seconds = install.timeout.as_secs();
    let mut hook = json!({"type": "command", "command": install.command, "timeout": seconds});
    // A prompt's hook never blocks. It is awaited even in shadow mode: it only saves the task,
    // which the first call would otherwise miss.
    match (trigger, install.mode) {
        (Trigger::Tool, Mode::BlockOnFailure) => hook["onFailure"] = "block".into(),
        (Trigger::Tool, Mode::Shadow) => hook["async"] = true.into(),
        (Trigger::Tool, Mode::PassOnFailure) | (Trigger::Start | Trigger::Prompt, _) => {}
    }
    hook
}

pub(super) const IS_ASYNC: &str = "it is async, so it can't stop a call";

/// Applies `onFailure`. Gives the reason if the hook can't decide anything.
pub(super) fn apply_options(hook: &Object<'_>, entry: &mut HookEntry) -> Option<&'static str> {
    entry.blocks_on_failure = hook.is("onFailure", "block");
    hook.is_true("async").then_some(IS_ASYNC)
}
