//! Single calls: what decided each, and what every part of the rules came to.

use super::block::Standing;
use super::cases::Cases;
use super::lanes::{LANES, Verdicts, has_lane};
use super::machine::Machine;
use super::program::Program;
use super::reasons::Judgement;
use super::runner::Runner;
use crate::guard::Guard;
use crate::guard::expr::Expr;

/// How the rules worked out for one call and one answer.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Working<'a> {
    pub(super) program: &'a Program<'a>,
    pub(super) machine: &'a Machine<'a>,
    pub(super) lane: usize,
}

impl<'a> Working<'a> {
    pub(crate) fn guard(&self) -> &'a Guard {
        self.program.guard
    }

    pub(crate) fn holds(&self, condition: &Expr) -> bool {
        let register = self.program.nodes[condition.id];
        has_lane(self.machine.mask(register), self.lane)
    }

    pub(crate) fn value(&self, number: &Expr) -> f64 {
        self.machine.number(self.program.nodes[number.id])[self.lane]
    }
}

impl Program<'_> {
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
            program: self,
            machine: &machine,
            lane: 0,
        })
    }
}

/// Gives calls' rules and reasons. It is fastest when asked in order.
#[derive(Debug, Clone)]
pub(crate) struct Judge<'a> {
    cases: &'a Cases,
    runner: Runner<'a>,
    loaded_block: Option<usize>,
    /// The decisions of the loaded block.
    decided: Verdicts,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(cases: &'a Cases, program: &'a Program<'a>) -> Self {
        Self {
            cases,
            runner: Runner::new(program),
            loaded_block: None,
            decided: Verdicts::default(),
        }
    }

    /// A call's decision, by its worst answer. An unanswered call has none.
    pub(crate) fn judgement(&mut self, call: usize) -> Option<Judgement> {
        if let Standing::Bypassed(cause) = self.cases.standing(call) {
            return Some(Judgement::without_reasons(cause, self.runner.program.guard));
        }
        self.working(call).map(|working| working.judgement())
    }

    /// How the rules worked out for a judged call's worst answer.
    pub(crate) fn working(&mut self, call: usize) -> Option<Working<'_>> {
        let layer = self.worst_answer(call)?;
        Some(Working {
            program: self.runner.program,
            machine: &self.runner.machines()[layer],
            lane: call % LANES,
        })
    }

    /// Which of a judged call's answers is its worst.
    pub(crate) fn worst_answer(&mut self, call: usize) -> Option<usize> {
        let (block, lane) = self.cases.locate(call);
        if !has_lane(block.judged, lane) {
            return None;
        }
        if self.loaded_block != Some(call / LANES) {
            self.loaded_block = Some(call / LANES);
            self.runner.load(block);
            self.decided = block.decide(self.runner.run());
        }
        Some(self.runner.deciding_layer(self.decided, lane))
    }
}
