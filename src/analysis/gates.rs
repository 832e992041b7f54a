//! Checks a run's counts against its limits.

use serde::Serialize;

use crate::domain::{Counts, Gates};
use crate::error::{Error, Result};

/// One limit, and how the run did against it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Gate {
    /// The flag, without its leading dashes.
    pub name: &'static str,
    /// The most that passes.
    pub limit: f64,
    /// The run's own figure.
    pub value: f64,
    /// Whether it holds.
    pub status: GateStatus,
}

/// Whether a gate holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GateStatus {
    /// The figure is within the limit.
    Pass,
    /// The figure is over the limit.
    Fail,
    /// Some calls have no decision, and they could still fail it.
    Unknown,
}

/// Refuses a gate that could never fail: one with no calls to judge, or with a limit out of range.
pub(crate) fn validate(gates: &Gates, labels: &Counts) -> Result<()> {
    for (kind, limit) in gates {
        let most = if kind.is_rate() { 1.0 } else { f64::MAX };
        if !(0.0..=most).contains(limit) {
            let message = format!("the gate --{} can't have the limit {limit}", kind.name());
            return Err(
                Error::usage(message).help("a count is 0 or more, and a rate is from 0 to 1")
            );
        }
        let (judged, what) = kind.judged(labels);
        if judged == 0 {
            let message = format!(
                "the gate --{} has nothing to judge: no call {what}",
                kind.name()
            );
            return Err(
                Error::usage(message).help("label such calls, widen the filter, or drop the gate")
            );
        }
    }
    Ok(())
}

/// `decided` counts the calls that have a decision, and `labels` counts every call.
pub(crate) fn check(
    gates: &Gates,
    decided: &Counts,
    labels: &Counts,
    is_complete: bool,
) -> Vec<Gate> {
    let mut checked = Vec::new();
    for (kind, &limit) in gates {
        // A call that the subject does not judge is in no rate. One that lacks a decision may yet pass.
        let (judged, _) = kind.judged(if is_complete { decided } else { labels });
        let mut value = kind.failures(decided) as f64;
        if kind.is_rate() {
            value /= judged.max(1) as f64;
        }
        let status = match (value <= limit, is_complete && judged > 0) {
            (false, _) => GateStatus::Fail,
            (true, true) => GateStatus::Pass,
            (true, false) => GateStatus::Unknown,
        };
        checked.push(Gate {
            name: kind.name(),
            limit,
            value,
            status,
        });
    }
    checked
}
