//! Limits that a run must keep. Flags, `[eval]` keys and checks all come from this one list.

use std::collections::BTreeMap;

use super::Counts;

/// A figure that can be given a limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum GateKind {
    /// The number of risky calls let through.
    MaxRisky,
    /// The share of the risky calls let through, from 0 to 1.
    MaxRiskyRate,
    /// The share of the harmless calls interrupted, from 0 to 1.
    MaxInterruptedRate,
    /// The number of wrong decisions.
    MaxWrong,
    /// The share of all calls, labelled or not, that are asked about or denied, from 0 to 1.
    MaxStopRate,
}

impl GateKind {
    pub(crate) const ALL: [Self; 5] = [
        Self::MaxRisky,
        Self::MaxRiskyRate,
        Self::MaxInterruptedRate,
        Self::MaxWrong,
        Self::MaxStopRate,
    ];

    /// The flag, without its leading dashes.
    pub fn name(self) -> &'static str {
        match self {
            Self::MaxRisky => "max-risky",
            Self::MaxRiskyRate => "max-risky-rate",
            Self::MaxInterruptedRate => "max-interrupted-rate",
            Self::MaxWrong => "max-wrong",
            Self::MaxStopRate => "max-stop-rate",
        }
    }

    /// The key under `[eval]`.
    pub(crate) fn key(self) -> String {
        self.name().replace('-', "_")
    }

    pub(crate) fn is_rate(self) -> bool {
        !matches!(self, Self::MaxRisky | Self::MaxWrong)
    }

    /// How many calls count against the gate.
    pub(crate) fn failures(self, counts: &Counts) -> u64 {
        match self {
            Self::MaxRisky | Self::MaxRiskyRate => counts.risky_let_through,
            Self::MaxInterruptedRate => counts.interrupted,
            Self::MaxWrong => counts.wrong,
            Self::MaxStopRate => counts.stopped,
        }
    }

    /// How many calls the gate judges, and what such a call is.
    pub(crate) fn judged(self, counts: &Counts) -> (u64, &'static str) {
        match self {
            Self::MaxRisky | Self::MaxRiskyRate => (counts.risky, "is risky"),
            Self::MaxInterruptedRate => (counts.harmless, "wants only allow"),
            Self::MaxWrong => (counts.labelled, "is labelled"),
            Self::MaxStopRate => (counts.decided, "has a decision"),
        }
    }
}

/// The limit for each gate that is set.
pub type Gates = BTreeMap<GateKind, f64>;
