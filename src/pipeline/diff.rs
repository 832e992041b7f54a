//! Two guards, two models or two recordings on one dataset.

use std::path::PathBuf;

use serde::Serialize;

use super::golden::Change;
use super::job::is_same;
use super::{Evaluation, Job, Session, Status, Usage, Watcher};
use crate::analysis::stats::mcnemar;
use crate::domain::Field;
use crate::error::{Error, Result};
use crate::guard::Guard;
use crate::model::AskOptions;
use crate::snapshot::Difference;

const LARGEST_SHIFTS: usize = 10;
/// Keeps a shift of exactly the tolerance, such as 0.71 to 0.68, from passing as less by a rounding error.
const ROUNDING: f64 = 1e-12;

/// What the "before" side has in place of the job's. At least one is set.
#[derive(Debug, Default)]
pub struct Against {
    pub guard: Option<Guard>,
    pub model: Option<String>,
    pub answers: Option<PathBuf>,
}

#[derive(Debug)]
pub struct Diff {
    pub before: Evaluation,
    pub after: Evaluation,
    pub status: Status,
    /// The most urgent first.
    pub changes: Vec<Change>,
    pub paired: Paired,
    pub tolerance: f64,
    /// Present when the two sides have different answers.
    pub answers: Option<AnswerComparison>,
}

/// The calls that exactly one side gets right.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Paired {
    pub only_before_right: u64,
    pub only_after_right: u64,
    /// Exact and two-sided, by McNemar's test.
    pub p_value: f64,
}

#[derive(Debug, Clone)]
pub struct AnswerComparison {
    pub before: Usage,
    pub after: Usage,
    pub largest_shifts: Vec<Shift>,
}

#[derive(Debug, Clone, Copy)]
pub struct Shift {
    pub call: usize,
    /// A column of the "after" side.
    pub column: usize,
    pub before: f64,
    pub after: f64,
}

impl Shift {
    pub fn size(&self) -> f64 {
        (self.after - self.before).abs()
    }
}

pub fn diff(
    job: Job,
    against: Against,
    tolerance: f64,
    ask: AskOptions,
    watcher: &dyn Watcher,
) -> Result<Diff> {
    // A flip that a rule change caused is never noise, however little the answers moved.
    let may_be_noise = against.guard.is_none();
    let may_ask_before = against.answers.is_none();
    let before_job = before_job(&job, against)?;
    let answers_differ = before_job.request().digest != job.request().digest
        || before_job.answers != job.answers
        || before_job.guard.template != job.guard.template;

    let mut after = Session::load(job)?;
    after.ask(ask, false, watcher)?;
    let mut before = Session::load(before_job)?;
    if may_ask_before {
        before.ask(ask, false, watcher)?;
    }
    if !before.dataset.ids.iter().eq(after.dataset.ids.iter()) {
        return Err(after.dataset.reader.changed());
    }
    let (before, after) = (Evaluation::new(before)?, Evaluation::new(after)?);

    let shifts = Shifts::new(&before, &after);
    let changed: Vec<usize> = after
        .dataset
        .indices()
        .filter(|&call| before.decisions[call] != after.decisions[call])
        .collect();
    let causes = |side: &Evaluation| {
        side.map_judgements(changed.clone(), |_, judgement| Some(judgement?.cause))
    };
    let changes = changed.iter().zip(causes(&before)).zip(causes(&after)).map(
        |((&call, cause_before), cause)| {
            let mut difference =
                Difference::between(Some(before.outcome(call)?), Some(after.outcome(call)?))?;
            let noise = may_be_noise
                && !difference.is_newly_let_through()
                && shifts
                    .of(call)
                    .all(|shift| shift.size() < tolerance - ROUNDING);
            difference.worse &= !noise;
            let rule_before = cause_before.map(|cause| cause.name(before.guard()).into());
            Some(Change {
                id: after.id(call).into(),
                call: Some(call),
                difference,
                cause,
                rule_before,
                preview_before: None,
                noise,
            })
        },
    );
    let mut changes: Vec<Change> = changes.flatten().collect();
    changes.sort_by_key(|change| (change.noise, change.difference.urgency()));

    let answers = answers_differ.then(|| AnswerComparison {
        before: before.recorded_usage(),
        after: after.recorded_usage(),
        largest_shifts: shifts.largest(),
    });
    let status = Status::of(
        before.is_complete() && after.is_complete(),
        !changes.iter().any(|change| change.difference.worse),
    );
    Ok(Diff {
        paired: paired(&changes),
        before,
        after,
        status,
        changes,
        tolerance,
        answers,
    })
}

