//! How our own hook tells whoever measures it that it could not judge a call.
//!
//! The mark is a line on standard error. It is JSON, because Gemini CLI reads that stream as a
//! reply and shows plain text to the developer.

use serde::{Deserialize, Serialize};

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

/// Why our hook could not judge the call, if `stderr` says so.
pub(crate) fn cause_in(stderr: &str) -> Option<String> {
    let mut objects = stderr.lines().filter(|line| line.starts_with('{'));
    let mark: Mark = objects.find_map(|line| serde_json::from_str(line).ok())?;
    Some(mark.guard_eval_not_judged)
}
