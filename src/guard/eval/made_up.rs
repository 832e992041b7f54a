//! Runs the rules on made-up answers to one call, for searches that try many.

use std::array;
use std::cmp::Ordering;

use super::compiled::CompiledRules;
use super::lanes::{LANES, Lanes};
use super::machine::{Machine, in_every_lane};
use crate::domain::Decision;
use crate::guard::expr::Expr;

/// A batch of answers to one call.
#[derive(Debug, Clone)]
pub(crate) struct MadeUp {
    columns: Vec<Lanes>,
    facts: Vec<u64>,
}

impl MadeUp {
    /// How many answers a batch has.
    pub(crate) const SIZE: usize = LANES;

    /// `facts` are the call's. Each of `answers` has a number for every column.
    pub(crate) fn new(facts: &[bool], answers: &[Vec<f64>; Self::SIZE]) -> Self {
        let column = |column: usize| answers.each_ref().map(|answer| answer[column]);
        Self {
            columns: (0..answers[0].len()).map(column).collect(),
            facts: in_every_lane(facts),
        }
    }

    /// Replaces one number of each answer.
    pub(crate) fn set_column(&mut self, column: usize, numbers: [f64; Self::SIZE]) {
        self.columns[column] = numbers;
    }

    /// The decision for each answer.
    pub(crate) fn decide(&self, compiled: &CompiledRules<'_>) -> [Decision; Self::SIZE] {
        let verdicts = compiled.verdicts(&self.run(compiled));
        array::from_fn(|lane| verdicts.get(lane).unwrap_or(Decision::Ask))
    }

    /// For each answer, how the left side of `comparison` stands to the right.
    pub(crate) fn order_sides(
        &self,
        compiled: &CompiledRules<'_>,
        comparison: &Expr,
    ) -> [Option<Ordering>; Self::SIZE] {
        let machine = self.run(compiled);
        let side = |side: usize| machine.number(compiled.nodes[comparison.parts[side].id]);
        array::from_fn(|lane| side(0)[lane].partial_cmp(&side(1)[lane]))
    }

    fn run<'c>(&self, compiled: &'c CompiledRules<'_>) -> Machine<'c> {
        let mut machine = Machine::new(&compiled.code);
        machine.load(&self.columns, &self.facts);
        machine.run();
        machine
    }
}
