//! How the answers that the rules read differ between the two sides of a `diff`.

use crate::domain::Field;
use crate::guard::eval::ASSUMED_NOISE;
use crate::pipeline::Scored;
use crate::subject::rules::{RuleOutcomes, Usage};

const LARGEST_SHIFTS: usize = 10;
/// Keeps a shift of exactly the tolerance, such as 0.71 to 0.68, from passing as less by a rounding error.
const ROUNDING: f64 = 1e-12;

#[derive(Debug, Clone)]
pub(crate) struct AnswerComparison {
    pub before: Usage,
    pub after: Usage,
    pub largest_shifts: Vec<Shift>,
}

#[derive(Debug, Clone)]
pub(crate) struct Shift {
    pub call: usize,
    pub question: String,
    pub before: f64,
    pub after: f64,
}

pub(super) struct Shifts<'a> {
    before: &'a RuleOutcomes,
    after: &'a RuleOutcomes,
    columns: Vec<Pair>,
}

/// The positions of a column that has one name on both sides.
#[derive(Clone, Copy)]
struct Pair {
    before: usize,
    after: usize,
    tolerance: f64,
}

impl<'a> Shifts<'a> {
    /// A program has no answers to compare.
    pub(crate) fn between(
        before: &'a Scored,
        after: &'a Scored,
        tolerance: Option<f64>,
    ) -> Option<Self> {
        let before = before.outcomes.rules()?;
        let after = after.outcomes.rules()?;
        let mut columns = Vec::new();
        for column in after.guard().columns_read() {
            let name = &after.guard().questions.columns[column].name;
            if let Some(old) = before
                .guard()
                .questions
                .columns
                .iter()
                .position(|old| old.name == *name)
            {
                let tolerance =
                    tolerance.unwrap_or_else(|| expected_noise([(before, old), (after, column)]));
                columns.push(Pair {
                    before: old,
                    after: column,
                    tolerance,
                });
            }
        }
        Some(Self {
            before,
            after,
            columns,
        })
    }

    fn size(&self, call: usize, column: Pair) -> f64 {
        (self.after.cases.answer(call, column.after)
            - self.before.cases.answer(call, column.before))
        .abs()
    }

    /// Whether each of the call's answers moved less than its tolerance.
    pub(crate) fn are_noise(&self, call: usize) -> bool {
        self.columns
            .iter()
            .all(|&column| self.size(call, column) < column.tolerance - ROUNDING)
    }

    pub(crate) fn tolerances(&self) -> Vec<(String, f64)> {
        let columns = &self.after.guard().questions.columns;
        self.columns
            .iter()
            .map(|column| (columns[column.after].name.clone(), column.tolerance))
            .collect()
    }

    /// There is nothing to compare where both sides read the same answers.
    pub(crate) fn comparison(&self) -> Option<AnswerComparison> {
        let old = &self.before.answers.rules;
        let new = &self.after.answers.rules;
        let is_same_request = old.request().digest == new.request().digest
            && old.guard.template == new.guard.template;
        if is_same_request && old.recording == new.recording {
            return None;
        }
        Some(AnswerComparison {
            before: Usage::when_recorded(&self.before.answers),
            after: Usage::when_recorded(&self.after.answers),
            largest_shifts: self.largest(),
        })
    }

    /// Each call's largest shift, for the calls where that is largest.
    fn largest(&self) -> Vec<Shift> {
        let columns = &self.after.guard().questions.columns;
        let mut moved: Vec<(f64, usize, Pair)> = Vec::new();
        for call in self.after.answers.dataset.indices() {
            let quantities = self
                .columns
                .iter()
                .filter(|column| columns[column.after].field != Field::Choice);
            let shifts = quantities.map(|&column| (self.size(call, column), call, column));
            moved.extend(
                shifts
                    .filter(|shift| shift.0 > 0.0)
                    .max_by(|a, b| a.0.total_cmp(&b.0)),
            );
        }
        moved.sort_by(|a, b| b.0.total_cmp(&a.0));
        let shifts = moved
            .into_iter()
            .take(LARGEST_SHIFTS)
            .map(|(_, call, column)| Shift {
                call,
                question: columns[column.after].name.clone(),
                before: self.before.cases.answer(call, column.before),
                after: self.after.cases.answer(call, column.after),
            });
        shifts.collect()
    }
}

/// The larger spread that was measured for a column on either side, or else the assumed one.
fn expected_noise(sides: [(&RuleOutcomes, usize); 2]) -> f64 {
    let measured = sides
        .into_iter()
        .filter(|(side, column)| side.spread.measured(*column).is_some());
    measured
        .map(|(side, column)| side.spread.noise(column))
        .reduce(f64::max)
        .unwrap_or(ASSUMED_NOISE)
}
