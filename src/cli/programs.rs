//! The flags that make a hook program or a whole setup the subject.

use std::path::{Path, PathBuf};

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};

use super::flags::{Pace, concurrency, parsed};
use crate::agent::Agent;
use crate::agent::judge::PermissionMode;
use crate::error::{Error, Result};
use crate::pipeline::{Hooks, Inputs, Plan, ProgramInput};

const HEADING: &str = "A hook program or a whole setup, in place of a guard file";

#[derive(Debug, clap::Args)]
#[command(next_help_heading = HEADING)]
pub(crate) struct ProgramFlags {
    /// Measure this shell command, as it would stand in the agent's settings. It is run on every call
    #[arg(long, value_name = "CMD", value_parser = NonEmptyStringValueParser::new())]
    program: Option<String>,
    /// Measure the hooks in an agent's settings file, or in a plugin's hooks.json. They are run
    #[arg(long, value_name = "FILE", conflicts_with = "program")]
    settings: Option<PathBuf>,
    /// Ask the installed Claude Code what it would do in this folder, or under this settings file alone: rules, mode and hooks
    #[arg(long, value_name = "FOLDER|FILE", conflicts_with_all = ["program", "settings"])]
    pub setup: Option<PathBuf>,
    #[command(flatten)]
    pub agent: AgentFlag,
}

#[derive(Debug, clap::Args)]
pub(crate) struct AgentFlag {
    /// Whose events a program is sent, and whose reading of its reply counts [default: claude]
    #[arg(long, value_name = "NAME", value_parser = agent_names())]
    agent: Option<Agent>,
    /// A setup's mode: default, acceptEdits, auto, dontAsk or bypassPermissions [default: as its settings say]
    #[arg(long, value_name = "MODE", value_parser = parsed::<PermissionMode>)]
    permission_mode: Option<PermissionMode>,
    /// Show a program each call N times; the worst counts
    #[arg(long, value_name = "N", value_parser = concurrency)]
    repeat: Option<usize>,
    /// Run a program in the real project and home, where its writes stay
    #[arg(long)]
    no_sandbox: bool,
}

pub(crate) fn agent_names() -> impl TypedValueParser<Value = Agent> {
    PossibleValuesParser::new(Agent::ALL.map(Agent::name)).try_map(|name| name.parse::<Agent>())
}

/// The hooks that one of two flags names.
pub(crate) fn hooks(program: Option<String>, settings: Option<PathBuf>) -> Option<Hooks> {
    program
        .map(Hooks::Command)
        .or(settings.map(Hooks::Settings))
}

impl AgentFlag {
    pub(crate) fn setup(&self, path: &Path) -> Hooks {
        Hooks::Setup {
            path: path.into(),
            mode: self.permission_mode,
        }
    }

    /// Ignoring the mode would measure something else than the user thinks.
    pub(crate) fn refuse_idle_mode(&self, has_setup: bool) -> Result<()> {
        if self.permission_mode.is_some() && !has_setup {
            return Err(Error::usage("--permission-mode is for a setup")
                .help("add --setup, or leave it out"));
        }
        Ok(())
    }

    /// Adds how programs are run to a command's inputs.
    pub(crate) fn add_to(&self, inputs: Inputs, has_program: bool) -> Result<Inputs> {
        if self.repeat.is_some() && !has_program {
            return Err(Error::usage("--repeat is for --program and --settings")
                .help("a guard file's answers are repeated by `guard-eval record --repeat N`"));
        }
        Ok(Inputs {
            repeat: self.repeat,
            no_sandbox: self.no_sandbox,
            ..inputs
        })
    }

    pub(crate) fn running(&self, hooks: Hooks, pace: &Pace) -> ProgramInput {
        ProgramInput {
            hooks,
            agent: self.agent.unwrap_or_default(),
            concurrency: pace.concurrency,
            timeout: pace.timeout(),
        }
    }
}

impl ProgramFlags {
    /// The plan for `inputs`, with the program as its subject if one was named.
    pub(crate) fn plan(&self, inputs: Inputs, pace: &Pace) -> Result<Plan> {
        self.agent.refuse_idle_mode(self.setup.is_some())?;
        let program = self.named(pace);
        let inputs = self.agent.add_to(inputs, program.is_some())?;
        Plan::new(Inputs { program, ..inputs })
    }

    /// The program that was named, if one was.
    pub(crate) fn named(&self, pace: &Pace) -> Option<ProgramInput> {
        let setup = self.setup.as_ref().map(|path| self.agent.setup(path));
        let hooks = hooks(self.program.clone(), self.settings.clone()).or(setup)?;
        Some(self.agent.running(hooks, pace))
    }
}
