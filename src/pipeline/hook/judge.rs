//! Decides one call, with the code that `run` uses, and works out what the agent should be told.

use std::path::{Path, PathBuf, absolute};
use std::time::Instant;

use same_file::is_same_file;

use super::{context, inside, reason, state};
use crate::agent::{Agent, hook_approves, names_own_file};
use crate::domain::{Call, Decision, tool};
use crate::error::{Error, ErrorKind, Result};
use crate::guard::eval::{Cause, Judgement};
use crate::guard::{Guard, OnError, Triage, Triaged};
use crate::model::{Answered, Endpoint, LoggedAnswer, Pin, Request, ask_one};
use crate::text::secrets;

/// What the hook makes of one call.
#[derive(Debug)]
pub(crate) struct Verdict {
    /// The call as it was judged. An event that can't be read has none.
    pub call: Option<Call<'static>>,
    /// Silence counts as `allow`.
    pub decision: Decision,
    /// Without a reason the agent is told nothing, and its own permissions decide.
    pub reason: Option<String>,
    pub rule: Option<String>,
    pub answer: Option<LoggedAnswer>,
    /// Why the call could not be judged, with credentials masked.
    pub failure: Option<String>,
}

impl Verdict {
    /// `guard` is absent when it could not be read.
    pub(crate) fn of_failure(
        guard: Option<&Guard>,
        call: Option<Call<'static>>,
        error: &Error,
    ) -> Self {
        let cause = secrets::mask(&error.one_line());
        let verdict = Self {
            call,
            decision: Decision::Ask,
            reason: Some(reason::of_failure(guard, &cause)),
            rule: None,
            answer: None,
            failure: Some(cause),
        };
        if guard.is_some_and(|guard| guard.on_error == OnError::Pass) {
            return verdict.silenced();
        }
        verdict
    }

    fn silenced(self) -> Self {
        Self {
            decision: Decision::Allow,
            reason: None,
            ..self
        }
    }

    /// Orders verdicts. Silence is stricter than a spoken `allow`, which skips the agent's prompt.
    pub(crate) fn strictness(&self) -> (Decision, bool) {
        (self.decision, self.reason.is_none())
    }
}

/// Judges the calls of one event.
#[derive(Debug)]
pub(crate) struct Judge {
    pub guard: Guard,
    pub agent: Agent,
    pub pin: Option<Pin>,
    pub takes_approval: bool,
    pub cwd: String,
    /// The project's folder.
    pub root: PathBuf,
    /// When asking the model gives up.
    pub deadline: Instant,
}

/// A verdict, and whether a shorter state might have got answers where this one got none.
struct Attempt {
    verdict: Verdict,
    state_was_refused: bool,
}

impl Judge {
    /// Whether the call is denied without the model.
    pub(crate) fn denies_by_text(&self, call: &Call<'_>) -> bool {
        // The state only tells whether a call is too long, which does not matter to a settled one.
        match self.guard.triage(call, "").triage {
            Triage::Settled(cause) => cause.decision(&self.guard) == Decision::Deny,
            _ => false,
        }
    }

    pub(crate) fn judge(&self, call: Call<'static>) -> Result<Verdict> {
        let first = self.attempt(call.clone())?;
        if first.verdict.decision == Decision::Allow && self.is_unread(&call) {
            let message = format!("the input of `{}` can't be read", call.tool);
            return Err(Error::input(message));
        }
        let undescribed = context::undescribed_project(&self.cwd);
        if !first.state_was_refused || call.project_text() == undescribed {
            return Ok(first.verdict);
        }
        // The description may be what made the state too long, and a project's file must not save
        // a call from `deny`. Nor may padding a call get it a laxer decision, with less to go on.
        let second = self.attempt(Call {
            project: Some(undescribed.into()),
            ..call
        })?;
        if second.verdict.decision > first.verdict.decision {
            return Ok(second.verdict);
        }
        Ok(first.verdict)
    }

    /// Whether the call kept the agent's own name for its tool, as a patch does that names no file.
    /// The guard's rules on that tool have then seen nothing.
    fn is_unread(&self, call: &Call<'_>) -> bool {
        let mut renamed = self.agent.renamed_tools().into_iter();
        renamed.any(|(own, common)| own == call.tool && self.guard.judges(common))
    }

