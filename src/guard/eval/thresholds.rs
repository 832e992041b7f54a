//! The numbers that rules compare answers with.

use super::compiled::CompiledRules;
use super::working::Working;
use crate::guard::expr::{Arith, Expr, Kind};

impl CompiledRules<'_> {
    /// For each answer column, the fixed numbers that it is compared with, alone or in a `max` or `min`.
    pub(crate) fn thresholds(&self) -> Vec<Vec<f64>> {
        // A fixed number is the same for every call, so any call will do.
        let facts = vec![false; self.guard.facts.len()];
        let answers = vec![0.0; self.guard.questions.columns.len()];
        self.work_out(&facts, &answers, thresholds)
    }
}

fn thresholds(working: Working<'_>) -> Vec<Vec<f64>> {
    let guard = working.guard();
    let mut thresholds = vec![Vec::new(); guard.questions.columns.len()];
    for (answers, fixed) in guard.compared_sides() {
        if is_plain_answers(answers) && is_fixed(fixed) {
            for column in answers.columns() {
                thresholds[column].push(working.value(fixed));
            }
        }
    }
    for values in &mut thresholds {
        values.sort_by(f64::total_cmp);
        values.dedup();
    }
    thresholds
}

fn is_plain_answers(side: &Expr) -> bool {
    side.walk().all(|node| {
        matches!(
            node.kind,
            Kind::Answer(_) | Kind::Fold(Arith::Max | Arith::Min)
        )
    })
}

fn is_fixed(side: &Expr) -> bool {
    !side
        .walk()
        .any(|node| matches!(node.kind, Kind::Answer(_) | Kind::Fact(_)))
}
