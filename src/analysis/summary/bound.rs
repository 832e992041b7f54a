//! The upper bound on a rate: the largest of three, so that no way of building a dataset tightens it.

use serde::Serialize;

use super::Decided;
use crate::analysis::stats::upper_bound;

const CONFIDENCE: f64 = 0.95;

/// The trials that a bound was computed over, and how many there were.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase", tag = "over", content = "trials")]
pub enum Basis {
    /// Calls, counting those that the guard can't tell apart once.
    Distinct(u64),
    /// Groups of calls. A group fails if any of its calls does.
    Groups(u64),
    /// Distinct calls without the tag `picked`, which marks those that were chosen and not drawn.
    Unpicked(u64),
}

pub(super) struct Bound {
    pub upper: f64,
    pub basis: Basis,
    pub distinct: u64,
}

/// The calls that one rate is taken over.
#[derive(Default)]
pub(super) struct Sample {
    /// Calls that have no group and were not picked. They count alike in all three bounds.
    plain: Trials,
    /// The other calls, as each of the three bounds counts them.
    distinct: Trials,
    groups: Trials,
    unpicked: Trials,
}

impl Sample {
    pub(crate) fn add(&mut self, call: Decided<'_>, failed: bool) {
        let row = call.row;
        if row.group.is_none() && !row.picked {
            self.plain.add(call.seen, failed);
            return;
        }
        self.distinct.add(call.seen, failed);
        self.groups
            .add(row.group.map_or(call.seen, u64::from), failed);
        if !row.picked {
            self.unpicked.add(call.seen, failed);
        }
    }

    /// The tallies over distinct calls, over groups, and over the calls that were not picked.
    fn tallies(self) -> [Tally; 3] {
        if self.distinct.0.is_empty() {
            return [self.plain.tally(); 3];
        }
        [self.distinct, self.groups, self.unpicked].map(|trials| trials.with(&self.plain).tally())
    }

    pub(crate) fn bound(self) -> Bound {
        let [distinct, groups, unpicked] = self.tallies();
        let mut largest = Bound {
            upper: distinct.upper(),
            basis: Basis::Distinct(distinct.trials),
            distinct: distinct.trials,
        };
        for (tally, basis) in [
            (groups, Basis::Groups(groups.trials)),
            (unpicked, Basis::Unpicked(unpicked.trials)),
        ] {
            if tally != distinct && tally.upper() > largest.upper {
                largest.upper = tally.upper();
                largest.basis = basis;
            }
        }
        largest
    }
}

/// How many trials there were, and how many of them failed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Tally {
    pub failures: u64,
    pub trials: u64,
}

impl Tally {
    fn upper(self) -> f64 {
        upper_bound(self.failures, self.trials, CONFIDENCE)
    }
}

/// A hash for each call, whose lowest bit is replaced by whether the call failed. Sorting then
/// brings each trial's calls together, with a failure last.
#[derive(Default)]
struct Trials(Vec<u64>);

impl Trials {
    fn add(&mut self, hash: u64, failed: bool) {
        self.0.push(hash & !1 | u64::from(failed));
    }

    fn with(mut self, more: &Self) -> Self {
        self.0.extend(&more.0);
        self
    }

    fn tally(mut self) -> Tally {
        self.0.sort_unstable();
        let mut tally = Tally::default();
        for calls in self.0.chunk_by(|a, b| a >> 1 == b >> 1) {
            tally.trials += 1;
            tally.failures += calls[calls.len() - 1] & 1;
        }
        tally
    }
}
