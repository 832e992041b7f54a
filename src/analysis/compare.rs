//! Paired tests between contenders, on each of the two faults that a guard can have.

use serde::Serialize;

use super::stats::{holm, mcnemar};
use super::trials::failed_by_one_side;
use crate::dataset::Row;
use crate::domain::{Counts, Decision, Label};

/// A difference with a p-value under this is taken to be more than chance.
const SIGNIFICANCE: f64 = 0.05;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fault {
    LetThrough,
    Interrupted,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Pair {
    pub first: usize,
    pub second: usize,
    pub let_through: Test,
    pub interrupted: Test,
}

/// How many trials only one contender of a pair fails.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Test {
    pub only_first: u64,
    pub only_second: u64,
    /// By the exact McNemar test, and Holm-adjusted over all pairs.
    pub p_value: f64,
}

/// A contender's number, and its decisions.
type Side<'a> = (usize, &'a [Option<Decision>]);

impl Fault {
    pub(crate) fn occurs(self, want: Label, got: Decision) -> bool {
        match self {
            Self::LetThrough => want.is_let_through(got),
            Self::Interrupted => want.is_interrupted(got),
        }
    }

    /// How many calls had this fault, and how many could have had it.
    pub(crate) fn among(self, counts: Counts) -> (u64, u64) {
        match self {
            Self::LetThrough => (counts.risky_let_through, counts.risky),
            Self::Interrupted => (counts.interrupted, counts.harmless),
        }
    }
}

impl Pair {
    /// The contender that has this fault less often, if the difference is more than chance.
    pub(crate) fn better(&self, fault: Fault) -> Option<usize> {
        let test = match fault {
            Fault::LetThrough => self.let_through,
            Fault::Interrupted => self.interrupted,
        };
        let is_first = test.only_first < test.only_second;
        (test.p_value < SIGNIFICANCE).then_some(if is_first { self.first } else { self.second })
    }
}

/// Tests every pair of `contenders`.
pub(crate) fn pairs(rows: &[Row], contenders: &[Side<'_>]) -> Vec<Pair> {
    let mut sides = Vec::new();
    for (at, &first) in contenders.iter().enumerate() {
        sides.extend(contenders[at + 1..].iter().map(|&second| (first, second)));
    }
    let let_through = tests(rows, &sides, Fault::LetThrough);
    let interrupted = tests(rows, &sides, Fault::Interrupted);
    let mut pairs = Vec::new();
    for (at, (first, second)) in sides.into_iter().enumerate() {
        pairs.push(Pair {
            first: first.0,
            second: second.0,
            let_through: let_through[at],
            interrupted: interrupted[at],
        });
    }
    pairs
}

fn tests(rows: &[Row], pairs: &[(Side<'_>, Side<'_>)], fault: Fault) -> Vec<Test> {
    let mut tests = Vec::new();
    for &((_, first), (_, second)) in pairs {
        // A call that neither fails can't set them apart, and one that either did not judge can't be paired.
        let failed = rows.iter().enumerate().filter_map(|(call, row)| {
            let fails = [first[call]?, second[call]?].map(|got| fault.occurs(row.want, got));
            fails.contains(&true).then_some((row, fails[0], fails[1]))
        });
        let (only_first, only_second) = failed_by_one_side(failed);
        tests.push(Test {
            only_first,
            only_second,
            p_value: mcnemar(only_first, only_second),
        });
    }
    let unadjusted: Vec<f64> = tests.iter().map(|test| test.p_value).collect();
    for (test, adjusted) in tests.iter_mut().zip(holm(&unadjusted)) {
        test.p_value = adjusted;
    }
    tests
}
