//! Every answered call, decided by the rules.

use rayon::prelude::*;

use super::{Answers, Missing, Provenance};
use crate::domain::{Decision, Outcome};
use crate::error::{Error, Result, quoted};
use crate::guard::eval::{Case, Cases, Judge, Judgement, Program, Standing};
use crate::guard::{Guard, Settings};

/// Fewer calls than this are not worth another thread.
const CALLS_PER_TASK: usize = 256;

#[derive(Debug)]
pub struct RuleOutcomes {
    pub answers: Answers,
    pub cases: Cases,
    /// An unanswered call has none.
    pub decisions: Vec<Option<Decision>>,
    pub missing: Missing,
    pub provenance: Provenance,
}

impl RuleOutcomes {
    pub fn new(answers: Answers) -> Result<Self> {
        let cases = cases_of(&answers);
        let program = Program::new(&answers.rules.guard, &answers.rules.settings);
        // Python would raise here, so no decision would be the true one.
        if let Some(call) = cases.first_division_by_zero(&program) {
            let id = quoted(answers.dataset.id(call));
            return Err(Error::input(format!("a rule divides by zero on call {id}"))
                .at(&answers.rules.guard.name)
                .help("test the divisor first, as in `b > 0 and a / b > 2`"));
        }
        let decisions = cases.decide(&program);
        let (missing, provenance) =
            rayon::join(|| Missing::of(&answers), || Provenance::of(&answers));
        Ok(Self {
            answers,
            cases,
            decisions,
            missing,
            provenance,
        })
    }

    pub fn guard(&self) -> &Guard {
        &self.answers.rules.guard
    }

    pub fn settings(&self) -> &Settings {
        &self.answers.rules.settings
    }

    /// The rules at the present settings.
    pub fn program(&self) -> Program<'_> {
        Program::new(self.guard(), self.settings())
    }

    pub fn judgement(&self, call: usize) -> Option<Judgement> {
        Judge::new(&self.cases, &self.program()).judgement(call)
    }

    pub(crate) fn map_outcomes<'a, T: Send>(
        &'a self,
        calls: impl IntoParallelIterator<Item = usize, Iter: IndexedParallelIterator>,
        each: impl Fn(usize, Option<Outcome<'a>>) -> T + Sync,
    ) -> Vec<T> {
        let program = self.program();
        let calls = calls.into_par_iter().with_min_len(CALLS_PER_TASK);
        calls
            .map_init(
                || Judge::new(&self.cases, &program),
                |judge, call| {
                    each(
                        call,
                        judge.judgement(call).map(|judged| self.outcome(&judged)),
                    )
                },
            )
            .collect()
    }

    fn outcome(&self, judgement: &Judgement) -> Outcome<'_> {
        Outcome {
            decision: judgement.decision,
            cause: judgement.cause.name(self.guard()),
            reasons: judgement.reason_names(self.guard()),
        }
    }
}

fn cases_of(answers: &Answers) -> Cases {
    let optional = answers.optional_columns();
    Cases::new(&answers.rules.guard, answers.dataset.rows.len(), |call| {
        let is_unanswered =
            answers.is_unrecorded(call) || answers.lacking(call, &optional).is_some();
        let standing = match answers.bypass(call) {
            Some(cause) => Standing::Bypassed(cause),
            None if is_unanswered => Standing::Unanswered,
            None => Standing::Judged,
        };
        Case {
            want: answers.dataset.rows[call].want,
            standing,
            answers: answers.answer(call).map_or(&[], |answer| answer.values),
            facts: answers.readings.facts(call),
        }
    })
}
