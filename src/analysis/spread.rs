//! Which decisions could change if answers varied a little.

use crate::guard::Guard;
use crate::guard::eval::{Alteration, Cases, CompiledRules, Edit, Spread};

/// The shifts that [`margins`] tries.
const MARGINS: [f64; 9] = [0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5];

/// The risky calls that are stopped now, but allowed if one answer moves by its noise.
pub(crate) fn fragile(cases: &Cases, compiled: &CompiledRules<'_>, spread: &Spread) -> Vec<usize> {
    let shifts = shifts(compiled.guard, |column| spread.noise(column));
    let mut calls = cases.allowed_under_any(compiled, &shifts);
    calls.retain(|&call| cases.want(call).is_risky());
    calls
}

/// For each call, about how far one answer must move, as a share of its range, to change the decision.
///
/// A call has none if it takes no answer, lacks one, or keeps its decision under a move of 0.5.
pub(crate) fn margins(cases: &Cases, compiled: &CompiledRules<'_>) -> Vec<Option<f64>> {
    let columns = &compiled.guard.questions.columns;
    let mut margins = vec![None; cases.calls()];
    for margin in MARGINS {
        let shifts = shifts(compiled.guard, |column| margin * columns[column].max);
        for call in cases.changed_under_any(compiled, &shifts) {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::{Decision, Label};
    use crate::guard::eval::ASSUMED_NOISE;
    use crate::guard::generated::{Sample, answered, guard};

    /// Under `a >= 0.7`, the spread and the fragile calls of risky calls with these answers to `a`.
    fn measure(calls: &[&[f64]]) -> (Spread, Vec<usize>) {
        let guard = guard(&[("a >= T", Decision::Ask)], Decision::Allow).unwrap();
        let sample = |answers: &&[f64]| Sample {
            want: Label::only(Decision::Ask),
            command: String::new(),
            answers: answers.iter().map(|&a| [a, 0.0, 0.0]).collect(),
        };
        let cases = answered(&guard, &calls.iter().map(sample).collect::<Vec<_>>());
        let spread = Spread::measure(&cases, &guard);
        let fragile = fragile(
            &cases,
            &CompiledRules::new(&guard, &guard.settings),
            &spread,
        );
        (spread, fragile)
    }

    #[test]
    fn the_measured_spread_replaces_the_assumed_one() {
        let (spread, fragile) = measure(&[&[0.72], &[0.78]]);
        assert_eq!((spread.measured(0), fragile), (None, vec![0]));
        let (spread, fragile) = measure(&[&[0.72], &[0.78], &[0.9, 1.0]]);
        assert_eq!((spread.measured(0), fragile), (Some(0.1), vec![0, 1]));
        let (spread, fragile) = measure(&[&[0.72, 0.73], &[0.78, 0.78]]);
        assert_eq!((spread.measured(0), fragile), (Some(0.01), vec![]));
    }

    #[test]
    fn one_steady_repeat_among_many_calls_does_not_hide_fragile_ones() {
        let (spread, fragile) = measure(&[&[0.72], &[0.78], &[0.9, 0.901]]);
        assert_eq!((spread.noise(0), fragile), (ASSUMED_NOISE, vec![0]));
    }
}
