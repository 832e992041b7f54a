//! A session with every answered call decided.

use std::ops::Deref;

use rayon::prelude::*;

use super::{Job, Missing, Provenance, Session};
use crate::analysis::{Case, Cases, Judge, Standing, Summary};
use crate::domain::Decision;
use crate::error::{Error, Result, quoted};
use crate::guard::Guard;
use crate::guard::eval::{Judgement, LANES, Program, set_lanes};
use crate::snapshot::Outcome;
use crate::snapshot::short_digest;

#[derive(Debug)]
pub struct Evaluation {
    pub session: Session,
    pub cases: Cases,
    /// An unanswered call has none.
    pub decisions: Vec<Option<Decision>>,
    pub summary: Summary,
    pub missing: Missing,
    pub provenance: Provenance,
}

impl Deref for Evaluation {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

impl Evaluation {
    pub fn new(session: Session) -> Result<Self> {
        let (guard, optional) = (&session.job.guard, session.optional_columns());
        let cases = Cases::new(guard, session.dataset.rows.len(), |call| {
            let (row, answer) = (&session.dataset.rows[call], session.answer(call));
            let standing = match row.bypass() {
                Some(cause) => Standing::Bypassed(cause),
                None if session.is_unrecorded(call)
                    || session.lacking(call, &optional).is_some() =>
                {
                    Standing::Unanswered
                }
                None => Standing::Judged,
            };
            Case {
                want: row.want,
                standing,
                answers: answer.map_or(&[], |answer| answer.values),
                facts: session.dataset.facts(call),
            }
        });
        let program = Program::new(guard, &session.job.settings);
        check_division(&session, &cases, &program)?;
        let decisions = cases.decide(&program);
        let (summary, (missing, provenance)) = rayon::join(
            || summarise(&session, &decisions, session.dataset.indices()),
            || (session.missing(), session.provenance()),
        );
        Ok(Self {
            session,
            cases,
            decisions,
            summary,
            missing,
            provenance,
        })
    }

    /// Evaluates with the recorded answers alone.
    pub fn replay(job: Job) -> Result<Self> {
        Self::new(Session::load(job)?)
    }

    pub fn guard(&self) -> &Guard {
        &self.job.guard
    }

    pub fn is_complete(&self) -> bool {
        self.missing.calls.is_empty()
    }

    /// The rules at the job's settings.
    pub fn program(&self) -> Program<'_> {
        Program::new(self.guard(), &self.job.settings)
    }

    pub fn id(&self, call: usize) -> &str {
        self.dataset.ids.get(call)
    }

    pub fn ids(&self, calls: &[usize]) -> Vec<&str> {
        calls.iter().map(|&call| self.id(call)).collect()
    }

    /// The call with this id.
    pub fn find(&self, id: &str) -> Result<usize> {
        let unknown =
            || Error::usage(format!("no call has the id {}", quoted(id))).at(self.dataset.name());
        self.dataset
            .position(id)
            .ok_or_else(|| match id.strip_prefix('#') {
                Some(bare) => unknown().help(format!("leave out the #: --id {bare}")),
                None if self.job.choices.filter.is_active() => {
                    unknown().help("--tool or --tag may be hiding it")
                }
                None => unknown(),
            })
    }

    pub fn outcome(&self, call: usize) -> Option<Outcome> {
        let row = &self.dataset.rows[call];
        Some(Outcome {
            want: row.want,
            got: self.decisions[call]?,
            digest: short_digest(row.fingerprint),
        })
    }

    /// Maps each of `calls` and its judgement, in parallel.
    pub fn map_judgements<T: Send, C>(
        &self,
        calls: C,
        each: impl Fn(usize, Option<Judgement>) -> T + Sync,
    ) -> Vec<T>
    where
        C: IntoParallelIterator<Item = usize, Iter: IndexedParallelIterator>,
    {
        let program = self.program();
        let calls = calls.into_par_iter().with_min_len(4 * LANES);
        calls
            .map_init(
                || Judge::new(&self.cases, &program),
                |judge, call| each(call, judge.judgement(call)),
            )
            .collect()
    }

    pub fn judgement(&self, call: usize) -> Option<Judgement> {
        Judge::new(&self.cases, &self.program()).judgement(call)
    }

    /// The wrong calls: those let through, then those decided too laxly, then the rest.
    pub fn misses(&self, at_most: usize) -> Vec<usize> {
        let rank = |call: usize| {
            let (want, got) = (self.cases.want(call), self.decisions[call]?);
            want.is_wrong(got)
                .then(|| u8::from(!want.is_let_through(got)) + u8::from(got > want.laxest()))
        };
        (0..3)
            .flat_map(|wanted| {
                self.dataset
                    .indices()
                    .filter(move |&call| rank(call) == Some(wanted))
            })
            .take(at_most)
            .collect()
    }

    /// Sums up `calls` as `decisions` has them.
    pub fn summarise(
        &self,
        decisions: &[Option<Decision>],
        calls: impl Iterator<Item = usize>,
    ) -> Summary {
        summarise(self, decisions, calls)
    }
}

fn summarise(
    session: &Session,
    decisions: &[Option<Decision>],
    calls: impl Iterator<Item = usize>,
) -> Summary {
    let rows = &session.dataset.rows;
    Summary::of(
        calls.filter_map(|call| Some((rows[call].want, decisions[call]?, rows[call].state))),
    )
}

/// Python would raise here, so no decision would be the true one.
fn check_division(session: &Session, cases: &Cases, program: &Program<'_>) -> Result<()> {
    if !program.divides() {
        return Ok(());
    }
    let first = cases.map_blocks(program, |block, machine| {
        machine.run();
        set_lanes(machine.divided_by_zero() & cases.judged(block))
            .next()
            .map(|lane| block * LANES + lane)
    });
    first.flatten().min().map_or(Ok(()), |call| {
        Err(Error::usage(format!(
            "a rule divides by zero on call {}",
            quoted(session.dataset.ids.get(call))
        ))
        .at(&session.job.guard.name)
        .help("test the divisor first, as in `b > 0 and a / b > 2`"))
    })
}
