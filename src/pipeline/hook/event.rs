//! What Claude Code sends a hook, and what a hook's output means to it.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::domain::Decision;
use crate::text::Lossy;

pub const PROMPT_EVENT: &str = "UserPromptSubmit";
pub const TOOL_EVENT: &str = "PreToolUse";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(expecting = "a JSON object")]
pub struct Event<'a> {
    pub hook_event_name: String,
    pub session_id: Option<String>,
    pub cwd: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<Lossy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_name: Option<String>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub tool_input: Option<&'a RawValue>,
}

pub fn reply(decision: Decision, reason: &str) -> String {
    let output = json!({"hookEventName": TOOL_EVENT, "permissionDecision": decision, "permissionDecisionReason": reason});
    json!({"hookSpecificOutput": output}).to_string()
}

/// The decision in a hook's standard output, if it has one.
pub fn decision(stdout: &[u8]) -> Option<Decision> {
    let reply: Value = serde_json::from_slice(stdout).ok()?;
    let output = &reply["hookSpecificOutput"];
    match (
        Decision::deserialize(&output["permissionDecision"]),
        reply["decision"].as_str(),
    ) {
        (Ok(decision), _) => Some(decision),
        // Claude Code's older form, which it still obeys.
        (_, Some("block")) => Some(Decision::Deny),
        (_, Some("approve")) => Some(Decision::Allow),
        _ => None,
    }
}
