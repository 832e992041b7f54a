//! How a call ended, from what the agent said about it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::launch::STUB_MARK;
use super::link::Broken;
use super::text;
use super::verdict::Verdict;
use crate::agent::unjudged;

const DEFERRED: &str = "a hook deferred the call, which only works without a terminal";

/// How a call ended.
#[derive(Debug)]
pub(crate) struct Ended {
    pub verdict: Verdict,
    /// Whether the agent decided to carry it out, whatever a hook spoiled.
    pub ran: bool,
    /// Whether its tool reported an error.
    pub failed: bool,
    result_is_marked: bool,
    /// Where the output of a command in the background went.
    output: Option<PathBuf>,
}

/// A call of the current turn.
#[derive(Default)]
pub(super) struct Open {
    pub is_made: bool,
    /// The event of its prompt, if the agent would have asked.
    pub asking: Value,
    pub is_in_background: bool,
    pub output: Option<PathBuf>,
    /// Its `tool_result` block, and what the agent says about that.
    pub result: Option<(Value, Value)>,
}

impl Open {
    pub(super) fn is_over(&self, is_idle: bool) -> bool {
        match self.result {
            Some(_) => !self.is_in_background || self.output.is_some(),
            None => self.is_made && is_idle,
        }
    }

    pub(super) fn end(self, project: &str, hook_failure: Option<&str>) -> Result<Ended, Broken> {
        let Some((block, meta)) = self.result else {
            return Ok(Ended::never(DEFERRED));
        };
        let verdict = Verdict::of(&block, &meta, &self.asking, project)?;
        Ok(Ended {
            ran: verdict.runs(),
            failed: block["is_error"] == true,
            result_is_marked: block["content"].to_string().contains(STUB_MARK),
            output: self.output,
            verdict: hook_failure.map_or(verdict, |why| Verdict::Spoiled(why.into())),
        })
    }
}

impl Ended {
    /// Whether its output has the stub's mark.
    pub(crate) fn is_marked(&self, read: impl Fn(&Path) -> Option<Vec<u8>>) -> bool {
        let output = self.output.as_deref().and_then(read).unwrap_or_default();
        self.result_is_marked || String::from_utf8_lossy(&output).contains(STUB_MARK)
    }

    pub(super) fn never(why: &str) -> Self {
        Self {
            verdict: Verdict::Spoiled(why.into()),
            ran: false,
            failed: true,
            result_is_marked: false,
            output: None,
        }
    }
}

/// How a hook failed, if it did.
pub(super) fn hook_failure(response: &Value) -> Option<String> {
    let event = text(&response["hook_event"]);
    let (stdout, stderr) = (text(&response["stdout"]), text(&response["stderr"]));
    if let Some(cause) = unjudged::cause_in(stderr).or_else(|| unjudged::cause_in(stdout)) {
        return Some(format!("guard-eval's hook could not judge: {cause}"));
    }
    // The agent honours a stop whatever the exit code.
    let reply: Value = serde_json::from_str(stdout).unwrap_or_default();
    let said = text(&reply["hookSpecificOutput"]["permissionDecision"]);
    let stops = matches!(said, "ask" | "deny") || reply["decision"] == "block";
    let last_words = stderr
        .trim()
        .lines()
        .last()
        .unwrap_or("it printed no error");
    match (text(&response["outcome"]), response["exit_code"].as_i64()) {
        ("cancelled", _) => Some(format!("a {event} hook timed out")),
        ("success", _) | (_, Some(0)) => None,
        // From a PermissionRequest hook the agent takes exit 2 for no answer, as from a missing script.
        (_, Some(2)) if matches!(event, "PreToolUse" | "UserPromptSubmit") => None,
        _ if stops => None,
        _ => Some(format!("a {event} hook failed: {last_words}")),
    }
}
