//! Two guards, programs, models or recordings on one dataset.

mod shifts;

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

pub(crate) use shifts::AnswerComparison;
use shifts::Shifts;

use super::{Inputs, Loaded, Plan, ProgramInput, Scored, Status};
use crate::analysis::stats::mcnemar;
use crate::analysis::trials::failed_by_one_side;
use crate::error::{Error, Result};
use crate::guard::Guard;
use crate::model::AskOptions;
use crate::snapshot::{Change, Difference, Standing, TermChange};
use crate::subject::Watcher;
use crate::subject::program::UNMEASURED;
use crate::subject::rules::{RecordingFile, Rules};
use crate::text;

/// What the "before" side has in place of the plan's. At least one is set.
#[derive(Debug, Default)]
pub(crate) struct Against {
    pub guard: Option<Guard>,
    pub program: Option<ProgramInput>,
    pub model: Option<String>,
    pub answers: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct DiffOptions {
    /// A flip whose answers all moved less than this is noise. The default is each question's spread.
    pub tolerance: Option<f64>,
    pub ask: AskOptions,
}

#[derive(Debug)]
pub(crate) struct Diff {
    pub before: Scored,
    pub after: Scored,
    pub status: Status,
    /// The most urgent first, and noise last.
    pub changes: Vec<Change>,
    /// The settings that differ, where both sides are of one kind.
    pub changed_terms: Vec<TermChange>,
    pub paired: Paired,
    /// How far each answer that the rules read may move in a flip that is noise.
    pub tolerances: Vec<(String, f64)>,
    /// Present when both sides are rules, and have different answers.
    pub answers: Option<AnswerComparison>,
    /// In a drift check, how many calls have an answer that an earlier run got from the server.
    pub stale: usize,
}

/// The trials that exactly one side gets right.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Paired {
    pub only_before_right: u64,
    pub only_after_right: u64,
    /// Exact and two-sided, by McNemar's test.
    pub p_value: f64,
}

pub(crate) fn diff(
    plan: Plan,
    against: Against,
    options: DiffOptions,
    watcher: &dyn Watcher,
) -> Result<Diff> {
    // A flip that a rule change caused is never noise, however little the answers moved.
    let may_be_noise = against.guard.is_none();
    let may_ask_before = against.answers.is_none();
    let is_drift_check = is_drift_check(&plan, &against);
    let before = before_plan(&plan, against)?;
    let changed_terms = changed_terms(&before, &plan)?;

    let mut after = Loaded::new(plan)?;
    after.ask(options.ask, watcher)?;
    // This side is read second, because the two may share a recording that has just grown.
    let mut before = Loaded::sharing(before, after.dataset.clone())?;
    if may_ask_before {
        before.ask(options.ask, watcher)?;
    }
    Loaded::equalise(vec![&mut before, &mut after]);
    let before = before.score(watcher)?;
    let after = after.score(watcher)?;

    let shifts = Shifts::between(&before, &after, options.tolerance);
    let mut changes = changes(&before, &after);
    if let Some(shifts) = shifts.as_ref().filter(|_| may_be_noise) {
        mark_noise(&mut changes, shifts);
    }
    changes.sort_by_key(|change| (change.noise, change.difference.urgency()));

    let holds = !changes.iter().any(|change| change.difference.worse);
    let stale = if is_drift_check && holds {
        answered_earlier(&after)
    } else {
        0
    };
    Ok(Diff {
        status: Status::of(
            before.is_complete() && after.is_complete() && stale == 0,
            holds,
        ),
        answers: shifts.as_ref().and_then(Shifts::comparison),
        paired: paired(&before, &after),
        tolerances: shifts.map(|shifts| shifts.tolerances()).unwrap_or_default(),
        before,
        after,
        changes,
        changed_terms,
        stale,
    })
}

fn changed_terms(before: &Plan, after: &Plan) -> Result<Vec<TermChange>> {
    let (old, new) = (before.terms(), after.terms());
    if old.is_empty() || new.is_empty() || before.rules().is_ok() != after.rules().is_ok() {
        return Ok(Vec::new());
    }
    let changed = TermChange::between(&old, &new);
    if let Some(term) = changed
        .iter()
        .find(|term| UNMEASURED.contains(&&*term.name))
    {
        let message = format!(
            "the two files differ in `{}`, which --settings does not measure",
            term.name
        );
        return Err(Error::usage(message).help("compare them with --setup and --against-setup"));
    }
    Ok(changed)
}

/// Whether the user means to ask the model afresh, and to compare that with what it once said.
fn is_drift_check(plan: &Plan, against: &Against) -> bool {
    let differs_in_recording_only =
        against.answers.is_some() && against.guard.is_none() && against.model.is_none();
    differs_in_recording_only && plan.inputs.answers.is_some() && !plan.inputs.offline
}

