//! What a program's hooks, taken together, did with one call.

use std::time::Duration;

use super::cause::Tidier;
use super::process::{MAX_OUTPUT_BYTES, Ran};
use crate::agent::{self, Agent, Reading};
use crate::domain::Decision;

/// The ways in which a hook can fail to give the agent a decision.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum FailureKind {
    /// It ended with an error.
    Crash,
    /// It was stopped at its time limit.
    Timeout,
    /// It was stopped because it printed without end.
    Flood,
    /// The agent does not act on its reply.
    Discarded,
}

impl FailureKind {
    /// Its name in reports and in JSON.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Crash => "crash",
            Self::Timeout => "timeout",
            Self::Flood => "flood",
            Self::Discarded => "discarded",
        }
    }
}

/// One hook's failure on one call.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Failure {
    /// What sort of failure it was.
    pub kind: FailureKind,
    /// The hook's last words, or the bad field of its reply.
    pub detail: String,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.kind.name(), self.detail)
    }
}

/// One hook's run, and what the agent makes of it.
#[derive(Debug)]
pub(super) struct Reply {
    pub ran: Ran,
    pub reading: Reading,
}

impl Reply {
    pub(crate) fn failure(&self, tidier: &Tidier) -> Option<Failure> {
        if self.ran.flooded() {
            return Some(Failure {
                kind: FailureKind::Flood,
                detail: format!("it printed over {} MiB", MAX_OUTPUT_BYTES >> 20),
            });
        }
        let failure = self.reading.failure.as_ref()?;
        let kind = match failure.kind {
            agent::FailureKind::Crash => FailureKind::Crash,
            agent::FailureKind::Timeout => FailureKind::Timeout,
            agent::FailureKind::Discarded => FailureKind::Discarded,
        };
        let detail = tidier.tidy(&failure.detail);
        Some(Failure { kind, detail })
    }
}

/// What became of one call.
#[derive(Debug, Clone)]
pub(crate) struct Trial {
    /// What the agent would do.
    pub decision: Decision,
    /// The reason that the deciding hook gave, or what it did in place of giving one.
    pub cause: String,
    /// Whether a hook gave a decision that the agent understood.
    pub is_explicit: bool,
    /// The failures of all hooks, whichever decided.
    pub failures: Vec<Failure>,
    /// Whether a hook replaced the call's input.
    pub rewrote_input: bool,
    /// How long the agent would wait, since it runs hooks side by side. It is `None` if no hook fired.
    pub took: Option<Duration>,
    /// Whether a hook blocked the task's prompt or added to it.
    pub disturbs_prompt: bool,
    /// Whether a settings file's hook for prompts blocked it.
    pub blocks_prompt: bool,
}

impl Trial {
    /// The trial of a call that no hook is shown.
    pub(crate) fn not_matched() -> Self {
        Self {
            decision: Decision::Allow,
            cause: "not-matched".into(),
            is_explicit: false,
            failures: Vec::new(),
            rewrote_input: false,
            took: None,
            disturbs_prompt: false,
            blocks_prompt: false,
        }
    }

    pub(super) fn of(agent: Agent, replies: &[Reply], tidier: &Tidier) -> Self {
        let readings: Vec<Reading> = replies.iter().map(|reply| reply.reading.clone()).collect();
        let counting = agent.combine(&readings);
        let Some(deciding) = replies
            .iter()
            .find(|reply| Some(&reply.reading) == counting)
        else {
            return Self::not_matched();
        };
        let mut failures = Vec::new();
        for reply in replies {
            failures.extend(reply.failure(tidier));
        }
        failures.sort();
        failures.dedup();
        Self {
            decision: deciding.reading.decision,
            cause: cause(deciding, tidier),
            is_explicit: deciding.reading.said.is_some(),
            failures,
            rewrote_input: readings.iter().any(|reading| reading.rewrote_input),
            took: replies.iter().map(|reply| reply.ran.took).max(),
            disturbs_prompt: false,
            blocks_prompt: false,
        }
    }
}

fn cause(reply: &Reply, tidier: &Tidier) -> String {
    if let Some(failure) = reply.failure(tidier) {
        return failure.to_string();
    }
    let reason = tidier.tidy(&reply.reading.reason);
    if !reason.is_empty() {
        reason
    } else if reply.reading.said.is_some() || reply.reading.decision != Decision::Allow {
        "no reason given".into()
    } else {
        "silence".into()
    }
}
