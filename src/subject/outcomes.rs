//! What a subject made of each call, whatever kind it is.

use std::sync::Arc;

use rayon::prelude::*;

use super::rules::RuleOutcomes;
use crate::domain::{Decision, Outcome};

#[derive(Debug)]
pub enum Outcomes {
    Rules(Arc<RuleOutcomes>),
}

impl Outcomes {
    /// Each call's decision. A call that could not be judged has none.
    pub fn decisions(&self) -> &[Option<Decision>] {
        match self {
            Self::Rules(rules) => &rules.decisions,
        }
    }

    /// Maps each of `calls` and its outcome, in parallel. Rules work out causes only when asked.
    pub fn map<'a, T: Send>(
        &'a self,
        calls: impl IntoParallelIterator<Item = usize, Iter: IndexedParallelIterator>,
        each: impl Fn(usize, Option<Outcome<'a>>) -> T + Sync,
    ) -> Vec<T> {
        match self {
            Self::Rules(rules) => rules.map_outcomes(calls, each),
        }
    }

    /// How many calls have no decision.
    pub fn undecided(&self) -> usize {
        match self {
            Self::Rules(rules) => rules.missing.count(),
        }
    }

    /// The rules behind the outcomes, for what only rules have: answers and thresholds.
    pub fn rules(&self) -> Option<&RuleOutcomes> {
        match self {
            Self::Rules(rules) => Some(rules),
        }
    }
}
