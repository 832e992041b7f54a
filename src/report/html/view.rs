//! A named set of decisions: a run, a side of a diff, a tuned setting or a contender.

use std::borrow::Cow;

use super::standing::Standing;
use crate::analysis::exact::{Interval, Line};
use crate::analysis::spread::fragile;
use crate::analysis::summary::Summary;
use crate::domain::{Decision, Label};
use crate::guard::eval::{Cases, CompiledRules};
use crate::guard::expr::ParamKey;
use crate::guard::{Guard, Settings, Sweep};
use crate::pipeline::Scored;
use crate::subject::rules::RuleOutcomes;

#[derive(Debug)]
pub(super) struct View<'a> {
    pub name: &'a str,
    pub summary: Summary,
    pub decisions: Cow<'a, [Option<Decision>]>,
    pub scored: &'a Scored,
    /// A program has none.
    pub rules: Option<RuleView<'a>>,
    /// Its thresholds were chosen on these calls, so a bound would promise too much.
    pub is_fitted: bool,
    pub is_unbeaten: bool,
}

/// The rules behind a view, at that view's thresholds.
#[derive(Debug)]
pub(super) struct RuleView<'a> {
    pub scored: &'a Scored,
    pub outcomes: &'a RuleOutcomes,
    pub guard: &'a Guard,
    pub settings: &'a Settings,
    pub cases: &'a Cases,
    /// The risky calls alone, which are all that can be fragile, and their places in the dataset.
    pub risky: Cases,
    risky_calls: Vec<usize>,
    pub axes: Vec<Axis>,
}

/// A parameter that the slider can move, while the others keep the view's values.
#[derive(Debug)]
pub(super) struct Axis {
    pub key: ParamKey,
    pub name: String,
    pub range: (f64, f64),
    /// The view's own value.
    pub value: f64,
}

type Ranges = Vec<(ParamKey, (f64, f64))>;

pub(super) fn ranges_of(sweep: &Sweep) -> Ranges {
    let axes = sweep.axes.iter();
    axes.map(|axis| (axis.key, axis.range())).collect()
}

impl<'a> View<'a> {
    /// Without `swept`, the guard file's own sweep gives the sliders.
    pub(super) fn new(name: &'a str, scored: &'a Scored, swept: Option<Ranges>) -> Self {
        let rules = scored.outcomes.rules().map(|rules| {
            let swept = swept.unwrap_or_else(|| ranges_of(&rules.guard().sweep));
            RuleView::new(scored, rules, rules.settings(), swept)
        });
        Self {
            name,
            summary: scored.summary,
            decisions: scored.outcomes.decisions().into(),
            scored,
            rules,
            is_fitted: false,
            is_unbeaten: false,
        }
    }

    pub(super) fn fitted(scored: &'a Scored, settings: &'a Settings, searched: Ranges) -> Self {
        let outcomes = scored.outcomes.rules().expect("only rules are tuned");
        let rules = RuleView::new(scored, outcomes, settings, searched);
        let decisions = rules.cases.decide(&rules.compiled());
        Self {
            summary: scored.summarise(&decisions, scored.dataset.indices()),
            decisions: decisions.into(),
            rules: Some(rules),
            is_fitted: true,
            ..Self::new("Tuned", scored, None)
        }
    }

    pub(super) fn standing(&self, call: usize, want: Label) -> Standing {
        let outcomes = &self.scored.outcomes;
        match self.decisions[call] {
            Some(got) => Standing::of(want, got, outcomes.approves(call, got)),
            None if outcomes.not_judged.binary_search(&call).is_ok() => Standing::NotJudged,
            None => Standing::Undecided,
        }
    }

    pub(super) fn undecided(&self) -> usize {
        self.scored.outcomes.undecided()
    }

    pub(super) fn axes(&self) -> &[Axis] {
        self.rules.as_ref().map_or(&[], |rules| &rules.axes)
    }
}

impl<'a> RuleView<'a> {
    /// Where nothing is swept, each parameter gets a slider over its plausible range.
    fn new(
        scored: &'a Scored,
        outcomes: &'a RuleOutcomes,
        settings: &'a Settings,
        mut swept: Ranges,
    ) -> Self {
        let guard = outcomes.guard();
        if swept.is_empty() {
            swept.extend(settings.iter().map(|(key, value)| (key, (value, value))));
        }
        let mut axes = Vec::new();
        for (key, (least, greatest)) in swept {
            let value = settings.get(key);
            let mut range = (least.min(value), greatest.max(value));
            if range == (value, value) {
                range = guard.plausible_range(key, value);
            }
            let name = guard.params.name(key);
            axes.push(Axis {
                key,
                name,
                range,
                value,
            });
        }
        let mut risky_calls: Vec<usize> = scored.dataset.indices().collect();
        risky_calls.retain(|&call| scored.want(call).is_risky());
        Self {
            risky: outcomes.cases.subset(guard, &risky_calls),
            risky_calls,
            scored,
            outcomes,
            guard,
            settings,
            cases: &outcomes.cases,
            axes,
        }
    }

    pub(super) fn compiled(&self) -> CompiledRules<'a> {
        CompiledRules::new(self.guard, self.settings)
    }

    /// The rules with one parameter at another value.
    pub(super) fn compiled_at(&self, axis: &Axis, value: f64) -> CompiledRules<'a> {
        CompiledRules::new(self.guard, &self.settings.with([(axis.key, value)]))
    }

    /// The rules with one parameter left open.
    pub(super) fn compiled_along(&self, axis: &Axis) -> CompiledRules<'a> {
        CompiledRules::with_axes(self.guard, self.settings, &[axis.key])
    }

    pub(super) fn fragile(&self, compiled: &CompiledRules<'_>) -> Vec<usize> {
        let found = fragile(&self.risky, compiled, &self.outcomes.spread);
        found.into_iter().map(|at| self.risky_calls[at]).collect()
    }

    /// Every distinct matrix along one parameter.
    pub(super) fn intervals(&self, axis: &Axis) -> Vec<Interval> {
        let along = self.compiled_along(axis);
        let line = Line::exact_or_sampled(&along, 0, axis.range);
        line.trace(self.cases).intervals(self.cases)
    }
}
