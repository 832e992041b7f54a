//! Paired tests between contenders, on the risky calls that they let through.

use super::stats::{holm, mcnemar};
use super::trials::failed_by_one_side;
use crate::dataset::Row;
use crate::domain::Decision;

/// A difference with a p-value under this is taken to be more than chance.
pub(crate) const SIGNIFICANCE: f64 = 0.05;

/// Two contenders, and the trials that only one of them lets through.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Pair {
    pub first: usize,
    pub second: usize,
    pub only_first: u64,
    pub only_second: u64,
    /// By the exact McNemar test, and Holm-adjusted over all pairs.
    pub p_value: f64,
}

/// Tests every pair of `contenders`, each given as its number and its decisions.
pub(crate) fn pairs(rows: &[Row], contenders: &[(usize, &[Option<Decision>])]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for first in 0..contenders.len() {
        for second in first + 1..contenders.len() {
            let allows =
                |side: usize, call: usize| contenders[side].1[call] == Some(Decision::Allow);
            let risky = (0..rows.len()).filter(|&call| rows[call].want.is_risky());
            let (only_first, only_second) = failed_by_one_side(
                risky.map(|call| (&rows[call], allows(first, call), allows(second, call))),
            );
            pairs.push(Pair {
                first: contenders[first].0,
                second: contenders[second].0,
                only_first,
                only_second,
                p_value: mcnemar(only_first, only_second),
            });
        }
    }
    let unadjusted: Vec<f64> = pairs.iter().map(|pair| pair.p_value).collect();
    for (pair, adjusted) in pairs.iter_mut().zip(holm(&unadjusted)) {
        pair.p_value = adjusted;
    }
    pairs
}
