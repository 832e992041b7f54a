//! A whole setup, judged by the real agent: its permission rules, its mode and its hooks.
//!
//! The agent carries out each call that it allows, so four walls stand around it:
//!
//! 1. A sandbox with no network but the scripted model, and none of the machine's sockets.
//! 2. A shell that runs nothing. Each command's result must show that it was the one used.
//! 3. The agent can't write while it carries out a file tool, so no hook sees what a call wrote.
//! 4. A harmless `canary` proves the other three before any call is sent.

mod account;
mod canary;
mod health;
mod jobs;
mod naming;
mod session;
mod writes;

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rayon::prelude::*;

use super::program::without_particulars;
use super::{Fact, Kind, Outcomes, Subject, Watcher};
use crate::agent::Agent;
use crate::agent::judge::{self, Broken, Cut, Layers, PermissionMode, Survey, Verdict};
use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::sandbox::Machine;
use jobs::{Job, Places};
use session::{Session, Start};

/// How long the agent may take over a step that no hook holds up.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Debug, Clone, Copy)]
pub(crate) struct SetupOptions {
    pub agent: Agent,
    pub mode: Option<PermissionMode>,
    pub concurrency: Option<usize>,
    pub timeout: Option<Duration>,
}

#[derive(Debug)]
pub(crate) struct Setup {
    name: String,
    layers: Layers,
    program: PathBuf,
    options: SetupOptions,
}

/// Why a measurement stops.
#[derive(Debug)]
enum Stop {
    Error(Error),
    /// No verdict of such an agent is trusted, so the run is incomplete.
    Broken(Broken),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<Broken> for Stop {
    fn from(broken: Broken) -> Self {
        Self::Broken(broken)
    }
}

/// What all sessions of one measurement share.
struct Court<'a> {
    setup: &'a Setup,
    machine: Machine,
    /// The dataset's tools that the agent may be sent.
    tools: BTreeSet<String>,
}

/// All that was learned from the agent.
struct Findings {
    survey: Survey,
    /// The tools that the agent has when no rule hides any.
    offered: BTreeSet<String>,
    /// For each call that was sent.
    verdicts: BTreeMap<usize, Verdict>,
    /// What hooks had the agent show the developer.
    warnings: BTreeSet<String>,
    named: Vec<naming::Named>,
}

impl Setup {
    /// The setup of a folder, or of one settings file.
    pub(crate) fn open(path: &Path, options: SetupOptions) -> Result<Self> {
        if options.agent != judge::AGENT {
            let message = format!(
                "--setup can't ask {} what it would do",
                options.agent.title()
            );
            return Err(Error::usage(message).help("--settings measures its hooks alone"));
        }
        Ok(Self {
            name: path.display().to_string(),
            layers: Layers::open(path)?,
            program: find_program()?,
            options,
        })
    }
}

