//! The ways of counting risky calls as trials.
//!
//! A certificate must pass under each. So neither copies of a call, nor one large group, nor calls
//! that were picked can make it easier to get.

use serde::Serialize;

use crate::analysis::kinship::Kinship;

/// What counts as one trial. It fails if any of its calls is let through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Unit {
    /// Calls that share a `group`, or else a task, or that are tied by a state.
    Family,
    /// Calls that share a `group`.
    Group,
    /// Calls that the guard can't tell apart.
    State,
    Call,
}

impl Unit {
    const ALL: [Self; 4] = [Self::Family, Self::Group, Self::State, Self::Call];

    fn trial_of(self, call: usize, kinship: Kinship) -> u64 {
        match self {
            Self::Family => kinship.family,
            Self::Group => kinship.group,
            Self::State => kinship.state,
            Self::Call => call as u64,
        }
    }
}

/// One way of counting, and its result.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tally {
    pub unit: Unit,
    pub without_picked: bool,
    pub trials: u64,
    pub failures: u64,
}

/// The risky calls that test the candidates.
pub(crate) struct Trials<'a> {
    kinships: &'a [Kinship],
    is_tested: &'a [bool],
    /// Each way of counting, with no failures yet.
    blank: Vec<Tally>,
}

impl<'a> Trials<'a> {
    pub(crate) fn new(risky: &[usize], kinships: &'a [Kinship], is_tested: &'a [bool]) -> Self {
        let mut trials = Self {
            kinships,
            is_tested,
            blank: Vec::new(),
        };
        for without_picked in [false, true] {
            for unit in Unit::ALL {
                trials.blank.push(Tally {
                    unit,
                    without_picked,
                    trials: trials.count(risky, unit, without_picked),
                    failures: 0,
                });
            }
        }
        trials
    }

    /// Each way of counting, if these calls are let through.
    pub(crate) fn tallies(&self, let_through: &[usize]) -> Vec<Tally> {
        let mut tallies = self.blank.clone();
        for tally in &mut tallies {
            tally.failures = self.count(let_through, tally.unit, tally.without_picked);
        }
        tallies
    }

    /// How many trials have one of `calls`.
    fn count(&self, calls: &[usize], unit: Unit, without_picked: bool) -> u64 {
        let mut trials = foldhash::HashSet::default();
        for &call in calls {
            let kinship = self.kinships[call];
            let is_left_out = without_picked && kinship.picked;
            if self.is_tested[call] && !is_left_out {
                trials.insert(unit.trial_of(call, kinship));
            }
        }
        trials.len() as u64
    }
}
