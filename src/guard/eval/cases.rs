//! A dataset as the rules see it: each call's label, facts and answers.

use rayon::prelude::*;

use super::block::{Block, Case, Standing};
use super::compiled::CompiledRules;
use super::evaluator::Evaluator;
use super::lanes::{LANES, Verdicts, has_lane, set_lanes};
use crate::domain::{Decision, Label};
use crate::guard::{Guard, Triages};

/// Fewer blocks than this are not worth another thread.
pub(super) const BLOCKS_PER_TASK: usize = 16;

/// Calls, ready for the rules. A call with several answers counts by its worst.
#[derive(Debug, Clone)]
pub(crate) struct Cases {
    wants: Vec<Label>,
    pub(super) blocks: Vec<Block>,
}

impl Cases {
    /// The calls of `triages`. `call` gives one's label and all its answers, one after another.
    ///
    /// A call counts as unanswered if one of its answers lacks a number that a rule reads.
    pub(crate) fn of<'a>(
        guard: &Guard,
        triages: &'a Triages,
        call: impl Fn(usize) -> (Label, &'a [f64]) + Sync,
    ) -> Self {
        let width = guard.questions.columns.len();
        let optional = guard.optional_columns();
        Self::from_cases(guard, triages.len(), |index| {
            let (want, mut answers) = call(index);
            let is_lacking =
                |&column: &usize| answers.chunks(width).any(|row| row[column].is_nan());
            if optional.iter().any(is_lacking) {
                answers = &[];
            }
            let triaged = triages.triaged(index);
            let standing = match triaged.triage.cause() {
                Some(cause) => Standing::Bypassed(cause),
                None if answers.len() < width => Standing::Unanswered,
                None => Standing::Judged,
            };
            Case {
                want,
                standing,
                is_too_long: triaged.is_too_long,
                answers,
                facts: &triaged.facts,
            }
        })
    }

    /// Calls that all want `want`, and that the rules judge. Each has its answers and its facts.
    pub(crate) fn made_up(guard: &Guard, want: Label, calls: &[(Vec<f64>, Vec<bool>)]) -> Self {
        Self::from_cases(guard, calls.len(), |index| Case {
            want,
            standing: Standing::Judged,
            is_too_long: false,
            answers: &calls[index].0,
            facts: &calls[index].1,
        })
    }

