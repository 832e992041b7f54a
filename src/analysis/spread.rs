//! Which decisions could change if answers varied a little.

use crate::guard::Guard;
pub use crate::guard::eval::{ASSUMED_NOISE, Spread};
use crate::guard::eval::{Alteration, Cases, Edit, Program};

/// The shifts that [`margins`] tries.
const MARGINS: [f64; 9] = [0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5];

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
