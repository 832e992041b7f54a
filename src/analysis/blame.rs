//! Which answers stand behind the wrong decisions.

use super::{Cases, Judge};
use crate::guard::eval::Program;

#[derive(Debug, Clone, Copy, Default)]
pub struct Blame {
    /// Decisions that were too strict, with this column's question among their reasons.
    pub too_strict: u64,
    /// Decisions that were too lax, where this answer came nearest to a threshold.
    pub too_lax: u64,
}

impl Blame {
    pub fn total(self) -> u64 {
        self.too_strict + self.too_lax
    }
}

pub fn of_columns(cases: &Cases, program: &Program<'_>) -> Vec<Blame> {
    let (columns, thresholds) = (&program.guard.questions.columns, program.thresholds());
    let (mut blames, mut judge) = (
        vec![Blame::default(); columns.len()],
        Judge::new(cases, program),
    );
    for (call, got) in cases.decide(program).into_iter().enumerate() {
        let want = cases.want(call);
        let Some(got) = got.filter(|&got| want.is_wrong(got)) else {
            continue;
        };
        if got > want.laxest() {
            let reasons = judge
                .judgement(call)
                .map(|judged| judged.reasons)
                .unwrap_or_default();
            for (blame, column) in blames.iter_mut().zip(columns) {
                blame.too_strict += u64::from(
                    reasons
                        .iter()
                        .any(|reason| reason.question == column.question),
                );
            }
            continue;
        }
        let gaps = thresholds.iter().enumerate().flat_map(|(column, values)| {
            values.iter().map(move |value| {
                (
                    (cases.answer(call, column) - value).abs() / columns[column].max,
                    column,
                )
            })
        });
        let nearest = gaps
            .filter(|(gap, _)| !gap.is_nan())
            .min_by(|a, b| a.0.total_cmp(&b.0));
        nearest
            .into_iter()
            .for_each(|(_, column)| blames[column].too_lax += 1);
    }
    blames
}
