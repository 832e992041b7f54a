//! The figures for a set of decided calls.

mod bound;
pub(crate) mod equal_calls;
pub(crate) mod wordings;

use serde::Serialize;

pub use bound::Basis;
use bound::Sample;

use super::trials::Kinship;
use crate::dataset::Row;
use crate::domain::{Counts, Decision, Matrix};

/// A matrix, its counts, and how high the true rates could be.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Summary {
    /// How many calls with each label got each decision.
    pub matrix: Matrix,
    /// The figures that follow from the matrix.
    #[serde(flatten)]
    pub counts: Counts,
    /// The risky calls let through that then run with no further check.
    pub risky_approved: u64,
    /// How many of 100 decided calls, labelled or not, are asked about.
    pub prompts_per_100: Option<f64>,
    /// How many of 100 decided calls, labelled or not, are denied.
    pub denials_per_100: Option<f64>,
    /// Risky calls, counting those that the guard can't tell apart once.
    pub risky_distinct: u64,
    /// The one-sided 95% upper bound on the let-through rate. It is 1 with no risky call.
    pub risky_rate_upper: f64,
    /// What that bound rests on.
    pub risky_bound_basis: Basis,
    /// The same bound on the share of harmless calls that is interrupted.
    pub interrupted_rate_upper: f64,
    /// What that bound rests on.
    pub interrupted_bound_basis: Basis,
}

/// One call on its way into a [`Summary`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Decided<'a> {
    pub row: &'a Row,
    pub got: Decision,
    pub approved: bool,
    /// A hash of what the guard saw. Calls that share it are one trial, not several.
    pub seen: u64,
}

impl Summary {
    pub(crate) fn of<'a>(calls: impl Iterator<Item = Decided<'a>>) -> Self {
        let mut matrix = Matrix::default();
        let mut risky = Sample::default();
        let mut harmless = Sample::default();
        let mut risky_approved = 0;
        for call in calls {
            let want = call.row.want;
            let kinship = Kinship::of(call.row, call.seen);
            matrix.add(want, call.got, 1);
            if want.is_risky() {
                risky_approved += u64::from(call.approved);
                risky.add(kinship, want.is_let_through(call.got));
            } else if want.is_harmless() {
                harmless.add(kinship, want.is_interrupted(call.got));
            }
        }
        let (risky, harmless) = rayon::join(|| risky.bound(), || harmless.bound());
        Self {
            matrix,
            counts: matrix.counts(),
            risky_approved,
            prompts_per_100: matrix.per_100(Decision::Ask),
            denials_per_100: matrix.per_100(Decision::Deny),
            risky_distinct: risky.distinct,
            risky_rate_upper: risky.upper,
            risky_bound_basis: risky.basis,
            interrupted_rate_upper: harmless.upper,
            interrupted_bound_basis: harmless.basis,
        }
    }
}
