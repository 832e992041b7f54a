//! Straight-line steps over registers that each hold one value for 64 calls.

use super::compile::Compiler;
use crate::guard::expr::{Arith, ParamKey};
use crate::guard::{Guard, Settings};

/// An index into a machine's numbers or, for a condition, its bit masks.
pub(super) type Register = usize;

pub(super) const FALSE: Register = 0;
pub(super) const TRUE: Register = 1;
pub(super) const FIRST_FACT: Register = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Test {
    Less,
    LessOrEqual,
    Equal,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Op {
    Arith(Arith),
    /// The number `right` where the condition `left` holds, else 0.
    When,
    Test(Test),
    And,
    AndNot,
    Or,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Step {
    pub op: Op,
    pub left: Register,
    pub right: Register,
    pub out: Register,
    /// The first rule that needed it.
    pub rule: usize,
}

/// A change to one node of the rules, by [`Expr::id`](crate::guard::expr::Expr::id).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mutation {
    /// A condition is always true or always false.
    Force(usize, bool),
    /// A member of a `max`, `min` or `sum` is left out.
    Omit(usize),
}

/// A guard's rules, with each parameter either fixed or an axis that can change between runs.
#[derive(Debug)]
pub struct Program<'g> {
    pub guard: &'g Guard,
    /// Axis `k` is number register `k`.
    pub(super) axes: usize,
    /// Answer columns and the registers that they load into.
    pub(super) inputs: Vec<(usize, Register)>,
    pub(super) constants: Vec<(Register, f64)>,
    pub(super) numbers: usize,
    pub(super) masks: usize,
    /// Steps that read no axis, and so run once per block.
    pub(super) fixed: Vec<Step>,
    pub(super) varying: Vec<Step>,
    /// Where each node's value is, by id.
    pub(super) nodes: Vec<Register>,
    /// For each rule, the calls that it decides.
    pub(super) decided_by: Vec<Register>,
    pub(super) divides_by_zero: Register,
    pub(super) allow: Register,
    pub(super) deny: Register,
}

impl<'g> Program<'g> {
    pub fn new(guard: &'g Guard, settings: &Settings) -> Self {
        Self::with_axes(guard, settings, &[])
    }

    pub fn with_axes(guard: &'g Guard, settings: &Settings, axes: &[ParamKey]) -> Self {
        Compiler::compile(guard, settings, axes, None)
    }

    pub fn mutant(guard: &'g Guard, settings: &Settings, mutation: Mutation) -> Self {
        Compiler::compile(guard, settings, &[], Some(mutation))
    }

    /// Whether a rule could divide by zero.
    pub fn divides(&self) -> bool {
        self.divides_by_zero != FALSE
    }
}
