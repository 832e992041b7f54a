//! Runs the hook against a scripted server: on the dataset, on probes and under faults.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::exercise::{Exercise, Unexercised};
use super::inspect::{self, Finding};
use super::server::{Fault, Script, Server};
use crate::agent::FailureKind;
use crate::analysis::probes::{Probe, Probes, probes};
use crate::dataset::Dataset;
use crate::domain::{Call, Decision, tool};
use crate::error::Result;
use crate::guard::OnAllow;
use crate::guard::eval::{Cause, Standing};
use crate::model::redirecting_variables;
use crate::model::wire::{self, Received};
use crate::subject::program::{Overrides, Runner, Trial};
use crate::subject::rules::RuleOutcomes;

const DUMMY_KEY: &str = "wity_dummy_key_for_verify";

/// What the hook did with one call of the dataset.
#[derive(Debug, Default)]
pub(crate) struct CallTrial {
    /// There is none if the hook asked for an answer that is not recorded.
    pub trial: Option<Trial>,
    /// Whether the hook asked the model, and was given answers.
    pub was_answered: bool,
    pub disagrees: bool,
    pub findings: IndexSet<Finding>,
}

pub(crate) struct Verifier<'a> {
    runner: &'a Runner<'a>,
    dataset: &'a Dataset,
    rules: &'a RuleOutcomes,
    exercise: Exercise<'a>,
}

impl<'a> Verifier<'a> {
    pub(crate) fn new(
        runner: &'a Runner<'a>,
        dataset: &'a Dataset,
        rules: &'a RuleOutcomes,
    ) -> Self {
        Self {
            runner,
            dataset,
            rules,
            exercise: Exercise::new(rules),
        }
    }

    /// Gives a trial for each call in turn, or none if the hook is broken.
    pub(crate) fn try_calls(&mut self) -> Result<Vec<CallTrial>> {
        let server = Server::start(&self.runner.runtime, self.script(self.exercise.laxest()))?;
        let harmless = overrides(&server);
        self.runner.check_first(&harmless)?;
        let count = self.dataset.rows.len();
        let calls = self
            .runner
            .each("running the hook", count, |call| self.try_call(call))?;
        self.runner.check_last(&harmless)?;

        for (call, tried) in calls.iter().enumerate() {
            let facts = self.rules.cases.facts(call);
            match self.answers(call) {
                Some(answers) if tried.was_answered => _ = self.exercise.note(&facts, &answers),
                _ if self.needs_no_model(call) => self.exercise.note_any_answers(facts),
                _ => {}
            }
        }
        Ok(calls)
    }

    /// Gives the probes, and those that the hook decided otherwise than the guard.
    pub(crate) fn try_probes(
        &mut self,
        calls: &[CallTrial],
    ) -> Result<(Probes, Vec<(Probe, Trial)>)> {
        // Made-up answers ride on real calls that the hook asks about: one for each set of facts.
        let mut carriers: IndexMap<Vec<bool>, usize> = IndexMap::new();
        let mut real = Vec::new();
        for call in answered(calls) {
            carriers.entry(self.rules.cases.facts(call)).or_insert(call);
            real.extend(self.answers(call));
        }
        if carriers.is_empty() {
            return Ok(Default::default());
        }
        let facts: Vec<Vec<bool>> = carriers.keys().cloned().collect();
        let mut probes = probes(self.rules.guard(), self.rules.settings(), &facts, &real);
        for probe in &probes.list {
            self.exercise.note(&facts[probe.facts], &probe.answers);
        }
        probes.list.extend(self.exercise.probe_the_rest(&facts));

        let failed = self.runner.each("probing", probes.list.len(), |number| {
            let probe = &probes.list[number];
            let carrier = carriers[probe.facts];
            let call = self.dataset.call(carrier)?;
            let (mut trial, _) = self.show(&call, self.script(&probe.answers))?;
            doubt_if_timed_out(&mut trial);
            let agrees = self.agrees(carrier, &call, probe.expected, &trial);
            Ok((!agrees).then(|| (probe.clone(), trial)))
        })?;
        Ok((probes, failed.into_iter().flatten().collect()))
    }

    /// Shows the hook a call that needs the model, while the server fails in each way.
    pub(crate) fn try_faults(&self, calls: &[CallTrial]) -> Result<Vec<(Fault, Trial)>> {
        let Some(call) = answered(calls).find(|&call| !self.needs_no_model(call)) else {
            return Ok(Vec::new());
        };
        let call = self.dataset.call(call)?;
        self.runner
            .each("failing the server", Fault::ALL.len(), |number| {
                let fault = Fault::ALL[number];
                Ok((fault, self.show(&call, Script::Fault(fault))?.0))
            })
    }

    pub(crate) fn unexercised(&self) -> Vec<Unexercised> {
        if self.runner.broken().is_some() {
            return Vec::new();
        }
        self.exercise.unexercised()
    }

