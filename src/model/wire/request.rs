//! What is sent for a call, and the digests that its answer is filed under.

use serde_json::{Map, Value, json};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::domain::{Question, QuestionKind, Questions};
use crate::guard::{Guard, REASONING_MODES};
use crate::model::WITY;

const WITY_DOLLARS_PER_TOKEN: f64 = 0.042e-6;
/// Gives about the 850 tokens that Wity bills for a typical guard call.
const BYTES_PER_TOKEN: u64 = 3;

/// The XXH3-128 of a state, high half first.
pub(crate) type StateDigest = [u64; 2];

/// Recordings are filed under this digest, so it must never change.
pub(crate) fn state_digest(state: &str) -> StateDigest {
    let digest = xxh3_128(state.as_bytes());
    [(digest >> 64) as u64, digest as u64]
}

/// Everything in a request except the state.
#[derive(Debug, Clone)]
pub(crate) struct Request<'g> {
    pub model: String,
    pub questions: &'g Questions,
    /// The first part of each answer's digest.
    pub digest: u64,
    /// The JSON body after the state.
    tail: String,
}

impl<'g> Request<'g> {
    pub(crate) fn new(guard: &'g Guard, model: &str) -> Self {
        let mut fields = fields(model, &guard.reasoning, &guard.questions);
        let digest = digest_of(&fields);
        // Wity serves one model, and its own clients don't name it.
        if model == WITY {
            fields.shift_remove("model");
        }
        Self {
            model: model.into(),
            questions: &guard.questions,
            digest,
            tail: Value::from(fields).to_string().replacen('{', ",", 1),
        }
    }

    pub(crate) fn body(&self, state: &str) -> String {
        format!("{{\"state\":{}{}", Value::from(state), self.tail)
    }

    /// The digests that these same questions have under each `reasoning` mode.
    pub(crate) fn digests_by_reasoning(&self) -> [u64; 3] {
        REASONING_MODES.map(|mode| digest_of(&fields(&self.model, mode, self.questions)))
    }

    pub(crate) fn estimate_tokens(&self, state: &str) -> u64 {
        (state.len() + self.tail.len()) as u64 / BYTES_PER_TOKEN
    }

    /// The price of `tokens` in dollars. Only Wity's is known.
    pub(crate) fn cost(&self, tokens: u64) -> Option<f64> {
        if self.model == WITY {
            Some(tokens as f64 * WITY_DOLLARS_PER_TOKEN)
        } else {
            None
        }
    }
}

fn fields(model: &str, reasoning: &str, questions: &Questions) -> Map<String, Value> {
    let mut fields = Map::new();
    fields.insert("model".into(), model.into());
    // Some other servers refuse a request that has this field.
    if model == WITY {
        fields.insert("reasoning".into(), reasoning.into());
    }
    fields.insert("questions".into(), write_questions(questions));
    fields
}

fn digest_of(fields: &Map<String, Value>) -> u64 {
    xxh3_64(json!(fields).to_string().as_bytes())
}

/// The `questions` member of a request.
fn write_questions(questions: &Questions) -> Value {
    questions
        .list
        .iter()
        .map(|question| (question.name.clone(), write_question(question)))
        .collect()
}

pub(super) fn write_question(question: &Question) -> Value {
    let mut written = json!({"type": question.type_name(), "instructions": question.instructions});
    match &question.kind {
        QuestionKind::Noul(None) => {}
        QuestionKind::Noul(Some((yes, no))) => {
            written["criteria"] = json!({"true": yes, "false": no});
        }
        QuestionKind::Choice(options) => written["criteria"] = json!(options),
        QuestionKind::Score(levels) => written["criteria"] = json!(levels),
    }
    written
}
