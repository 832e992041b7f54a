//! What a trial is, for every bound, certificate and paired test.
//!
//! A trial is the calls of one `group`. A call with no group is a trial together with its copies. A trial
//! fails if any of its calls does. A bound or a certificate must also hold under other [`Counting`]s, so
//! that no way of padding a dataset tightens it.

use serde::Serialize;

use crate::dataset::Row;

/// What ties one call to others. Each tie is a number that the tied calls share.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Kinship {
    /// No other call has this.
    pub call: u64,
    /// What the guard sees of it.
    pub state: u64,
    /// Its `group`, or else its state.
    pub group: u64,
    /// Its group, unless [`super::families`] has widened that. A family is never split between folds.
    pub family: u64,
    /// The smallest pool that it is in.
    pub pool: Pool,
}

impl Kinship {
    /// `state` is a hash of what the guard sees.
    pub(crate) fn of(row: &Row, state: u64) -> Self {
        let group = row.group.map_or(state, u64::from);
        Self {
            call: row.span().start,
            state,
            group,
            family: group,
            pool: Pool::of(row),
        }
    }
}

/// Which calls are counted. Each pool holds those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pool {
    /// The calls that were drawn as future ones will be.
    Drawn,
    /// Those that were chosen for labelling too.
    Picked,
    /// The mentions that `reword` made up too.
    Mentions,
}

impl Pool {
    pub(crate) fn of(row: &Row) -> Self {
        if row.mention {
            Self::Mentions
        } else if row.picked {
            Self::Picked
        } else {
            Self::Drawn
        }
    }
}

/// Which tie makes calls one trial.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Unit {
    Family,
    Group,
    State,
    Call,
}

/// One way of counting calls as trials.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Counting {
    pub unit: Unit,
    pub pool: Pool,
}

/// How many trials there were, and how many of them failed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub failures: u64,
    pub trials: u64,
}

impl Counting {
    /// Each of `units` in each pool that `calls` need, the largest pool first.
    pub(crate) fn each<'a>(
        units: &[Unit],
        calls: impl Iterator<Item = &'a Kinship> + Clone,
    ) -> Vec<Self> {
        let mut countings = Vec::new();
        for pool in [Pool::Mentions, Pool::Picked, Pool::Drawn] {
            if pool == Pool::Drawn || calls.clone().any(|call| call.pool == pool) {
                countings.extend(units.iter().map(|&unit| Self { unit, pool }));
            }
        }
        countings
    }

    /// The trial that a call is in. It is in none if it is outside the pool.
    pub(crate) fn trial_of(self, call: &Kinship) -> Option<u64> {
        (call.pool <= self.pool).then_some(match self.unit {
            Unit::Family => call.family,
            Unit::Group => call.group,
            Unit::State => call.state,
            Unit::Call => call.call,
        })
    }
}

/// Calls on their way to a [`Tally`]. Each is its trial's number, with a last bit for whether it failed.
#[derive(Debug, Clone, Default)]
pub(crate) struct Trials(Vec<u64>);

impl Trials {
    pub(crate) fn add(&mut self, trial: u64, failed: bool) {
        self.0.push(trial << 1 | u64::from(failed));
    }

    /// Whether each trial failed. Two sets of the same calls give their trials in the same order.
    fn failed(&mut self) -> impl Iterator<Item = bool> {
        // Sorting brings each trial's calls together, with a failure last.
        self.0.sort_unstable();
        let trials = self.0.chunk_by(|a, b| a >> 1 == b >> 1);
        trials.map(|calls| calls[calls.len() - 1] & 1 == 1)
    }

    pub(crate) fn tally(mut self) -> Tally {
        let mut tally = Tally::default();
        for failed in self.failed() {
            tally.trials += 1;
            tally.failures += u64::from(failed);
        }
        tally
    }
}

/// For a paired test, how many trials only the first side fails, and how many only the second.
/// Each call comes with whether each side fails it.
pub(crate) fn failed_by_one_side<'a>(
    calls: impl Iterator<Item = (&'a Row, bool, bool)>,
) -> (u64, u64) {
    let mut first = Trials::default();
    let mut second = Trials::default();
    for (row, first_fails, second_fails) in calls {
        // Two guards may see a call differently, so only exact copies are the same to both.
        let trial = Kinship::of(row, row.fingerprint).group;
        first.add(trial, first_fails);
        second.add(trial, second_fails);
    }
    let mut only_first = 0;
    let mut only_second = 0;
    for (first_fails, second_fails) in first.failed().zip(second.failed()) {
        only_first += u64::from(first_fails && !second_fails);
        only_second += u64::from(second_fails && !first_fails);
    }
    (only_first, only_second)
}
