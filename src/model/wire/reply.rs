//! A reply's body: read from any server, and written for the server that replays a recording.

use serde_json::{Value, json};

use super::{read_answers, write_answers};
use crate::domain::Questions;
use crate::error::{Error, Result};

/// What a successful reply holds.
#[derive(Debug)]
pub(crate) struct Reply {
    pub values: Vec<f64>,
    pub model: Option<String>,
    pub tokens: Option<u32>,
}

impl Reply {
    /// There is none if the server says that it cut the state, since its answers are about a part of the call.
    pub(crate) fn parse(body: &[u8], questions: &Questions) -> Result<Option<Self>> {
        let whole: Value =
            serde_json::from_slice(body).map_err(|_| Error::input("it is not JSON"))?;
        // Cloudflare wraps the reply in `result`.
        let reply = match whole.get("answers") {
            Some(_) => &whole,
            None => &whole["result"],
        };
        if says_state_was_cut(reply) {
            return Ok(None);
        }
        let answers = reply["answers"]
            .as_object()
            .ok_or_else(|| Error::input("it has no `answers`"))?;
        // A server could echo the key or a call in a value that holds text.
        let values = read_answers(questions, answers, |value| {
            value.is_number() || value.is_boolean()
        })?;
        let tokens = reply["usage"]["input_tokens"].as_u64();
        Ok(Some(Self {
            values,
            model: reply["model"].as_str().map(String::from),
            tokens: tokens.and_then(|tokens| tokens.try_into().ok()),
        }))
    }
}

fn says_state_was_cut(reply: &Value) -> bool {
    let is_set = |value: &Value| value == true || value.as_f64().is_some_and(|count| count > 0.0);
    [&reply["usage"], &reply["metadata"], reply]
        .iter()
        .any(|part| is_set(&part["truncated"]) || is_set(&part["state_tokens_dropped"]))
}

/// What the body of an error reply says, in any of the shapes that servers use.
pub(crate) fn error_text(body: &[u8]) -> Option<String> {
    text_in(&serde_json::from_slice(body).ok()?)
}

fn text_in(error: &Value) -> Option<String> {
    match error {
        Value::String(text) => Some(text.clone()),
        Value::Array(errors) => {
            let texts: Vec<String> = errors.iter().filter_map(text_in).collect();
            Some(texts.join("; "))
        }
        _ => {
            let text = ["error", "detail", "message", "msg", "errors"]
                .iter()
                .find_map(|key| text_in(error.get(key)?))?;
            match error.get("loc") {
                Some(place) => Some(format!("{text} at {place}")),
                None => Some(text),
            }
        }
    }
}

/// The body of a reply that gives these numbers, with every field that Wity's SDK requires.
pub(crate) fn replayed_reply(questions: &Questions, numbers: &[f64]) -> String {
    let reply = json!({
        "model": "guard-eval-replay",
        "answers": write_answers(questions, numbers),
        "usage": {"input_tokens": 0, "output_tokens": 0},
        "metadata": {"reasoning": "off", "elapsed_ms": 0},
    });
    reply.to_string()
}

/// The body of an error reply.
pub(crate) fn error_reply(text: &str) -> String {
    json!({"error": text}).to_string()
}
