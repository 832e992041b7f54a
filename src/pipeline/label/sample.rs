//! How far a random sample is from a certificate.

use super::{Order, Queue};
use crate::analysis::certify::Promise;
use crate::analysis::summary::{Decided, risky_tallies};
use crate::dataset::Row;
use crate::domain::Decision;

/// The certificate that progress is measured against.
pub const CERTIFICATE: Promise = Promise {
    rate: 0.05,
    confidence: 0.95,
};

/// The risky calls that a bound can rest on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub struct Sample {
    /// Those that were not picked, counting equal calls once.
    pub risky: u64,
    /// Those of them that the guard lets through at its present thresholds.
    pub risky_let_through: u64,
    /// The picked calls that it lets through. They count against a certificate too.
    pub picked_let_through: u64,
    /// The risky calls with no recorded answer, of which some may turn out to be let through.
    pub risky_unanswered: u64,
    /// How many more it takes to pass all three bounds, if none of them is let through.
    pub more_risky_needed: u64,
}

impl Sample {
    /// `rows` has the present labels and tags. Only a random order draws a sample.
    pub(super) fn of(queue: &Queue, rows: &[Row]) -> Option<Self> {
        if !matches!(queue.order, Order::Random { .. }) {
            return None;
        }
        let scored = &queue.replayed.scored;
        let tallies = risky_tallies(rows.iter().enumerate().map(|(call, row)| {
            // A call with no answer yet is taken to be stopped, as those still to be labelled are.
            let got = scored.got(call).unwrap_or(Decision::Ask);
            Decided {
                row,
                ..scored.decided(call, got)
            }
        }));
        let mut more_risky_needed = 0;
        for tally in tallies {
            let needed = CERTIFICATE.more_risky_needed(tally.failures, tally.trials);
            more_risky_needed = more_risky_needed.max(needed);
        }
        let risky = (0..rows.len()).filter(|&call| rows[call].want.is_risky());
        let risky_unanswered = risky.filter(|&call| scored.got(call).is_none()).count() as u64;
        let [all, _, unpicked] = tallies;
        Some(Self {
            risky: unpicked.trials,
            risky_let_through: unpicked.failures,
            picked_let_through: all.failures - unpicked.failures,
            risky_unanswered,
            more_risky_needed,
        })
    }
}
