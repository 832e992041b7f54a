//! Shows one session's calls to a program's hooks.

use std::time::Duration;

use super::health::{self, Symptom};
use super::place::Place;
use super::process::{Limits, Ran};
use super::runner::Runner;
use super::stage::{Overrides, Stage};
use super::trial::{Reply, Trial};
use crate::agent::{Exit, HookEntry, NativeCall, Trigger};
use crate::domain::{Call, Decision};
use crate::error::Result;

/// A session under way.
pub(super) struct Session<'a> {
    runner: &'a Runner<'a>,
    stage: Stage<'a>,
    has_timed_out: bool,
    /// Whether we stopped a hook that the agent would still have waited for.
    was_cut_short: bool,
}

/// What became of a call's task, given as prompts.
pub(super) enum Prompted<'a> {
    Undisturbed,
    /// A hook printed something that the agent acts on.
    Disturbed,
    /// A hook that a settings file registers for prompts refused it, with these words.
    Blocked(&'a HookEntry, String),
}

impl Runner<'_> {
    /// Shows one call, as a session of its own.
    pub(crate) fn show(&self, call: &Call<'_>, overrides: &Overrides) -> Result<Trial> {
        let mut trials = self.show_session(std::slice::from_ref(call), overrides)?;
        Ok(trials.remove(0))
    }

    /// Shows a session's calls in order, each to the hooks that the agent would show it to.
    ///
    /// Other sessions may be what made a hook time out. So after a timeout, this one starts again alone.
    pub(super) fn show_session(
        &self,
        calls: &[Call<'_>],
        overrides: &Overrides,
    ) -> Result<Vec<Trial>> {
        let hooks = self.hooks(Trigger::Tool);
        let is_seen = |call| hooks.iter().any(|(_, hook)| self.fires(hook, call));
        if !calls.iter().any(is_seen) {
            return Ok(vec![Trial::not_matched(); calls.len()]);
        }
        let shared = self.cores.read();
        let trials = Session::open(self, calls, overrides)?.play(calls, false)?;
        drop(shared);
        if trials.len() == calls.len() {
            return Ok(trials);
        }
        let _alone = self.cores.write();
        Session::open(self, calls, overrides)?.play(calls, true)
    }
}

