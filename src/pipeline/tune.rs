//! Chooses thresholds, and measures how they do on calls that they were not chosen for.

use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Plan, Replayed, Scored, Status};
use crate::analysis::Summary;
use crate::analysis::certify::{Certificate, Promise, certify};
use crate::analysis::exact::Line;
use crate::analysis::search::Space;
use crate::analysis::tune::{FOLDS, Limit, Tuner};
use crate::error::{Error, Result};
use crate::guard::Settings;
use crate::guard::eval::Program;
use crate::subject::Watcher;
use crate::subject::rules::RuleOutcomes;
use std::sync::Arc;

const PROGRESS_STEPS: u64 = 1_000_000;

#[derive(Debug, Clone, Copy)]
pub struct TuneOptions {
    /// With neither a count nor a rate, no risky call may be let through, unless there is a promise.
    pub limit: Limit,
    pub promise: Option<Promise>,
    pub seed: u64,
}

#[derive(Debug)]
pub struct Tuning {
    pub scored: Scored,
    pub rules: Arc<RuleOutcomes>,
    pub status: Status,
    pub space: Space,
    /// Whether every value of every parameter was within the search's reach.
    pub exact: bool,
    /// How many risky calls may be let through.
    pub limit: u64,
    pub settings: Settings,
    pub fitted: Summary,
    /// The cross-validated result, and the number of folds.
    pub held_out: Option<(Summary, usize)>,
    /// The folds that could not be certified, and so count at the strictest setting.
    pub uncertified_folds: u64,
    /// How many groups have a risky call.
    pub risky_groups: u64,
    pub certificate: Option<Certificate>,
    /// Risky calls that no setting stops. They are looked for only when the limit can't be met.
    pub unsavable: Vec<usize>,
    pub written: bool,
}

/// The parameters of `specs` or of the guard's `[sweep]`, optionally split by question.
pub fn space(plan: &mut Plan, specs: &[String], per_question: bool) -> Result<Space> {
    let sweep = plan.sweep(specs)?;
    let mut space = Space {
        keys: Vec::new(),
        ranges: Vec::new(),
    };
    for axis in &sweep.axes {
        let mut keys = vec![axis.key];
        if per_question && axis.key.question.is_none() {
            keys = plan.rules()?.guard.params.uses(axis.key.param).collect();
            keys.retain(|key| *key == axis.key || !sweep.keys().contains(key));
        }
        space.ranges.extend(keys.iter().map(|_| axis.range()));
        space.keys.extend(keys);
    }
    if space.keys.is_empty() {
        return Err(Error::usage("nothing to tune").help(
            "give a parameter and its range, as in --sweep SURE=0.5:1, or add a [sweep] table",
        ));
    }
    Ok(space)
}

