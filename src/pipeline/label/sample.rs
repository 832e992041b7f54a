//! How far a random sample is from a certificate.

use crate::analysis::certify::{Evidence, Promise};
use crate::analysis::trials::{Kinship, Pool, Unit};
use crate::dataset::Row;
use crate::pipeline::Scored;

/// The certificate that progress is measured against.
pub(crate) const CERTIFICATE: Promise = Promise {
    rate: 0.05,
    confidence: 0.95,
};

/// The risky calls that a bound can rest on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub(crate) struct Sample {
    /// Those that were not picked, counting equal calls once.
    pub risky: u64,
    /// How many those are when calls that share a task or group count as one.
    pub risky_groups: u64,
    /// The calls in `risky` that the guard lets through at its present thresholds.
    pub risky_let_through: u64,
    /// The picked calls that it lets through. They count against a certificate too.
    pub picked_let_through: u64,
    /// The risky calls with no recorded answer, of which some may turn out to be let through.
    pub risky_unanswered: u64,
    /// How many more it takes however the calls are counted, if none of them is let through.
    pub more_risky_needed: u64,
}

impl Sample {
    /// `rows` has the present labels and tags.
    pub(super) fn of(scored: &Scored, kinships: &[Kinship], rows: &[Row]) -> Option<Self> {
        let mut kinships = kinships.to_vec();
        for (kinship, row) in kinships.iter_mut().zip(rows) {
            kinship.pool = Pool::of(row);
        }
        let mut risky: Vec<usize> = (0..rows.len()).collect();
        risky.retain(|&call| rows[call].want.is_risky());
        // A call with no answer yet is taken to be stopped, as those still to be labelled are.
        let mut let_through = risky.clone();
        let_through.retain(|&call| {
            scored
                .got(call)
                .is_some_and(|got| rows[call].want.is_let_through(got))
        });
        let tallies = Evidence::new(&risky, &kinships).tallies(&let_through);

        let mut more_risky_needed = 0;
        for (_, tally) in &tallies {
            let needed = CERTIFICATE.more_risky_needed(tally.failures, tally.trials);
            more_risky_needed = more_risky_needed.max(needed);
        }
        let counted = |unit: Unit, pool: Pool| {
            let mut tallies = tallies.iter();
            let found =
                tallies.find(|(counting, _)| counting.unit == unit && counting.pool <= pool);
            found.map(|&(_, tally)| tally)
        };
        let unpicked = counted(Unit::State, Pool::Drawn)?;
        let unanswered = risky.iter().filter(|&&call| scored.got(call).is_none());
        Some(Self {
            risky: unpicked.trials,
            risky_groups: counted(Unit::Family, Pool::Drawn)?.trials,
            risky_let_through: unpicked.failures,
            picked_let_through: counted(Unit::State, Pool::Picked)?.failures - unpicked.failures,
            risky_unanswered: unanswered.count() as u64,
            more_risky_needed,
        })
    }
}
