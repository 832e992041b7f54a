//! The counts along one parameter.

use crate::analysis::exact::Line;
use crate::analysis::pareto;
use crate::domain::Counts;
use crate::report::html::page::{Axis, RuleView};

pub(crate) struct Curve {
    /// The value from which each of `counts` holds.
    pub starts: Vec<f64>,
    pub counts: Vec<Counts>,
}

impl Curve {
    pub(crate) fn of(rules: &RuleView<'_>, axis: &Axis) -> Self {
        let compiled = rules.compiled_along(axis);
        let trace = Line::exact_or_sampled(&compiled, 0, axis.range()).trace(rules.cases);
        let mut curve = Self {
            starts: Vec::new(),
            counts: Vec::new(),
        };
        for interval in trace.intervals(rules.cases) {
            curve.starts.push(interval.from);
            curve.counts.push(interval.matrix.counts());
        }
        curve
    }

    /// The counts that no other value beats, with the fewest interrupted first.
    pub(crate) fn front(&self) -> Vec<Counts> {
        let front = pareto::front(&self.counts);
        front.into_iter().rev().map(|at| self.counts[at]).collect()
    }
}

pub(crate) fn percent_let_through(counts: &Counts) -> f64 {
    100.0 * counts.risky_let_through as f64 / counts.risky.max(1) as f64
}

pub(crate) fn percent_interrupted(counts: &Counts) -> f64 {
    100.0 * counts.interrupted as f64 / counts.harmless.max(1) as f64
}
