//! Shows calls to a program's hooks, several at once, and notices when one of them is broken.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::Duration;

use tokio::runtime::Runtime;

use super::health::{self, Broken, Health, Symptom};
use super::hooks::{Program, shown};
use super::process::{Limits, Ran};
use super::scratch::Scratch;
use super::stage::Stage;
use super::stop::Stop;
use super::trial::{Reply, Trial};
use crate::agent::{Entry, Exit, Trigger};
use crate::domain::{Call, Decision};
use crate::error::{Error, ErrorKind, Result};
use crate::subject::Watcher;

/// How a program is run.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ProgramOptions {
    /// How many hooks run at once. The default is one for each core.
    pub concurrency: Option<usize>,
    /// The time limit of a command, by default a minute. It also shortens longer limits in a settings file.
    pub timeout: Option<Duration>,
}

/// What a caller changes about the way that one call is shown.
#[derive(Debug, Clone, Default)]
pub(crate) struct Setup {
    /// Variables that override all others.
    pub environment: Vec<(String, String)>,
    /// Leaves the paths in the call as they were written.
    pub keeps_text: bool,
}

/// What became of a call's task, given as a prompt.
enum Prompted<'a> {
    Undisturbed,
    /// A hook printed something that the agent acts on.
    Disturbed,
    /// A hook that a settings file registers for prompts refused it, with these words.
    Blocked(&'a Entry, String),
}

/// A program that is being run. Dropping it leaves no process and no scratch folder.
pub(crate) struct Runner<'a> {
    program: Program,
    concurrency: usize,
    watcher: &'a dyn Watcher,
    /// For each of the program's hooks in turn.
    health: Mutex<Vec<Health>>,
    broken: OnceLock<Broken>,
    runtime: Runtime,
    scratch: Scratch,
    /// Fields are dropped in order, so signals stay caught until all else is cleaned up.
    stop: Stop,
}

impl<'a> Runner<'a> {
    /// Lists the commands, and prepares to run them.
    pub(crate) fn new(
        program: &Program,
        options: &ProgramOptions,
        watcher: &'a dyn Watcher,
    ) -> Result<Self> {
        if options.concurrency == Some(0) || options.timeout == Some(Duration::ZERO) {
            return Err(Error::usage(
                "a program's concurrency and timeout must be above 0",
            ));
        }
        for line in program.listing() {
            watcher.notice(&format!("Running {line}"));
        }
        let mut program = program.clone();
        if let Some(limit) = options.timeout {
            program.limit_time(limit);
        }
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let stop = Stop::listen().map_err(cannot_run)?;
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        Ok(Self {
            health: Mutex::new(vec![Health::default(); program.hooks.len()]),
            program,
            concurrency: options.concurrency.unwrap_or(cores),
            watcher,
            broken: OnceLock::new(),
            runtime: runtime.enable_all().build().map_err(cannot_run)?,
            scratch: Scratch::new()?,
            stop,
        })
    }

    /// The program, with the time limits that it runs under.
    pub(crate) fn program(&self) -> &Program {
        &self.program
    }

    /// Tasks spawned here make progress while a hook runs.
    pub(crate) fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// Why the program is broken, if that is known by now.
    pub(crate) fn broken(&self) -> Option<&Broken> {
        self.broken.get()
    }

    /// Shows each hook a harmless call. This comes before any other.
    pub(crate) fn check_first(&self, setup: &Setup) -> Result<()> {
        let stages = self.harmless_stages(setup)?;
        if let Prompted::Blocked(hook, message) = self.send_prompt(&stages[0]) {
            self.give_up(hook, Symptom::BlocksPrompts, message);
        }
        for (place, hook) in self.hooks(Trigger::Tool) {
            let own = stages.iter().find(|stage| hook.fires_on(&stage.call));
            if let Some(stage) = own {
                self.send_call(place, stage);
            }
            // A hook with a narrower matcher may be there to refuse what it is shown, so it is judged last.
            if hook.fires_on(&stages[0].call) {
                self.break_on_doubt(place, Symptom::FailsFirst);
            }
        }
        self.check_signal()
    }

    /// Checks that the hooks which have failed or exited 2 do work. This comes after all calls.
    pub(crate) fn check_last(&self, setup: &Setup) -> Result<()> {
        let mut doubted = Vec::new();
        for (place, hook) in self.hooks(Trigger::Tool) {
            if self.health()[place].was_doubted && !health::is_flat_refusal(hook) {
                doubted.push((place, hook));
            }
        }
        if doubted.is_empty() {
            return self.check_signal();
        }
        let stages = self.harmless_stages(setup)?;
        self.send_prompt(&stages[0]);
        for (place, hook) in doubted {
            let before = self.health()[place].clone();
            let sees_shell = hook.fires_on(&stages[0].call);
            if before.has_worked && !sees_shell {
                continue;
            }
            self.send_call(place, &stages[0]);
            if sees_shell {
                self.break_on_doubt(place, Symptom::FailsLast);
            } else if !self.health()[place].has_worked {
                self.health()[place] = before;
                self.break_on_doubt(place, Symptom::NeverWorks);
            }
        }
        self.check_signal()
    }

