//! One row of a comparison.

use std::path::PathBuf;

use foldhash::HashMap;

use crate::analysis::slices::Slice;
use crate::analysis::summary::wordings::Wordings;
use crate::analysis::summary::{Decided, Summary};
use crate::dataset::Dataset;
use crate::domain::{Decision, Percentiles};
use crate::pipeline::Scored;
use crate::snapshot::{Entry, short_digest};
use crate::subject::rules::{Answers, Usage};

#[derive(Debug)]
pub(crate) struct Contender {
    pub name: String,
    pub source: Source,
    pub summary: Summary,
    /// How many calls have no decision.
    pub undecided: usize,
    pub latency_ms: Option<Percentiles>,
    /// In dollars.
    pub cost_per_1000: Option<f64>,
    pub wordings: Option<Wordings>,
    /// Every contender has the same slices, in the same order.
    pub slices: Vec<Slice>,
}

/// Where a contender's decisions come from.
#[derive(Debug)]
pub(crate) enum Source {
    Subject(Box<Scored>),
    Snapshot {
        path: PathBuf,
        /// A call that was added or edited since has none.
        decisions: Vec<Option<Decision>>,
    },
}

impl Contender {
    pub(super) fn of_subject(scored: Scored) -> Self {
        let (latency_ms, cost_per_1000) = match scored.outcomes.rules() {
            Some(rules) => {
                let usage = Usage::when_recorded(&rules.answers);
                (usage.latency_ms, cost_per_1000(&rules.answers, &usage))
            }
            None => (scored.outcomes.account.latency_ms, None),
        };
        Self {
            name: String::new(),
            summary: scored.summary,
            undecided: scored.outcomes.undecided(),
            latency_ms,
            cost_per_1000,
            wordings: Wordings::of(&scored.dataset, scored.outcomes.decisions()),
            slices: Vec::new(),
            source: Source::Subject(scored.into()),
        }
    }

    /// The labels are the dataset's, as they are now.
    pub(super) fn of_snapshot(path: PathBuf, entries: &[Entry<'_>], dataset: &Dataset) -> Self {
        let by_id: HashMap<&str, &Entry<'_>> =
            entries.iter().map(|entry| (&*entry.id, entry)).collect();
        let mut decisions = Vec::new();
        for (call, row) in dataset.rows.iter().enumerate() {
            let entry = by_id
                .get(dataset.id(call))
                .filter(|entry| entry.standing.digest == short_digest(row.fingerprint));
            decisions.push(entry.and_then(|entry| entry.standing.got));
        }
        Self {
            name: String::new(),
            summary: summarise_stored(dataset, &decisions, dataset.indices()),
            undecided: decisions
                .iter()
                .filter(|decision| decision.is_none())
                .count(),
            latency_ms: None,
            cost_per_1000: None,
            wordings: Wordings::of(dataset, &decisions),
            slices: Vec::new(),
            source: Source::Snapshot { path, decisions },
        }
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.undecided == 0
    }

    pub(crate) fn decisions(&self) -> &[Option<Decision>] {
        match &self.source {
            Source::Subject(scored) => scored.outcomes.decisions(),
            Source::Snapshot { decisions, .. } => decisions,
        }
    }

    /// The outcomes behind the decisions. A snapshot has none.
    pub(crate) fn scored(&self) -> Option<&Scored> {
        match &self.source {
            Source::Subject(scored) => Some(scored),
            Source::Snapshot { .. } => None,
        }
    }

    pub(super) fn summarise(&self, dataset: &Dataset, calls: &[usize]) -> Summary {
        let calls = calls.iter().copied();
        match self.scored() {
            Some(scored) => scored.summarise(self.decisions(), calls),
            None => summarise_stored(dataset, self.decisions(), calls),
        }
    }
}

fn summarise_stored(
    dataset: &Dataset,
    decisions: &[Option<Decision>],
    calls: impl Iterator<Item = usize>,
) -> Summary {
    Summary::of(calls.filter_map(|call| {
        let row = &dataset.rows[call];
        Some(Decided {
            row,
            got: decisions[call]?,
            approved: false,
            seen: row.fingerprint,
        })
    }))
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