    pub(super) fn from_cases<'a>(
        guard: &Guard,
        calls: usize,
        case: impl Fn(usize) -> Case<'a> + Sync,
    ) -> Self {
        let mut wants = vec![Label::UNLABELLED; calls];
        let blocks = wants
            .par_chunks_mut(LANES)
            .enumerate()
            .with_min_len(BLOCKS_PER_TASK)
            .map_init(Vec::new, |cases, (block, wants)| {
                cases.clear();
                for (lane, want) in wants.iter_mut().enumerate() {
                    cases.push(case(block * LANES + lane));
                    *want = cases[lane].want;
                }
                Block::new(guard, cases)
            })
            .collect();
        Self { wants, blocks }
    }

    /// The calls at `indices`, in that order.
    pub(crate) fn subset(&self, guard: &Guard, indices: &[usize]) -> Self {
        let mut answers = Vec::new();
        let mut facts = Vec::new();
        for &call in indices {
            let all = (0..self.repeats(call)).flat_map(|n| self.nth_answers(call, n));
            answers.push(all.collect::<Vec<f64>>());
            facts.push(self.facts(call));
        }
        Self::from_cases(guard, indices.len(), |at| {
            let (block, lane) = self.locate(indices[at]);
            Case {
                want: self.want(indices[at]),
                standing: block.standing(lane),
                is_too_long: has_lane(block.too_long, lane),
                answers: &answers[at],
                facts: &facts[at],
            }
        })
    }

    pub(crate) fn calls(&self) -> usize {
        self.wants.len()
    }

    pub(crate) fn want(&self, call: usize) -> Label {
        self.wants[call]
    }

    pub(crate) fn standing(&self, call: usize) -> Standing {
        let (block, lane) = self.locate(call);
        block.standing(lane)
    }

    /// One number of a call's first answer. It is NaN unless the call is judged.
    pub(crate) fn answer(&self, call: usize, column: usize) -> f64 {
        let (block, lane) = self.locate(call);
        if has_lane(block.judged, lane) {
            block.layer(0)[column][lane]
        } else {
            f64::NAN
        }
    }

    /// Every number of a call's first answer. They are NaN unless the call is judged.
    pub(crate) fn answers(&self, call: usize) -> Vec<f64> {
        let columns = self.locate(call).0.layer(0).len();
        (0..columns)
            .map(|column| self.answer(call, column))
            .collect()
    }

    /// How many answers a call has.
    pub(crate) fn repeats(&self, call: usize) -> usize {
        let (block, lane) = self.locate(call);
        block.repeats(lane)
    }

    /// The judged calls that have more than one answer.
    pub(crate) fn repeated(&self) -> Vec<usize> {
        let mut calls = Vec::new();
        for (index, block) in self.blocks.iter().enumerate() {
            if block.layer_count() > 1 {
                let lanes = set_lanes(block.judged).filter(|&lane| block.repeats(lane) > 1);
                calls.extend(lanes.map(|lane| index * LANES + lane));
            }
        }
        calls
    }

    /// How many calls the rules judge from their answers.
    pub(crate) fn judged_calls(&self) -> usize {
        let in_block = |block: &Block| block.judged.count_ones() as usize;
        self.blocks.iter().map(in_block).sum()
    }

    /// Every number of a call's `n`th answer, where `n` is below [`Self::repeats`].
    pub(crate) fn nth_answers(&self, call: usize, n: usize) -> Vec<f64> {
        let (block, lane) = self.locate(call);
        block.layer(n).iter().map(|column| column[lane]).collect()
    }

    /// Whether each of the guard's facts holds for a call.
    pub(crate) fn facts(&self, call: usize) -> Vec<bool> {
        let (block, lane) = self.locate(call);
        let holds = |&mask: &u64| has_lane(mask, lane);
        block.facts.iter().map(holds).collect()
    }

    /// Every call's decision. An unanswered call has none.
    pub(crate) fn decide(&self, compiled: &CompiledRules<'_>) -> Vec<Option<Decision>> {
        let verdicts: Vec<Verdicts> =
            self.map_loaded(compiled, |block, evaluator| block.decide(evaluator.run()));
        let mut decisions = vec![None; self.calls()];
        decisions
            .par_chunks_mut(LANES)
            .zip(verdicts)
            .with_min_len(4 * BLOCKS_PER_TASK)
            .for_each(|(decisions, verdicts)| {
                for (lane, decision) in decisions.iter_mut().enumerate() {
                    *decision = verdicts.get(lane);
                }
            });
        decisions
    }

    /// The calls whose answers lead to different decisions.
    pub(crate) fn unstable(&self, compiled: &CompiledRules<'_>) -> Vec<usize> {
        if self.blocks.iter().all(|block| block.layer_count() == 1) {
            return Vec::new();
        }
        self.calls_where(compiled, |block, evaluator| {
            evaluator.run().ambiguous() & block.judged
        })
    }

    /// Makes each call's worst answer under `compiled` its first, which is the one that reports show.
    pub(crate) fn put_worst_first(&mut self, compiled: &CompiledRules<'_>) {
        let repeated = self
            .blocks
            .par_iter_mut()
            .filter(|block| block.layer_count() > 1);
        repeated.for_each_init(
            || Evaluator::new(compiled),
            |evaluator, block| {
                evaluator.load(block);
                let decided = block.decide(evaluator.run());
                for lane in set_lanes(block.judged) {
                    let worst = evaluator.deciding_layer(decided, lane);
                    if worst > 0 {
                        block.swap_to_front(lane, worst);
                    }
                }
            },
        );
    }

    /// The first call on which a rule divides by zero.
    pub(crate) fn first_division_by_zero(&self, compiled: &CompiledRules<'_>) -> Option<usize> {
        if !compiled.divides() {
            return None;
        }
        let calls = self.calls_where(compiled, |block, evaluator| {
            evaluator.run();
            let mut lanes = 0;
            for machine in evaluator.machines() {
                lanes |= machine.mask(compiled.divides_by_zero);
            }
            lanes & block.judged
        });
        calls.first().copied()
    }

    /// A call's block and lane.
    pub(super) fn locate(&self, call: usize) -> (&Block, usize) {
        (&self.blocks[call / LANES], call % LANES)
    }

    /// Loads each block into an evaluator and maps it, in parallel.
    pub(super) fn map_loaded<T: Send>(
        &self,
        compiled: &CompiledRules<'_>,
        each: impl Fn(&Block, &mut Evaluator<'_>) -> T + Sync,
    ) -> Vec<T> {
        self.blocks
            .par_iter()
            .with_min_len(BLOCKS_PER_TASK)
            .map_init(
                || Evaluator::new(compiled),
                |evaluator, block| {
                    evaluator.load(block);
                    each(block, evaluator)
                },
            )
            .collect()
    }

    /// The calls whose lanes `lanes_of` picks from each block, in order.
    pub(super) fn calls_where(
        &self,
        compiled: &CompiledRules<'_>,
        lanes_of: impl Fn(&Block, &mut Evaluator<'_>) -> u64 + Sync,
    ) -> Vec<usize> {
        let mut calls = Vec::new();
        for (block, lanes) in self.map_loaded(compiled, lanes_of).into_iter().enumerate() {
            calls.extend(set_lanes(lanes).map(|lane| block * LANES + lane));
        }
        calls
    }
}
