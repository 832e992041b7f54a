//! Runs the rules on made-up answers to one call, for searches that try many.

use std::cmp::Ordering;

use super::compiled::CompiledRules;
use super::lanes::{LANES, Lanes};
use super::machine::{Machine, in_every_lane};
use crate::domain::Decision;
use crate::guard::expr::Expr;

/// Many answers to one call.
#[derive(Debug, Clone)]
pub(crate) struct MadeUp {
    count: usize,
    /// For each 64 answers, every column.
    blocks: Vec<Vec<Lanes>>,
    facts: Vec<u64>,
}

impl MadeUp {
    /// `facts` are the call's. Each of `answers` has a number for every column.
    pub(crate) fn new(facts: &[bool], answers: &[Vec<f64>]) -> Self {
        let mut blocks = Vec::new();
        for rows in answers.chunks(LANES) {
            let mut columns = vec![[0.0; LANES]; rows[0].len()];
            for (lane, row) in rows.iter().enumerate() {
                for (column, &number) in columns.iter_mut().zip(row) {
                    column[lane] = number;
                }
            }
            blocks.push(columns);
        }
        Self {
            count: answers.len(),
            blocks,
            facts: in_every_lane(facts),
        }
    }

    /// Replaces one number of each answer.
    pub(crate) fn set_column(&mut self, column: usize, numbers: &[f64]) {
        for (block, numbers) in self.blocks.iter_mut().zip(numbers.chunks(LANES)) {
            block[column][..numbers.len()].copy_from_slice(numbers);
        }
    }

    /// The decision for each answer.
    pub(crate) fn decide(&self, compiled: &CompiledRules<'_>) -> Vec<Decision> {
        self.read_each(compiled, |machine, lane| {
            compiled
                .verdicts(machine)
                .get(lane)
                .unwrap_or(Decision::Ask)
        })
    }

    /// For each answer, how the left side of `comparison` stands to the right.
    pub(crate) fn order_sides(
        &self,
        compiled: &CompiledRules<'_>,
        comparison: &Expr,
    ) -> Vec<Option<Ordering>> {
        let left = compiled.nodes[comparison.parts[0].id];
        let right = compiled.nodes[comparison.parts[1].id];
        self.read_each(compiled, |machine, lane| {
            machine.number(left)[lane].partial_cmp(&machine.number(right)[lane])
        })
    }

    fn read_each<T>(
        &self,
        compiled: &CompiledRules<'_>,
        read: impl Fn(&Machine<'_>, usize) -> T,
    ) -> Vec<T> {
        let mut machine = Machine::new(&compiled.code);
        let mut results = Vec::with_capacity(self.blocks.len() * LANES);
        for answers in &self.blocks {
            machine.load(answers, &self.facts);
            machine.run();
            results.extend((0..LANES).map(|lane| read(&machine, lane)));
        }
        results.truncate(self.count);
        results
    }
}
