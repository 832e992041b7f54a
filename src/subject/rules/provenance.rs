//! Where a run's answers came from, and what they cost.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::Answers;
use crate::domain::Percentiles;
use crate::model::{EXAMPLE_MODEL, Origin, Request};

#[derive(Debug, Clone, Serialize)]
pub struct Provenance {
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
pub struct SourceCount {
    #[serde(flatten)]
    pub origin: Origin,
    pub calls: usize,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Usage {
    pub requests: usize,
    pub tokens: Option<u64>,
    /// In dollars, where the price is known.
    pub cost: Option<f64>,
    pub latency_ms: Option<Percentiles>,
}

impl Usage {
    /// Sums up each request's tokens and milliseconds.
    pub(super) fn of(request: &Request<'_>, costs: &[(Option<u32>, Option<u32>)]) -> Self {
        let tokens = costs
            .iter()
            .filter_map(|&(tokens, _)| tokens.map(u64::from))
            .reduce(|sum, tokens| sum + tokens);
        let latency_ms = Percentiles::of(
            costs
                .iter()
                .filter_map(|&(_, millis)| millis.map(f64::from))
                .collect(),
        );
        Self {
            requests: costs.len(),
            tokens,
            cost: tokens.and_then(|tokens| request.cost(tokens)),
            latency_ms,
        }
    }
}

impl Provenance {
    pub fn of(answers: &Answers) -> Self {
        let mut origins = answers
            .dataset
            .indices()
            .filter_map(|call| Some(answers.answer(call)?.origin))
            .peekable();
        let mut counts: BTreeMap<&Origin, usize> = BTreeMap::new();
        // Neighbours nearly always share an origin, and comparing addresses is cheaper than names.
        while let Some(origin) = origins.next() {
            let same =
                std::iter::from_fn(|| origins.next_if(|&next| std::ptr::eq(next, origin))).count();
            *counts.entry(origin).or_default() += 1 + same;
        }
        let is_live = |&call: &usize| {
            answers.asked.answered.contains(&answers.digest(call)) && answers.answer(call).is_some()
        };
        let live = answers.dataset.indices().filter(is_live).count();
        let builds: BTreeSet<_> = counts
            .keys()
            .map(|origin| (origin.imported, &origin.model, &origin.build))
            .collect();
        Provenance {
            model: answers.rules.model.clone(),
            recording: answers
                .rules
                .recording
                .path()
                .map_or("built in".into(), |path| path.display().to_string()),
            live,
            replayed: counts.values().sum::<usize>() - live,
            mixed_builds: builds.len() > 1,
            sources: counts
                .into_iter()
                .map(|(origin, calls)| SourceCount {
                    origin: origin.clone(),
                    calls,
                })
                .collect(),
            made_up: answers.rules.model == EXAMPLE_MODEL,
            usage: answers.asked.usage,
        }
    }
}

impl Usage {
    /// What the answers in use cost when they were recorded.
    pub fn when_recorded(answers: &Answers) -> Self {
        let recorded = answers
            .distinct(answers.dataset.indices())
            .into_iter()
            .filter_map(|call| answers.answer(call));
        Usage::of(
            &answers.rules.request(),
            &recorded
                .map(|answer| (answer.tokens, answer.millis))
                .collect::<Vec<_>>(),
        )
    }
}