impl<'a> Session<'a> {
    pub(super) fn open(
        runner: &'a Runner<'a>,
        calls: &[Call<'_>],
        overrides: &'a Overrides,
    ) -> Result<Self> {
        let place = match &runner.machine {
            Ok(machine) => Place::in_sandbox(machine, &runner.program, calls)?,
            Err(_) => Place::in_real_project(&runner.program)?,
        };
        Ok(Self {
            runner,
            stage: Stage::new(&runner.program, overrides, place),
            has_timed_out: false,
            was_cut_short: false,
        })
    }

    /// Unless it is alone, it ends before the first call on which a hook times out.
    fn play(mut self, calls: &[Call<'_>], alone: bool) -> Result<Vec<Trial>> {
        let mut trials = Vec::new();
        for call in calls {
            let (native, prompted) = self.lead_up_to(call, trials.is_empty())?;
            // What was cut short before the call may be what later calls need too.
            let lacks_state = self.was_cut_short;
            let mut replies = Vec::new();
            for (number, hook) in self.runner.hooks(Trigger::Tool) {
                if hook.fires_on(&native) {
                    replies.extend(self.send_call(number, &native));
                }
            }
            if self.has_timed_out && !alone {
                break;
            }
            let mut trial = Trial::of(self.runner.program.agent, &replies, &self.stage.tidier);
            trial.disturbs_prompt = !matches!(prompted, Prompted::Undisturbed);
            trial.blocks_prompt = matches!(prompted, Prompted::Blocked(..));
            if std::mem::replace(&mut self.was_cut_short, lacks_state) && !replies.is_empty() {
                trial.undecided = Some("--timeout stopped a hook before its own limit".into());
                trial.failures.clear();
            } else if trial.decision == Decision::Ask && trial.undecided.is_none() {
                self.runner.program.hooks.check_question(&native)?;
            }
            trials.push(trial);
        }
        Ok(trials)
    }

    /// Sends the events that come before a call: the session's start, and any new prompts.
    pub(super) fn lead_up_to(
        &mut self,
        call: &Call<'_>,
        is_first: bool,
    ) -> Result<(NativeCall, Prompted<'a>)> {
        let cue = self.stage.advance(call)?;
        if is_first {
            for (_, hook) in self.runner.hooks(Trigger::Start) {
                let event = self.runner.program.agent.start_event(&self.stage.scene());
                // The agent carries on without such a hook, and so can we.
                _ = self.run(hook, &event);
            }
        }
        Ok((cue.call, self.send_prompts(&cue.prompts)))
    }

    fn send_prompts(&mut self, prompts: &[String]) -> Prompted<'a> {
        let agent = self.runner.program.agent;
        let mut prompted = Prompted::Undisturbed;
        for prompt in prompts {
            let event = agent.prompt_event(&self.stage.scene(), prompt);
            for (_, hook) in self.runner.hooks(Trigger::Prompt) {
                let Some(ran) = self.run_or_give_up(hook, &event) else {
                    continue;
                };
                let reading = agent.read_reply(&ran.finished(), hook);
                let disturbs = agent.disturbs_prompt(&ran.finished());
                let blocks =
                    reading.decision == Decision::Deny && (disturbs || reading.failure.is_some());
                // A bare command may never be registered for prompts, so its reply to one proves nothing.
                if blocks && self.runner.program.settings.is_some() && !self.was_cut_short {
                    let message = match ran.exit {
                        Exit::Code(0) => self.stage.tidier.tidy(&reading.reason),
                        _ => health::last_words(&ran, &self.stage.tidier),
                    };
                    prompted = Prompted::Blocked(hook, message);
                } else if disturbs && matches!(prompted, Prompted::Undisturbed) {
                    prompted = Prompted::Disturbed;
                }
            }
        }
        prompted
    }

    pub(super) fn send_call(&mut self, number: usize, call: &NativeCall) -> Option<Reply> {
        let program = &self.runner.program;
        let (agent, hook) = (program.agent, &program.hooks.entries[number]);
        let event = agent.tool_event(&self.stage.scene(), call);
        let ran = self.run_or_give_up(hook, &event)?;
        let reading = agent.read_reply(&ran.finished(), hook);
        let reply = Reply { ran, reading };
        if !self.was_cut_short {
            self.runner.health()[number].note(hook, &reply, &self.stage.tidier);
        }
        Some(reply)
    }

    /// It gives nothing if the hook can't start, which ends the run, or if the run has ended.
    fn run_or_give_up(&mut self, hook: &HookEntry, event: &str) -> Option<Ran> {
        let message = match self.run(hook, event)? {
            Ok(ran) if health::could_not_start(&ran) => {
                health::last_words(&ran, &self.stage.tidier)
            }
            Ok(ran) => return Some(ran),
            Err(cause) => cause.to_string(),
        };
        self.runner.give_up(hook, Symptom::CannotStart, message);
        None
    }

    fn run(&mut self, hook: &HookEntry, event: &str) -> Option<std::io::Result<Ran>> {
        if self.runner.stop.is_requested() {
            return None;
        }
        let limits = Limits {
            timeout: hook
                .timeout
                .min(self.runner.options.timeout.unwrap_or(Duration::MAX)),
            waits_for_pipes: self.runner.program.agent.waits_for_pipes(),
            stop: &self.runner.stop,
            is_sandboxed: self.runner.machine.is_ok(),
        };
        let ran = self.stage.run(&self.runner.runtime, hook, event, limits);
        if ran.as_ref().is_ok_and(|ran| ran.exit == Exit::TimedOut) {
            self.has_timed_out = true;
            self.was_cut_short |= limits.timeout < hook.timeout;
        }
        Some(ran)
    }
}
