//! How our own hook tells whoever measures it that it could not judge a call.
//!
//! The mark is a line on standard error. It is JSON, because Gemini CLI reads that stream as a
//! reply and shows plain text to the developer. A wrapper may redirect that stream, so the reason
//! in a reply counts too.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What stands before the cause in the reason that the agent is given.
pub(crate) const IN_REASON: &str = ": this call could not be judged: ";

#[derive(Serialize, Deserialize)]
struct Mark {
    guard_eval_not_judged: String,
}

pub(crate) fn mark(cause: &str) -> String {
    let mark = Mark {
        guard_eval_not_judged: cause.into(),
    };
    serde_json::to_string(&mark).expect("plain data can be written")
}

/// Why our hook could not judge the call, if this output of it, from either stream, says so.
pub(crate) fn cause_in(output: &str) -> Option<String> {
    let mut objects = output.lines().filter(|line| line.starts_with('{'));
    objects.find_map(|line| match serde_json::from_str::<Mark>(line) {
        Ok(mark) => Some(mark.guard_eval_not_judged),
        Err(_) => cause_in_reply(line),
    })
}

fn cause_in_reply(line: &str) -> Option<String> {
    let reply: Value = serde_json::from_str(line).ok()?;
    let reason = reply["hookSpecificOutput"]["permissionDecisionReason"].as_str();
    let (_, cause) = reason.or(reply["reason"].as_str())?.split_once(IN_REASON)?;
    Some(cause.lines().next()?.trim_end_matches('.').into())
}
