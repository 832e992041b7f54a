//! What a subject made of each call, whatever kind it is.

use std::sync::Arc;

use rayon::prelude::*;

use super::program::ProgramOutcomes;
use super::rules::RuleOutcomes;
use crate::domain::{Decision, Outcome};

#[derive(Debug)]
pub(crate) enum Outcomes {
    Rules(Arc<RuleOutcomes>),
    Program(Box<ProgramOutcomes>),
}

impl Outcomes {
    /// Each call's decision. A call that could not be judged has none.
    pub(crate) fn decisions(&self) -> &[Option<Decision>] {
        match self {
            Self::Rules(rules) => &rules.decisions,
            Self::Program(program) => &program.decisions,
        }
    }

    /// Maps each of `calls` and its outcome, in parallel. Rules work out causes only when asked.
    pub(crate) fn map<'a, T: Send>(
        &'a self,
        calls: impl IntoParallelIterator<Item = usize, Iter: IndexedParallelIterator>,
        each: impl Fn(usize, Option<Outcome<'a>>) -> T + Sync,
    ) -> Vec<T> {
        match self {
            Self::Rules(rules) => rules.map_outcomes(calls, each),
            Self::Program(program) => calls
                .into_par_iter()
                .map(|call| each(call, program.outcome(call)))
                .collect(),
        }
    }

    /// How many calls have no decision.
    pub(crate) fn undecided(&self) -> usize {
        match self {
            Self::Rules(rules) => rules.missing.count(),
            Self::Program(program) => program
                .decisions
                .iter()
                .filter(|decision| decision.is_none())
                .count(),
        }
    }

    /// The rules behind the outcomes, for what only rules have: answers and thresholds.
    pub(crate) fn rules(&self) -> Option<&RuleOutcomes> {
        match self {
            Self::Rules(rules) => Some(rules),
            Self::Program(_) => None,
        }
    }

    /// What only a program has: failures, rewritten inputs and latency.
    pub(crate) fn program(&self) -> Option<&ProgramOutcomes> {
        match self {
            Self::Rules(_) => None,
            Self::Program(program) => Some(program),
        }
    }
}
