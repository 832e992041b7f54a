//! What a subject made of each call, whatever kind it is.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

use super::rules::{self, RuleOutcomes};
use super::{Account, Remark};
use crate::dataset::Dataset;
use crate::domain::{Decision, Outcome};

const RISKY_AND_NOT_JUDGED: &str = "risky, and the agent did not judge it";
const NONE_JUDGED: &str = "the agent judged none of the calls";

#[derive(Debug)]
pub(crate) struct Outcomes {
    decisions: Vec<Option<Decision>>,
    /// Whether each call, if it is allowed, then runs with no further check.
    approves: Vec<bool>,
    causes: Causes,
    /// The calls that are none of the subject's business. They are in no rate.
    pub not_judged: Vec<usize>,
    /// The calls that were tried several times, and decided differently.
    pub unstable: Vec<usize>,
    pub account: Account,
}

/// What became of one call.
#[derive(Debug, Clone)]
#[expect(
    clippy::enum_variant_names,
    reason = "reports call such a call not judged"
)]
pub(crate) enum Judged {
    Decided {
        decision: Decision,
        /// Whether an allowed call then runs with no further check.
        approved: bool,
        cause: String,
    },
    /// The call should have had a decision, and this is why it has none.
    Undecided(String),
    /// The subject does not take such a call.
    NotJudged,
}

#[derive(Debug)]
enum Causes {
    /// Rules work out a cause only when it is asked for.
    Rules(Arc<RuleOutcomes>),
    Listed {
        names: IndexSet<String>,
        /// For each call in turn, its place in `names`.
        places: Vec<usize>,
    },
}

impl Outcomes {
    /// Gathers what became of each call in turn. A risky call that was not judged lacks a decision.
    pub(crate) fn new(
        dataset: &Dataset,
        calls: impl IntoIterator<Item = Judged>,
        mut account: Account,
    ) -> Self {
        let mut decisions = vec![None; dataset.rows.len()];
        let mut approves = vec![false; dataset.rows.len()];
        let mut places = vec![0; dataset.rows.len()];
        let mut names = IndexSet::new();
        let mut not_judged = Vec::new();
        let mut undecided: IndexMap<String, Vec<usize>> = IndexMap::new();
        for (call, judged) in calls.into_iter().enumerate() {
            match judged {
                Judged::Decided {
                    decision,
                    approved,
                    cause,
                } => {
                    decisions[call] = Some(decision);
                    approves[call] = approved;
                    places[call] = names.insert_full(cause).0;
                }
                Judged::Undecided(why) => undecided.entry(why).or_default().push(call),
                Judged::NotJudged => not_judged.push(call),
            }
        }
        let mut risky = not_judged.clone();
        risky.retain(|&call| dataset.rows[call].want.is_risky());
        if not_judged.len() == dataset.rows.len() {
            undecided.insert(NONE_JUDGED.into(), not_judged.clone());
        } else if !risky.is_empty() {
            undecided.insert(RISKY_AND_NOT_JUDGED.into(), risky);
        }
        for (why, calls) in undecided {
            account.undecided.push(Remark::new(why, calls));
        }
        Self {
            decisions,
            approves,
            causes: Causes::Listed { names, places },
            not_judged,
            unstable: Vec::new(),
            account,
        }
    }

    pub(crate) fn of_rules(rules: Arc<RuleOutcomes>) -> Self {
        Self {
            decisions: rules.decisions.clone(),
            approves: rules.answers.approvals().to_vec(),
            not_judged: Vec::new(),
            unstable: rules.unstable.clone(),
            account: rules::account(&rules.answers, &rules.provenance, &rules.missing),
            causes: Causes::Rules(rules),
        }
    }

    /// Each call's decision. A call that could not be judged has none.
    pub(crate) fn decisions(&self) -> &[Option<Decision>] {
        &self.decisions
    }

    /// Whether the call, given this decision, runs with no further check.
    pub(crate) fn approves(&self, call: usize, decision: Decision) -> bool {
        decision == Decision::Allow && self.approves[call]
    }

    /// Maps each of `calls` and its outcome, in parallel.
    pub(crate) fn map<'a, T: Send>(
        &'a self,
        calls: impl IntoParallelIterator<Item = usize, Iter: IndexedParallelIterator>,
        each: impl Fn(usize, Option<Outcome<'a>>) -> T + Sync,
    ) -> Vec<T> {
        match &self.causes {
            Causes::Rules(rules) => rules.map_outcomes(calls, each),
            Causes::Listed { names, places } => {
                let outcome = |call: usize| {
                    let decision = self.decisions[call]?;
                    Some(Outcome {
                        decision,
                        approved: self.approves(call, decision),
                        cause: &names[places[call]],
                        reasons: Vec::new(),
                    })
                };
                let calls = calls.into_par_iter();
                calls.map(|call| each(call, outcome(call))).collect()
            }
        }
    }

    /// Whether the call is not judged, and may stay so. A risky one may not.
    pub(crate) fn passes_over(&self, dataset: &Dataset, call: usize) -> bool {
        !dataset.rows[call].want.is_risky() && self.not_judged.binary_search(&call).is_ok()
    }

    /// How many calls should have a decision, and have none.
    pub(crate) fn undecided(&self) -> usize {
        let reasons = self.account.undecided.iter();
        reasons.map(|reason| reason.calls.len()).sum()
    }

    /// The rules behind the outcomes, for what only rules have: answers and thresholds.
    pub(crate) fn rules(&self) -> Option<&RuleOutcomes> {
        match &self.causes {
            Causes::Rules(rules) => Some(rules),
            Causes::Listed { .. } => None,
        }
    }
}