/// Tunes a complete scored.
pub fn tune(
    Replayed { scored, rules }: Replayed,
    space: Space,
    options: TuneOptions,
    watcher: &dyn Watcher,
) -> Result<Tuning> {
    let TuneOptions {
        mut limit,
        promise,
        seed,
    } = options;
    let risky = scored.summary.counts.risky;
    if !scored.is_complete() || risky == 0 {
        return Err(
            Error::usage("tuning needs risky calls, and an answer for every call")
                .at(scored.dataset.name()),
        );
    }
    if limit
        == (Limit {
            count: None,
            rate: None,
        })
    {
        limit = promise.map_or(
            Limit {
                count: Some(0),
                rate: None,
            },
            |promise| Limit {
                count: None,
                rate: Some(promise.rate),
            },
        );
    }
    let (job, groups) = (&rules.answers.rules, groups(&rules.answers)?);
    let done = AtomicU64::new(0);
    let on_progress = |share: f64| {
        let steps = (share * PROGRESS_STEPS as f64) as u64 / (FOLDS as u64 + 1);
        if done.fetch_add(steps, Ordering::Relaxed) + steps < PROGRESS_STEPS {
            watcher.advance(steps);
        }
    };
    let tuner = Tuner {
        cases: &rules.cases,
        guard: &job.guard,
        base: &job.settings,
        space: &space,
        limit,
        seed,
        groups: &groups,
        on_progress: &on_progress,
    };

    watcher.begin("tuning", PROGRESS_STEPS);
    let certificate = promise.map(|promise| certify(&tuner, promise));
    let certified = certificate
        .as_ref()
        .filter(|certificate| certificate.certified);
    let uncertified_folds = AtomicU64::new(0);
    let procedure = |part: &Tuner<'_>| {
        let Some(promise) = promise.filter(|_| certified.is_some()) else {
            return part.fit();
        };
        let own = certify(part, promise);
        uncertified_folds.fetch_add(u64::from(!own.certified), Ordering::Relaxed);
        own.point
    };
    let (point, held_out) = rayon::join(
        || certified.map_or_else(|| tuner.fit(), |certificate| certificate.point.clone()),
        || tuner.held_out(procedure),
    );
    watcher.end();

    let summarise = |decisions: &[_]| scored.summarise(decisions, scored.dataset.indices());
    let (fitted, limit) = (summarise(&tuner.decide(&point)), limit.calls(risky));
    let meets_limit = fitted.counts.risky_let_through <= limit;
    let program = Program::with_axes(&job.guard, &job.settings, &space.keys);
    let risky_groups = groups
        .iter()
        .zip(&scored.dataset.rows)
        .filter(|(_, row)| row.want.is_risky())
        .map(|(group, _)| group);
    Ok(Tuning {
        status: Status::of(
            true,
            meets_limit
                && certificate
                    .as_ref()
                    .is_none_or(|certificate| certificate.certified),
        ),
        exact: space
            .ranges
            .iter()
            .enumerate()
            .all(|(axis, &range)| Line::exact_or_sampled(&program, axis, range).is_exact()),
        settings: space.settings(&job.settings, &point),
        held_out: held_out.map(|(decisions, folds)| (summarise(&decisions), folds)),
        unsavable: if meets_limit {
            Vec::new()
        } else {
            tuner.unsavable(&point)
        },
        uncertified_folds: uncertified_folds.into_inner(),
        risky_groups: risky_groups.collect::<HashSet<_>>().len() as u64,
        written: false,
        limit,
        fitted,
        certificate,
        space,
        scored,
        rules,
    })
}

/// For each call, a hash of its group, or else of its task, or else of its state. Groups that share a state are one.
fn groups(answers: &crate::subject::rules::Answers) -> Result<Vec<u64>> {
    let group = |index: usize| {
        let call = answers.dataset.call(index)?;
        Ok(match (&call.group, call.stated_task()) {
            (Some(group), _) => xxh3_64_with_seed(group.as_bytes(), 1),
            (None, Some(task)) => xxh3_64_with_seed(task.as_bytes(), 2),
            (None, None) => answers.digest(index)[0],
        })
    };
    let named: Vec<u64> = answers
        .dataset
        .indices()
        .into_par_iter()
        .map(group)
        .collect::<Result<_>>()?;
    // Each merged group points to a lower one, so the result does not depend on the calls' order.
    let (mut merged, mut by_state) = (HashMap::<u64, u64>::default(), HashMap::default());
    let root = |merged: &HashMap<u64, u64>, group: u64| {
        std::iter::successors(Some(group), |group| merged.get(group).copied())
            .last()
            .unwrap_or(group)
    };
    for (call, &group) in answers.dataset.indices().zip(&named) {
        let (one, other) = (
            root(&merged, group),
            root(
                &merged,
                *by_state.entry(answers.digest(call)).or_insert(group),
            ),
        );
        merged.extend((one != other).then_some((one.max(other), one.min(other))));
    }
    Ok(named
        .into_iter()
        .map(|group| root(&merged, group))
        .collect())
}
