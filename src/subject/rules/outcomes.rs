//! Every answered call, decided by the rules.

use rayon::prelude::*;

use super::{Answers, Missing, ModelShare, Provenance};
use crate::domain::{Decision, Outcome};
use crate::error::{Error, Result, quoted};
use crate::guard::eval::{Cases, CompiledRules, Judge, Judgement, Spread};
use crate::guard::{Guard, Settings};
use crate::model::{Found, Origin};

/// Fewer calls than this are not worth another thread.
const CALLS_PER_TASK: usize = 256;

#[derive(Debug)]
pub(crate) struct RuleOutcomes {
    pub answers: Answers,
    /// Each call's worst answer stands first.
    pub cases: Cases,
    /// An unanswered call has none.
    pub decisions: Vec<Option<Decision>>,
    /// The calls whose answers lead to different decisions.
    pub unstable: Vec<usize>,
    pub spread: Spread,
    pub missing: Missing,
    pub provenance: Provenance,
}

impl RuleOutcomes {
    pub(crate) fn new(answers: Answers) -> Result<Self> {
        let mut cases = cases_of(&answers, |call| answers.found(call));
        let compiled = CompiledRules::new(&answers.rules.guard, &answers.rules.settings);
        // Python would raise here, so no decision would be the true one.
        if let Some(call) = cases.first_division_by_zero(&compiled) {
            let id = quoted(answers.dataset.id(call));
            return Err(Error::input(format!("a rule divides by zero on call {id}"))
                .at(&answers.rules.guard.name)
                .help("test the divisor first, as in `b > 0 and a / b > 2`"));
        }
        cases.put_worst_first(&compiled);
        let unstable = cases.unstable(&compiled);
        let spread = measure_spread(&answers, &cases);
        let decisions = cases.decide(&compiled);
        let (missing, provenance) =
            rayon::join(|| Missing::of(&answers), || Provenance::of(&answers));
        Ok(Self {
            answers,
            cases,
            decisions,
            unstable,
            spread,
            missing,
            provenance,
        })
    }

    pub(crate) fn guard(&self) -> &Guard {
        &self.answers.rules.guard
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.answers.rules.settings
    }

    /// The rules at the present settings.
    pub(crate) fn compiled(&self) -> CompiledRules<'_> {
        CompiledRules::new(self.guard(), self.settings())
    }

    pub(crate) fn share(&self) -> ModelShare {
        ModelShare::of(&self.answers)
    }

    /// Who gave the answer that the call counts by.
    pub(crate) fn origin(&self, call: usize) -> Option<&Origin> {
        let worst = self.cases.answers(call);
        let is_worst = |values: &[f64]| {
            let mut pairs = values.iter().zip(&worst);
            pairs.all(|(a, b)| a == b || (a.is_nan() && b.is_nan()))
        };
        let mut in_use = self.answers.recording.answers(self.answers.in_use(call));
        Some(in_use.find(|answer| is_worst(answer.values))?.origin)
    }

    pub(crate) fn judgement(&self, call: usize) -> Option<Judgement> {
        Judge::new(&self.cases, &self.compiled()).judgement(call)
    }

    pub(crate) fn map_outcomes<'a, T: Send>(
        &'a self,
        calls: impl IntoParallelIterator<Item = usize, Iter: IndexedParallelIterator>,
        each: impl Fn(usize, Option<Outcome<'a>>) -> T + Sync,
    ) -> Vec<T> {
        let compiled = self.compiled();
        let calls = calls.into_par_iter().with_min_len(CALLS_PER_TASK);
        calls
            .map_init(
                || Judge::new(&self.cases, &compiled),
                |judge, call| {
                    let judgement = judge.judgement(call);
                    each(call, judgement.map(|judged| self.outcome(call, &judged)))
                },
            )
            .collect()
    }

    fn outcome(&self, call: usize, judgement: &Judgement) -> Outcome<'_> {
        Outcome {
            decision: judgement.decision,
            approved: judgement.decision == Decision::Allow && self.answers.approvals()[call],
            cause: judgement.cause.name(self.guard()),
            reasons: judgement.reason_names(self.guard()),
        }
    }
}

/// Answers that were set aside to match another side still show how much the model varies.
fn measure_spread(answers: &Answers, cases: &Cases) -> Spread {
    let guard = &answers.rules.guard;
    if answers.trimmed_calls == 0 {
        return Spread::measure(cases, guard);
    }
    let all_of = |call| answers.recording.locate(answers.digest(call));
    Spread::measure(&cases_of(answers, all_of), guard)
}

fn cases_of(answers: &Answers, found: impl Fn(usize) -> Found + Sync) -> Cases {
    Cases::of(&answers.rules.guard, &answers.readings.triages, |call| {
        let want = answers.dataset.rows[call].want;
        (want, answers.recording.values(found(call)))
    })
}
