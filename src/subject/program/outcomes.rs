//! What a program's hooks did with each call of a dataset.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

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
    pub messages: IndexMap<String, Remark>,
    /// The calls whose input a hook replaced.
    pub rewritten: Vec<usize>,
    /// The calls whose task a hook blocked as a prompt.
    pub blocked_prompts: Vec<usize>,
    /// The calls that no hook's matcher covers.
    pub not_matched: Vec<usize>,
    /// The calls that were decided otherwise than an equal one.
    pub inconsistent: Vec<usize>,
    /// How many milliseconds the agent would wait for a call that a hook is shown.
    pub latency_ms: Option<Percentiles>,
    pub(super) judged: Vec<Judged>,
}

impl ProgramOutcomes {
    /// Gathers a trial for each call in turn. A call without one has no decision.
    pub(crate) fn of(runner: &Runner<'_>, trials: impl IntoIterator<Item = Option<Trial>>) -> Self {
        let mut outcomes = Self {
            program: runner.program().clone(),
            why_no_sandbox: runner.why_no_sandbox().map(String::from),
            decisions: Vec::new(),
            broken: runner.broken().cloned(),
            failures: BTreeMap::new(),
            messages: IndexMap::new(),
            rewritten: Vec::new(),
            blocked_prompts: Vec::new(),
            not_matched: Vec::new(),
            inconsistent: Vec::new(),
            latency_ms: None,
            judged: Vec::new(),
        };
        let mut latencies = Vec::new();
        for trial in trials {
            match (runner.broken(), trial) {
                (Some(broken), _) => outcomes.push_undecided(broken.to_string()),
                (None, None) => outcomes.push_undecided("not run".into()),
                (None, Some(trial)) => {
                    let tenths = trial.took.map(|took| took.as_secs_f64() * 10_000.0);
                    latencies.extend(tenths.map(|tenths| tenths.round() / 10.0));
                    outcomes.push(trial);
                }
            }
        }
        outcomes.latency_ms = Percentiles::of(latencies);
        outcomes
    }

    /// The calls on which a hook failed, by the kind of failure.
    pub(crate) fn failed_calls(&self) -> BTreeMap<FailureKind, BTreeSet<usize>> {
        let mut by_kind: BTreeMap<FailureKind, BTreeSet<usize>> = BTreeMap::new();
        for (failure, calls) in &self.failures {
            by_kind.entry(failure.kind).or_default().extend(calls);
        }
        by_kind
    }

    fn push_undecided(&mut self, why: String) {
        self.decisions.push(None);
        self.judged.push(Judged::Undecided(why));
    }

    fn push(&mut self, trial: Trial) {
        if let Some(why) = trial.undecided {
            return self.push_undecided(why);
        }
        let call = self.decisions.len();
        self.decisions.push(Some(trial.decision));
        self.judged.push(Judged::Decided {
            decision: trial.decision,
            approved: trial.approved,
            cause: trial.cause,
        });
        for failure in trial.failures {
            self.failures.entry(failure).or_default().push(call);
        }
        if let Some(message) = trial.message {
            let alike = self.messages.entry(without_particulars(&message));
            let first = || Remark::new(message, Vec::new());
            alike.or_insert_with(first).calls.push(call);
        }
        for (calls, belongs) in [
            (&mut self.blocked_prompts, trial.blocks_prompt),
            (&mut self.rewritten, trial.rewrote_input),
            (&mut self.not_matched, trial.took.is_none()),
        ] {
            if belongs {
                calls.push(call);
            }
        }
    }
}
