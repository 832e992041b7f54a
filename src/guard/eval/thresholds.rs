//! The numbers that rules compare answers with.

use super::program::Program;
use crate::domain::Call;
use crate::guard::expr::{Arith, Expr, Kind};

impl Program<'_> {
    /// For each answer column, the fixed numbers that it is compared with, alone or in a `max` or `min`.
    pub fn thresholds(&self) -> Vec<Vec<f64>> {
        let mut thresholds = vec![Vec::new(); self.guard.questions.columns.len()];
        let machine = self.run_one(&Call::new("", "null"), &vec![0.0; thresholds.len()]);
        let is_answers = |side: &Expr| {
            side.walk().all(|node| {
                matches!(
                    node.kind,
                    Kind::Answer(_) | Kind::Fold(Arith::Max | Arith::Min)
                )
            })
        };
        let is_fixed = |side: &Expr| {
            !side
                .walk()
                .any(|node| matches!(node.kind, Kind::Answer(_) | Kind::Fact(_)))
        };
        for node in self.guard.rules.iter().flat_map(|rule| rule.when.walk()) {
            let (Kind::Compare(_), [left, right]) = (node.kind, &node.parts[..]) else {
                continue;
            };
            for (answers, fixed) in [(left, right), (right, left)] {
                if is_answers(answers) && is_fixed(fixed) {
                    answers
                        .columns()
                        .for_each(|column| thresholds[column].push(machine.value(fixed, 0)));
                }
            }
        }
        for values in &mut thresholds {
            values.sort_by(f64::total_cmp);
            values.dedup();
        }
        thresholds
    }
}
