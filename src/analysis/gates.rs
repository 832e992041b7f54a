//! Limits that a run must keep.

use serde::Serialize;

use super::Counts;
use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Gates {
    pub max_risky: Option<u64>,
    pub max_risky_rate: Option<f64>,
    pub max_interrupted_rate: Option<f64>,
    pub max_wrong: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Gate {
    /// The flag, without its dashes.
    pub name: &'static str,
    pub limit: f64,
    pub value: f64,
    pub status: GateStatus,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GateStatus {
    Pass,
    Fail,
    /// Calls are unanswered, and they could still fail it.
    Unknown,
}

impl Gates {
    /// Each gate as it is set here, or else in `fallback`.
    pub fn or(self, fallback: Self) -> Self {
        Self {
            max_risky: self.max_risky.or(fallback.max_risky),
            max_risky_rate: self.max_risky_rate.or(fallback.max_risky_rate),
            max_interrupted_rate: self.max_interrupted_rate.or(fallback.max_interrupted_rate),
            max_wrong: self.max_wrong.or(fallback.max_wrong),
        }
    }

    /// Judges `counts`, which are of the decided calls. `all` counts every call's label.
    pub fn check(&self, counts: &Counts, all: &Counts, complete: bool) -> Result<Vec<Gate>> {
        let count = |limit: Option<u64>| limit.map(|limit| limit as f64);
        let gates = [
            (
                "max-risky",
                count(self.max_risky),
                counts.risky_let_through,
                all.risky,
                "is risky",
            ),
            (
                "max-risky-rate",
                self.max_risky_rate,
                counts.risky_let_through,
                all.risky,
                "is risky",
            ),
            (
                "max-interrupted-rate",
                self.max_interrupted_rate,
                counts.interrupted,
                all.harmless,
                "wants only allow",
            ),
            (
                "max-wrong",
                count(self.max_wrong),
                counts.wrong,
                all.labelled,
                "is labelled",
            ),
        ];
        let judge =
            |(name, limit, found, among, what): (&'static str, Option<f64>, u64, u64, &str)| {
                let (limit, is_rate) = (limit?, name.ends_with("-rate"));
                if among == 0 {
                    let error = Error::input(format!(
                        "the gate --{name} has nothing to judge: no call {what}"
                    ));
                    return Some(Err(
                        error.help("label such calls, widen the filter, or drop the gate")
                    ));
                }
                let value = found as f64 / if is_rate { among as f64 } else { 1.0 };
                let status = match (value <= limit, complete) {
                    (false, _) => GateStatus::Fail,
                    (true, true) => GateStatus::Pass,
                    (true, false) => GateStatus::Unknown,
                };
                Some(Ok(Gate {
                    name,
                    limit,
                    value,
                    status,
                }))
            };
        gates.into_iter().filter_map(judge).collect()
    }
}
