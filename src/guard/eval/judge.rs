//! Single calls: what decided each, and what every part of the rules came to.

use super::block::Standing;
use super::cases::Cases;
use super::compiled::CompiledRules;
use super::evaluator::Evaluator;
use super::lanes::{LANES, Verdicts, has_lane};
use super::machine::Machine;
use super::reasons::Judgement;
use crate::guard::Guard;
use crate::guard::expr::Expr;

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

/// Gives calls' rules and reasons. It is fastest when asked in order.
#[derive(Debug, Clone)]
pub(crate) struct Judge<'a> {
    cases: &'a Cases,
    evaluator: Evaluator<'a>,
    loaded_block: Option<usize>,
    /// The decisions of the loaded block.
    decided: Verdicts,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(cases: &'a Cases, compiled: &'a CompiledRules<'a>) -> Self {
        Self {
            cases,
            evaluator: Evaluator::new(compiled),
            loaded_block: None,
            decided: Verdicts::default(),
        }
    }

    /// A call's decision, by its worst answer. An unanswered call has none.
    pub(crate) fn judgement(&mut self, call: usize) -> Option<Judgement> {
        if let Standing::Bypassed(cause) = self.cases.standing(call) {
            return Some(Judgement::without_reasons(
                cause,
                self.evaluator.compiled.guard,
            ));
        }
        self.working(call).map(|working| working.judgement())
    }

    /// How the rules worked out for a judged call's worst answer.
    pub(crate) fn working(&mut self, call: usize) -> Option<Working<'_>> {
        let layer = self.worst_answer(call)?;
        Some(Working {
            compiled: self.evaluator.compiled,
            machine: &self.evaluator.machines()[layer],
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
            self.evaluator.load(block);
            self.decided = block.decide(self.evaluator.run());
        }
        Some(self.evaluator.deciding_layer(self.decided, lane))
    }
}
