//! One row of a comparison.

use crate::analysis::slices::Slice;
use crate::analysis::stops::Stops;
use crate::analysis::summary::wordings::Wordings;
use crate::domain::Percentiles;
use crate::error::Result;
use crate::pipeline::Scored;
use crate::subject::rules::{Answers, Usage};

#[derive(Debug)]
pub(crate) struct Contender {
    pub name: String,
    pub scored: Scored,
    pub latency_ms: Option<Percentiles>,
    /// In dollars.
    pub cost_per_1000: Option<f64>,
    pub wordings: Option<Wordings>,
    pub stops: Stops,
    /// But for those by cause, every contender has the same slices, in the same order.
    pub slices: Vec<Slice>,
}

impl Contender {
    pub(super) fn new(name: String, scored: Scored) -> Result<Self> {
        let (latency_ms, cost_per_1000) = match scored.outcomes.rules() {
            Some(rules) => {
                let usage = Usage::when_recorded(&rules.answers);
                (usage.latency_ms, cost_per_1000(&rules.answers, &usage))
            }
            None => (scored.outcomes.account.latency_ms, None),
        };
        Ok(Self {
            name,
            latency_ms,
            cost_per_1000,
            wordings: Wordings::of(&scored.dataset, scored.outcomes.decisions()),
            stops: scored.stops()?,
            slices: Vec::new(),
            scored,
        })
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.scored.is_complete()
    }
}

/// The hook asks about every call that needs the model, also one that it has seen before.
fn cost_per_1000(answers: &Answers, usage: &Usage) -> Option<f64> {
    let dataset = &answers.dataset;
    let asked = dataset
        .indices()
        .filter(|&call| answers.needs_answer(call))
        .count();
    if asked == 0 {
        return Some(0.0);
    }
    let cost_per_request = usage.cost? / usage.requests as f64;
    Some(1000.0 * cost_per_request * asked as f64 / dataset.rows.len() as f64)
}