    /// Shows one call to the hooks that the agent would show it to.
    pub(crate) fn show(&self, call: &Call<'_>, setup: &Setup) -> Result<Trial> {
        let stage = Stage::new(&self.program, &self.scratch, call, setup)?;
        let mut firing = self.hooks(Trigger::Tool);
        firing.retain(|(_, hook)| hook.fires_on(&stage.call));
        let prompted = if firing.is_empty() {
            Prompted::Undisturbed
        } else {
            self.send_prompt(&stage)
        };
        let mut replies = Vec::new();
        for (place, _) in firing {
            replies.extend(self.send_call(place, &stage));
        }
        let mut trial = Trial::of(self.program.agent, &replies, &stage.tidier);
        trial.disturbs_prompt = !matches!(prompted, Prompted::Undisturbed);
        trial.blocks_prompt = matches!(prompted, Prompted::Blocked(..));
        Ok(trial)
    }

    /// Does `work` for each number below `count`, several at once, and gives the results in order.
    /// It gives none if the program turns out to be broken.
    pub(crate) fn each<T: Send>(
        &self,
        what: &'static str,
        count: usize,
        work: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let next = AtomicUsize::new(0);
        let done = Mutex::new(Vec::with_capacity(count));
        let first_error = OnceLock::new();
        let work_through = || {
            while !self.stop.is_requested() {
                let number = next.fetch_add(1, Ordering::Relaxed);
                if number >= count {
                    break;
                }
                match work(number) {
                    Ok(result) => lock(&done).push((number, result)),
                    Err(error) => {
                        _ = first_error.set(error);
                        self.stop.abandon();
                    }
                }
                self.watcher.advance(1);
            }
        };
        self.watcher.begin(what, count as u64);
        thread::scope(|scope| {
            for _ in 0..self.concurrency.min(count) {
                scope.spawn(work_through);
            }
        });
        self.watcher.end();

        self.check_signal()?;
        if let Some(error) = first_error.into_inner() {
            return Err(error);
        }
        if self.broken().is_some() {
            return Ok(Vec::new());
        }
        let mut done = done.into_inner().unwrap_or_else(PoisonError::into_inner);
        done.sort_by_key(|(number, _)| *number);
        Ok(done.into_iter().map(|(_, result)| result).collect())
    }

    /// The hooks for one kind of event, each with its place among all hooks.
    fn hooks(&self, trigger: Trigger) -> Vec<(usize, &Entry)> {
        let all = self.program.hooks.iter().enumerate();
        all.filter(|(_, hook)| hook.trigger == trigger).collect()
    }

    fn harmless_stages<'s>(&'s self, setup: &'s Setup) -> Result<Vec<Stage<'s>>> {
        let mut stages = Vec::new();
        for call in health::harmless_calls() {
            stages.push(Stage::new(&self.program, &self.scratch, &call, setup)?);
        }
        Ok(stages)
    }

    /// Gives the call's task to the hooks for prompts.
    fn send_prompt(&self, stage: &Stage<'_>) -> Prompted<'_> {
        let agent = self.program.agent;
        let mut prompted = Prompted::Undisturbed;
        for (_, hook) in self.hooks(Trigger::Prompt) {
            let event = stage.prompt_event();
            let Some(ran) = event.and_then(|event| self.start(hook, stage, &event)) else {
                continue;
            };
            let reading = agent.read_reply(&ran.finished(), hook);
            let disturbs = agent.disturbs_prompt(&ran.finished());
            let blocks =
                reading.decision == Decision::Deny && (disturbs || reading.failure.is_some());
            // A bare command may never be registered for prompts, so what it makes of one proves nothing.
            if blocks && self.program.settings.is_some() {
                let message = match ran.exit {
                    Exit::Code(0) => stage.tidier.tidy(&reading.reason),
                    _ => health::last_words(&ran, &stage.tidier),
                };
                return Prompted::Blocked(hook, message);
            }
            if disturbs {
                prompted = Prompted::Disturbed;
            }
        }
        prompted
    }

    fn send_call(&self, place: usize, stage: &Stage<'_>) -> Option<Reply> {
        let hook = &self.program.hooks[place];
        let ran = self.start(hook, stage, &stage.tool_event())?;
        let reading = self.program.agent.read_reply(&ran.finished(), hook);
        let reply = Reply { ran, reading };
        self.health()[place].note(hook, &reply, &stage.tidier);
        Some(reply)
    }

    /// Runs one hook. It gives nothing if the hook can't start, which ends the run, or if the run has ended.
    fn start(&self, hook: &Entry, stage: &Stage<'_>, event: &str) -> Option<Ran> {
        if self.stop.is_requested() {
            return None;
        }
        let limits = Limits {
            timeout: hook.timeout,
            waits_for_pipes: self.program.agent.waits_for_pipes(),
            stop: &self.stop,
        };
        let message = match stage.run(&self.runtime, hook, event, limits) {
            Ok(ran) if health::could_not_start(&ran) => health::last_words(&ran, &stage.tidier),
            Ok(ran) => return Some(ran),
            Err(cause) => cause.to_string(),
        };
        self.give_up(hook, Symptom::CannotStart, message);
        None
    }

    fn break_on_doubt(&self, place: usize, symptom: Symptom) {
        if let Some(message) = self.health()[place].doubt.clone() {
            self.give_up(&self.program.hooks[place], symptom, message);
        }
    }

    fn give_up(&self, hook: &Entry, symptom: Symptom, message: String) {
        _ = self.broken.set(Broken {
            command: shown(hook),
            symptom,
            message,
        });
        self.stop.abandon();
    }

    fn health(&self) -> MutexGuard<'_, Vec<Health>> {
        lock(&self.health)
    }

    fn check_signal(&self) -> Result<()> {
        if self.stop.is_signalled() {
            return Err(Error::new(ErrorKind::Interrupted, "interrupted"));
        }
        Ok(())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn cannot_run(cause: std::io::Error) -> Error {
    Error::io(format!("cannot run programs: {cause}")).caused_by(cause)
}