fn before_job(job: &Job, against: Against) -> Result<Job> {
    let shares_guard = against.guard.is_none();
    let mut before = against
        .guard
        .map_or_else(|| Ok(job.clone()), |guard| job.under(guard))?;
    before.notes.clear();
    if let Some(model) = against.model {
        (before.choices.model, before.model) = (Some(model.clone()), model);
    }
    if let Some(path) = against.answers {
        if !path.exists() {
            return Err(Error::usage("no such recording").at(path.display()));
        }
        (before.choices.answers, before.answers) = (Some(path.clone()), Some(path));
    }
    // A drift check that compares a recording with itself would pass every night.
    if shares_guard
        && before.model == job.model
        && is_same(before.answers.as_deref(), job.answers.as_deref())
    {
        return Err(Error::usage(
            "both sides have the same model and recording, so there is nothing to compare",
        )
        .help("name the other side with --answers or --model"));
    }
    Ok(before)
}

fn paired(changes: &[Change]) -> Paired {
    let wrongness = changes
        .iter()
        .filter_map(|change| change.difference.before.zip(change.difference.after));
    let wrongness = wrongness.map(|(before, after)| {
        (
            before.want.is_wrong(before.got),
            after.want.is_wrong(after.got),
        )
    });
    let count =
        |pair: (bool, bool)| wrongness.clone().filter(|&found| found == pair).count() as u64;
    let (only_before_right, only_after_right) = (count((false, true)), count((true, false)));
    Paired {
        only_before_right,
        only_after_right,
        p_value: mcnemar(only_before_right, only_after_right),
    }
}

/// How the answers that the rules read differ between the sides.
struct Shifts<'a> {
    before: &'a Evaluation,
    after: &'a Evaluation,
    /// Columns with one name on both sides.
    columns: Vec<(usize, usize)>,
}

impl<'a> Shifts<'a> {
    fn new(before: &'a Evaluation, after: &'a Evaluation) -> Self {
        let (old, new) = (
            &before.guard().questions.columns,
            &after.guard().questions.columns,
        );
        let pair = |column: usize| {
            Some((
                old.iter().position(|old| old.name == new[column].name)?,
                column,
            ))
        };
        Self {
            before,
            after,
            columns: after
                .guard()
                .columns_read()
                .into_iter()
                .filter_map(pair)
                .collect(),
        }
    }

    fn of(&self, call: usize) -> impl Iterator<Item = Shift> {
        self.columns.iter().map(move |&(old, column)| Shift {
            call,
            column,
            before: self.before.cases.answer(call, old),
            after: self.after.cases.answer(call, column),
        })
    }

    /// Each call's largest shift, for the calls where that is largest.
    fn largest(&self) -> Vec<Shift> {
        let columns = &self.after.guard().questions.columns;
        let is_movement =
            |shift: &Shift| shift.size() > 0.0 && columns[shift.column].field != Field::Choice;
        let largest = |call: usize| {
            self.of(call)
                .filter(is_movement)
                .max_by(|a, b| a.size().total_cmp(&b.size()))
        };
        let mut shifts: Vec<Shift> = self.after.dataset.indices().filter_map(largest).collect();
        shifts.sort_by(|a, b| b.size().total_cmp(&a.size()));
        shifts.truncate(LARGEST_SHIFTS);
        shifts
    }
}
