//! Gets answers and nothing else: by asking or from a file, and prunes those no longer used.

mod estimate;
mod given;

use std::path::{Path, PathBuf};

use foldhash::HashSet;

pub use estimate::{Estimate, Requests};
pub use given::Imported;

use super::{DatasetFile, Plan, Status, load_answers};
use crate::error::{Error, Result};
use crate::model::{AskOptions, Recorder, StateDigest, WITY};
use crate::subject::Watcher;
use crate::subject::rules::{Answers, Demand, Missing, ModelShare, Provenance, Unlabelled, ask};

/// Each field is the flag of the same name.
#[derive(Debug, Clone)]
pub struct RecordOptions {
    pub dry_run: bool,
    pub repeat: usize,
    pub all_calls: bool,
    pub prune: bool,
    pub from: Option<PathBuf>,
    pub ask: AskOptions,
}

impl RecordOptions {
    /// A file's answers are taken as they are, so only asking has to reach `repeat`.
    pub fn demand(&self) -> Demand {
        Demand {
            unlabelled: Unlabelled::Send,
            with_settled: self.all_calls,
            answers_each: if self.from.is_some() { 1 } else { self.repeat },
        }
    }
}

#[derive(Debug)]
pub struct Recorded {
    pub plan: Plan,
    pub options: RecordOptions,
    pub answers: Answers,
    pub status: Status,
    pub missing: Missing,
    pub provenance: Provenance,
    pub share: ModelShare,
    pub work: Work,
    pub pruning: Pruning,
}

/// How answers were got.
#[derive(Debug)]
pub enum Work {
    Asked,
    Estimated(Estimate),
    Imported(Imported),
}

#[derive(Debug, Clone, Copy)]
pub enum Pruning {
    NotAskedFor,
    /// Calls are unanswered, so the old answers may still be wanted.
    Refused,
    /// So many answers were removed, or in a dry run would be.
    Removed(usize),
}

pub fn record(mut plan: Plan, options: RecordOptions, watcher: &dyn Watcher) -> Result<Recorded> {
    let path = recording_path(&plan)?;
    check_options(&plan, &options)?;
    // A dry run must not even download the cookbook's calls.
    plan.inputs.offline |= options.dry_run;
    let mut answers = load_answers(&plan)?;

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
