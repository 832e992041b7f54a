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
use crate::text::{self, words::counted};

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
    /// Prune even a recording that another dataset could share.
    pub force: bool,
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
            force: false,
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

    let mut is_shared = false;
    if options.prune
        && !options.force
        && let Some(sharer) = sharer(&plan, &answers, &path)?
    {
        refuse_to_prune(&answers, &path, &sharer)?;
        is_shared = true;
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
    } else if is_complete && is_shared {
        // It had nothing to remove, and what has come in since may be the other dataset's.
        Pruning::Removed(0)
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
                .help("leave out --tool, --tag and --sample"),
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

/// Says who else may use the recording at `path`, unless it is this dataset's alone.
fn sharer(plan: &Plan, answers: &Answers, path: &Path) -> Result<Option<String>> {
    let own = plan.dataset.beside("answers.jsonl");
    if !own.is_some_and(|own| text::is_same(&own, path)) {
        return Ok(Some("another dataset could use this file too".into()));
    }
    let rows = &answers.dataset.rows;
    let own_calls: HashSet<u64> = rows.iter().map(|row| row.fingerprint).collect();
    let namesake = namesakes::find_with_call(plan, |call| !own_calls.contains(&call))?;
    Ok(namesake.map(|namesake| format!("{} uses this file too", namesake.display())))
}

/// Fails if pruning would remove anything.
fn refuse_to_prune(answers: &Answers, path: &Path, sharer: &str) -> Result<()> {
    let unused = prune(answers, path, true)?;
    if unused == 0 {
        return Ok(());
    }
    let unused = counted(unused, "answer");
    Err(
        Error::usage(format!("{sharer}, and --prune would remove {unused}"))
            .at(path.display())
            .help("if no other dataset needs them, add --force"),
    )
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
