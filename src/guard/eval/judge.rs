//! Picks single calls out of a dataset's blocks, to see what decided each.

use super::block::Standing;
use super::cases::Cases;
use super::compiled::CompiledRules;
use super::evaluator::Evaluator;
use super::lanes::{LANES, Verdicts, has_lane};
use super::working::{Judgement, Working};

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
        let (block, lane) = self.cases.locate(call);
        if !has_lane(block.judged, lane) {
            return None;
        }
        if self.loaded_block != Some(call / LANES) {
            self.loaded_block = Some(call / LANES);
            self.evaluator.load(block);
            self.decided = block.decide(self.evaluator.run());
        }
        let layer = self.evaluator.deciding_layer(self.decided, lane);
        Some(Working {
            compiled: self.evaluator.compiled,
            machine: &self.evaluator.machines()[layer],
            lane,
        })
    }
}
