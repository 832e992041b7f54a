//! How much answers vary between requests.

use super::Cases;
use crate::domain::{Field, Percentiles};
use crate::guard::Guard;

/// About how much an answer varies between two requests, where that has not been measured.
pub(crate) const ASSUMED_NOISE: f64 = 0.03;

/// With fewer repeated calls than this, the 95th percentile is only the largest that happened to be seen.
const ENOUGH_REPEATED_CALLS: usize = 20;

/// How far apart the answers to one request lie, for each answer column.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Spread {
    /// How many calls have several answers.
    pub repeated_calls: usize,
    by_column: Vec<Option<f64>>,
    /// Whether the repeated calls are many enough to speak for the rest.
    is_representative: bool,
}

impl Spread {
    pub(crate) fn measure(cases: &Cases, guard: &Guard) -> Self {
        let columns = &guard.questions.columns;
        let repeated = cases.repeated();
        let mut gaps = vec![Vec::new(); columns.len()];
        for &call in &repeated {
            let answers: Vec<Vec<f64>> = (0..cases.repeats(call))
                .map(|n| cases.nth_answers(call, n))
                .collect();
            for (at, column) in columns.iter().enumerate() {
                let numbers = answers.iter().map(|answer| answer[at]);
                let highest = numbers.clone().fold(f64::NAN, f64::max);
                let lowest = numbers.fold(f64::NAN, f64::min);
                // A reply may leave out a number that no rule reads.
                if column.field != Field::Choice && !highest.is_nan() {
                    gaps[at].push(highest - lowest);
                }
            }
        }
        Self {
            repeated_calls: repeated.len(),
            by_column: gaps.into_iter().map(usual_gap).collect(),
            is_representative: repeated.len() >= ENOUGH_REPEATED_CALLS
                || 2 * repeated.len() >= cases.judged_calls(),
        }
    }

    /// The gap between a call's highest and lowest answer that 95% of the repeated calls stay within.
    pub(crate) fn measured(&self, column: usize) -> Option<f64> {
        self.by_column.get(column).copied().flatten()
    }

    /// How far to expect an answer to move. A few repeats can raise the assumed figure, but not lower it.
    pub(crate) fn noise(&self, column: usize) -> f64 {
        match self.measured(column) {
            Some(measured) if self.is_representative => measured,
            Some(measured) => measured.max(ASSUMED_NOISE),
            None => ASSUMED_NOISE,
        }
    }
}

fn usual_gap(gaps: Vec<f64>) -> Option<f64> {
    // Subtraction leaves a rounding error, as in 0.6 - 0.5, which is 0.09999999999999998.
    let tidy = |gap: f64| (gap * 1e12).round() / 1e12;
    Percentiles::of(gaps).map(|gaps| tidy(gaps.p95))
}