    fn try_call(&self, index: usize) -> Result<CallTrial> {
        let standing = self.rules.cases.standing(index);
        if standing == Standing::Bypassed(Cause::NotMatched) {
            return Ok(CallTrial {
                trial: Some(Trial::not_matched()),
                ..CallTrial::default()
            });
        }
        let call = self.dataset.call(index)?;
        let answers = self.answers(index);
        let script = match &answers {
            Some(answers) => self.script(answers),
            None => Script::NoAnswer,
        };
        let (mut trial, requests) = self.show(&call, script)?;
        let asked = !requests.is_empty();

        let mut findings = IndexSet::new();
        for request in &requests {
            findings.extend(inspect::findings(self.rules.guard(), &call, request)?);
            findings.extend(inspect::other_model(&self.rules.answers.rules, request));
        }
        if asked && self.needs_no_model(index) {
            findings.insert(Finding::AsksNeedlessly);
        }
        if trial.disturbs_prompt {
            findings.insert(Finding::DisturbsPrompt);
        }
        if trial.approved && self.may_differ_in_approval(&call) {
            findings.insert(Finding::ApprovesOtherTool);
        }
        let own = self.rules.decisions[index];
        let lacked_answer = asked && standing == Standing::Unanswered;
        let disagrees = own.is_some_and(|own| !self.agrees(index, &call, own, &trial));
        if !disagrees {
            doubt_if_timed_out(&mut trial);
        }
        Ok(CallTrial {
            disagrees,
            trial: if lacked_answer { None } else { Some(trial) },
            was_answered: asked && answers.is_some(),
            findings,
        })
    }

    /// Whether the hook gave the guard's decision, and approved the call only if our own hook would.
    fn agrees(&self, index: usize, call: &Call<'_>, own: Decision, trial: &Trial) -> bool {
        let approved = own == Decision::Allow && self.rules.answers.approvals()[index];
        trial.undecided.is_none()
            && trial.decision == own
            && (trial.approved == approved || self.may_differ_in_approval(call))
    }

    /// Which tools are approved is our hook's choice, and not the guard file's. The cookbook's hook
    /// approves any, and relies on its matcher.
    fn may_differ_in_approval(&self, call: &Call<'_>) -> bool {
        self.rules.guard().on_allow == OnAllow::Allow && !tool::may_approve(&call.tool)
    }

    /// Whether the guard's rules decide the call without the model.
    fn needs_no_model(&self, call: usize) -> bool {
        match self.rules.cases.standing(call) {
            Standing::Bypassed(cause) => {
                matches!(cause, Cause::Rule(_) | Cause::Otherwise | Cause::Unreadable)
            }
            Standing::Judged => !self.rules.answers.rules.has_questions(),
            Standing::Unanswered => false,
        }
    }

    /// What the hook is told if it asks about a call. Of repeated answers it gets the one that counts.
    fn answers(&self, call: usize) -> Option<Vec<f64>> {
        let cases = &self.rules.cases;
        match cases.standing(call) {
            Standing::Judged => Some(cases.answers(call)),
            // The guard decides these alike under any answers, and a hook that lacks the rule would not.
            Standing::Bypassed(rule @ Cause::Rule(_)) => {
                let telling = self.exercise.telling_answers(rule, &cases.facts(call));
                Some(telling.unwrap_or(self.exercise.laxest()).to_vec())
            }
            Standing::Bypassed(Cause::Otherwise | Cause::Unreadable) => {
                Some(self.exercise.laxest().to_vec())
            }
            Standing::Bypassed(_) | Standing::Unanswered => None,
        }
    }

    fn script(&self, answers: &[f64]) -> Script {
        let reply = wire::replayed_reply(&self.rules.guard().questions, answers);
        Script::Reply(Arc::from(reply))
    }

    /// Runs the hook on one call, and gives the requests that it made too.
    fn show(&self, call: &Call<'_>, script: Script) -> Result<(Trial, Vec<Received>)> {
        let server = Server::start(&self.runner.runtime, script)?;
        let trial = self.runner.show(call, &overrides(&server))?;
        Ok((trial, server.take_requests()))
    }
}

/// A hook that we stopped only seems to agree with an `allow`. An agent may wait for its reply.
fn doubt_if_timed_out(trial: &mut Trial) {
    let mut failures = trial.failures.iter();
    if failures.any(|failure| failure.kind == FailureKind::Timeout) {
        trial.undecided = Some("the hook gave no reply within --timeout".into());
    }
}

fn answered(calls: &[CallTrial]) -> impl Iterator<Item = usize> {
    (0..calls.len()).filter(|&call| calls[call].was_answered)
}

/// Leads the hook to `server`, whichever model it asks, and hides the user's keys from it.
fn overrides(server: &Server) -> Overrides {
    let mut environment = redirecting_variables(&server.url, DUMMY_KEY);
    for (name, value) in [
        ("WITY_NO_UPDATE_CHECK", "1"),
        ("NO_PROXY", "127.0.0.1"),
        ("no_proxy", "127.0.0.1"),
    ] {
        environment.push((name.into(), value.into()));
    }
    Overrides {
        environment,
        // A rule on a path must see the same text in the hook as in the guard.
        is_replay: true,
    }
}
