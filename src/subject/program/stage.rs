//! One call's surroundings: its project, session and transcript, and the hooks' processes in them.

use std::path::PathBuf;
use std::{fs, io};

use tokio::process::Command;
use tokio::runtime::Runtime;

use super::Program;
use super::cause::Tidier;
use super::paths::{Moves, Origin};
use super::process::{self, Limits, Ran};
use super::runner::Setup;
use super::scratch::{SESSION_VARIABLES, Scratch, Session};
use super::words::{plain_words, replace_variables};
use crate::agent::{Entry, NativeCall, Scene};
use crate::domain::Call;
use crate::error::Result;
use crate::text::io_error;

/// Git sets these for its own hooks. They would lead a guard's git commands to the user's repository.
const GIT_VARIABLES: [&str; 4] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
];

/// A call as this machine's hooks are shown it.
#[derive(Debug)]
pub(crate) struct Stage<'a> {
    program: &'a Program,
    setup: &'a Setup,
    project: PathBuf,
    session: Session,
    task: Option<String>,
    pub call: NativeCall,
    pub tidier: Tidier,
}

impl<'a> Stage<'a> {
    pub(crate) fn new(
        program: &'a Program,
        scratch: &Scratch,
        call: &Call<'_>,
        setup: &'a Setup,
    ) -> Result<Self> {
        let mut origin = Origin::of(call);
        if setup.keeps_text {
            origin.description = call.project.as_deref().unwrap_or_default().into();
        }
        let project = scratch.project(&origin)?;
        let home = std::env::home_dir();
        let moves = match &origin.folder {
            Some(folder) if !setup.keeps_text => {
                let home = home.as_ref().and_then(|home| home.to_str());
                Moves::from_origin(folder, &project.to_string_lossy(), home)
            }
            _ => Moves::default(),
        };
        let session = scratch.session()?;

        let mut tidier = Tidier::new(home.as_deref());
        tidier.folder(&project, origin.folder.as_deref().unwrap_or("PROJECT"));
        tidier.folder(&session.folder, "$TMPDIR");
        tidier.folder(project.parent().unwrap_or(&project), "SCRATCH");
        tidier.folder(scratch.path(), "SCRATCH");
        for folder in &program.anchors.folders {
            tidier.folder(folder, ".");
        }
        for (_, folder) in &program.anchors.variables {
            tidier.folder(folder, ".");
        }
        tidier.name(&session.id, "SESSION");
        tidier.name(scratch.name(), "SCRATCH");

        let stage = Self {
            program,
            setup,
            project,
            session,
            task: call.stated_task().map(|task| moves.apply(task)),
            call: program
                .agent
                .native_call(&call.tool, &moves.apply_to_json(&call.input)),
            tidier,
        };
        stage.write_transcript()?;
        Ok(stage)
    }

    /// The event that gives the hook the call's task, if it has one.
    pub(crate) fn prompt_event(&self) -> Option<String> {
        let task = self.task.as_deref()?;
        Some(self.program.agent.prompt_event(&self.scene(), task))
    }

    pub(crate) fn tool_event(&self) -> String {
        self.program.agent.tool_event(&self.scene(), &self.call)
    }

    /// Runs one hook on one event. It fails only if no process could be started.
    pub(crate) fn run(
        &self,
        runtime: &Runtime,
        hook: &Entry,
        event: &str,
        limits: Limits<'_>,
    ) -> io::Result<Ran> {
        let start = |program: &str, arguments: &[&str]| {
            process::run(
                runtime,
                self.command(hook, program, arguments),
                event,
                limits,
            )
        };
        if let Some(arguments) = &hook.args {
            let arguments: Vec<String> = arguments.iter().map(|word| self.fill(word)).collect();
            let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
            return start(&self.fill(&hook.command), &arguments);
        }
        // A shell takes as long to start as a small hook does, so a plain command is started directly. If it
        // is a built-in, a script without `#!` or a mistake, the shell then has its say.
        if let Some(words) = plain_words(&hook.command)
            && let Ok(ran) = start(words[0], &words[1..])
        {
            return Ok(ran);
        }
        start(self.program.agent.shell(), &["-c", &hook.command])
    }

    /// Puts the project into a word that no shell will read, as the agent does.
    fn fill(&self, word: &str) -> String {
        replace_variables(word, |name, _| {
            let is_project = self.program.anchors.project_variables.contains(&name);
            is_project.then(|| self.project.display().to_string())
        })
    }

    fn command(&self, hook: &Entry, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.project);
        for name in GIT_VARIABLES {
            command.env_remove(name);
        }
        for (name, value) in self.program.environment.iter().chain(&hook.env) {
            command.env(name, value);
        }
        command.envs(self.program.agent.environment(&self.scene()));
        command.env("PWD", &self.project);
        let plugin_state = self.program.agent.plugin_state_variables();
        for name in SESSION_VARIABLES.iter().chain(plugin_state) {
            command.env(name, &self.session.folder);
        }
        for (name, value) in &self.setup.environment {
            command.env(name, value);
        }
        command
    }

    fn scene(&self) -> Scene<'_> {
        Scene {
            session: &self.session.id,
            project: &self.project,
            cwd: &self.project,
            transcript: &self.session.transcript,
        }
    }

    fn write_transcript(&self) -> Result<()> {
        let agent = self.program.agent;
        let text = agent.transcript_text(&self.scene(), self.task.as_deref(), &self.call);
        let path = &self.session.transcript;
        fs::write(path, text).map_err(|cause| io_error("write", path, cause))
    }
}
