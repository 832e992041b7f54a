//! A program's outcomes on a whole dataset.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::account::account;
use super::{Broken, Failure, FailureKind, Program, ProgramOptions, Runner, Setup, Trial};
use crate::dataset::Dataset;
use crate::domain::{Decision, Percentiles};
use crate::error::Result;
use crate::subject::{Judged, Kind, Outcomes, Subject, Watcher};

/// A program, and how to run it.
#[derive(Debug)]
pub(crate) struct ProgramSubject {
    pub program: Program,
    pub options: ProgramOptions,
}

impl Subject for ProgramSubject {
    fn kind(&self) -> Kind {
        Kind::Program
    }

    fn name(&self) -> &str {
        &self.program.name
    }

    fn files(&self) -> Vec<&Path> {
        self.program.settings.as_deref().into_iter().collect()
    }

    /// While it runs, Ctrl-C and SIGTERM end it with an error of the kind `Interrupted`.
    fn measure(&self, dataset: &Arc<Dataset>, watcher: &dyn Watcher) -> Result<Outcomes> {
        let runner = Runner::new(&self.program, &self.options, watcher)?;
        let setup = Setup::default();
        let calls = dataset.indices().len();
        runner.check_first(&setup)?;
        let trials = runner.each("running the program", calls, |call| {
            runner.show(&dataset.call(call)?, &setup)
        })?;
        runner.check_last(&setup)?;
        let program = runner.program();
        let outcomes = match runner.broken() {
            Some(broken) => ProgramOutcomes::broken(program, calls, broken),
            None => ProgramOutcomes::of(program, trials.into_iter().map(Some)),
        };
        Ok(outcomes.outcomes(dataset))
    }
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
    judged: Vec<Judged>,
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
            judged: Vec::new(),
        };
        let mut latencies = Vec::new();
        for (call, trial) in trials.into_iter().enumerate() {
            let Some(trial) = trial else {
                outcomes.decisions.push(None);
                outcomes.judged.push(Judged::Undecided("not run".into()));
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
        outcomes.judged.fill(Judged::Undecided(broken.to_string()));
        outcomes.broken = Some(broken.clone());
        outcomes
    }

    pub(crate) fn outcomes(&self, dataset: &Dataset) -> Outcomes {
        Outcomes::new(dataset, self.judged.iter().cloned(), account(self, dataset))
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
        self.judged.push(Judged::Decided {
            decision: trial.decision,
            approved: trial.is_explicit,
            cause: trial.cause,
        });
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
