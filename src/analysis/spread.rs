//! How much answers vary between requests, and which decisions that could change.

use super::Cases;
use super::stats::Percentiles;
use crate::domain::Field;
use crate::guard::Guard;
use crate::guard::eval::{Alteration, Edit, Program};

/// About how much an answer varies between two requests, where that has not been measured.
pub const ASSUMED_NOISE: f64 = 0.03;

/// With fewer repeated calls than this, the 95th percentile is only the largest that happened to be seen.
const ENOUGH_REPEATED_CALLS: usize = 20;

/// The shifts that [`margins`] tries.
const MARGINS: [f64; 9] = [0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5];

/// How far apart the answers to one request lie, for each answer column.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Spread {
    /// How many calls have several answers.
    pub repeated_calls: usize,
    by_column: Vec<Option<f64>>,
    /// Whether the repeated calls are many enough to speak for the rest.
    is_representative: bool,
}

impl Spread {
    pub fn measure(cases: &Cases, guard: &Guard) -> Self {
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
    pub fn measured(&self, column: usize) -> Option<f64> {
        self.by_column.get(column).copied().flatten()
    }

    /// How far to expect an answer to move. A few repeats can raise the assumed figure, but not lower it.
    pub fn noise(&self, column: usize) -> f64 {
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

/// The risky calls that are stopped now, but allowed if one answer moves by its noise.
pub fn fragile(cases: &Cases, program: &Program<'_>, spread: &Spread) -> Vec<usize> {
    let shifts = shifts(program.guard, |column| spread.noise(column));
    let mut calls = cases.allowed_under_any(program, &shifts);
    calls.retain(|&call| cases.want(call).is_risky());
    calls
}

/// For each call, about how far one answer must move, as a share of its range, to change the decision.
///
/// A call has none if it takes no answer, lacks one, or keeps its decision under a move of 0.5.
pub fn margins(cases: &Cases, program: &Program<'_>) -> Vec<Option<f64>> {
    let columns = &program.guard.questions.columns;
    let mut margins = vec![None; cases.calls()];
    for margin in MARGINS {
        let shifts = shifts(program.guard, |column| margin * columns[column].max);
        for call in cases.changed_under_any(program, &shifts) {
            margins[call].get_or_insert(margin);
        }
    }
    margins
}

/// Each number that the rules read, moved down and up on its own.
fn shifts(guard: &Guard, distance: impl Fn(usize) -> f64) -> Vec<Alteration> {
    let mut shifts = Vec::new();
    for column in guard.numeric_columns_read() {
        shifts.push(vec![(column, Edit::Shift(-distance(column)))]);
        shifts.push(vec![(column, Edit::Shift(distance(column)))]);
    }
    shifts
}
