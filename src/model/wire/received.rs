//! A request that another program sent to us.

use serde_json::{Map, Value};

use super::request::write_question;
use crate::guard::Guard;
use crate::model::WITY;

#[derive(Debug, Clone)]
pub(crate) struct Received(Value);

impl Received {
    /// A body that is not JSON reads as a request with no state and no questions.
    pub(crate) fn parse(body: &[u8]) -> Self {
        Self(serde_json::from_slice(body).unwrap_or_default())
    }

    /// The state. One that was sent as an object is given as JSON.
    pub(crate) fn state(&self) -> String {
        match &self.0["state"] {
            Value::String(text) => text.clone(),
            other => other.to_string(),
        }
    }

    /// The model that is asked. Wity's clients name none, or one of its versions.
    pub(crate) fn model(&self) -> &str {
        match self.0["model"].as_str() {
            Some(name) if !name.starts_with("wity-") => name,
            _ => WITY,
        }
    }

    /// A sentence for each way in which the hook that sent this asks otherwise than `guard`.
    pub(crate) fn differences(&self, guard: &Guard) -> Vec<String> {
        let no_questions = Map::new();
        let asked = self.0["questions"].as_object().unwrap_or(&no_questions);
        let mut differences = Vec::new();
        for question in &guard.questions.list {
            let name = &question.name;
            let Some(theirs) = asked.get(name) else {
                differences.push(format!("the hook does not ask {name}"));
                continue;
            };
            let ours = write_question(question);
            for field in ["type", "instructions", "criteria"] {
                if ours[field] != theirs[field] {
                    differences.push(format!(
                        "the wording of {name} differs, in its {field}: the hook has {}",
                        theirs[field]
                    ));
                }
            }
        }
        for name in asked.keys() {
            if guard.questions.position(name).is_none() {
                differences.push(format!("the hook also asks {name}"));
            }
        }
        let our_order = guard.questions.list.iter().map(|question| &question.name);
        if differences.is_empty() && !our_order.eq(asked.keys()) {
            differences.push(
                "the hook asks the questions in another order, which shifts their answers".into(),
            );
        }
        let reasoning = &self.0["reasoning"];
        if guard.model == WITY && *reasoning != *guard.reasoning {
            differences.push(format!(
                "the hook asks with reasoning {reasoning}, not {}",
                guard.reasoning
            ));
        }
        differences
    }
}
