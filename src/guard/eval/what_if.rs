//! What the rules would decide if the answers were a little, or very, different.

use super::block::Block;
use super::cases::Cases;
use super::lanes::{Lanes, Verdicts};
use super::program::Program;
use super::runner::Runner;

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
        program: &Program<'_>,
        alterations: &[Alteration],
    ) -> Vec<usize> {
        self.calls_that(program, alterations, |now, then| then.allow & !now.allow)
    }

    /// The calls whose decision changes under one of the `alterations`.
    pub(crate) fn changed_under_any(
        &self,
        program: &Program<'_>,
        alterations: &[Alteration],
    ) -> Vec<usize> {
        self.calls_that(program, alterations, Verdicts::differ)
    }

    /// The calls that `pick` finds between the present decisions and those under an alteration.
    fn calls_that(
        &self,
        program: &Program<'_>,
        alterations: &[Alteration],
        pick: fn(Verdicts, Verdicts) -> u64,
    ) -> Vec<usize> {
        self.calls_where(program, |block, runner| {
            let now = block.decide(runner.run());
            let mut lanes = 0;
            for alteration in alterations {
                lanes |= pick(now, decide_altered(block, runner, alteration));
            }
            lanes
        })
    }
}

fn decide_altered(block: &Block, runner: &mut Runner<'_>, alteration: &Alteration) -> Verdicts {
    let columns = &runner.program.guard.questions.columns;
    for (layer, machine) in runner.machines_mut().iter_mut().enumerate() {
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
    block.decide(runner.run())
}
