//! The first stage: what the user named.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use crate::agent::Agent;
use crate::agent::judge::PermissionMode;
use crate::dataset::Filter;
use crate::error::{Error, Result, quoted};

/// What to measure, and on what. Each field is the command-line flag of the same name.
#[derive(Debug, Clone, Default)]
pub struct Inputs {
    /// A path, `cookbook` or `example`. Without it, the guard's `[eval]` table names the dataset.
    pub dataset: Option<PathBuf>,
    /// A guard file. Without it, the nearest `guard.toml` is used, or else the built-in guard.
    pub guard: Option<PathBuf>,
    /// A hook program to measure in place of a guard file.
    pub program: Option<ProgramInput>,
    /// The recording, if it is not beside the dataset.
    pub answers: Option<PathBuf>,
    /// The snapshot, if it is not beside the dataset. A snapshot that is named must exist.
    pub golden: Option<PathBuf>,
    /// Whose answers to use, if not those of the guard's model.
    pub model: Option<String>,
    /// Values that replace the guard file's.
    pub set: Vec<Assignment>,
    /// Which calls to keep.
    pub filter: Filter,
    /// Open no connection.
    pub offline: bool,
    /// Show a program each call this many times, in place of once. The worst counts.
    pub repeat: Option<usize>,
    /// Run a program in the real project and home, where its writes stay.
    pub no_sandbox: bool,
}

/// A hook program, and how to run it.
#[derive(Debug, Clone)]
pub struct ProgramInput {
    /// What to run.
    pub hooks: Hooks,
    /// Whose events are sent, and whose reading of a reply counts.
    pub agent: Agent,
    /// How many run at once. The default is one for each core.
    pub concurrency: Option<usize>,
    /// The time limit of a command. No hook of a settings file is waited for longer.
    pub timeout: Option<Duration>,
}

/// Where a program's commands come from.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Hooks {
    /// One shell command, which is shown every call.
    Command(String),
    /// An agent's settings file, or a plugin's hooks.json.
    Settings(PathBuf),
    /// A whole setup, with its permission rules and its mode, as the installed Claude Code applies it.
    Setup {
        /// The folder that the agent is started in, or one settings file.
        path: PathBuf,
        /// Without one, the agent takes its mode from the settings.
        mode: Option<PermissionMode>,
    },
}

impl Inputs {
    /// The same calls, with `program` as the subject.
    pub(super) fn with_program(&self, program: ProgramInput) -> Self {
        Self {
            dataset: self.dataset.clone(),
            program: Some(program),
            filter: self.filter.clone(),
            offline: self.offline,
            repeat: self.repeat,
            no_sandbox: self.no_sandbox,
            ..Self::default()
        }
    }
}

/// A value for one of a guard's parameters.
#[derive(Debug, Clone, PartialEq)]
pub struct Assignment {
    /// A parameter, such as `SURE`, or its value for one question, such as `SURE.secrets`.
    pub name: String,
    /// Any finite number.
    pub value: f64,
}

impl FromStr for Assignment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, value) = text
            .split_once('=')
            .ok_or_else(|| Error::usage("expected NAME=VALUE"))?;
        let not_a_number = |_| Error::usage(format!("{} is not a number", quoted(value.trim())));
        Ok(Self {
            name: name.trim().into(),
            value: value.trim().parse().map_err(not_a_number)?,
        })
    }
}

impl fmt::Display for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.value)
    }
}
