//! A guard's rules, compiled.

use super::code::{Builder, Code, FALSE, Register, TRUE};
use super::compile::{Compiler, Mutation};
use super::lanes::Verdicts;
use super::machine::Machine;
use crate::domain::Decision;
use crate::guard::expr::ParamKey;
use crate::guard::{Guard, Settings};

/// A guard's rules, with each parameter either fixed or an axis that can change between runs.
#[derive(Debug)]
pub(crate) struct CompiledRules<'g> {
    pub guard: &'g Guard,
    pub(super) code: Code,
    /// Where each node's value is, by id.
    pub(super) nodes: Vec<Register>,
    /// Where each node's doubt is, by id.
    pub(super) doubts: Vec<Register>,
    /// For each rule, the lanes that it decides.
    pub(super) decided_by: Vec<Register>,
    /// The lanes in which a rule divides by zero. They get `ask`.
    pub(super) divides_by_zero: Register,
    /// The lanes in which a rule that is in doubt would decide otherwise. They get `ask` too.
    pub(super) unreadable: Register,
    allow: Register,
    deny: Register,
}

impl<'g> CompiledRules<'g> {
    pub(crate) fn new(guard: &'g Guard, settings: &Settings) -> Self {
        Self::with_axes(guard, settings, &[])
    }

    pub(crate) fn with_axes(guard: &'g Guard, settings: &Settings, axes: &[ParamKey]) -> Self {
        Self::compile(guard, Compiler::new(settings, axes, None))
    }

    pub(crate) fn mutant(guard: &'g Guard, settings: &Settings, mutation: Mutation) -> Self {
        Self::compile(guard, Compiler::new(settings, &[], Some(mutation)))
    }

    /// Whether a rule could divide by zero.
    pub(crate) fn divides(&self) -> bool {
        self.divides_by_zero != FALSE
    }

    /// What the rules decided in the last run of `machine`.
    pub(super) fn verdicts(&self, machine: &Machine<'_>) -> Verdicts {
        let allow = machine.mask(self.allow);
        let deny = machine.mask(self.deny);
        Verdicts {
            allow,
            ask: !(allow | deny),
            deny,
        }
    }

    fn compile(guard: &'g Guard, mut compiler: Compiler<'_>) -> Self {
        let mut compiled = Self {
            guard,
            code: Code::default(),
            nodes: vec![FALSE; guard.nodes],
            doubts: vec![FALSE; guard.nodes],
            decided_by: Vec::new(),
            divides_by_zero: FALSE,
            unreadable: FALSE,
            allow: FALSE,
            deny: FALSE,
        };
        let mut undecided = TRUE;
        let mut doubts = Vec::new();
        for (index, rule) in guard.rules.iter().enumerate() {
            compiler.code.rule = index;
            let when = compiler.node(&rule.when);
            compiled.divides_by_zero =
                compiler.add_reached(compiled.divides_by_zero, undecided, when.raises);
            undecided = compiler.code.and_not(undecided, when.raises);
            doubts.push((rule.then, compiler.code.and(undecided, when.doubt)));
            let decided = compiler.code.and(undecided, when.value);
            undecided = compiler.code.and_not(undecided, when.value);
            compiled.decided_by.push(decided);
            compiled.decide(&mut compiler, rule.then, decided);
        }
        compiled.decide(&mut compiler, guard.otherwise, undecided);
        compiled.weigh(&mut compiler.code, &doubts);
        for (id, operand) in compiler.nodes {
            compiled.nodes[id] = operand.value;
            compiled.doubts[id] = operand.doubt;
        }
        compiled.code = compiler.code.finish();
        compiled
    }

    /// `doubts` has each rule's decision, and the lanes that reach it and leave it in doubt.
    fn weigh(&mut self, code: &mut Builder, doubts: &[(Decision, Register)]) {
        for &(decision, lanes) in doubts {
            let differing = match decision {
                Decision::Allow => code.and_not(lanes, self.allow),
                Decision::Deny => code.and_not(lanes, self.deny),
                Decision::Ask => {
                    let allowed = code.and(lanes, self.allow);
                    let denied = code.and(lanes, self.deny);
                    code.or(allowed, denied)
                }
            };
            self.unreadable = code.or(self.unreadable, differing);
        }
        self.allow = code.and_not(self.allow, self.unreadable);
        self.deny = code.and_not(self.deny, self.unreadable);
    }

    fn decide(&mut self, compiler: &mut Compiler<'_>, decision: Decision, lanes: Register) {
        match decision {
            Decision::Allow => self.allow = compiler.code.or(self.allow, lanes),
            Decision::Deny => self.deny = compiler.code.or(self.deny, lanes),
            // Whatever is neither allowed nor denied gets `ask`.
            Decision::Ask => {}
        }
    }
}