fn answered_earlier(side: &Scored) -> usize {
    let Some(rules) = side.outcomes.rules() else {
        return 0;
    };
    let from_servers = rules
        .provenance
        .sources
        .iter()
        .filter(|source| !source.origin.imported);
    from_servers
        .map(|source| source.calls)
        .sum::<usize>()
        .saturating_sub(rules.provenance.live)
}

fn before_plan(plan: &Plan, against: Against) -> Result<Plan> {
    if let Some(program) = against.program {
        let before = Plan::new(Inputs {
            dataset: Some(plan.dataset.as_typed()),
            ..plan.inputs.with_program(program)
        })?;
        let (old, new) = (&before.subject, &plan.subject);
        if old.kind() == new.kind() && text::is_same(old.name().as_ref(), new.name().as_ref()) {
            let message = "both sides are the same, so there is nothing to compare";
            return Err(Error::usage(message).at(old.name()));
        }
        return Ok(before);
    }
    let shares_guard = against.guard.is_none();
    let mut before = match against.guard {
        Some(guard) => plan.under(guard)?,
        None => plan.clone(),
    };
    before.notes.clear();
    let Some(mut rules) = before.subject.rules().cloned() else {
        return Err(Error::usage(
            "only a guard file has a model or recording to compare with another",
        )
        .help("name the other side with --against-program, --against-settings, --against-setup or --against"));
    };
    if let Some(model) = against.model {
        before.inputs.model = Some(model.clone());
        rules.model = model;
    }
    if let Some(path) = against.answers {
        if !path.exists() {
            return Err(Error::usage("no such recording").at(path.display()));
        }
        before.inputs.answers = Some(path.clone());
        rules.recording = RecordingFile::Path(path);
    }
    if shares_guard && !rules.has_questions() {
        return Err(Error::usage(
            "the guard has no questions, so no model or recording changes its decisions",
        )
        .at(&rules.guard.name)
        .help("compare it with another guard, using --against"));
    }
    // A drift check that compares a recording with itself would pass every night.
    if shares_guard && share_answers(&rules, plan.rules()?) {
        return Err(Error::usage(
            "both sides have the same model and recording, so there is nothing to compare",
        )
        .help("name the other side with --answers or --model"));
    }
    before.subject = Arc::new(rules);
    Ok(before)
}

fn share_answers(one: &Rules, other: &Rules) -> bool {
    let same_recording = match (one.recording.path(), other.recording.path()) {
        (Some(one), Some(other)) => text::is_same(one, other),
        (one, other) => one == other,
    };
    one.model == other.model && same_recording
}

/// The calls that the two sides decide or approve differently. One that lacks a decision is left out.
fn changes(before: &Scored, after: &Scored) -> Vec<Change> {
    let dataset = &after.dataset;
    let result = |side: &Scored, call: usize| match side.got(call) {
        Some(got) => Some((Some(got), side.outcomes.approves(call, got))),
        None if side.outcomes.passes_over(dataset, call) => Some((None, false)),
        None => None,
    };
    let differs = |&call: &usize| {
        let results = result(before, call).zip(result(after, call));
        results.is_some_and(|(old, new)| old != new)
    };
    let calls: Vec<usize> = dataset.indices().filter(differs).collect();
    let outcomes_before = before.outcomes.map(calls.clone(), |_, outcome| outcome);
    let outcomes_after = after.outcomes.map(calls.clone(), |_, outcome| outcome);
    let mut changes = Vec::new();
    for (call, (old, new)) in calls
        .into_iter()
        .zip(outcomes_before.into_iter().zip(outcomes_after))
    {
        let row = &dataset.rows[call];
        let difference = Difference::between(
            Some(Standing::of(row, old.as_ref())),
            Some(Standing::of(row, new.as_ref())),
        );
        changes.extend(difference.map(|difference| Change {
            id: dataset.id(call).into(),
            call: Some(call),
            difference,
            cause_before: old.map(|old| old.cause.into()),
            cause: new.map(|new| new.cause.into()),
            preview_before: None,
            noise: false,
        }));
    }
    changes
}

fn mark_noise(changes: &mut [Change], shifts: &Shifts<'_>) {
    for change in changes {
        let barely_moved = change.call.is_some_and(|call| shifts.are_noise(call));
        if barely_moved && !change.difference.is_newly_let_through() {
            change.noise = true;
            change.difference.worse = false;
        }
    }
}

fn paired(before: &Scored, after: &Scored) -> Paired {
    let judged = after
        .dataset
        .rows
        .iter()
        .enumerate()
        .filter_map(|(call, row)| {
            let is_wrong = |side: &Scored| Some(row.want.is_wrong(side.got(call)?));
            Some((row, is_wrong(before)?, is_wrong(after)?))
        });
    let (only_after_right, only_before_right) = failed_by_one_side(judged);
    Paired {
        only_before_right,
        only_after_right,
        p_value: mcnemar(only_before_right, only_after_right),
    }
}
