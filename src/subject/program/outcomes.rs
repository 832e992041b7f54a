//! What a program's hooks did with each call of a dataset.

use std::collections::{BTreeMap, BTreeSet};

use super::{Broken, Program, Runner, Trial, without_particulars};
use crate::agent::{Failure, FailureKind};
use crate::domain::{Decision, Percentiles};
use crate::subject::{Judged, Remark};

/// What the agent would do with each call, under this program.
#[derive(Debug, Clone)]
pub(crate) struct ProgramOutcomes {
    /// What was run.
    pub program: Program,
    /// Why it ran without a sandbox and how to get one, if it did.
    pub why_no_sandbox: Option<String>,
    /// For each call in turn. If the program is broken, no call has one.
    pub decisions: Vec<Option<Decision>>,
    /// Why the program has no score, if it has none.
    pub broken: Option<Broken>,
    /// The calls on which a hook failed, by how it failed.
    pub failures: BTreeMap<Failure, Vec<usize>>,
    /// The calls that a hook let run with a message for the developer, by the gist of that message.
    pub messages: BTreeMap<String, Remark>,
    /// The calls whose input a hook replaced.
    pub rewritten: Vec<usize>,
    /// The calls whose task a hook blocked as a prompt.
    pub blocked_prompts: Vec<usize>,
    /// The calls that no hook's matcher covers.
    pub not_matched: Vec<usize>,
    /// The calls whose repeats were decided differently.
    pub unstable: Vec<usize>,
    /// The calls that were decided otherwise than an equal one.
    pub inconsistent: Vec<usize>,
    /// How many milliseconds the agent would wait for a call that a hook is shown.
    pub latency_ms: Option<Percentiles>,
    latencies: Vec<f64>,
    pub(super) judged: Vec<Judged>,
}

impl ProgramOutcomes {
    /// Gathers a trial for each call in turn. A call without one has no decision.
    pub(crate) fn of(
        runner: &Runner<'_>,
        trials: impl ExactSizeIterator<Item = Option<Trial>>,
    ) -> Self {
        let mut outcomes = Self::new(runner, trials.len());
        for (call, trial) in trials.enumerate() {
            match trial {
                Some(trial) => outcomes.add(call, trial),
                None => outcomes.judged[call] = Judged::Undecided("not run".into()),
            }
        }
        outcomes.finish(runner)
    }

    /// Outcomes to which each of this many calls is then added, in any order.
    pub(super) fn new(runner: &Runner<'_>, calls: usize) -> Self {
        Self {
            program: runner.program().clone(),
            why_no_sandbox: runner.why_no_sandbox().map(String::from),
            decisions: vec![None; calls],
            broken: None,
            failures: BTreeMap::new(),
            messages: BTreeMap::new(),
            rewritten: Vec::new(),
            blocked_prompts: Vec::new(),
            not_matched: Vec::new(),
            unstable: Vec::new(),
            inconsistent: Vec::new(),
            latency_ms: None,
            latencies: Vec::new(),
            judged: vec![Judged::Undecided(String::new()); calls],
        }
    }

    pub(super) fn add(&mut self, call: usize, trial: Trial) {
        if let Some(why) = trial.undecided {
            self.judged[call] = Judged::Undecided(why);
            return;
        }
        self.decisions[call] = Some(trial.decision);
        self.judged[call] = Judged::Decided {
            decision: trial.decision,
            approved: trial.approved,
            cause: trial.cause,
        };
        for failure in trial.failures {
            self.failures.entry(failure).or_default().push(call);
        }
        if let Some(message) = trial.message {
            let alike = self.messages.entry(without_particulars(&message));
            let alike = alike.or_insert_with(|| Remark::new(&message, Vec::new()));
            alike.calls.push(call);
            // The example that is shown must not depend on which call ended first.
            if message < alike.text {
                alike.text = message;
            }
        }
        match trial.took {
            Some(took) => self
                .latencies
                .push((took.as_secs_f64() * 10_000.0).round() / 10.0),
            None => self.not_matched.push(call),
        }
        self.blocked_prompts
            .extend(trial.blocks_prompt.then_some(call));
        self.rewritten.extend(trial.rewrote_input.then_some(call));
    }

    /// Puts the calls in order. If the program has turned out to be broken, nothing that it did counts.
    pub(super) fn finish(mut self, runner: &Runner<'_>) -> Self {
        if let Some(broken) = runner.broken() {
            self = Self::new(runner, self.decisions.len());
            self.judged.fill(Judged::Undecided(broken.to_string()));
            self.broken = Some(broken.clone());
        }
        let messages = self.messages.values_mut().map(|alike| &mut alike.calls);
        let lists = [
            &mut self.rewritten,
            &mut self.blocked_prompts,
            &mut self.not_matched,
            &mut self.unstable,
        ];
        for calls in self.failures.values_mut().chain(messages).chain(lists) {
            calls.sort_unstable();
        }
        self.latency_ms = Percentiles::of(std::mem::take(&mut self.latencies));
        self
    }

    /// The calls on which a hook failed, by the kind of failure.
    pub(crate) fn failed_calls(&self) -> BTreeMap<FailureKind, BTreeSet<usize>> {
        let mut by_kind: BTreeMap<FailureKind, BTreeSet<usize>> = BTreeMap::new();
        for (failure, calls) in &self.failures {
            by_kind.entry(failure.kind).or_default().extend(calls);
        }
        by_kind
    }
}
