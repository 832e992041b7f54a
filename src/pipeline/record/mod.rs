//! Gets answers and nothing else: by asking or from a file, and prunes those no longer used.

mod estimate;
mod given;

use std::path::{Path, PathBuf};

use foldhash::HashSet;

pub(crate) use estimate::{Estimate, Requests};
pub(crate) use given::Imported;

use super::{DatasetFile, Plan, Status, load_answers, namesakes};
use crate::error::{Error, Result};
use crate::model::{AskOptions, Recorder, StateDigest, WITY};
use crate::subject::Watcher;
use crate::subject::rules::{Answers, Demand, Missing, ModelShare, Provenance, Unlabelled, ask};

const MAX_REPEAT: usize = 1000;

/// What [`record`] does. By default it asks once for each call that needs the model and has no answer.
#[derive(Debug, Clone)]
pub struct RecordOptions {
    /// Only count: send and write nothing.
    pub dry_run: bool,
    /// How many answers each request should have, from 1 to 1000.
    pub repeat: usize,
    /// Also ask for the calls that a text rule settles.
    pub all_calls: bool,
    /// Remove this model's answers that the guard and dataset no longer use.
    pub prune: bool,
    /// Take the answers from this file, and ask no server.
    pub from: Option<PathBuf>,
    /// The pace of asking.
    pub ask: AskOptions,
}

impl Default for RecordOptions {
    fn default() -> Self {
        Self {
            dry_run: false,
            repeat: 1,
            all_calls: false,
            prune: false,
            from: None,
            ask: AskOptions::default(),
        }
    }
}

impl RecordOptions {
    /// A file's answers are taken as they are, so only asking has to reach `repeat`.
    pub(crate) fn demand(&self) -> Demand {
        Demand {
            unlabelled: Unlabelled::Send,
            with_settled: self.all_calls,
            answers_each: if self.from.is_some() { 1 } else { self.repeat },
        }
    }
}

/// The result of [`record`].
#[derive(Debug)]
pub struct Recorded {
    /// It is incomplete if some call lacks an answer that was asked for.
    pub status: Status,
    pub(crate) plan: Plan,
    pub(crate) options: RecordOptions,
    pub(crate) answers: Answers,
    pub(crate) missing: Missing,
    pub(crate) provenance: Provenance,
    pub(crate) share: ModelShare,
    pub(crate) work: Work,
    pub(crate) pruning: Pruning,
}

/// How answers were got.
#[derive(Debug)]
pub(crate) enum Work {
    Asked,
    Estimated(Estimate),
    Imported(Imported),
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Pruning {
    NotAskedFor,
    /// Calls are unanswered, so the old answers may still be wanted.
    Refused,
    /// So many answers were removed, or in a dry run would be.
    Removed(usize),
}

/// Adds the answers that the plan's recording lacks, for unlabelled calls too.
pub fn record(mut plan: Plan, options: RecordOptions, watcher: &dyn Watcher) -> Result<Recorded> {
    let path = recording_path(&plan)?;
    check_options(&plan, &options)?;
    // A dry run must not even download the cookbook's calls.
    plan.inputs.offline |= options.dry_run;
    let mut answers = load_answers(&plan)?;

    if options.prune {
        refuse_pruning_a_namesake(&plan, &answers, &path)?;
    }

    let demand = options.demand();
    let work = match &options.from {
        Some(from) => Work::Imported(given::import(&mut answers, from, &path, &options)?),
        None if options.dry_run => Work::Estimated(Estimate::of(&answers, demand)?),
        None => {
            ask(&mut answers, options.ask, demand, watcher)?;
            Work::Asked
        }
    };
    let missing = Missing::short_of(&answers, demand);
    let is_complete = missing.calls.is_empty();
    let pruning = if !options.prune {
        Pruning::NotAskedFor
    } else if is_complete {
        Pruning::Removed(prune(&answers, &path, options.dry_run)?)
    } else {
        Pruning::Refused
    };
    let only_counts = options.dry_run && !options.prune;
    Ok(Recorded {
        status: Status::of(is_complete || only_counts, true),
        provenance: Provenance::of(&answers),
        share: ModelShare::of(&answers),
        plan,
        options,
        answers,
        missing,
        work,
        pruning,
    })
}

fn recording_path(plan: &Plan) -> Result<PathBuf> {
    match plan.rules()?.recording.path() {
        Some(path) if plan.dataset != DatasetFile::Example => Ok(path.to_owned()),
        _ => Err(Error::usage("the built-in example writes nothing")
            .help("`guard-eval init DIR` writes its calls to a file")),
    }
}

fn check_options(plan: &Plan, options: &RecordOptions) -> Result<()> {
    let rules = plan.rules()?;
    if !(1..=MAX_REPEAT).contains(&options.repeat) {
        return Err(Error::usage(format!(
            "--repeat must be from 1 to {MAX_REPEAT}"
        )));
    }
    if options.prune && plan.inputs.filter.is_active() {
        return Err(
            Error::usage("--prune on a filtered run would drop the other calls' answers")
                .help("leave out --tool and --tag"),
        );
    }
    if options.from.is_some() && !rules.has_questions() {
        return Err(
            Error::usage("the guard has no questions, so there are no answers to file")
                .at(&rules.guard.name),
        );
    }
    if options.from.is_some() && rules.model == WITY && plan.inputs.model.is_none() {
        return Err(Error::usage("these answers would be filed as Wity's")
            .help("name their model with --model NAME, or type --model wity if they are Wity's"));
    }
    Ok(())
}

/// A recording that was named is the user's choice. The default one may be another dataset's too.
fn refuse_pruning_a_namesake(plan: &Plan, answers: &Answers, path: &Path) -> Result<()> {
    if plan.inputs.answers.is_some() || plan.eval.answers.is_some() {
        return Ok(());
    }
    let rows = &answers.dataset.rows;
    let own_calls: HashSet<u64> = rows.iter().map(|row| row.fingerprint).collect();
    let Some(namesake) = namesakes::find_with_call(plan, |call| !own_calls.contains(&call))? else {
        return Ok(());
    };
    let would_remove = prune(answers, path, true)?;
    if would_remove > 0 {
        return Err(namesakes::refusal(path, &namesake, "--prune", "--answers"));
    }
    Ok(())
}

/// The answers of calls that a text rule settles stay, since they were paid for so that the rule can go.
fn prune(answers: &Answers, path: &Path, dry_run: bool) -> Result<usize> {
    if !path.exists() {
        return Ok(0);
    }
    let used: HashSet<StateDigest> = answers
        .dataset
        .indices()
        .filter(|&call| answers.needs_answer(call) || answers.is_spared(call))
        .map(|call| answers.digest(call))
        .collect();
    let is_used = |state| used.contains(&state);
    Recorder::prune(path, &answers.rules.request(), is_used, dry_run)
}
