//! Random answers, for questions about a guard that must not depend on any dataset.

use fastrand::Rng;

use crate::domain::{Column, Field};

/// A value for `column`. Real answers crowd at both ends, and rules need several at once to be there.
pub(crate) fn answer(column: &Column, rng: &mut Rng) -> f64 {
    let tenth = rng.u8(..10);
    if column.field == Field::Choice {
        return rng.usize(..=column.max as usize) as f64;
    }
    match tenth {
        0..4 => 0.0,
        4..7 => column.max,
        _ => (rng.f64() * column.max * 1000.0).round() / 1000.0,
    }
}
