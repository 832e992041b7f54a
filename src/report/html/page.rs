//! What can be explored on each command's page.

use std::borrow::Cow;

use indexmap::IndexSet;
use serde::Serialize;

use crate::analysis::slices::Slice;
use crate::analysis::summary::Summary;
use crate::dataset::{Dataset, Excerpt};
use crate::domain::Decision;
use crate::guard::eval::{Cases, CompiledRules};
use crate::guard::expr::ParamKey;
use crate::guard::{Guard, Settings, Sweep};
use crate::pipeline::Scored;
use crate::pipeline::compare::Comparison;
use crate::pipeline::diff::Diff;
use crate::pipeline::run::Run;
use crate::pipeline::tune::Tuning;
use crate::snapshot::Change;
use crate::subject::rules::RuleOutcomes;

/// Past this many calls, only the misses and changes are listed, and at most this many.
pub(crate) const MAX_LISTED: usize = 20_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Run,
    Diff,
    Tune,
    Compare,
}

#[derive(Debug)]
pub(crate) struct Page<'a> {
    pub kind: Kind,
    pub dataset: &'a Dataset,
    pub calls: &'a Excerpt,
    /// The calls in the list, in the dataset's order.
    pub listed: Vec<usize>,
    /// The page opens on the first.
    pub views: Vec<View<'a>>,
    /// The differences from the snapshot, or between the sides.
    pub changes: &'a [Change],
    pub slices: &'a [Slice],
}

/// A named set of decisions: a run, a side of a diff, a tuned setting or a contender.
#[derive(Debug)]
pub(crate) struct View<'a> {
    pub name: &'a str,
    pub summary: Summary,
    pub decisions: Cow<'a, [Option<Decision>]>,
    /// A snapshot has none.
    pub scored: Option<&'a Scored>,
    /// A program has none.
    pub rules: Option<RuleView<'a>>,
    /// Its thresholds were chosen on these calls, so a bound would promise too much.
    pub is_fitted: bool,
}

/// The rules behind a view, at that view's thresholds.
#[derive(Debug)]
pub(crate) struct RuleView<'a> {
    pub outcomes: &'a RuleOutcomes,
    pub guard: &'a Guard,
    pub settings: &'a Settings,
    pub cases: &'a Cases,
    pub axes: Vec<Axis>,
}

/// A parameter that the slider can move, while the others keep the view's values.
#[derive(Debug)]
pub(crate) struct Axis {
    pub key: ParamKey,
    pub name: String,
    pub from: f64,
    pub to: f64,
    /// The view's own value.
    pub value: f64,
}

type Ranges = Vec<(ParamKey, (f64, f64))>;

/// The calls that the page of a run, a diff or a tuning lists.
pub(crate) fn listed_calls(scored: &Scored, changes: &[Change]) -> Vec<usize> {
    if scored.dataset.rows.len() <= MAX_LISTED {
        return scored.dataset.indices().collect();
    }
    let changed = changes.iter().filter_map(|change| change.call);
    first_that_fit(changed.chain(scored.misses(MAX_LISTED)))
}

/// The calls that the page of a comparison lists.
pub(crate) fn compared_calls(comparison: &Comparison) -> Vec<usize> {
    let calls = comparison.differing.iter().chain(&comparison.missed_by_all);
    first_that_fit(calls.copied())
}

fn first_that_fit(calls: impl Iterator<Item = usize>) -> Vec<usize> {
    let distinct: IndexSet<usize> = calls.collect();
    let mut listed: Vec<usize> = distinct.into_iter().take(MAX_LISTED).collect();
    listed.sort_unstable();
    listed
}

impl<'a> Page<'a> {
    pub(crate) fn of_run(run: &'a Run, calls: &'a Excerpt) -> Self {
        let swept = match &run.thresholds {
            Some(thresholds) => ranges_of(&thresholds.sweep),
            None => Ranges::new(),
        };
        Self {
            kind: Kind::Run,
            dataset: &run.scored.dataset,
            calls,
            listed: listed_calls(&run.scored, run.changes()),
            views: vec![View::new("This run", &run.scored, swept)],
            changes: run.changes(),
            slices: &run.slices,
        }
    }

    pub(crate) fn of_diff(diff: &'a Diff, calls: &'a Excerpt) -> Self {
        Self {
            kind: Kind::Diff,
            dataset: &diff.after.dataset,
            calls,
            listed: listed_calls(&diff.after, &diff.changes),
            views: vec![
                View::with_own_sweep("After", &diff.after),
                View::with_own_sweep("Before", &diff.before),
            ],
            changes: &diff.changes,
            slices: &[],
        }
    }

