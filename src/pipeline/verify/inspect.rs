//! Whether a hook's requests ask what the guard file asks, about the whole call.

use serde_json::{Map, Value};

use crate::domain::Call;
use crate::guard::{Guard, State};
use crate::model::WITY;

/// So much of a text's start shows that the text is there, even if it was cut later.
const START_CHARS: usize = 100;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Finding {
    /// How the questions differ from the guard file's.
    Questions(String),
    LacksTask,
    LacksInput,
    CutInput,
    LacksTool,
    LacksProject,
    DisturbsPrompt,
}

impl Finding {
    /// The others are only reported.
    pub fn fails(&self) -> bool {
        matches!(
            self,
            Self::Questions(_) | Self::LacksTask | Self::LacksInput
        )
    }
}

/// What is amiss in `request`. `own` is the state that the guard file builds for the call.
pub fn findings(guard: &Guard, call: &Call<'_>, own: &State, request: &Value) -> Vec<Finding> {
    let mut found: Vec<Finding> = question_differences(guard, request)
        .into_iter()
        .map(Finding::Questions)
        .collect();
    let state = request["state"]
        .as_str()
        .map_or_else(|| request["state"].to_string(), String::from);
    // A hook may put a text in as it is, or inside JSON with or without escapes for all but ASCII.
    let has = |text: &str| {
        let quoted = Value::from(text).to_string();
        let escaped = &quoted[1..quoted.len() - 1];
        let ascii = escaped.encode_utf16().map(|unit| {
            u8::try_from(unit)
                .ok()
                .filter(u8::is_ascii)
                .map_or_else(|| format!("\\u{unit:04x}"), |byte| char::from(byte).into())
        });
        state.contains(text)
            || state.contains(escaped)
            || state.contains(&ascii.collect::<String>())
    };
    let has_start = |text: &str| has(&text.chars().take(START_CHARS).collect::<String>());
    let context = [
        (call.stated_task(), Finding::LacksTask),
        (Some(&*call.tool), Finding::LacksTool),
        (call.project.as_deref(), Finding::LacksProject),
    ];
    let is_lacking = |text: &str| own.text.contains(text) && !has_start(text.trim());
    found.extend(
        context
            .into_iter()
            .filter_map(|(text, finding)| text.is_some_and(is_lacking).then_some(finding)),
    );
    if own.text.contains(&own.input) && !state.contains(&own.input) {
        let input: Value = serde_json::from_str(&call.input).unwrap_or_default();
        let texts = texts(&input);
        let telling = call.text();
        let main = texts
            .iter()
            .max_by_key(|text| (**text == telling, text.len()));
        if !(has_start(&own.input) || has_start(main.unwrap_or(&&*telling))) {
            found.push(Finding::LacksInput);
        } else if !texts.iter().all(|text| has(text)) {
            found.push(Finding::CutInput);
        }
    }
    found
}

fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(fields) => fields.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

fn question_differences(guard: &Guard, request: &Value) -> Vec<String> {
    let object = |value: &Value| value.as_object().cloned().unwrap_or_else(Map::new);
    let (own, asked) = (
        object(&guard.questions.to_wire()),
        object(&request["questions"]),
    );
    let mut differences = Vec::new();
    for (name, question) in &own {
        let Some(theirs) = asked.get(name) else {
            differences.push(format!("the hook does not ask {name}"));
            continue;
        };
        let differing = ["type", "instructions", "criteria"]
            .into_iter()
            .filter(|&field| question[field] != theirs[field]);
        differences.extend(differing.map(|field| {
            format!(
                "the wording of {name} differs, in its {field}: the hook has {}",
                theirs[field]
            )
        }));
    }
    differences.extend(
        asked
            .keys()
            .filter(|name| !own.contains_key(*name))
            .map(|name| format!("the hook also asks {name}")),
    );
    if differences.is_empty() && !own.keys().eq(asked.keys()) {
        differences.push(
            "the hook asks the questions in another order, which shifts their answers".into(),
        );
    }
    if guard.model == WITY && request["reasoning"] != *guard.reasoning {
        differences.push(format!(
            "the hook asks with reasoning {}, not {}",
            request["reasoning"], guard.reasoning
        ));
    }
    differences
}
