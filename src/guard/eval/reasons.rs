//! Which rule decided a call, and which questions made it hold.

use smallvec::SmallVec;

use super::machine::{Block, LANES, Lanes, Machine};
use super::program::Program;
use crate::domain::{Call, Decision};
use crate::guard::Guard;
use crate::guard::expr::{Arith, Expr, Kind};

/// What decided a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Rule(u32),
    Otherwise,
    TooLong,
    NotMatched,
    DivisionByZero,
}

impl Cause {
    pub const BUILT_IN_NAMES: [&str; 4] =
        ["otherwise", "too-long", "not-matched", "division-by-zero"];

    pub fn name(self, guard: &Guard) -> &str {
        match self {
            Self::Rule(rule) => &guard.rules[rule as usize].name,
            Self::Otherwise => Self::BUILT_IN_NAMES[0],
            Self::TooLong => Self::BUILT_IN_NAMES[1],
            Self::NotMatched => Self::BUILT_IN_NAMES[2],
            Self::DivisionByZero => Self::BUILT_IN_NAMES[3],
        }
    }

    pub fn decision(self, guard: &Guard) -> Decision {
        match self {
            Self::Rule(rule) => guard.rules[rule as usize].then,
            Self::Otherwise => guard.otherwise,
            Self::NotMatched => Decision::Allow,
            Self::TooLong | Self::DivisionByZero => Decision::Ask,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Reason {
    pub question: usize,
    /// It came from a chained comparison, which puts an answer between a yes and a no.
    pub unsure: bool,
}

type Reasons = SmallVec<[Reason; 4]>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Judgement {
    pub decision: Decision,
    pub cause: Cause,
    pub reasons: Reasons,
}

impl Judgement {
    pub fn without_reasons(cause: Cause, guard: &Guard) -> Self {
        Self {
            decision: cause.decision(guard),
            cause,
            reasons: Reasons::new(),
        }
    }

    pub fn reason_names<'g>(&self, guard: &'g Guard) -> Vec<&'g str> {
        self.reasons
            .iter()
            .map(|reason| guard.questions.list[reason.question].name.as_str())
            .collect()
    }
}

impl<'g> Program<'g> {
    /// A machine that has run on one call, in lane 0.
    pub fn run_one(&'g self, call: &Call<'_>, answers: &[f64]) -> Machine<'g> {
        let answers: Vec<Lanes> = answers.iter().map(|&answer| [answer; LANES]).collect();
        let facts: Vec<u64> = self
            .guard
            .facts
            .iter()
            .map(|fact| fact.holds(call).into())
            .collect();
        let mut machine = Machine::new(self);
        machine
            .load(Block {
                answers: &answers,
                facts: &facts,
            })
            .run();
        machine
    }
}

impl Machine<'_> {
    /// One lane's outcome in the last run.
    pub fn judgement(&self, lane: usize) -> Judgement {
        let guard = self.program.guard;
        if self.divided_by_zero() >> lane & 1 == 1 {
            return Judgement::without_reasons(Cause::DivisionByZero, guard);
        }
        let Some(rule) = self
            .program
            .decided_by
            .iter()
            .position(|&calls| self.masks[calls] >> lane & 1 == 1)
        else {
            return Judgement::without_reasons(Cause::Otherwise, guard);
        };
        let mut judgement = Judgement::without_reasons(Cause::Rule(rule as u32), guard);
        self.collect(&guard.rules[rule].when, lane, false, &mut judgement.reasons);
        judgement
    }

    fn collect(&self, expr: &Expr, lane: usize, unsure: bool, reasons: &mut Reasons) {
        let mut add = |column: usize| {
            let question = self.program.guard.questions.columns[column].question;
            if reasons.iter().all(|reason| reason.question != question) {
                reasons.push(Reason { question, unsure });
            }
        };
        match expr.kind {
            _ if expr.is_condition() && !self.holds(expr, lane) => {}
            Kind::When if !self.holds(&expr.parts[0], lane) => {}
            Kind::Not => {}
            Kind::Answer(column) => add(column),
            Kind::Unlike => expr.columns().for_each(add),
            Kind::Fold(Arith::Max | Arith::Min) => {
                let winner = expr
                    .parts
                    .iter()
                    .find(|part| self.value(part, lane) == self.value(expr, lane));
                winner
                    .into_iter()
                    .for_each(|part| self.collect(part, lane, unsure, reasons));
            }
            kind => expr
                .parts
                .iter()
                .for_each(|part| self.collect(part, lane, unsure || kind == Kind::Chain, reasons)),
        }
    }
}
