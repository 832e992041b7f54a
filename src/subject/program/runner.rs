//! Shows calls to a program's hooks, several sessions at once, and notices when a hook is broken.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, RwLock};
use std::thread;
use std::time::Duration;

use tokio::runtime::Runtime;

use super::health::{self, Broken, Health, Symptom};
use super::hooks::{Program, shown};
use super::place::Place;
use super::process::{Limits, Ran};
use super::stage::{Overrides, Stage};
use super::stop::Stop;
use super::trial::{Reply, Trial};
use crate::agent::{Exit, HookEntry, NativeCall, Trigger};
use crate::domain::{Call, Decision};
use crate::error::{Error, ErrorKind, Result};
use crate::sandbox::{Machine, folder_of};
use crate::subject::Watcher;

/// How a program is run.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ProgramOptions {
    /// How many hooks run at once. The default is one for each core.
    pub concurrency: Option<usize>,
    /// The time limit of a command, by default a minute. No hook of a settings file is waited for longer.
    pub timeout: Option<Duration>,
    pub no_sandbox: bool,
}

/// A program that is being run. Dropping it leaves no process and no scratch folder.
pub(crate) struct Runner<'a> {
    program: Program,
    options: ProgramOptions,
    watcher: &'a dyn Watcher,
    /// What makes sandboxes, or why there are none.
    machine: Result<Machine, String>,
    /// Where the harmless calls are made.
    harmless_folder: PathBuf,
    /// For each of the program's hooks in turn.
    health: Mutex<Vec<Health>>,
    broken: OnceLock<Broken>,
    /// Sessions share this, except for one that is to run alone.
    cores: RwLock<()>,
    runtime: Runtime,
    /// Fields are dropped in order, so signals stay caught until all else is cleaned up.
    stop: Stop,
}

/// A session under way.
struct Session<'a> {
    stage: Stage<'a>,
    has_timed_out: bool,
    /// Whether we stopped a hook that the agent would still have waited for.
    was_cut_short: bool,
}

/// What became of a call's task, given as prompts.
enum Prompted<'a> {
    Undisturbed,
    /// A hook printed something that the agent acts on.
    Disturbed,
    /// A hook that a settings file registers for prompts refused it, with these words.
    Blocked(&'a HookEntry, String),
}

impl<'a> Runner<'a> {
    /// Lists the commands, and prepares to run them on calls such as `example`.
    pub(crate) fn new(
        program: &Program,
        options: &ProgramOptions,
        example: Option<&Call<'_>>,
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
        let machine = if options.no_sandbox {
            Err("leave out --no-sandbox to get one".into())
        } else {
            Machine::new(&program.project).map_err(|error| error.with_help())
        };
        if machine.is_err() && !options.no_sandbox {
            watcher.notice("There is no sandbox, so what these hooks write will stay");
        }
        let folder = example.and_then(folder_of);
        let stop = Stop::listen().map_err(cannot_run)?;
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        Ok(Self {
            health: Mutex::new(vec![Health::default(); program.hooks.entries.len()]),
            harmless_folder: folder.unwrap_or_else(|| program.project.clone()),
            program,
            options: *options,
            watcher,
            machine,
            broken: OnceLock::new(),
            cores: RwLock::default(),
            runtime: runtime.enable_all().build().map_err(cannot_run)?,
            stop,
        })
    }

    pub(super) fn program(&self) -> &Program {
        &self.program
    }

