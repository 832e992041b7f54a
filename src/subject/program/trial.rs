//! What a program's hooks, taken together, did with one call.

use std::cmp::Reverse;
use std::time::Duration;

use super::cause::Tidier;
use super::process::Ran;
use crate::agent::{Agent, Failure, Reading, unjudged};
use crate::domain::{Decision, Label};

/// One hook's run, and what the agent makes of it.
#[derive(Debug)]
pub(super) struct Reply {
    pub ran: Ran,
    pub reading: Reading,
}

impl Reply {
    pub(crate) fn failure(&self, tidier: &Tidier) -> Option<Failure> {
        let failure = self.reading.failure.as_ref()?;
        Some(Failure {
            kind: failure.kind,
            detail: tidier.tidy(&failure.detail),
        })
    }

    /// Why our own hook could not judge the call, if it says so.
    fn why_not_judged(&self, tidier: &Tidier) -> Option<String> {
        let cause_in = |output: &[u8]| unjudged::cause_in(&String::from_utf8_lossy(output));
        let cause = cause_in(&self.ran.stderr).or_else(|| cause_in(&self.ran.stdout))?;
        let cause = tidier.tidy(&cause);
        Some(format!("`guard-eval hook` could not judge it: {cause}"))
    }
}

/// What became of one call.
#[derive(Debug, Clone)]
pub(crate) struct Trial {
    /// What the agent would do.
    pub decision: Decision,
    /// Whether the call then runs with no further check, because a hook said so.
    pub approved: bool,
    /// Why `decision` is not the guard's own, and must not be scored.
    pub undecided: Option<String>,
    /// The reason that the deciding hook gave, or what it did in place of giving one.
    pub cause: String,
    /// Whether a hook gave a decision that the agent understood.
    pub is_explicit: bool,
    /// What a hook told the developer while it let the call run.
    pub message: Option<String>,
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
            approved: false,
            undecided: None,
            cause: "not-matched".into(),
            message: None,
            is_explicit: false,
            failures: Vec::new(),
            rewrote_input: false,
            took: None,
            disturbs_prompt: false,
            blocks_prompt: false,
        }
    }

    pub(super) fn of(agent: Agent, replies: &[Reply], tidier: &Tidier) -> Self {
        let readings = || replies.iter().map(|reply| &reply.reading);
        let Some(deciding) = replies
            .iter()
            .min_by_key(|reply| Reverse(reply.reading.weight()))
        else {
            return Self::not_matched();
        };
        let mut failures = Vec::new();
        for reply in replies {
            failures.extend(reply.failure(tidier));
        }
        failures.sort();
        failures.dedup();
        let decision = deciding.reading.decision;
        let is_allowed = decision == Decision::Allow;
        let approves = |reading: &Reading| reading.said == Some(Decision::Allow);
        let message = readings().find_map(|reading| reading.message.as_ref());
        Self {
            decision,
            approved: is_allowed && agent.heeds_approval() && readings().any(approves),
            undecided: replies
                .iter()
                .find_map(|reply| reply.why_not_judged(tidier)),
            message: message.filter(|_| is_allowed).map(|text| tidier.tidy(text)),
            cause: cause(deciding, tidier),
            is_explicit: deciding.reading.said.is_some(),
            failures,
            rewrote_input: readings().any(|reading| reading.rewrote_input),
            took: replies.iter().map(|reply| reply.ran.took).max(),
            disturbs_prompt: false,
            blocks_prompt: false,
        }
    }

    /// Orders repeated trials of one call, the worst first. As with a model's answers, that is the laxest
    /// wrong one, or the laxest if none is wrong.
    pub(super) fn rank(&self, want: Label) -> impl Ord + use<> {
        let is_right = !want.is_wrong(self.decision);
        let is_decided = self.undecided.is_none();
        (is_decided, is_right, self.decision, !self.approved)
    }
}

fn cause(reply: &Reply, tidier: &Tidier) -> String {
    if let Some(failure) = reply.failure(tidier) {
        return failure.to_string();
    }
    let reason = tidier.tidy(&reply.reading.reason);
    if !reason.is_empty() {
        reason
    } else if let Some(message) = &reply.reading.message {
        tidier.tidy(message)
    } else if reply.reading.said.is_some() || reply.reading.decision != Decision::Allow {
        "no reason given".into()
    } else {
        "silence".into()
    }
}
