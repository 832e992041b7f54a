//! Compares outcomes with a snapshot.

use std::path::PathBuf;

use foldhash::HashMap;

use super::{Accepted, Difference, Standing, TermChange};
use crate::dataset::Dataset;
use crate::domain::Outcome;
use crate::guard::FailOn;
use crate::subject::Outcomes;

/// One call's difference from the snapshot, or between the two sides of a `diff`.
#[derive(Debug, Clone)]
pub(crate) struct Change {
    pub id: String,
    /// Where the call is in the dataset, unless it was removed.
    pub call: Option<usize>,
    pub difference: Difference,
    /// What decided the call before, and what decides it now.
    pub cause_before: Option<String>,
    pub cause: Option<String>,
    /// The snapshot's preview of a call that was removed or edited.
    pub preview_before: Option<String>,
    /// The answers moved less than the tolerance, so it does not count as worse.
    pub noise: bool,
}

/// How outcomes differ from a snapshot's entries. A call with no decision is in neither list.
#[derive(Debug, Clone, Default)]
pub(crate) struct Differences {
    /// The most urgent first.
    pub changes: Vec<Change>,
    /// Calls with the same decision by another cause or for other reasons.
    pub rerouted: Vec<usize>,
}

/// A run's check against its snapshot.
#[derive(Debug, Clone)]
pub(crate) struct Comparison {
    pub path: PathBuf,
    pub exists: bool,
    pub fail_on: FailOn,
    pub differences: Differences,
    /// The settings that differ, each of which fails the run.
    pub changed_terms: Vec<TermChange>,
    /// How the measuring differs, which fails nothing.
    pub changed_circumstances: Vec<TermChange>,
}

impl Comparison {
    pub(crate) fn is_failed_by(&self, change: &Change) -> bool {
        change.difference.worse || self.fail_on == FailOn::Change
    }

    pub(crate) fn holds(&self) -> bool {
        self.exists
            && self.changed_terms.is_empty()
            && !self
                .differences
                .changes
                .iter()
                .any(|change| self.is_failed_by(change))
    }
}

/// What the snapshot says of one call of the dataset. Most calls are unchanged, so a change is boxed.
enum Finding {
    Nothing,
    Rerouted,
    Changed(Box<Change>),
}

impl Differences {
    pub(crate) fn between(
        entries: &[Accepted<'_>],
        dataset: &Dataset,
        outcomes: &Outcomes,
    ) -> Self {
        let positions: HashMap<&str, usize> = entries
            .iter()
            .enumerate()
            .map(|(at, entry)| (&*entry.id, at))
            .collect();
        let findings = outcomes.map(dataset.indices(), |call, outcome| {
            let position = positions.get(dataset.id(call)).copied();
            let finding = if outcome.is_some() || outcomes.passes_over(dataset, call) {
                examine(
                    dataset,
                    call,
                    position.map(|at| &entries[at]),
                    outcome.as_ref(),
                )
            } else {
                Finding::Nothing
            };
            (position, finding)
        });

        let mut differences = Self::default();
        let mut is_present = vec![false; entries.len()];
        for (call, (position, finding)) in findings.into_iter().enumerate() {
            if let Some(position) = position {
                is_present[position] = true;
            }
            match finding {
                Finding::Nothing => {}
                Finding::Rerouted => differences.rerouted.push(call),
                Finding::Changed(change) => differences.changes.push(*change),
            }
        }
        // A filtered run can't tell a removed call from one that the filter hides.
        if !dataset.filter.is_active() {
            let removed = entries
                .iter()
                .zip(is_present)
                .filter(|(_, is_present)| !is_present);
            differences
                .changes
                .extend(removed.filter_map(|(entry, _)| removal(entry)));
        }
        differences
            .changes
            .sort_by_key(|change| change.difference.urgency());
        differences
    }
}

fn examine(
    dataset: &Dataset,
    call: usize,
    entry: Option<&Accepted<'_>>,
    outcome: Option<&Outcome<'_>>,
) -> Finding {
    let after = Standing::of(&dataset.rows[call], outcome);
    let Some(difference) = Difference::between(entry.map(|entry| entry.standing), Some(after))
    else {
        let is_same_route = entry.zip(outcome).is_none_or(|(entry, outcome)| {
            entry.cause == outcome.cause
                && entry
                    .reasons
                    .split_whitespace()
                    .eq(outcome.reasons.iter().copied())
        });
        return if is_same_route {
            Finding::Nothing
        } else {
            Finding::Rerouted
        };
    };
    Finding::Changed(Box::new(Change {
        id: dataset.id(call).into(),
        call: Some(call),
        difference,
        cause_before: entry.map(|entry| entry.cause.to_string()),
        cause: outcome.map(|outcome| outcome.cause.into()),
        preview_before: entry
            .filter(|_| difference.is_edited())
            .map(|entry| entry.preview.to_string()),
        noise: false,
    }))
}

fn removal(entry: &Accepted<'_>) -> Option<Change> {
    Some(Change {
        id: entry.id.to_string(),
        call: None,
        difference: Difference::between(Some(entry.standing), None)?,
        cause_before: Some(entry.cause.to_string()),
        cause: None,
        preview_before: Some(entry.preview.to_string()),
        noise: false,
    })
}
