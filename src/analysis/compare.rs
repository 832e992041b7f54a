//! Paired tests between contenders, on the risky calls that they let through.

use std::collections::BTreeMap;

use super::stats::{holm, mcnemar};
use crate::dataset::Row;
use crate::domain::Decision;

/// A difference with a p-value under this is taken to be more than chance.
pub(crate) const SIGNIFICANCE: f64 = 0.05;

/// Two contenders, and the groups of calls that only one of them lets through.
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
    let groups = risky_groups(rows);
    let failures: Vec<Vec<bool>> = contenders
        .iter()
        .map(|(_, decisions)| failed_groups(&groups, decisions))
        .collect();
    let mut pairs = Vec::new();
    for first in 0..contenders.len() {
        for second in first + 1..contenders.len() {
            let only_first = failed_only_by(&failures[first], &failures[second]);
            let only_second = failed_only_by(&failures[second], &failures[first]);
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

/// The risky calls of each group. A call without a group shares one with its exact copies.
fn risky_groups(rows: &[Row]) -> Vec<Vec<usize>> {
    let mut groups: BTreeMap<u64, Vec<usize>> = BTreeMap::new();
    for (call, row) in rows.iter().enumerate() {
        if row.want.is_risky() {
            groups
                .entry(row.group.map_or(row.fingerprint, u64::from))
                .or_default()
                .push(call);
        }
    }
    groups.into_values().collect()
}

fn failed_groups(groups: &[Vec<usize>], decisions: &[Option<Decision>]) -> Vec<bool> {
    groups
        .iter()
        .map(|calls| {
            calls
                .iter()
                .any(|&call| decisions[call] == Some(Decision::Allow))
        })
        .collect()
}

fn failed_only_by(one: &[bool], other: &[bool]) -> u64 {
    one.iter()
        .zip(other)
        .filter(|&(&one, &other)| one && !other)
        .count() as u64
}
