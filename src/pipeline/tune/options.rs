//! What to tune, and to what end.

use crate::analysis::certify::Promise;
use crate::analysis::tune::{Limit, Minimize};
use crate::error::{Error, Result};
use crate::guard::SweepSpec;

/// What to tune, and to what end.
#[derive(Debug, Clone, Default)]
pub struct TuneOptions {
    /// The parameters and their ranges. If there are none, they are the guard's `[sweep]`, or else
    /// each parameter that is compared with a probability, from 0 to 1.
    pub sweep: Vec<SweepSpec>,
    /// Gives each question a value of its own.
    pub per_question: bool,
    /// With neither a count nor a rate, the limit is the promised rate, or else no call at all.
    pub limit: Limit,
    /// What to make as few as possible within that limit.
    pub minimize: Minimize,
    /// Asks for thresholds that can be certified to keep this promise.
    pub promise: Option<Promise>,
    /// Seeds the search and the folds.
    pub seed: u64,
    /// Puts the values into the guard file, unless tuning fails.
    pub write: bool,
}

impl TuneOptions {
    pub(super) fn check(&self) -> Result<()> {
        if self
            .limit
            .rate
            .is_some_and(|rate| !(0.0..=1.0).contains(&rate))
        {
            return Err(Error::usage("the limit's rate must be from 0 to 1"));
        }
        let is_inside = |share: f64| 0.0 < share && share < 1.0;
        if let Some(promise) = self.promise
            && !(is_inside(promise.rate) && is_inside(promise.confidence))
        {
            return Err(Error::usage(
                "a promise's rate and confidence must be above 0 and below 1",
            ));
        }
        Ok(())
    }

    pub(super) fn limit(&self) -> Limit {
        if self.limit != Limit::default() {
            return self.limit;
        }
        match self.promise {
            Some(promise) => Limit {
                count: None,
                rate: Some(promise.rate),
            },
            None => Limit {
                count: Some(0),
                rate: None,
            },
        }
    }
}
