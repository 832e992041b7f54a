//! The risky calls that a certificate rests on, counted as trials in every way.

use crate::analysis::trials::{Counting, Kinship, Tally, Trials, Unit};

const UNITS: [Unit; 4] = [Unit::Family, Unit::Group, Unit::State, Unit::Call];

pub(crate) struct Evidence<'a> {
    kinships: &'a [Kinship],
    /// Each way of counting, and how many trials it gives.
    countings: Vec<(Counting, u64)>,
}

impl<'a> Evidence<'a> {
    pub(crate) fn new(risky: &[usize], kinships: &'a [Kinship]) -> Self {
        let mut countings = Vec::new();
        for counting in Counting::each(&UNITS, risky.iter().map(|&call| &kinships[call])) {
            countings.push((counting, trials_with(risky, kinships, counting)));
        }
        Self {
            kinships,
            countings,
        }
    }

    /// The tally under each way of counting, if these of the risky calls are let through.
    pub(crate) fn tallies(&self, let_through: &[usize]) -> Vec<(Counting, Tally)> {
        let mut tallies = Vec::new();
        for &(counting, trials) in &self.countings {
            let failures = trials_with(let_through, self.kinships, counting);
            tallies.push((counting, Tally { failures, trials }));
        }
        tallies
    }
}

/// How many trials have one of `calls`.
fn trials_with(calls: &[usize], kinships: &[Kinship], counting: Counting) -> u64 {
    let mut trials = Trials::default();
    for &call in calls {
        if let Some(trial) = counting.trial_of(&kinships[call]) {
            trials.add(trial, true);
        }
    }
    trials.tally().trials
}
