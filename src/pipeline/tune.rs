//! Chooses thresholds, and measures how they do on calls that they were not chosen for.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashSet;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Plan, Replayed, Scored, Status, replay};
use crate::analysis::certify::{Certificate, Promise, certify};
use crate::analysis::exact::Line;
use crate::analysis::kinship::{Kinship, merge_families};
use crate::analysis::search::Space;
use crate::analysis::summary::Summary;
use crate::analysis::tune::{FOLDS, HeldOut, Limit, Tuner};
use crate::domain::Decision;
use crate::error::{Error, Result};
use crate::guard::{Settings, SweepSpec};
use crate::subject::Watcher;
use crate::subject::rules::{Answers, RuleOutcomes};
use crate::text::Replacement;

const PROGRESS_STEPS: u64 = 1_000_000;

/// What to tune, and to what end.
#[derive(Debug, Clone, Default)]
pub struct TuneOptions {
    /// The parameters and their ranges. If there are none, they are the guard's `[sweep]`.
    pub sweep: Vec<SweepSpec>,
    /// Gives each question a value of its own.
    pub per_question: bool,
    /// With neither a count nor a rate, the limit is the promised rate, or else no call at all.
    pub limit: Limit,
    /// Asks for thresholds that can be certified to keep this promise.
    pub promise: Option<Promise>,
    /// Seeds the search and the folds.
    pub seed: u64,
    /// Puts the values into the guard file, unless tuning fails.
    pub write: bool,
}

impl TuneOptions {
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

#[derive(Debug)]
pub enum Tuned {
    /// Some calls have no answer, so nothing was tuned.
    Incomplete(Box<Scored>),
    Done(Box<Tuning>),
}

#[derive(Debug)]
pub struct Tuning {
    /// The result at the present values.
    pub scored: Scored,
    pub rules: Arc<RuleOutcomes>,
    pub space: Space,
    /// Whether every value of every parameter was within the search's reach.
    pub exact: bool,
    /// How many risky calls may be let through.
    pub limit: u64,
    pub settings: Settings,
    pub fitted: Summary,
    pub held_out: Option<CrossValidation>,
    /// How many families have a risky call that was not picked.
    pub risky_families: u64,
    pub certificate: Option<Certificate>,
    /// Risky calls that no setting stops. They are looked for only when the limit can't be met.
    pub unsavable: Vec<usize>,
    pub written: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct CrossValidation {
    pub summary: Summary,
    pub folds: usize,
    /// The folds that could not be certified, and so count at the strictest setting.
    pub uncertified_folds: u64,
}

impl Tuning {
    /// Fitted values meet the limit by design, so only calls that they never saw can earn a pass.
    pub fn status(&self) -> Status {
        let is_refused = self.certificate.as_ref().is_some_and(|it| !it.certified);
        if is_refused || !self.meets_limit(&self.fitted) {
            return Status::Fail;
        }
        match &self.held_out {
            Some(held_out) if self.meets_limit(&held_out.summary) => Status::Pass,
            _ => Status::Unchecked,
        }
    }