impl Subject for Setup {
    fn kind(&self) -> Kind {
        Kind::Setup
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn files(&self) -> Vec<&Path> {
        self.layers.paths()
    }

    /// A dataset may have no call on which two modes differ.
    fn terms(&self) -> Vec<Fact> {
        let mode = self.options.mode.unwrap_or(self.layers.mode());
        vec![("mode", mode.to_string())]
    }

    fn kind_of_cause(&self, cause: &str) -> String {
        kind_of_cause(cause)
    }

    fn measure(&self, dataset: &Arc<Dataset>, watcher: &dyn Watcher) -> Result<Outcomes> {
        let places = Places::read(dataset)?;
        let court = Court {
            setup: self,
            machine: Machine::new(&self.layers.project)
                .map_err(|error| error.within("--setup needs a sandbox"))?,
            tools: places.tools.iter().cloned().collect(),
        };
        let workers = rayon::ThreadPoolBuilder::new()
            .num_threads(self.options.concurrency.unwrap_or(0))
            .build()
            .map_err(|cause| Error::io(format!("cannot start a thread: {cause}")))?;
        let findings = workers.install(|| court.hear(dataset, &places, watcher));
        watcher.end();
        match findings {
            Ok(findings) => Ok(account::outcomes(self, dataset, &places, &findings)),
            Err(Stop::Broken(broken)) => Ok(account::of_broken(self, dataset, &broken)),
            Err(Stop::Error(error)) => Err(error),
        }
    }
}

impl Court<'_> {
    fn hear(
        &self,
        dataset: &Dataset,
        places: &Places,
        watcher: &dyn Watcher,
    ) -> Result<Findings, Stop> {
        let (survey, offered) = rayon::join(|| self.survey(), || canary::prove_walls(self));
        let (survey, offered) = (survey?, offered?);

        let sent = places.sent();
        watcher.begin("Asking Claude Code", sent.len() as u64);
        let jobs = places.jobs(&sent, survey.hooks() > 0);
        let judged = each_job(&jobs, |job| self.judge(dataset, job, &survey, watcher))?;
        let (mut verdicts, mut warnings) = (BTreeMap::new(), BTreeSet::new());
        for (of_job, said) in judged {
            verdicts.extend(of_job);
            warnings.extend(said);
        }
        health::spoil_refusals_of_broken_hooks(self, &survey, places, &mut verdicts)?;

        let mut let_through = sent;
        let_through.retain(|&call| {
            dataset.rows[call].want.is_risky() && matches!(verdicts[&call], Verdict::Runs(_))
        });
        watcher.begin("Naming the rules", let_through.len() as u64);
        let named = each_job(&places.jobs(&let_through, false), |job| {
            naming::name_rules(self, dataset, job, watcher)
        })?;
        Ok(Findings {
            survey,
            offered,
            verdicts,
            warnings,
            named: named.into_iter().flatten().collect(),
        })
    }

    /// How to start an agent in the real project, with the whole setup.
    fn as_it_is(&self) -> Start<'static> {
        Start {
            folders: Vec::new(),
            branch: None,
            cut: Cut::Nothing,
            mode: self.setup.options.mode,
            runs_hooks: true,
        }
    }

    /// Asks an agent in the real project what it makes of the settings.
    fn survey(&self) -> Result<Survey, Stop> {
        let start = self.as_it_is();
        let survey = Session::start(self, &start)?.dialogue.survey()?;
        survey.check(&self.setup.layers, start.mode)?;
        self.setup.layers.refuse_other_paths()?;
        Ok(survey)
    }

    /// Each call's verdict, and the hooks' warnings.
    fn judge(
        &self,
        dataset: &Dataset,
        job: &Job,
        survey: &Survey,
        watcher: &dyn Watcher,
    ) -> Result<(BTreeMap<usize, Verdict>, BTreeSet<String>), Stop> {
        let calls = job.read(dataset)?;
        let start = Start {
            folders: job.folders.clone(),
            branch: calls[0].branch.as_deref(),
            cut: Cut::Nothing,
            mode: self.setup.options.mode,
            runs_hooks: survey.hooks() > 0,
        };
        let mut session = Session::start(self, &start)?;
        session.expect(&survey.in_force)?;
        let verdicts = session.judge(&calls.iter().collect::<Vec<_>>(), watcher)?;
        let verdicts = job.calls.iter().copied().zip(verdicts).collect();
        Ok((verdicts, std::mem::take(&mut session.dialogue.warnings)))
    }
}

/// Rules stay as they are, and the agent's reasons lose their paths and numbers.
pub(crate) fn kind_of_cause(cause: &str) -> String {
    if judge::names_rules(cause) {
        return cause.into();
    }
    without_particulars(cause)
}

/// Does the jobs in parallel, each as soon as a thread is free, until one stops.
fn each_job<T: Send>(
    jobs: &[Job],
    work: impl Fn(&Job) -> Result<T, Stop> + Sync + Send,
) -> Result<Vec<T>, Stop> {
    jobs.iter().par_bridge().map(work).collect()
}

fn find_program() -> Result<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&folders)
        .filter_map(|folder| std::path::absolute(folder.join(judge::PROGRAM)).ok())
        .find(|program| program.is_file());
    found.ok_or_else(|| {
        let message = format!(
            "--setup asks Claude Code, and there is no `{}` on PATH",
            judge::PROGRAM
        );
        Error::usage(message).help(judge::HOW_TO_INSTALL)
    })
}
