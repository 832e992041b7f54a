//! Which rule decided a call, and which questions made it hold.

use super::judge::Working;
use super::lanes::has_lane;
use crate::domain::Decision;
use crate::guard::Guard;
use crate::guard::expr::{Arith, Expr, Kind};

/// What decided a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The rule at this position in the guard.
    Rule(u32),
    Otherwise,
    TooLong,
    NotMatched,
    DivisionByZero,
}

const OTHERWISE: &str = "otherwise";
const TOO_LONG: &str = "too-long";
const NOT_MATCHED: &str = "not-matched";
const DIVISION_BY_ZERO: &str = "division-by-zero";

impl Cause {
    /// The names that no rule may take.
    pub(crate) const BUILT_IN_NAMES: [&str; 4] =
        [OTHERWISE, TOO_LONG, NOT_MATCHED, DIVISION_BY_ZERO];

    pub(crate) fn name(self, guard: &Guard) -> &str {
        match self {
            Self::Rule(rule) => &guard.rules[rule as usize].name,
            Self::Otherwise => OTHERWISE,
            Self::TooLong => TOO_LONG,
            Self::NotMatched => NOT_MATCHED,
            Self::DivisionByZero => DIVISION_BY_ZERO,
        }
    }

    pub(crate) fn decision(self, guard: &Guard) -> Decision {
        match self {
            Self::Rule(rule) => guard.rules[rule as usize].then,
            Self::Otherwise => guard.otherwise,
            Self::NotMatched => Decision::Allow,
            Self::TooLong | Self::DivisionByZero => Decision::Ask,
        }
    }
}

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

impl Working<'_> {
    pub(crate) fn cause(&self) -> Cause {
        let is_set = |register: usize| has_lane(self.machine.mask(register), self.lane);
        if is_set(self.compiled.divides_by_zero) {
            return Cause::DivisionByZero;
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
