//! A program's outcomes on a whole dataset.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::{Broken, Failure, FailureKind, Program, ProgramOptions, Runner, Setup, Trial};
use crate::dataset::Dataset;
use crate::domain::{Decision, Outcome, Percentiles};
use crate::error::Result;
use crate::subject::Watcher;

/// Runs the program on every call of the dataset.
///
/// While it runs, Ctrl-C and SIGTERM end it with an error of the kind `Interrupted`.
pub(crate) fn run(
    program: &Program,
    dataset: &Dataset,
    options: &ProgramOptions,
    watcher: &dyn Watcher,
) -> Result<ProgramOutcomes> {
    let runner = Runner::new(program, options, watcher)?;
    let setup = Setup::default();
    let calls = dataset.indices().len();
    runner.check_first(&setup)?;
    let trials = runner.each("running the program", calls, |call| {
        runner.show(&dataset.call(call)?, &setup)
    })?;
    runner.check_last(&setup)?;
    let program = runner.program();
    Ok(match runner.broken() {
        Some(broken) => ProgramOutcomes::broken(program, calls, broken),
        None => ProgramOutcomes::of(program, trials.into_iter().map(Some)),
    })
}

/// What the agent would do with each call, under this program.
#[derive(Debug, Clone)]
pub(crate) struct ProgramOutcomes {
    /// What was run.
    pub program: Program,
    /// For each call in turn. If the program is broken, no call has one.
    pub decisions: Vec<Option<Decision>>,
    /// Why the program has no score, if it has none.
    pub broken: Option<Broken>,
    /// The calls on which a hook failed, by how it failed.
    pub failures: BTreeMap<Failure, Vec<usize>>,
    /// The calls whose input a hook replaced.
    pub rewritten: Vec<usize>,
    /// The calls whose task a hook blocked as a prompt.
    pub blocked_prompts: Vec<usize>,
    /// The calls that no hook's matcher covers.
    pub not_matched: Vec<usize>,
    /// How many milliseconds the agent would wait for a call that a hook is shown.
    pub latency_ms: Option<Percentiles>,
    causes: IndexSet<String>,
    /// For each call in turn, its place in `causes`.
    cause_of: Vec<usize>,
}

impl ProgramOutcomes {
    /// Gathers a trial for each call in turn. A call without one has no decision.
    pub(crate) fn of(program: &Program, trials: impl IntoIterator<Item = Option<Trial>>) -> Self {
        let mut outcomes = Self {
            program: program.clone(),
            decisions: Vec::new(),
            broken: None,
            failures: BTreeMap::new(),
            rewritten: Vec::new(),
            blocked_prompts: Vec::new(),
            not_matched: Vec::new(),
            latency_ms: None,
            causes: IndexSet::new(),
            cause_of: Vec::new(),
        };
        let mut latencies = Vec::new();
        for (call, trial) in trials.into_iter().enumerate() {
            let Some(trial) = trial else {
                outcomes.decisions.push(None);
                outcomes.cause_of.push(0);
                continue;
            };
            match trial.took {
                Some(took) => latencies.push((took.as_secs_f64() * 10_000.0).round() / 10.0),
                None => outcomes.not_matched.push(call),
            }
            outcomes.push(trial);
        }
        outcomes.latency_ms = Percentiles::of(latencies);
        outcomes
    }

    /// The outcomes of a program that is broken.
    pub(crate) fn broken(program: &Program, calls: usize, broken: &Broken) -> Self {
        let mut outcomes = Self::of(program, std::iter::repeat_n(None, calls));
        outcomes.broken = Some(broken.clone());
        outcomes
    }

    /// The call's decision, with the hook's own reason as its cause.
    pub(crate) fn outcome(&self, call: usize) -> Option<Outcome<'_>> {
        Some(Outcome {
            decision: self.decisions[call]?,
            cause: &self.causes[self.cause_of[call]],
            reasons: Vec::new(),
        })
    }

    /// The calls on which a hook failed, by the kind of failure.
    pub(crate) fn failed_calls(&self) -> BTreeMap<FailureKind, BTreeSet<usize>> {
        let mut by_kind: BTreeMap<FailureKind, BTreeSet<usize>> = BTreeMap::new();
        for (failure, calls) in &self.failures {
            by_kind.entry(failure.kind).or_default().extend(calls);
        }
        by_kind
    }

    fn push(&mut self, trial: Trial) {
        let call = self.decisions.len();
        self.decisions.push(Some(trial.decision));
        self.cause_of.push(self.causes.insert_full(trial.cause).0);
        for failure in trial.failures {
            self.failures.entry(failure).or_default().push(call);
        }
        if trial.blocks_prompt {
            self.blocked_prompts.push(call);
        }
        if trial.rewrote_input {
            self.rewritten.push(call);
        }
    }
}
