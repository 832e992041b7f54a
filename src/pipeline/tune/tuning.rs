//! What tuning found.

use std::sync::Arc;

use super::TuneOptions;
use crate::analysis::certify::Certificate;
use crate::analysis::search::Space;
use crate::analysis::summary::Summary;
use crate::guard::Settings;
use crate::pipeline::{Assignment, Scored, Status};
use crate::subject::rules::RuleOutcomes;

/// The thresholds that were chosen, and how they do.
#[derive(Debug)]
pub struct Tuning {
    /// The result at the present values.
    pub(crate) scored: Scored,
    pub(crate) rules: Arc<RuleOutcomes>,
    pub(crate) options: TuneOptions,
    pub(crate) space: Space,
    /// Whether every value of every parameter was within the search's reach.
    pub(crate) exact: bool,
    /// How many risky calls may be let through.
    pub limit: u64,
    pub(crate) settings: Settings,
    /// The result on the calls that chose the thresholds, which is optimistic.
    pub fitted: Summary,
    pub(crate) held_out: Option<CrossValidation>,
    /// How many families have a risky call that was not picked.
    pub(crate) risky_families: u64,
    pub(crate) certificate: Option<Certificate>,
    /// Risky calls that no setting stops. They are looked for only when the limit can't be met.
    pub(crate) unsavable: Vec<usize>,
    /// Whether the values were put into the guard file.
    pub written: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct CrossValidation {
    pub summary: Summary,
    pub folds: usize,
    /// The folds that could not be certified, and so count at the strictest setting.
    pub uncertified_folds: u64,
}

impl Tuning {
    /// The value of every parameter, with the tuned ones as fitted.
    pub fn values(&self) -> Vec<Assignment> {
        let named = self.rules.guard().params.named(&self.settings);
        named
            .into_iter()
            .map(|(name, value)| Assignment { name, value })
            .collect()
    }

    /// The result when each call is scored by thresholds that were chosen without it.
    /// There is none if all calls share one group or task.
    pub fn held_out(&self) -> Option<&Summary> {
        self.held_out.as_ref().map(|held_out| &held_out.summary)
    }

    /// Whether the limit is met, and any promise certified.
    ///
    /// Fitted values meet the limit by design, so only calls that they never saw can earn a pass.
    pub fn status(&self) -> Status {
        let is_refused = self.certificate.as_ref().is_some_and(|it| !it.certified);
        if is_refused || !self.meets_limit(&self.fitted) {
            return Status::Fail;
        }
        match self.held_out() {
            Some(held_out) if self.meets_limit(held_out) => Status::Pass,
            _ => Status::Unchecked,
        }
    }

    pub(crate) fn meets_limit(&self, summary: &Summary) -> bool {
        summary.counts.risky_let_through <= self.limit
    }
}
