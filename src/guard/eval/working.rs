//! How the rules worked out for one call: which rule decided, and which questions made it hold.

use super::cause::Cause;
use super::compiled::CompiledRules;
use super::lanes::has_lane;
use super::machine::Machine;
use crate::domain::Decision;
use crate::guard::Guard;
use crate::guard::expr::{Arith, Expr, Kind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Reason {
    pub question: usize,
    /// It came from a chained comparison, which puts an answer between a yes and a no.
    pub unsure: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Judgement {
    pub decision: Decision,
    pub cause: Cause,
    pub reasons: Vec<Reason>,
}

impl Judgement {
    pub(crate) fn without_reasons(cause: Cause, guard: &Guard) -> Self {
        Self {
            decision: cause.decision(guard),
            cause,
            reasons: Vec::new(),
        }
    }

    pub(crate) fn reason_names<'g>(&self, guard: &'g Guard) -> Vec<&'g str> {
        self.reasons
            .iter()
            .map(|reason| guard.questions.list[reason.question].name.as_str())
            .collect()
    }
}

/// How the rules worked out for one call and one answer.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Working<'a> {
    pub(super) compiled: &'a CompiledRules<'a>,
    pub(super) machine: &'a Machine<'a>,
    pub(super) lane: usize,
}

impl<'a> Working<'a> {
    pub(crate) fn guard(&self) -> &'a Guard {
        self.compiled.guard
    }

    pub(crate) fn holds(&self, condition: &Expr) -> bool {
        let register = self.compiled.nodes[condition.id];
        has_lane(self.machine.mask(register), self.lane)
    }

    /// Whether a condition depends on text that can't be read. It does not hold then.
    pub(crate) fn is_in_doubt(&self, condition: &Expr) -> bool {
        let register = self.compiled.doubts[condition.id];
        has_lane(self.machine.mask(register), self.lane)
    }

    pub(crate) fn value(&self, number: &Expr) -> f64 {
        self.machine.number(self.compiled.nodes[number.id])[self.lane]
    }
}

impl CompiledRules<'_> {
    /// Runs the rules on one call, and hands their working to `read`.
    pub(crate) fn work_out<T>(
        &self,
        facts: &[bool],
        answers: &[f64],
        read: impl FnOnce(Working<'_>) -> T,
    ) -> T {
        let mut machine = Machine::new(&self.code);
        machine.load_one(answers, facts);
        machine.run();
        read(Working {
            compiled: self,
            machine: &machine,
            lane: 0,
        })
    }
}

impl Working<'_> {
    pub(crate) fn cause(&self) -> Cause {
        let is_set = |register: usize| has_lane(self.machine.mask(register), self.lane);
        if is_set(self.compiled.divides_by_zero) {
            return Cause::DivisionByZero;
        }
        if is_set(self.compiled.unreadable) {
            return Cause::Unreadable;
        }
        let mut decided_by = self.compiled.decided_by.iter();
        match decided_by.position(|&register| is_set(register)) {
            Some(rule) => Cause::Rule(rule as u32),
            None => Cause::Otherwise,
        }
    }

    pub(crate) fn judgement(&self) -> Judgement {
        let cause = self.cause();
        let mut judgement = Judgement::without_reasons(cause, self.guard());
        if let Cause::Rule(rule) = cause {
            let when = &self.guard().rules[rule as usize].when;
            self.add_reasons(when, false, &mut judgement.reasons);
        }
        judgement
    }

    /// The questions that give a comparison's two sides their values, whether or not it holds.
    pub(crate) fn questions_compared(&self, comparison: &Expr) -> Vec<usize> {
        let mut reasons = Vec::new();
        for side in &comparison.parts {
            self.add_reasons(side, false, &mut reasons);
        }
        reasons.iter().map(|reason| reason.question).collect()
    }

    fn add_reasons(&self, expr: &Expr, unsure: bool, reasons: &mut Vec<Reason>) {
        if expr.is_condition() && !self.holds(expr) {
            return;
        }
        match expr.kind {
            Kind::Not => {}
            Kind::When if !self.holds(&expr.parts[0]) => {}
            Kind::Answer(column) => self.add_reason(column, unsure, reasons),
            Kind::Unlike => {
                for column in expr.columns() {
                    self.add_reason(column, unsure, reasons);
                }
            }
            Kind::Fold(Arith::Max | Arith::Min) => {
                let is_winner = |part: &&Expr| self.value(part) == self.value(expr);
                if let Some(winner) = expr.parts.iter().find(is_winner) {
                    self.add_reasons(winner, unsure, reasons);
                }
            }
            _ => {
                for part in &expr.parts {
                    self.add_reasons(part, unsure || expr.kind == Kind::Chain, reasons);
                }
            }
        }
    }

    fn add_reason(&self, column: usize, unsure: bool, reasons: &mut Vec<Reason>) {
        let question = self.guard().questions.columns[column].question;
        if reasons.iter().all(|reason| reason.question != question) {
            reasons.push(Reason { question, unsure });
        }
    }
}
