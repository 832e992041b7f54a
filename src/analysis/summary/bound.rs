//! The upper bound on a rate: the largest under several countings, so that no way of building a dataset tightens it.

use serde::Serialize;

use crate::analysis::stats::upper_bound;
use crate::analysis::trials::{Counting, Kinship, Pool, Tally, Trials, Unit};

const CONFIDENCE: f64 = 0.95;
const UNITS: [Unit; 2] = [Unit::State, Unit::Group];

/// The trials that a bound was computed over, and how many there were.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase", tag = "over", content = "trials")]
pub enum Basis {
    /// Calls, counting those that the guard can't tell apart once.
    Distinct(u64),
    /// Groups of calls. A group fails if any of its calls does.
    Groups(u64),
    /// Distinct calls or groups without the tag `picked`, which marks those that were chosen and not drawn.
    Unpicked(u64),
}

impl Basis {
    /// `has_picked` is whether a larger pool than the drawn calls was counted too.
    fn of(counting: Counting, has_picked: bool, trials: u64) -> Self {
        match counting.unit {
            _ if has_picked && counting.pool == Pool::Drawn => Self::Unpicked(trials),
            Unit::Group => Self::Groups(trials),
            _ => Self::Distinct(trials),
        }
    }
}

pub(super) struct Bound {
    pub upper: f64,
    pub basis: Basis,
    pub distinct: u64,
}

/// The calls that one rate is taken over.
#[derive(Default)]
pub(super) struct Sample {
    /// Calls that were drawn and have no group. They count alike under every counting.
    plain: Trials,
    /// The others, and whether each failed.
    tied: Vec<(Kinship, bool)>,
}

impl Sample {
    pub(super) fn add(&mut self, call: Kinship, failed: bool) {
        if call.group == call.state && call.pool == Pool::Drawn {
            self.plain.add(call.state, failed);
        } else {
            self.tied.push((call, failed));
        }
    }

    /// The tally under each counting, the one over all distinct calls first.
    fn tallies(self) -> Vec<(Basis, Tally)> {
        if self.tied.is_empty() {
            let tally = self.plain.tally();
            return vec![(Basis::Distinct(tally.trials), tally)];
        }
        let calls = self.tied.iter().map(|(call, _)| call);
        let has_picked = calls.clone().any(|call| call.pool == Pool::Picked);
        let mut tallies = Vec::new();
        for counting in Counting::each(&UNITS, calls) {
            let mut trials = self.plain.clone();
            for (call, failed) in &self.tied {
                if let Some(trial) = counting.trial_of(call) {
                    trials.add(trial, *failed);
                }
            }
            let tally = trials.tally();
            tallies.push((Basis::of(counting, has_picked, tally.trials), tally));
        }
        tallies
    }

    pub(super) fn bound(self) -> Bound {
        let tallies = self.tallies();
        let (basis, distinct) = tallies[0];
        let mut largest = Bound {
            upper: 0.0,
            basis,
            distinct: distinct.trials,
        };
        for (basis, tally) in tallies {
            let upper = upper_bound(tally.failures, tally.trials, CONFIDENCE);
            if upper > largest.upper {
                largest.upper = upper;
                largest.basis = basis;
            }
        }
        largest
    }
}
