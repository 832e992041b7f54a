//! Chooses thresholds, and measures how they do on calls that they were not chosen for.

mod measure;
mod space;

use std::path::PathBuf;
use std::sync::Arc;

use super::{Assignment, Plan, Scored, Status, replay};
use crate::analysis::certify::{Certificate, Promise};
use crate::analysis::search::Space;
use crate::analysis::summary::Summary;
use crate::analysis::tune::{Limit, Minimize};
use crate::error::{Error, Result};
use crate::guard::{Settings, SweepSpec};
use crate::subject::Watcher;
use crate::subject::rules::RuleOutcomes;
use crate::text::Replacement;
use measure::measure;
use space::space;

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
    fn check(&self) -> Result<()> {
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

    fn limit(&self) -> Limit {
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

/// The result of [`tune`].
#[derive(Debug)]
pub enum Tuned {
    /// Some calls have no answer, so nothing was tuned.
    Incomplete(Box<Unanswered>),
    /// The search ran. [`Tuning::status`] says whether it met the limit.
    Done(Box<Tuning>),
}

/// The calls that keep a dataset from being tuned on.
#[derive(Debug)]
pub struct Unanswered {
    pub(crate) scored: Scored,
}

impl Unanswered {
    /// The ids of the calls that need an answer and have none.
    pub fn ids(&self) -> Vec<&str> {
        let dataset = &self.scored.dataset;
        let calls = dataset
            .indices()
            .filter(|&call| self.scored.got(call).is_none());
        calls.map(|call| dataset.id(call)).collect()
    }
}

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

/// Chooses thresholds from the recorded answers. It asks no model.
pub fn tune(mut plan: Plan, options: &TuneOptions, watcher: &dyn Watcher) -> Result<Tuned> {
    options.check()?;
    let file = if options.write {
        Some(file_to_write(&plan)?)
    } else {
        None
    };
    let space = space(&mut plan, options)?;
    let replayed = replay(plan)?;
    if !replayed.scored.is_complete() {
        let scored = replayed.scored;
        return Ok(Tuned::Incomplete(Box::new(Unanswered { scored })));
    }
    if replayed.scored.summary.counts.risky == 0 {
        let error = Error::input("tuning needs risky calls, and none is labelled ask or deny");
        return Err(error.at(replayed.scored.dataset.name()));
    }
    let mut tuning = measure(replayed, space, options, watcher)?;
    if let Some(file) = file
        && tuning.status() != Status::Fail
    {
        tuning
            .rules
            .guard()
            .write_settings(&file, &tuning.settings)?;
        tuning.written = true;
    }
    Ok(Tuned::Done(Box::new(tuning)))
}

/// The guard's file. It is checked before the slow work.
fn file_to_write(plan: &Plan) -> Result<PathBuf> {
    let (Some(path), Some(_)) = (&plan.rules()?.guard.path, plan.dataset.path()) else {
        let error = Error::usage("--write needs a guard file and a dataset of your own");
        return Err(error.help("`guard-eval init` writes both"));
    };
    if plan.inputs.filter.is_active() {
        let error =
            Error::usage("--write on a filtered run would set every call's thresholds from a few");
        return Err(error.help("leave out --tool, --tag and --sample"));
    }
    Replacement::prepare(path)?;
    Ok(path.clone())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::ErrorKind;
    use crate::guard::SweepValues;
    use crate::pipeline::Inputs;
    use crate::subject::Quiet;

    #[test]
    fn numbers_that_no_flag_would_take_are_usage_errors() {
        for bad in [f64::NAN, f64::INFINITY, -0.1, 5.0] {
            let mut options = vec![TuneOptions::default(); 4];
            options[0].limit.rate = Some(bad);
            options[1].promise = Some(Promise {
                rate: bad,
                confidence: 0.95,
            });
            options[2].promise = Some(Promise {
                rate: 0.05,
                confidence: bad,
            });
            options[3].sweep.push(SweepSpec {
                name: "SURE".into(),
                values: SweepValues::Range {
                    from: 0.5,
                    to: f64::NAN,
                },
            });
            for options in options {
                let inputs = Inputs {
                    dataset: Some("example".into()),
                    ..Inputs::default()
                };
                let error = tune(Plan::new(inputs).unwrap(), &options, &Quiet).unwrap_err();
                assert_eq!(error.kind(), ErrorKind::Usage, "{options:?}");
            }
        }
    }
}
