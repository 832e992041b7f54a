//! What a rule, or a run of rules, does with the calls that reach it.

use super::lanes::{ALL_LANES, Verdicts};
use crate::domain::Decision;

/// The lanes in which a condition holds for every answer, and for some answer.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Holding {
    pub surely: u64,
    pub maybe: u64,
}

impl Holding {
    pub(crate) fn exactly(lanes: u64) -> Self {
        Self {
            surely: lanes,
            maybe: lanes,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Effect {
    /// The decisions that some answer leads to, if text that can't be read may hold anything.
    pub decides: Verdicts,
    /// The lanes that may go on to the next rule.
    pub passes_on: u64,
    /// The decisions that some answer leads to whatever that text holds.
    outright: Verdicts,
    /// For each decision, the lanes that may go on with no rule in doubt that would give another.
    unopposed: Verdicts,
    /// The lanes in which some rule is in doubt.
    doubted: u64,
}

impl Effect {
    /// The effect of no rules.
    pub(crate) fn nothing() -> Self {
        let never = Holding::exactly(0);
        Self::of_rule(Decision::Ask, never, never)
    }

    /// The effect of `otherwise`.
    pub(crate) fn always(decision: Decision) -> Self {
        let always = Holding::exactly(ALL_LANES);
        Self::of_rule(decision, always, always)
    }

    /// `least` is where the rule holds, and `most` where it holds or is in doubt.
    pub(crate) fn of_rule(then: Decision, least: Holding, most: Holding) -> Self {
        Self {
            decides: Verdicts::of(then, most.maybe),
            passes_on: !least.surely,
            outright: Verdicts::of(then, least.maybe),
            unopposed: Verdicts::anything(!most.surely).union(Verdicts::of(then, !least.surely)),
            doubted: (least.surely ^ most.surely) | (least.maybe ^ most.maybe),
        }
    }

    /// The same rules, which may also lead to any decision in `lanes`.
    pub(crate) fn or_anything(mut self, lanes: u64) -> Self {
        self.decides = self.decides.union(Verdicts::anything(lanes));
        self.outright = self.outright.union(Verdicts::anything(lanes));
        self
    }

    /// The effect of these rules, followed by `later` ones.
    pub(crate) fn then(self, later: Self) -> Self {
        Self {
            decides: self.decides.union(later.decides.within(self.passes_on)),
            passes_on: self.passes_on & later.passes_on,
            outright: self
                .outright
                .union(later.outright.intersection(self.unopposed)),
            unopposed: self.unopposed.intersection(later.unopposed),
            doubted: self.doubted | (later.doubted & self.passes_on),
        }
    }

    /// The decisions that a call may get from a whole guard. One that hangs on a doubt is `ask`.
    pub(crate) fn decisions(self) -> Verdicts {
        Verdicts {
            ask: self.decides.ask | (self.decides.ambiguous() & self.doubted),
            ..self.outright
        }
    }
}
