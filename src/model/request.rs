//! What is sent for a call, and the digest that its answer is filed under.

use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_64;

use crate::domain::Questions;
use crate::guard::Guard;

pub const WITY: &str = "wity";
/// The name that made-up answers are filed under. No server is ever asked for it.
pub const EXAMPLE_MODEL: &str = "example";

const WITY_DOLLARS_PER_TOKEN: f64 = 0.042e-6;
/// Gives about the 850 tokens that Wity bills for a typical guard call.
const BYTES_PER_TOKEN: u64 = 3;

/// See [`crate::dataset::state_digest`].
pub type StateDigest = [u64; 2];

/// Everything in a request except the state.
#[derive(Debug, Clone)]
pub struct Request<'g> {
    pub model: String,
    pub questions: &'g Questions,
    /// The first part of each answer's digest.
    pub digest: u64,
    /// The JSON body after the state.
    tail: String,
}

impl<'g> Request<'g> {
    pub fn new(guard: &'g Guard, model: &str) -> Self {
        let mut fields = Map::new();
        fields.insert("model".into(), model.into());
        if model == WITY {
            fields.insert("reasoning".into(), guard.reasoning.as_str().into());
        }
        fields.insert("questions".into(), guard.questions.to_wire());
        let digest = xxh3_64(Value::from(fields.clone()).to_string().as_bytes());
        if model == WITY {
            fields.shift_remove("model");
        }
        let tail = Value::from(fields).to_string().replacen('{', ",", 1);
        Self {
            model: model.into(),
            questions: &guard.questions,
            digest,
            tail,
        }
    }

    pub fn body(&self, state: &str) -> String {
        format!("{{\"state\":{}{}", Value::from(state), self.tail)
    }

    pub fn estimate_tokens(&self, state: &str) -> u64 {
        (state.len() + self.tail.len()) as u64 / BYTES_PER_TOKEN
    }

    /// The price of `tokens` in dollars. Only Wity's is known.
    pub fn cost(&self, tokens: u64) -> Option<f64> {
        (self.model == WITY).then_some(tokens as f64 * WITY_DOLLARS_PER_TOKEN)
    }
}
