//! What a subject has to say about a measurement, beyond each call's outcome. Every report shows it.

use serde_json::{Map, Value};

use crate::domain::Percentiles;

/// A short named value. An empty name continues the one above.
pub(crate) type Fact = (&'static str, String);

#[derive(Debug, Clone, Default)]
pub(crate) struct Account {
    /// What was measured, for the head of a report. The first fact names the subject.
    pub facts: Vec<Fact>,
    /// How it was measured, such as the agent's version. A snapshot stores these, to explain a difference.
    pub circumstances: Vec<Fact>,
    /// Sentences without which the headline would mislead, such as what was not measured.
    pub limits: Vec<String>,
    /// Warnings about the measurement as a whole.
    pub notes: Vec<String>,
    /// Each reason for which calls have no decision.
    pub undecided: Vec<Remark>,
    /// A sentence that sums up those reasons, for the headline.
    pub trouble: Option<String>,
    /// Sentences that say what to do about them.
    pub advice: Vec<String>,
    /// What the decisions alone don't show.
    pub remarks: Vec<Remark>,
    pub listings: Vec<Listing>,
    /// How many milliseconds the agent would wait for the subject.
    pub latency_ms: Option<Percentiles>,
    /// The keys that it adds to a JSON report.
    pub json: Map<String, Value>,
}

/// Words about some calls. A report adds how many they are, and their ids.
#[derive(Debug, Clone)]
pub(crate) struct Remark {
    pub text: String,
    pub calls: Vec<usize>,
}

/// Remarks under a heading, the most important first.
#[derive(Debug, Clone)]
pub(crate) struct Listing {
    pub heading: String,
    pub remarks: Vec<Remark>,
}

impl Account {
    /// Adds a remark, unless it is about no call.
    pub(crate) fn remark(&mut self, text: impl Into<String>, calls: &[usize]) {
        if !calls.is_empty() {
            self.remarks.push(Remark::new(text, calls.to_vec()));
        }
    }

    /// Adds a listing with the remark on the most calls first, unless it has none.
    pub(crate) fn list(&mut self, heading: impl Into<String>, mut remarks: Vec<Remark>) {
        if !remarks.is_empty() {
            remarks.sort_by_key(|remark| std::cmp::Reverse(remark.calls.len()));
            let heading = heading.into();
            self.listings.push(Listing { heading, remarks });
        }
    }

    /// Adds the keys of a JSON object.
    pub(crate) fn add_json(&mut self, keys: Value) {
        if let Value::Object(keys) = keys {
            self.json.extend(keys);
        }
    }
}

impl Remark {
    pub(crate) fn new(text: impl Into<String>, calls: Vec<usize>) -> Self {
        Self {
            text: text.into(),
            calls,
        }
    }
}
