//! Where a run's answers came from, and what they cost.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Answers;
use crate::domain::Percentiles;
use crate::model::{EXAMPLE_MODEL, Origin, Request};

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Provenance {
    pub model: String,
    pub recording: String,
    /// Calls whose answer was asked for in this run.
    pub live: usize,
    pub replayed: usize,
    pub sources: Vec<SourceCount>,
    pub mixed_builds: bool,
    /// The answers are the example's illustrations, and no model's measured output.
    pub made_up: bool,
    /// Of this run's requests.
    pub usage: Option<Usage>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct SourceCount {
    #[serde(flatten)]
    pub origin: Origin,
    pub calls: usize,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Usage {
    pub requests: usize,
    pub tokens: Option<u64>,
    /// In dollars, where the price is known.
    pub cost: Option<f64>,
    pub latency_ms: Option<Percentiles>,
}

/// Adds up requests' tokens and times.
#[derive(Debug, Default)]
pub(super) struct Meter {
    requests: usize,
    tokens: Option<u64>,
    millis: Vec<f64>,
}

impl Meter {
    pub(crate) fn add(&mut self, tokens: Option<u32>, millis: Option<u32>) {
        self.requests += 1;
        if let Some(tokens) = tokens {
            *self.tokens.get_or_insert(0) += u64::from(tokens);
        }
        self.millis.extend(millis.map(f64::from));
    }

    pub(crate) fn total(self, request: &Request<'_>) -> Usage {
        Usage {
            requests: self.requests,
            tokens: self.tokens,
            cost: self.tokens.and_then(|tokens| request.cost(tokens)),
            latency_ms: Percentiles::of(self.millis),
        }
    }
}

impl Usage {
    /// What the answers in use cost when they were recorded.
    pub(crate) fn when_recorded(answers: &Answers) -> Self {
        let calls = answers.dataset.indices();
        let mut meter = Meter::default();
        for call in answers.distinct(calls.filter(|&call| answers.needs_answer(call))) {
            for answer in answers.stored(call) {
                meter.add(answer.tokens, answer.millis);
            }
        }
        meter.total(&answers.rules.request())
    }
}

impl Provenance {
    pub(crate) fn of(answers: &Answers) -> Self {
        let mut live = 0;
        let mut replayed = 0;
        for call in answers.dataset.indices() {
            if answers.in_use(call).is_empty() {
                continue;
            }
            if answers.asked.answered.contains(&answers.digest(call)) {
                live += 1;
            } else {
                replayed += 1;
            }
        }
        let in_use = answers.dataset.indices().map(|call| answers.in_use(call));
        let mut origins = answers.recording.count_origins(in_use);
        origins.sort();
        let sources: Vec<SourceCount> = origins
            .into_iter()
            .map(|(origin, calls)| SourceCount { origin, calls })
            .collect();
        Self {
            model: answers.rules.model.clone(),
            recording: match answers.rules.recording.path() {
                Some(path) => path.display().to_string(),
                None => "built in".into(),
            },
            live,
            replayed,
            mixed_builds: has_mixed_builds(&sources),
            sources,
            made_up: answers.rules.model == EXAMPLE_MODEL,
            usage: answers.asked.usage,
        }
    }
}

/// An answer from a hook's log names its build. One from a file doesn't, so it counts as another.
fn has_mixed_builds(sources: &[SourceCount]) -> bool {
    let mut builds = BTreeSet::new();
    for SourceCount { origin, .. } in sources {
        builds.insert((*origin == Origin::IMPORTED, &origin.model, &origin.build));
    }
    builds.len() > 1
}
