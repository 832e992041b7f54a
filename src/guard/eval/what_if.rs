//! What the rules would decide if the answers were a little, or very, different.

use super::block::Block;
use super::cases::Cases;
use super::compiled::CompiledRules;
use super::evaluator::Evaluator;
use super::lanes::{Lanes, Verdicts};

/// A change to one number of every answer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Edit {
    Set(f64),
    /// Adds this much, but stays within what the column can hold.
    Shift(f64),
}

/// Edits that are made together, each with its column.
pub(crate) type Alteration = Vec<(usize, Edit)>;

impl Cases {
    /// The calls that are stopped now, but allowed under one of the `alterations`.
    pub(crate) fn allowed_under_any(
        &self,
        compiled: &CompiledRules<'_>,
        alterations: &[Alteration],
    ) -> Vec<usize> {
        self.calls_that(compiled, alterations, |now, then| then.allow & !now.allow)
    }

    /// The calls whose decision changes under one of the `alterations`.
    pub(crate) fn changed_under_any(
        &self,
        compiled: &CompiledRules<'_>,
        alterations: &[Alteration],
    ) -> Vec<usize> {
        self.calls_that(compiled, alterations, Verdicts::differ)
    }

    /// The calls that `pick` finds between the present decisions and those under an alteration.
    fn calls_that(
        &self,
        compiled: &CompiledRules<'_>,
        alterations: &[Alteration],
        pick: fn(Verdicts, Verdicts) -> u64,
    ) -> Vec<usize> {
        self.calls_where(compiled, |block, evaluator| {
            let now = block.decide(evaluator.run());
            let mut lanes = 0;
            for alteration in alterations {
                lanes |= pick(now, decide_altered(block, evaluator, alteration));
            }
            lanes
        })
    }
}

fn decide_altered(
    block: &Block,
    evaluator: &mut Evaluator<'_>,
    alteration: &Alteration,
) -> Verdicts {
    let columns = &evaluator.compiled.guard.questions.columns;
    for (layer, machine) in evaluator.machines_mut().iter_mut().enumerate() {
        let mut answers: Vec<Lanes> = block.layer(layer).to_vec();
        for &(column, edit) in alteration {
            match edit {
                Edit::Set(value) => answers[column].fill(value),
                Edit::Shift(by) => {
                    let max = columns[column].max;
                    for answer in &mut answers[column] {
                        *answer = (*answer + by).clamp(0.0, max);
                    }
                }
            }
        }
        machine.load(&answers, &block.facts);
    }
    block.decide(evaluator.run())
}