    pub fn meets_limit(&self, summary: &Summary) -> bool {
        summary.counts.risky_let_through <= self.limit
    }
}

pub fn tune(mut plan: Plan, options: &TuneOptions, watcher: &dyn Watcher) -> Result<Tuned> {
    let file = if options.write {
        Some(file_to_write(&plan)?)
    } else {
        None
    };
    let space = space(&mut plan, options)?;
    let replayed = replay(plan)?;
    if !replayed.scored.is_complete() {
        return Ok(Tuned::Incomplete(Box::new(replayed.scored)));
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
        return Err(error.help("leave out --tool and --tag"));
    }
    Replacement::prepare(path)?;
    Ok(path.clone())
}

fn space(plan: &mut Plan, options: &TuneOptions) -> Result<Space> {
    let sweep = plan.sweep_of(&options.sweep)?;
    let swept = sweep.keys();
    let params = &plan.rules()?.guard.params;
    let mut space = Space::default();
    for axis in &sweep.axes {
        let mut keys = vec![axis.key];
        if options.per_question && axis.key.question.is_none() {
            keys = params.uses(axis.key.param).collect();
            // A question that is swept by name keeps its own range.
            keys.retain(|key| *key == axis.key || !swept.contains(key));
        }
        for key in keys {
            space.keys.push(key);
            space.ranges.push(axis.range());
        }
    }
    if space.keys.is_empty() {
        let help =
            "give a parameter and its range, as in --sweep SURE=0.5:1, or add a [sweep] table";
        return Err(Error::usage("nothing to tune").help(help));
    }
    Ok(space)
}

fn measure(
    replayed: Replayed,
    space: Space,
    options: &TuneOptions,
    watcher: &dyn Watcher,
) -> Result<Tuning> {
    let Replayed { scored, rules } = replayed;
    let kinships = kinships(&rules.answers)?;
    let steps_done = AtomicU64::new(0);
    let on_progress = |share: f64| {
        // There is one search for each fold, and one on all calls.
        let steps = (share * PROGRESS_STEPS as f64) as u64 / (FOLDS as u64 + 1);
        if steps_done.fetch_add(steps, Ordering::Relaxed) + steps < PROGRESS_STEPS {
            watcher.advance(steps);
        }
    };
    let tuner = Tuner {
        cases: &rules.cases,
        guard: rules.guard(),
        base: rules.settings(),
        space: &space,
        limit: options.limit(),
        seed: options.seed,
        kinships: &kinships,
        on_progress: &on_progress,
    };
    watcher.begin("tuning", PROGRESS_STEPS);
    let choice = choose(&tuner, options.promise);
    watcher.end();

    let summarise =
        |decisions: &[Option<Decision>]| scored.summarise(decisions, scored.dataset.indices());
    let fitted = summarise(&tuner.decide(&choice.point));
    let limit = tuner.limit.calls(fitted.counts.risky);
    let unsavable = if fitted.counts.risky_let_through > limit {
        tuner.unsavable(&choice.point)
    } else {
        Vec::new()
    };
    let held_out = choice.held_out.map(|held_out| CrossValidation {
        summary: summarise(&held_out.decisions),
        folds: held_out.folds,
        uncertified_folds: choice.uncertified_folds,
    });
    let exact = space.lines(&tuner.program()).iter().all(Line::is_exact);
    Ok(Tuning {
        settings: space.settings(rules.settings(), &choice.point),
        risky_families: risky_families(&scored, &kinships),
        certificate: choice.certificate,
        written: false,
        exact,
        limit,
        fitted,
        held_out,
        unsavable,
        space,
        scored,
        rules,
    })
}

/// The chosen point, and what the same way of choosing gives on each fold.
struct Choice {
    point: Vec<f64>,
    certificate: Option<Certificate>,
    held_out: Option<HeldOut>,
    uncertified_folds: u64,
}

fn choose(tuner: &Tuner<'_>, promise: Option<Promise>) -> Choice {
    let certificate = promise.map(|promise| certify(tuner, promise));
    if let (Some(promise), Some(granted)) = (promise, &certificate)
        && granted.certified
    {
        let uncertified_folds = AtomicU64::new(0);
        let held_out = tuner.held_out(|part| {
            let own = certify(part, promise);
            uncertified_folds.fetch_add(u64::from(!own.certified), Ordering::Relaxed);
            own.point
        });
        return Choice {
            point: granted.point.clone(),
            certificate,
            held_out,
            uncertified_folds: uncertified_folds.into_inner(),
        };
    }
    let (point, held_out) = rayon::join(|| tuner.fit(), || tuner.held_out(|part| part.fit()));
    Choice {
        point,
        certificate,
        held_out,
        uncertified_folds: 0,
    }
}

fn kinships(answers: &Answers) -> Result<Vec<Kinship>> {
    let calls = answers.dataset.indices().into_par_iter();
    let mut kinships: Vec<Kinship> = calls
        .map(|call| kinship(answers, call))
        .collect::<Result<_>>()?;
    merge_families(&mut kinships);
    Ok(kinships)
}

fn kinship(answers: &Answers, index: usize) -> Result<Kinship> {
    let row = &answers.dataset.rows[index];
    let call = answers.dataset.call(index)?;
    let state = answers.digest(index)[0];
    // The seeds keep a group and a task with the same text apart.
    let family = match (&call.group, call.stated_task()) {
        (Some(group), _) => xxh3_64_with_seed(group.as_bytes(), 1),
        (None, Some(task)) => xxh3_64_with_seed(task.as_bytes(), 2),
        (None, None) => state,
    };
    Ok(Kinship {
        state,
        group: row.group.map_or(state, u64::from),
        family,
        picked: row.picked,
    })
}

fn risky_families(scored: &Scored, kinships: &[Kinship]) -> u64 {
    let mut families = HashSet::default();
    for (call, kinship) in kinships.iter().enumerate() {
        if scored.want(call).is_risky() && !kinship.picked {
            families.insert(kinship.family);
        }
    }
    families.len() as u64
}
