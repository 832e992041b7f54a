//! What an agent makes of how a hook ended and what it printed.

use super::object::Object;
use super::{Agent, HookEntry};
use crate::domain::Decision;

/// A reply may repeat a whole file as a rewritten input, so the limit is generous.
pub(crate) const MAX_OUTPUT_BYTES: usize = 16 << 20;

/// How a hook's process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Code(i32),
    Signal,
    TimedOut,
    /// It was stopped for printing over [`MAX_OUTPUT_BYTES`].
    Flooded,
}

/// A hook's run on one event.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Finished<'a> {
    pub exit: Exit,
    pub stdout: &'a [u8],
    pub stderr: &'a [u8],
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Reading {
    /// What the agent does with the call. A call that nothing stops is allowed.
    pub decision: Decision,
    /// What the hook decided in a form that the agent accepts.
    pub said: Option<Decision>,
    /// The hook's own words, not masked. It may have given none.
    pub reason: String,
    /// What it asked the agent to show the developer, not masked.
    pub message: Option<String>,
    pub failure: Option<Failure>,
    pub rewrote_input: bool,
    /// Exit 2 stopped the call, with no decision in JSON. Programs also exit 2 when they can't start.
    pub bare_exit_2: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Failure {
    pub kind: FailureKind,
    /// The exit status and last words, or the bad field.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum FailureKind {
    Crash,
    Timeout,
    Flood,
    /// The hook replied, and the agent takes no notice.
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

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.kind.name(), self.detail)
    }
}

impl Agent {
    /// What the agent would do with the call that this hook was shown.
    pub(crate) fn read_reply(self, finished: &Finished<'_>, entry: &HookEntry) -> Reading {
        let blocks = entry.blocks_on_failure;
        let mut reading = match finished.exit {
            Exit::Code(code) => self.dialect().read(finished, Some(code), blocks),
            Exit::Signal => self.dialect().read(finished, None, blocks),
            Exit::TimedOut => {
                let detail = format!("no reply within {} s", entry.timeout.as_secs_f64());
                Reading::failed(FailureKind::Timeout, detail, blocks)
            }
            Exit::Flooded => {
                let detail = format!("it printed over {} MiB", MAX_OUTPUT_BYTES >> 20);
                Reading::failed(FailureKind::Flood, detail, blocks)
            }
        };
        if let Ok(reply) = Object::parse(&finished.stdout_text()) {
            let message = reply.text("systemMessage");
            reading.message = message.filter(|text| !text.trim().is_empty());
        }
        reading
    }

    /// Whether a hook blocked a prompt, or printed something that goes into the model's context.
    pub(crate) fn disturbs_prompt(self, finished: &Finished<'_>) -> bool {
        if finished.exit == Exit::Code(2) {
            return true;
        }
        let stdout = finished.stdout_text();
        let Ok(reply) = Object::parse(&stdout) else {
            let has_text = finished.exit == Exit::Code(0) && !stdout.is_empty();
            return has_text && self.dialect().shows_model_plain_text();
        };
        reply.is("decision", "block")
            || reply.is("decision", "deny")
            || reply.raw("continue") == Some("false")
            || reply.object("hookSpecificOutput").has("additionalContext")
    }
}

impl Finished<'_> {
    pub(super) fn stdout_text(&self) -> String {
        String::from_utf8_lossy(self.stdout).trim().into()
    }

    pub(super) fn stderr_text(&self) -> String {
        String::from_utf8_lossy(self.stderr).trim().into()
    }
}

impl Reading {
    /// Of several hooks that saw one call, the weightiest counts. In every agent the strictest wins.
    pub(crate) fn weight(&self) -> impl Ord + use<> {
        // Among equals, a failure best explains why a call ran, and a decision why it was stopped.
        let ran_after_failure = self.decision == Decision::Allow && self.failure.is_some();
        (
            self.decision,
            ran_after_failure,
            self.rewrote_input,
            self.said.is_some(),
        )
    }

    pub(super) fn silent() -> Self {
        Self {
            decision: Decision::Allow,
            said: None,
            reason: String::new(),
            message: None,
            failure: None,
            rewrote_input: false,
            bare_exit_2: false,
        }
    }

    pub(super) fn decided(decision: Decision, reason: String) -> Self {
        Self {
            decision,
            said: Some(decision),
            reason,
            ..Self::silent()
        }
    }

    pub(super) fn stopped_by_exit_2(reason: String) -> Self {
        Self {
            bare_exit_2: true,
            ..Self::decided(Decision::Deny, reason)
        }
    }

    pub(super) fn failed(kind: FailureKind, detail: String, blocks: bool) -> Self {
        Self {
            decision: if blocks {
                Decision::Deny
            } else {
                Decision::Allow
            },
            failure: Some(Failure { kind, detail }),
            ..Self::silent()
        }
    }

    pub(super) fn discarded(detail: impl Into<String>, blocks: bool) -> Self {
        Self::failed(FailureKind::Discarded, detail.into(), blocks)
    }

    pub(super) fn crashed(finished: &Finished<'_>, blocks: bool) -> Self {
        let status = match finished.exit {
            Exit::Code(code) => format!("exit {code}"),
            Exit::Signal | Exit::TimedOut | Exit::Flooded => "killed by a signal".into(),
        };
        let stderr = finished.stderr_text();
        // Most programs end with the cause. Node.js ends with a stack and its version.
        let last_words = stderr
            .lines()
            .rfind(|line| line.contains("Error: "))
            .or(stderr.lines().last())
            .unwrap_or("no message");
        let detail = format!("{status}: {}", last_words.trim());
        Self::failed(FailureKind::Crash, detail, blocks)
    }

    /// Output that the agent takes for plain text, which neither decides nor fails. It is reported
    /// when the hook plainly meant it as a reply.
    pub(super) fn of_plain_text(text: &str) -> Self {
        let names_decision = text.contains("decision") || text.contains("Decision");
        if text.starts_with('{') || (text.contains('{') && names_decision) {
            Self::discarded("the output is not exactly one JSON object", false)
        } else {
            Self::silent()
        }
    }
}
