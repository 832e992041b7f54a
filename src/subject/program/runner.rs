//! What the sessions of one run share, and how several are run at once.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, RwLock};
use std::thread;
use std::time::Duration;

use tokio::runtime::Runtime;

use super::health::{Broken, Health, Symptom};
use super::hooks::{Program, shown};
use super::stop::Stop;
use crate::agent::{HookEntry, Trigger};
use crate::domain::Call;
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
    pub(super) program: Program,
    pub(super) options: ProgramOptions,
    watcher: &'a dyn Watcher,
    /// What makes sandboxes, or why there are none and how to get one.
    pub(super) machine: Result<Machine, String>,
    /// Where the harmless calls are made.
    pub(super) harmless_folder: PathBuf,
    /// For each of the program's hooks in turn.
    health: Mutex<Vec<Health>>,
    broken: OnceLock<Broken>,
    /// Sessions share this, except for one that is to run alone.
    pub(super) cores: RwLock<()>,
    /// Tasks spawned here make progress while a hook runs.
    pub runtime: Runtime,
    /// Fields are dropped in order, so signals stay caught until all else is cleaned up.
    pub(super) stop: Stop,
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

    /// Why the program is broken, if that is known by now.
    pub(crate) fn broken(&self) -> Option<&Broken> {
        self.broken.get()
    }

    /// Does `work` for each number below `count`, several at once, and gives the results in order.
    /// It gives none if the program turns out to be broken.
    pub(crate) fn each<T: Send + Sync>(
        &self,
        what: &'static str,
        count: usize,
        work: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.each_of_size(what, &vec![1; count], work)
    }

    /// The same for pieces of work that each make this much progress.
    pub(super) fn each_of_size<T: Send + Sync>(
        &self,
        what: &'static str,
        sizes: &[u64],
        work: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let next = AtomicUsize::new(0);
        let done: Vec<OnceLock<Result<T>>> = sizes.iter().map(|_| OnceLock::new()).collect();
        let work_through = || {
            while !self.stop.is_requested() {
                let number = next.fetch_add(1, Ordering::Relaxed);
                let Some(&size) = sizes.get(number) else {
                    break;
                };
                if done[number].get_or_init(|| work(number)).is_err() {
                    self.stop.abandon();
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
        let done = done.into_iter().filter_map(OnceLock::into_inner);
        let mut done: Vec<T> = done.collect::<Result<_>>()?;
        if self.broken().is_some() {
            done.clear();
        }
        Ok(done)
    }

    /// The hooks for one kind of event, each with its number among all hooks.
    pub(super) fn hooks(&self, trigger: Trigger) -> Vec<(usize, &HookEntry)> {
        let all = self.program.hooks.entries.iter().enumerate();
        all.filter(|(_, hook)| hook.trigger == trigger).collect()
    }

    pub(super) fn fires(&self, hook: &HookEntry, call: &Call<'_>) -> bool {
        hook.fires_on(&self.program.agent.native_call(&call.tool, "{}"))
    }

    pub(super) fn give_up(&self, hook: &HookEntry, symptom: Symptom, message: String) {
        _ = self.broken.set(Broken {
            command: shown(hook),
            symptom,
            message,
        });
        self.stop.abandon();
    }

    pub(super) fn health(&self) -> MutexGuard<'_, Vec<Health>> {
        self.health.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn check_signal(&self) -> Result<()> {
        if self.stop.is_signalled() {
            return Err(Error::new(ErrorKind::Interrupted, "interrupted"));
        }
        Ok(())
    }
}

fn cannot_run(cause: std::io::Error) -> Error {
    Error::io(format!("cannot run programs: {cause}")).caused_by(cause)
}