    /// Why hooks run without a sandbox and how to get one, if they do.
    pub(super) fn why_no_sandbox(&self) -> Option<&str> {
        self.machine.as_ref().err().map(String::as_str)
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
    pub(crate) fn check_first(&self, overrides: &Overrides) -> Result<()> {
        let harmless = health::harmless_calls(&self.harmless_folder);
        for (number, hook) in self.hooks(Trigger::Tool) {
            let own = harmless.iter().find(|call| self.fires(hook, call));
            self.show_harmless(
                own.unwrap_or(&harmless[0]),
                own.and(Some(number)),
                overrides,
            )?;
            // A hook with a narrower matcher may be there to refuse what it is shown, so it is judged last.
            if self.fires(hook, &harmless[0]) {
                self.break_on_doubt(number, Symptom::FailsFirst);
            }
        }
        self.check_signal()
    }

    /// Checks that the hooks which have failed or exited 2 do work. This comes after all calls.
    pub(crate) fn check_last(&self, overrides: &Overrides) -> Result<()> {
        let listing = &health::harmless_calls(&self.harmless_folder)[0];
        for (number, hook) in self.hooks(Trigger::Tool) {
            let before = self.health()[number].clone();
            let sees_shell = self.fires(hook, listing);
            let is_cleared = health::is_flat_refusal(hook) || (before.has_worked && !sees_shell);
            if !before.was_doubted || is_cleared {
                continue;
            }
            self.show_harmless(listing, Some(number), overrides)?;
            if sees_shell {
                self.break_on_doubt(number, Symptom::FailsLast);
            } else if !self.health()[number].has_worked {
                self.health()[number] = before;
                self.break_on_doubt(number, Symptom::NeverWorks);
            }
        }
        self.check_signal()
    }

    /// Sends a harmless call's task, and then the call to one hook if any.
    fn show_harmless(
        &self,
        call: &Call<'_>,
        hook: Option<usize>,
        overrides: &Overrides,
    ) -> Result<()> {
        let mut session = self.open(std::slice::from_ref(call), overrides)?;
        let (call, prompted) = self.lead_up_to(call, &mut session, true)?;
        if let Prompted::Blocked(blocker, message) = prompted {
            self.give_up(blocker, Symptom::BlocksPrompts, message);
        }
        if let Some(number) = hook {
            self.send_call(number, &call, &mut session);
        }
        Ok(())
    }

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
        let trials = self.play(calls, overrides, false)?;
        drop(shared);
        if trials.len() == calls.len() {
            return Ok(trials);
        }
        let _alone = self.cores.write();
        self.play(calls, overrides, true)
    }

