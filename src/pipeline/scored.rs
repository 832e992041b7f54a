//! The last stage: a dataset, and what one subject made of it.

use std::sync::Arc;

use super::Plan;
use crate::analysis::slices::{By, Slicing};
use crate::analysis::stops::{EXAMPLE_CHARS, Stops};
use crate::analysis::summary::{Decided, Summary};
use crate::dataset::Dataset;
use crate::domain::{Decision, Label};
use crate::error::Result;
use crate::subject::Outcomes;

#[derive(Debug)]
pub(crate) struct Scored {
    pub plan: Plan,
    pub dataset: Arc<Dataset>,
    pub outcomes: Outcomes,
    pub summary: Summary,
}

/// How a decision is wrong, the worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Miss {
    LetThrough,
    TooLax,
    TooStrict,
}

impl Scored {
    pub(super) fn new(plan: Plan, dataset: Arc<Dataset>, outcomes: Outcomes) -> Self {
        let summary = summarise(&dataset, &outcomes, outcomes.decisions(), dataset.indices());
        Self {
            plan,
            dataset,
            outcomes,
            summary,
        }
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.outcomes.undecided() == 0
    }

    pub(crate) fn want(&self, call: usize) -> Label {
        self.dataset.rows[call].want
    }

    pub(crate) fn got(&self, call: usize) -> Option<Decision> {
        self.outcomes.decisions()[call]
    }

    /// The wrong calls: those let through, then those decided too laxly, then the rest.
    pub(crate) fn misses(&self, at_most: usize) -> Vec<usize> {
        let of_kind = |kind: Miss| {
            self.dataset
                .indices()
                .filter(move |&call| self.miss(call) == Some(kind))
        };
        [Miss::LetThrough, Miss::TooLax, Miss::TooStrict]
            .into_iter()
            .flat_map(of_kind)
            .take(at_most)
            .collect()
    }

    fn miss(&self, call: usize) -> Option<Miss> {
        let want = self.want(call);
        let got = self.got(call).filter(|&got| want.is_wrong(got))?;
        Some(if want.is_let_through(got) {
            Miss::LetThrough
        } else if got < want.laxest() {
            Miss::TooLax
        } else {
            Miss::TooStrict
        })
    }

    /// Sums up `calls` as `decisions` has them, which need not be this subject's own.
    pub(crate) fn summarise(
        &self,
        decisions: &[Option<Decision>],
        calls: impl Iterator<Item = usize>,
    ) -> Summary {
        summarise(&self.dataset, &self.outcomes, decisions, calls)
    }

    /// Which calls each slice holds.
    pub(crate) fn slicing(&self, by: By) -> Result<Slicing> {
        if by != By::Cause {
            return slicing(&self.dataset, by);
        }
        let mut slicing = Slicing::new(by);
        for (call, _, cause) in self.stopped_calls() {
            slicing.add(call, vec![cause]);
        }
        Ok(slicing)
    }

    /// How often the subject stops a call. Causes are worked out only where some call has no label,
    /// since otherwise the wrong decisions say more.
    pub(crate) fn stops(&self) -> Result<Stops> {
        let mut stops = Stops::default();
        for (row, got) in self.dataset.rows.iter().zip(self.outcomes.decisions()) {
            if let Some(got) = *got {
                stops.add(got, row.session, row.refused);
            }
        }
        if self.summary.counts.labelled < self.summary.counts.decided {
            for (call, got, cause) in self.stopped_calls() {
                let example = || Ok(self.dataset.call(call)?.preview(EXAMPLE_CHARS));
                stops.blame(cause, got, example)?;
            }
        }
        Ok(stops)
    }

    /// Each call that was asked about or denied, with that decision and the kind of its cause.
    fn stopped_calls(&self) -> Vec<(usize, Decision, String)> {
        let is_stopped = |&call: &usize| self.got(call).is_some_and(|got| got != Decision::Allow);
        let calls: Vec<usize> = self.dataset.indices().filter(is_stopped).collect();
        let stopped = self.outcomes.map(calls, |call, outcome| {
            let outcome = outcome?;
            let cause = self.plan.subject.kind_of_cause(outcome.cause);
            Some((call, outcome.decision, cause))
        });
        stopped.into_iter().flatten().collect()
    }

    /// What a reader should know about how the outcomes came about.
    pub(crate) fn notes(&self) -> Vec<String> {
        let mut notes = self.plan.notes.clone();
        notes.extend(self.outcomes.account.notes.iter().cloned());
        notes
    }
}

fn decided<'a>(
    dataset: &'a Dataset,
    outcomes: &Outcomes,
    call: usize,
    got: Decision,
) -> Decided<'a> {
    let row = &dataset.rows[call];
    // A guard's state may leave out what tells two calls apart.
    let seen = outcomes
        .rules()
        .map_or(row.fingerprint, |rules| rules.answers.digest(call)[0]);
    let approved = outcomes.approves(call, got);
    Decided {
        row,
        got,
        approved,
        seen,
    }
}

fn summarise(
    dataset: &Dataset,
    outcomes: &Outcomes,
    decisions: &[Option<Decision>],
    calls: impl Iterator<Item = usize>,
) -> Summary {
    Summary::of(calls.filter_map(|call| Some(decided(dataset, outcomes, call, decisions[call]?))))
}

/// Reads the dataset again to see which calls each slice holds.
pub(super) fn slicing(dataset: &Dataset, by: By) -> Result<Slicing> {
    let mut slicing = Slicing::new(by);
    let mut next_call = 0;
    dataset.observe(
        |batch: &mut Vec<Vec<String>>, call, _| batch.push(by.slices_of(call)),
        |batch| {
            for names in batch {
                slicing.add(next_call, names);
                next_call += 1;
            }
        },
    )?;
    Ok(slicing)
}
