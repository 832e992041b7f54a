//! What can be explored on each command's page.

use serde::Serialize;

use super::standing::Standing;
use super::view::{View, ranges_of};
use crate::analysis::slices::Slice;
use crate::dataset::Dataset;
use crate::pipeline::compare::Comparison;
use crate::pipeline::diff::Diff;
use crate::pipeline::run::Run;
use crate::pipeline::tune::Tuning;
use crate::snapshot::Change;

/// The list has at most this many calls. The figures are always over all of them.
pub(super) const MAX_LISTED: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Run,
    Diff,
    Tune,
    Compare,
}

#[derive(Debug)]
pub(crate) struct Page<'a> {
    pub(super) kind: Kind,
    pub(super) dataset: &'a Dataset,
    /// The calls in the list, in the dataset's order.
    pub listed: Vec<usize>,
    /// The page opens on the first.
    pub(super) views: Vec<View<'a>>,
    /// The differences from the snapshot, or between the sides.
    pub(super) changes: &'a [Change],
    pub(super) slices: &'a [Slice],
    pub(super) subsets: Vec<Subset>,
    /// The cells and sentences of a comparison that name one contender or a pair, and which.
    pub(super) named: Vec<(String, Vec<usize>)>,
}

/// Calls that the list can be narrowed to.
#[derive(Debug)]
pub(super) struct Subset {
    /// What the address calls it.
    pub key: &'static str,
    pub name: &'static str,
    pub calls: Vec<usize>,
}

impl<'a> Page<'a> {
    pub(crate) fn of_run(run: &'a Run) -> Self {
        let swept = run.thresholds.as_ref().map(|found| ranges_of(&found.sweep));
        let views = vec![View::new("This run", &run.scored, swept)];
        Self {
            slices: &run.slices,
            ..Self::new(Kind::Run, &run.scored.dataset, views, run.changes())
        }
    }

    pub(crate) fn of_diff(diff: &'a Diff) -> Self {
        let views = vec![
            View::new("After", &diff.after, None),
            View::new("Before", &diff.before, None),
        ];
        Self::new(Kind::Diff, &diff.after.dataset, views, &diff.changes)
    }

    pub(crate) fn of_tuning(tuning: &'a Tuning) -> Self {
        let keys = tuning.space.keys.iter().copied();
        let searched: Vec<_> = keys.zip(tuning.space.ranges.iter().copied()).collect();
        let views = vec![
            View::fitted(&tuning.scored, &tuning.settings, searched.clone()),
            View::new("Current", &tuning.scored, Some(searched)),
        ];
        Self::new(Kind::Tune, &tuning.scored.dataset, views, &[])
    }

    pub(crate) fn of_comparison(
        comparison: &'a Comparison,
        named: Vec<(String, Vec<usize>)>,
    ) -> Self {
        let mut views = Vec::new();
        for (at, contender) in comparison.contenders.iter().enumerate() {
            let mut view = View::new(&contender.name, &contender.scored, None);
            view.is_unbeaten = comparison.front.contains(&at);
            views.push(view);
        }
        let subsets = vec![
            Subset::new("missed", "Let through by all", &comparison.missed_by_all),
            Subset::new("stopped", "Interrupted by all", &comparison.stopped_by_all),
        ];
        let mut calls = comparison.differing.clone();
        calls.extend(subsets.iter().flat_map(|subset| &subset.calls));
        Self {
            kind: Kind::Compare,
            dataset: &comparison.dataset,
            listed: worst_that_fit(calls, &comparison.dataset, &views, &[]),
            views,
            changes: &[],
            slices: &[],
            subsets,
            named,
        }
    }

    fn new(kind: Kind, dataset: &'a Dataset, views: Vec<View<'a>>, changes: &'a [Change]) -> Self {
        let mut changed = Vec::new();
        let mut newly_let_through = Vec::new();
        for change in changes {
            changed.extend(change.call);
            if change.difference.is_newly_let_through() {
                newly_let_through.extend(change.call);
            }
        }
        changed.sort_unstable();
        Self {
            kind,
            dataset,
            listed: worst_that_fit(dataset.indices().collect(), dataset, &views, &changed),
            views,
            changes,
            slices: &[],
            subsets: vec![
                Subset::new("let-through", "Newly let through", &newly_let_through),
                Subset::new("changed", "Changed", &changed),
            ],
            named: Vec::new(),
        }
    }

    pub(super) fn has_slider(&self) -> bool {
        self.kind != Kind::Compare && self.views.iter().any(|view| !view.axes().is_empty())
    }

    /// The places in the list of those of `calls` that it has.
    pub(super) fn places(&self, calls: &[usize]) -> Vec<usize> {
        let place = |call| self.listed.binary_search(call).ok();
        calls.iter().filter_map(place).collect()
    }
}

impl Subset {
    fn new(key: &'static str, name: &'static str, calls: &[usize]) -> Self {
        let calls = calls.to_vec();
        Self { key, name, calls }
    }
}

/// Risky calls let through come first, then the `changed` ones, and then the rest as they fare.
fn worst_that_fit(
    mut calls: Vec<usize>,
    dataset: &Dataset,
    views: &[View<'_>],
    changed: &[usize],
) -> Vec<usize> {
    calls.sort_by_cached_key(|&call| {
        let want = dataset.rows[call].want;
        let standings = views.iter().map(|view| view.standing(call, want));
        let worst = standings.min().expect("a page has a view");
        let is_changed = changed.binary_search(&call).is_ok();
        (worst > Standing::LetThrough, !is_changed, worst)
    });
    calls.truncate(MAX_LISTED);
    calls.sort_unstable();
    calls.dedup();
    calls
}
