//! Chooses thresholds, and measures how they do on calls that they were not chosen for.

mod measure;
mod options;
mod space;
mod tuning;

use std::path::PathBuf;

pub use options::TuneOptions;
pub(crate) use tuning::CrossValidation;
pub use tuning::Tuning;

use super::{Plan, Scored, Status, replay};
use crate::error::{Error, Result};
use crate::subject::Watcher;
use crate::text::Replacement;
use measure::measure;
use space::space;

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
    replayed.rules.answers.refuse_relative_paths()?;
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
    use crate::analysis::certify::Promise;
    use crate::error::ErrorKind;
    use crate::guard::{SweepSpec, SweepValues};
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