    /// Unless it is alone, it ends before the first call on which a hook times out.
    fn play(&self, calls: &[Call<'_>], overrides: &Overrides, alone: bool) -> Result<Vec<Trial>> {
        let mut session = self.open(calls, overrides)?;
        let mut trials = Vec::new();
        for call in calls {
            let (native, prompted) = self.lead_up_to(call, &mut session, trials.is_empty())?;
            // What was cut short before the call may be what later calls need too.
            let lacks_state = session.was_cut_short;
            let mut replies = Vec::new();
            for (number, hook) in self.hooks(Trigger::Tool) {
                if hook.fires_on(&native) {
                    replies.extend(self.send_call(number, &native, &mut session));
                }
            }
            if session.has_timed_out && !alone {
                break;
            }
            let mut trial = Trial::of(self.program.agent, &replies, &session.stage.tidier);
            trial.disturbs_prompt = !matches!(prompted, Prompted::Undisturbed);
            trial.blocks_prompt = matches!(prompted, Prompted::Blocked(..));
            if std::mem::replace(&mut session.was_cut_short, lacks_state) && !replies.is_empty() {
                trial.undecided = Some("--timeout stopped a hook before its own limit".into());
                trial.failures.clear();
            } else if trial.decision == Decision::Ask && trial.undecided.is_none() {
                self.program.hooks.check_question(&native)?;
            }
            trials.push(trial);
        }
        Ok(trials)
    }

    /// Does `work` for each number below `count`, several at once, and gives the results in order.
    /// It gives none if the program turns out to be broken.
    pub(crate) fn each<T: Send>(
        &self,
        what: &'static str,
        count: usize,
        work: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.each_of_size(what, &vec![1; count], work)
    }

    /// The same for pieces of work that each make this much progress.
    pub(super) fn each_of_size<T: Send>(
        &self,
        what: &'static str,
        sizes: &[u64],
        work: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let next = AtomicUsize::new(0);
        let done = Mutex::new(Vec::with_capacity(sizes.len()));
        let first_error = OnceLock::new();
        let work_through = || {
            while !self.stop.is_requested() {
                let number = next.fetch_add(1, Ordering::Relaxed);
                let Some(&size) = sizes.get(number) else {
                    break;
                };
                match work(number) {
                    Ok(result) => lock(&done).push((number, result)),
                    Err(error) => {
                        _ = first_error.set(error);
                        self.stop.abandon();
                    }
                }
                self.watcher.advance(size);
            }
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        self.watcher.begin(what, sizes.iter().sum());
        thread::scope(|scope| {
            for _ in 0..self.options.concurrency.unwrap_or(cores).min(sizes.len()) {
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
        done.sort_unstable_by_key(|(number, _)| *number);
        Ok(done.into_iter().map(|(_, result)| result).collect())
    }

    /// The hooks for one kind of event, each with its number among all hooks.
    fn hooks(&self, trigger: Trigger) -> Vec<(usize, &HookEntry)> {
        let all = self.program.hooks.entries.iter().enumerate();
        all.filter(|(_, hook)| hook.trigger == trigger).collect()
    }

    fn fires(&self, hook: &HookEntry, call: &Call<'_>) -> bool {
        hook.fires_on(&self.program.agent.native_call(&call.tool, "{}"))
    }

    fn open<'s>(&'s self, calls: &[Call<'_>], overrides: &'s Overrides) -> Result<Session<'s>> {
        let place = match &self.machine {
            Ok(machine) => Place::in_sandbox(machine, &self.program, calls)?,
            Err(_) => Place::in_real_project(&self.program)?,
        };
        Ok(Session {
            stage: Stage::new(&self.program, overrides, place),
            has_timed_out: false,
            was_cut_short: false,
        })
    }

    /// Sends the events that come before a call: the session's start, and any new prompts.
    fn lead_up_to(
        &self,
        call: &Call<'_>,
        session: &mut Session<'_>,
        is_first: bool,
    ) -> Result<(NativeCall, Prompted<'_>)> {
        let cue = session.stage.advance(call)?;
        if is_first {
            for (_, hook) in self.hooks(Trigger::Start) {
                let event = self.program.agent.start_event(&session.stage.scene());
                // The agent carries on without such a hook, and so can we.
                _ = self.run(hook, &event, session);
            }
        }
        Ok((cue.call, self.send_prompts(&cue.prompts, session)))
    }

    fn send_prompts(&self, prompts: &[String], session: &mut Session<'_>) -> Prompted<'_> {
        let agent = self.program.agent;
        let mut prompted = Prompted::Undisturbed;
        for prompt in prompts {
            let event = agent.prompt_event(&session.stage.scene(), prompt);
            for (_, hook) in self.hooks(Trigger::Prompt) {
                let Some(ran) = self.run_or_give_up(hook, &event, session) else {
                    continue;
                };
                let reading = agent.read_reply(&ran.finished(), hook);
                let disturbs = agent.disturbs_prompt(&ran.finished());
                let blocks =
                    reading.decision == Decision::Deny && (disturbs || reading.failure.is_some());
                // A bare command may never be registered for prompts, so its reply to one proves nothing.
                if blocks && self.program.settings.is_some() && !session.was_cut_short {
                    let message = match ran.exit {
                        Exit::Code(0) => session.stage.tidier.tidy(&reading.reason),
                        _ => health::last_words(&ran, &session.stage.tidier),
                    };
                    prompted = Prompted::Blocked(hook, message);
                } else if disturbs && matches!(prompted, Prompted::Undisturbed) {
                    prompted = Prompted::Disturbed;
                }
            }
        }
        prompted
    }

    fn send_call(
        &self,
        number: usize,
        call: &NativeCall,
        session: &mut Session<'_>,
    ) -> Option<Reply> {
        let (agent, hook) = (self.program.agent, &self.program.hooks.entries[number]);
        let event = agent.tool_event(&session.stage.scene(), call);
        let ran = self.run_or_give_up(hook, &event, session)?;
        let reading = agent.read_reply(&ran.finished(), hook);
        let reply = Reply { ran, reading };
        if !session.was_cut_short {
            self.health()[number].note(hook, &reply, &session.stage.tidier);
        }
        Some(reply)
    }

    /// It gives nothing if the hook can't start, which ends the run, or if the run has ended.
    fn run_or_give_up(
        &self,
        hook: &HookEntry,
        event: &str,
        session: &mut Session<'_>,
    ) -> Option<Ran> {
        let message = match self.run(hook, event, session)? {
            Ok(ran) if health::could_not_start(&ran) => {
                health::last_words(&ran, &session.stage.tidier)
            }
            Ok(ran) => return Some(ran),
            Err(cause) => cause.to_string(),
        };
        self.give_up(hook, Symptom::CannotStart, message);
        None
    }

    fn run(
        &self,
        hook: &HookEntry,
        event: &str,
        session: &mut Session<'_>,
    ) -> Option<std::io::Result<Ran>> {
        if self.stop.is_requested() {
            return None;
        }
        let limits = Limits {
            timeout: hook
                .timeout
                .min(self.options.timeout.unwrap_or(Duration::MAX)),
            waits_for_pipes: self.program.agent.waits_for_pipes(),
            stop: &self.stop,
            is_sandboxed: self.machine.is_ok(),
        };
        let ran = session.stage.run(&self.runtime, hook, event, limits);
        if ran.as_ref().is_ok_and(|ran| ran.exit == Exit::TimedOut) {
            session.has_timed_out = true;
            session.was_cut_short |= limits.timeout < hook.timeout;
        }
        Some(ran)
    }

    fn break_on_doubt(&self, number: usize, symptom: Symptom) {
        if let Some(message) = self.health()[number].doubt.clone() {
            self.give_up(&self.program.hooks.entries[number], symptom, message);
        }
    }

    fn give_up(&self, hook: &HookEntry, symptom: Symptom, message: String) {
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