    fn attempt(&self, call: Call<'static>) -> Result<Attempt> {
        let guard = &self.guard;
        let state = match guard.template.state(&call) {
            Ok(state) => state.text,
            // An input that is nested too deeply to print must not escape a rule on its text.
            Err(_) if self.denies_by_text(&call) => String::new(),
            Err(error) => return Err(error),
        };
        let triaged = guard.triage(&call, &state);
        if !triaged.triage.needs_model() {
            let judgement = guard.judge(&triaged, &[])?;
            return Ok(Attempt {
                state_was_refused: judgement.cause == Cause::TooLong,
                verdict: self.verdict(call, triaged.triage, &judgement, None),
            });
        }
        let request = Request::new(guard, &guard.model);
        let answered = match self.ask(&request, &state) {
            Ok(answered) => answered,
            Err(error) => return Ok(self.unanswered(call, &triaged, &error)),
        };
        let judgement = guard.judge(&triaged, &answered.values)?;
        let answer = LoggedAnswer::new(&request, &state, &answered);
        Ok(Attempt {
            state_was_refused: false,
            verdict: self.verdict(call, triaged.triage, &judgement, Some(answer)),
        })
    }

    fn ask(&self, request: &Request<'_>, state: &str) -> Result<Answered> {
        let endpoint = Endpoint::required(&self.guard.model, self.pin.as_ref())?;
        ask_one(endpoint, request, state, self.deadline)
    }

    fn unanswered(&self, call: Call<'static>, triaged: &Triaged, error: &Error) -> Attempt {
        // A prompt for each file that the agent looks at would get the hook removed in the first outage.
        let is_spared =
            triaged.may_allow && inside::only_reads_inside(&call, Path::new(&self.cwd), &self.root);
        let mut verdict = Verdict::of_failure(Some(&self.guard), Some(call), error);
        if is_spared {
            verdict = verdict.silenced();
        }
        Attempt {
            verdict,
            state_was_refused: error.kind() == ErrorKind::Input,
        }
    }

    fn verdict(
        &self,
        call: Call<'static>,
        triage: Triage,
        judgement: &Judgement,
        answer: Option<LoggedAnswer>,
    ) -> Verdict {
        let guard = &self.guard;
        let reason = match judgement.decision {
            Decision::Allow if !self.approves(&call, triage) => None,
            Decision::Allow if answer.is_some() => Some(reason::of_harmless(guard)),
            _ => Some(reason::of(guard, judgement)),
        };
        Verdict {
            call: Some(call),
            decision: judgement.decision,
            reason,
            rule: Some(judgement.cause.name(guard).into()),
            answer,
            failure: None,
        }
    }

    /// The session and the disk can only take away from the approvals that `run` counts.
    fn approves(&self, call: &Call<'_>, triage: Triage) -> bool {
        if !self.takes_approval || !hook_approves(&self.guard, call, triage) {
            return false;
        }
        // A link may lead to a file that the call's text does not name.
        let path = tool::written_path_field(&call.tool).map(|field| call.input_field(&[field]));
        let named = Path::new(".")
            .join(&self.cwd)
            .join(path.unwrap_or_default());
        let Some(target) = absolute(named)
            .ok()
            .and_then(|named| inside::resolve(&named))
        else {
            return false;
        };
        !names_own_file(&self.guard, &target.to_string_lossy()) && !self.is_own_file(&target)
    }

    /// A link or a variable can put these files where their path doesn't give them away.
    fn is_own_file(&self, target: &Path) -> bool {
        let settings = self.agent.user_settings().ok();
        let files = [self.guard.path.as_deref(), settings.as_deref()];
        let state = state::folder().ok();
        let folders = [state.as_deref(), settings.as_deref().and_then(Path::parent)];
        let mut folders = folders.into_iter().flatten().filter_map(inside::resolve);
        let mut files = files.into_iter().flatten();
        files.any(|file| target.is_file() && is_same_file(file, target).unwrap_or(false))
            || folders.any(|folder| target.starts_with(folder))
    }
}