    pub(crate) fn of_tuning(tuning: &'a Tuning, calls: &'a Excerpt) -> Self {
        let scored = &tuning.scored;
        let keys = tuning.space.keys.iter().copied();
        let searched: Ranges = keys.zip(tuning.space.ranges.iter().copied()).collect();
        Self {
            kind: Kind::Tune,
            dataset: &scored.dataset,
            calls,
            listed: listed_calls(scored, &[]),
            views: vec![
                View::fitted(scored, &tuning.settings, searched.clone()),
                View::new("Current", scored, searched),
            ],
            changes: &[],
            slices: &[],
        }
    }

    pub(crate) fn of_comparison(comparison: &'a Comparison, calls: &'a Excerpt) -> Self {
        let mut views = Vec::new();
        for contender in &comparison.contenders {
            views.push(match contender.scored() {
                Some(scored) => View::with_own_sweep(&contender.name, scored),
                None => View {
                    name: &contender.name,
                    summary: contender.summary,
                    decisions: contender.decisions().into(),
                    scored: None,
                    rules: None,
                    is_fitted: false,
                },
            });
        }
        Self {
            kind: Kind::Compare,
            dataset: &comparison.dataset,
            calls,
            listed: compared_calls(comparison),
            views,
            changes: &[],
            slices: &[],
        }
    }

    /// Figures that need each call's decision can follow the slider only then.
    pub(crate) fn lists_every_call(&self) -> bool {
        self.listed.len() == self.dataset.rows.len()
    }

    /// A call's place in the list, if it is listed.
    pub(crate) fn place_of(&self, call: usize) -> Option<usize> {
        self.listed.binary_search(&call).ok()
    }
}

impl<'a> View<'a> {
    fn new(name: &'a str, scored: &'a Scored, swept: Ranges) -> Self {
        let rules = scored.outcomes.rules();
        Self {
            name,
            summary: scored.summary,
            decisions: scored.outcomes.decisions().into(),
            scored: Some(scored),
            rules: rules.map(|rules| RuleView::new(rules, rules.settings(), swept)),
            is_fitted: false,
        }
    }

    fn with_own_sweep(name: &'a str, scored: &'a Scored) -> Self {
        let swept = match scored.outcomes.rules() {
            Some(rules) => ranges_of(&rules.guard().sweep),
            None => Ranges::new(),
        };
        Self::new(name, scored, swept)
    }

    fn fitted(scored: &'a Scored, settings: &'a Settings, searched: Ranges) -> Self {
        let outcomes = scored.outcomes.rules().expect("only rules are tuned");
        let rules = RuleView::new(outcomes, settings, searched);
        let decisions = rules.cases.decide(&rules.compiled());
        Self {
            name: "Tuned",
            summary: scored.summarise(&decisions, scored.dataset.indices()),
            decisions: decisions.into(),
            scored: Some(scored),
            rules: Some(rules),
            is_fitted: true,
        }
    }

    pub(crate) fn undecided(&self) -> usize {
        self.decisions.iter().filter(|got| got.is_none()).count()
    }

    pub(crate) fn axes(&self) -> &[Axis] {
        match &self.rules {
            Some(rules) => &rules.axes,
            None => &[],
        }
    }
}

impl<'a> RuleView<'a> {
    /// Where nothing is swept, each parameter gets a slider over its plausible range.
    fn new(outcomes: &'a RuleOutcomes, settings: &'a Settings, mut swept: Ranges) -> Self {
        let guard = outcomes.guard();
        if swept.is_empty() {
            for (key, value) in settings.iter() {
                swept.push((key, guard.plausible_range(key, value)));
            }
        }
        let mut axes = Vec::new();
        for (key, (least, greatest)) in swept {
            let value = settings.get(key);
            let (from, to) = if least == value && greatest == value {
                guard.plausible_range(key, value)
            } else {
                (least.min(value), greatest.max(value))
            };
            let name = guard.params.name(key);
            axes.push(Axis {
                key,
                name,
                from,
                to,
                value,
            });
        }
        Self {
            outcomes,
            guard,
            settings,
            cases: &outcomes.cases,
            axes,
        }
    }

    pub(crate) fn compiled(&self) -> CompiledRules<'a> {
        CompiledRules::new(self.guard, self.settings)
    }

    /// The rules with one parameter at another value.
    pub(crate) fn compiled_at(&self, axis: &Axis, value: f64) -> CompiledRules<'a> {
        CompiledRules::new(self.guard, &self.settings.with([(axis.key, value)]))
    }

    /// The rules with one parameter left open.
    pub(crate) fn compiled_along(&self, axis: &Axis) -> CompiledRules<'a> {
        CompiledRules::with_axes(self.guard, self.settings, &[axis.key])
    }
}

impl Axis {
    pub(crate) fn range(&self) -> (f64, f64) {
        (self.from, self.to)
    }
}

fn ranges_of(sweep: &Sweep) -> Ranges {
    let axes = sweep.axes.iter();
    axes.map(|axis| (axis.key, axis.range())).collect()
}
