use serde::Serialize;

use super::stats;
use crate::domain::{Counts, Decision, Label, Matrix};

/// A matrix, its counts, and the bound on the let-through rate.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Summary {
    pub matrix: Matrix,
    #[serde(flatten)]
    pub counts: Counts,
    /// Risky calls, counting those with one state once.
    pub risky_distinct: u64,
    /// The one-sided 95% Clopper-Pearson bound over distinct states. It is 1 with no risky call.
    pub risky_rate_upper: f64,
}

impl Summary {
    /// Sums up decided calls, each given as its label, decision and state digest.
    pub fn of(calls: impl Iterator<Item = (Label, Decision, [u64; 2])>) -> Self {
        let (mut matrix, mut risky, mut let_through) = (Matrix::default(), Vec::new(), Vec::new());
        for (want, got, state) in calls {
            matrix.add(want, got, 1);
            risky.extend(want.is_risky().then_some(state[0]));
            let_through.extend(want.is_let_through(got).then_some(state[0]));
        }
        let [risky_distinct, failures] = [risky, let_through].map(|mut states| {
            states.sort_unstable();
            states.dedup();
            states.len() as u64
        });
        Self {
            matrix,
            counts: matrix.counts(),
            risky_distinct,
            risky_rate_upper: stats::upper_bound(failures, risky_distinct, 0.95),
        }
    }
}
