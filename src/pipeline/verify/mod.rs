//! Checks that a hook program is the guard that was measured.
//!
//! The hook is run on every call, against a loopback server that replays the call's recorded answers. Then
//! it is run on made-up answers at each threshold, and against a server that fails.

mod exercise;
mod inspect;
mod server;
mod verifier;

use std::sync::Arc;

use indexmap::IndexMap;

pub(crate) use exercise::Unexercised;
pub(crate) use inspect::Finding;
pub(crate) use server::Fault;

use crate::analysis::probes::{Probe, Probes};
use crate::error::{Error, Result};
use crate::guard::eval::{Cause, Standing};
use crate::pipeline::{Plan, Replayed, Scored, Status, replay};
use crate::subject::Watcher;
use crate::subject::program::{self, Program, ProgramOptions, Runner, Trial};
use crate::subject::rules::RuleOutcomes;
use verifier::{CallTrial, Verifier};

pub(crate) const SILENCE: &str = "silence";

/// How a hook compares with a guard file.
#[derive(Debug)]
pub(crate) struct Verification {
    pub status: Status,
    /// What the guard file decides.
    pub scored: Scored,
    pub rules: Arc<RuleOutcomes>,
    /// What the agent would do under the hook.
    pub hook: Scored,
    pub calls_run: usize,
    /// Whether the hook asked the model about any call that has an answer.
    pub asked_model: bool,
    /// The calls for which the hook gave the agent no decision, by what it did instead.
    pub speechless: IndexMap<String, Vec<usize>>,
    pub disagreements: Vec<(usize, Trial)>,
    pub findings: IndexMap<Finding, Vec<usize>>,
    pub probes: Probes,
    /// The probes that the hook decided otherwise than the guard.
    pub failed_probes: Vec<(Probe, Trial)>,
    /// The rules that the hook could lack without any of the above showing it.
    pub unexercised: Vec<Unexercised>,
    pub faults: Vec<(Fault, Trial)>,
    /// Whether `run` would check gates or a snapshot, which are not checked here.
    pub has_unchecked_gates: bool,
}

/// Runs `program` on the plan's calls, and compares it with the plan's guard.
pub(crate) fn verify(
    plan: Plan,
    program: &Program,
    options: &ProgramOptions,
    watcher: &dyn Watcher,
) -> Result<Verification> {
    let has_unchecked_gates = !plan.eval.gates.is_empty()
        || plan.names_snapshot()
        || plan.snapshot.as_ref().is_some_and(|path| path.exists());
    let Replayed { scored, rules } = replay(plan)?;
    let is_not_matched = |call| rules.cases.standing(call) == Standing::Bypassed(Cause::NotMatched);
    if scored.dataset.indices().all(is_not_matched) {
        let message = "the guard's matcher shows none of these calls to the hook";
        return Err(Error::usage(message).at(&rules.guard().name));
    }

    let runner = Runner::new(program, options, Some(&scored.dataset.call(0)?), watcher)?;
    let mut verifier = Verifier::new(&runner, &scored.dataset, &rules);
    let calls = verifier.try_calls()?;
    let (probes, failed_probes) = verifier.try_probes(&calls)?;
    let faults = verifier.try_faults(&calls)?;
    let unexercised = verifier.unexercised();

    let trial = |call: usize| calls.get(call)?.trial.clone();
    let trials: Vec<Option<Trial>> = scored.dataset.indices().map(trial).collect();
    let hook = program::outcomes(&runner, &scored.dataset, &trials, &[]);
    let mut verification = Verification {
        status: Status::Incomplete,
        hook: Scored::new(scored.plan.clone(), scored.dataset.clone(), hook),
        scored,
        rules,
        calls_run: 0,
        asked_model: calls.iter().any(|call| call.was_answered),
        speechless: IndexMap::new(),
        disagreements: Vec::new(),
        findings: IndexMap::new(),
        probes,
        failed_probes,
        unexercised,
        faults,
        has_unchecked_gates,
    };
    if runner.broken().is_none() {
        for (call, tried) in calls.into_iter().enumerate() {
            verification.add_call(call, tried);
        }
        verification.status = verification.conclude();
    }
    Ok(verification)
}

impl Verification {
    fn add_call(&mut self, call: usize, tried: CallTrial) {
        for finding in tried.findings {
            self.findings.entry(finding).or_default().push(call);
        }
        let Some(trial) = tried.trial.filter(|trial| trial.took.is_some()) else {
            return;
        };
        self.calls_run += 1;
        if trial.undecided.is_some() {
            return;
        }
        let mut instead: Vec<String> = trial.failures.iter().map(ToString::to_string).collect();
        if instead.is_empty() && !trial.is_explicit {
            instead.push(SILENCE.into());
        }
        for what in instead {
            self.speechless.entry(what).or_default().push(call);
        }
        if tried.disagrees {
            // The laxest come first, since they let calls through.
            let place = self
                .disagreements
                .partition_point(|(_, other)| other.decision <= trial.decision);
            self.disagreements.insert(place, (call, trial));
        }
    }

    /// Whether the hook was seen to differ from the guard.
    pub(crate) fn differs(&self) -> bool {
        !self.disagreements.is_empty()
            || !self.failed_probes.is_empty()
            || self.findings.keys().any(Finding::fails)
    }

    /// A difference that was seen stands, even if the hook could not judge some other call.
    fn conclude(&self) -> Status {
        let is_complete = self.scored.is_complete() && (self.hook.is_complete() || self.differs());
        Status::of(is_complete, !self.differs() && self.unexercised.is_empty())
    }
}
