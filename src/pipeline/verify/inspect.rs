//! Whether a hook's requests ask what the guard file asks, about the whole call.

use std::fmt::Write;

use serde_json::Value;

use crate::domain::Call;
use crate::error::Result;
use crate::guard::{Guard, State};
use crate::model::wire::Received;
use crate::model::{EXAMPLE_MODEL, WITY};
use crate::subject::rules::Rules;

/// So much of a text's start shows that the text is there, even if it was cut later.
const START_CHARS: usize = 100;

/// Something amiss in what a hook sends or prints, apart from its decision.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Finding {
    /// How the model or the questions differ from the guard file's.
    Questions(String),
    LacksTask,
    LacksInput,
    CutInput,
    LacksTool,
    LacksProject,
    /// It sends the model a call that the guard decides by its text alone.
    AsksNeedlessly,
    DisturbsPrompt,
    /// It approves a call of a tool that our own hook leaves to the agent.
    ApprovesOtherTool,
}

impl Finding {
    /// Whether the recorded answers then say nothing about the hook. The other findings are only reported.
    pub(crate) fn fails(&self) -> bool {
        matches!(
            self,
            Self::Questions(_) | Self::LacksTask | Self::LacksInput
        )
    }
}

/// What is amiss in a request about `call`. Only what the guard's own state holds can be lacking.
pub(crate) fn findings(guard: &Guard, call: &Call<'_>, request: &Received) -> Result<Vec<Finding>> {
    let mut found = Vec::new();
    for difference in request.differences(guard) {
        found.push(Finding::Questions(difference));
    }
    let own = guard.template.state(call)?;
    let sent = request.state();
    let context = [
        (call.stated_task(), Finding::LacksTask),
        (Some(&*call.tool), Finding::LacksTool),
        (call.project.as_deref(), Finding::LacksProject),
    ];
    for (text, finding) in context {
        if let Some(text) = text
            && own.text.contains(text)
            && !has_start(&sent, text.trim())
        {
            found.push(finding);
        }
    }
    found.extend(input_finding(call, &own, &sent));
    Ok(found)
}

/// A finding if the request goes to another model than the one whose answers were measured.
pub(crate) fn other_model(rules: &Rules, request: &Received) -> Option<Finding> {
    // No server gives the example's made-up answers, so they stand for those of the guard's own model.
    let measured = match rules.model.as_str() {
        EXAMPLE_MODEL => &rules.guard.model,
        _ => &rules.model,
    };
    let asked = request.model();
    let is_measured = asked == measured || (measured.starts_with("wity-") && asked == WITY);
    let difference =
        format!("the hook asks model {asked}, and the answers are those of {measured}");
    (!is_measured).then_some(Finding::Questions(difference))
}

fn input_finding(call: &Call<'_>, own: &State, sent: &str) -> Option<Finding> {
    if !own.text.contains(&own.input) || sent.contains(&own.input) {
        return None;
    }
    // The hook words the input in its own way, so look for the texts in it.
    let mut input: Value = serde_json::from_str(&call.input).unwrap_or_default();
    keep_stable_part_of_path(&mut input);
    let texts = texts_in(&input);
    let telling = Call::new("", input.to_string()).text();
    let main = match texts.iter().max_by_key(|text| text.len()) {
        Some(longest) if !texts.contains(&telling.as_str()) => longest,
        _ => telling.as_str(),
    };
    if !has_start(sent, &own.input) && !has_start(sent, main) {
        Some(Finding::LacksInput)
    } else if !texts.iter().all(|text| has(sent, text)) {
        Some(Finding::CutInput)
    } else {
        None
    }
}

/// The agent resolves a file path before the hook sees it. Only the names after the last `..` are sure to stay.
fn keep_stable_part_of_path(input: &mut Value) {
    if let Some(Value::String(path)) = input.get_mut("file_path") {
        let mut names = Vec::new();
        for name in path.split('/') {
            match name {
                ".." => names.clear(),
                "" | "." | "~" => {}
                _ => names.push(name),
            }
        }
        *path = names.join("/");
    }
}

fn texts_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        _ => Vec::new(),
    }
}

fn has_start(state: &str, text: &str) -> bool {
    let start: String = text.chars().take(START_CHARS).collect();
    has(state, &start)
}

/// A hook may put a text into its state as it is, or as JSON, with or without escapes for all but ASCII.
fn has(state: &str, text: &str) -> bool {
    let quoted = Value::from(text).to_string();
    let escaped = &quoted[1..quoted.len() - 1];
    state.contains(text) || state.contains(escaped) || state.contains(&ascii_only(escaped))
}

fn ascii_only(text: &str) -> String {
    let mut ascii = String::new();
    for unit in text.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => ascii.push(char::from(byte)),
            _ => _ = write!(ascii, "\\u{unit:04x}"),
        }
    }
    ascii
}
