//! One session as its hooks see it: its events, its transcript and their environment.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use tokio::runtime::Runtime;

use super::Program;
use super::cause::Tidier;
use super::health::could_not_start;
use super::paths::{replace_folder, replace_folder_in_json};
use super::place::Place;
use super::process::{self, Limits, Ran};
use crate::agent::{DESCRIPTION_FILE, HookEntry, NativeCall, Scene};
use crate::domain::Call;
use crate::error::Result;
use crate::sandbox::folder_of;
use crate::text::io_error;

/// A task is the session's latest prompts, with this between them.
const BETWEEN_PROMPTS: &str = " / ";

/// What a caller changes about the way that calls are shown.
#[derive(Debug, Clone, Default)]
pub(crate) struct Overrides {
    /// Variables that override all others.
    pub environment: Vec<(String, String)>,
    /// The hook's state must be the dataset's to the letter, and must not be kept in the user's home.
    pub is_replay: bool,
}

#[derive(Debug)]
pub(super) struct Stage<'a> {
    program: &'a Program,
    overrides: &'a Overrides,
    place: Place<'a>,
    session: String,
    transcript: PathBuf,
    pub tidier: Tidier,
    /// How many tasks and calls there have been, the present ones included.
    turns: usize,
    calls: usize,
    task: String,
    branch: Option<String>,
    description: String,
    /// The present call's folder, as its events name it.
    cwd: PathBuf,
}

/// What the hooks are to be sent for one call.
#[derive(Debug)]
pub(super) struct Cue {
    /// Those of the task's prompts that the session has not had yet.
    pub prompts: Vec<String>,
    pub call: NativeCall,
}

impl<'a> Stage<'a> {
    pub(super) fn new(program: &'a Program, overrides: &'a Overrides, place: Place<'a>) -> Self {
        // Some hooks check that the id is a UUID. A daemon would know a fixed one from an earlier run.
        let (start, end) = (fastrand::u32(..), fastrand::u64(..1 << 48));
        let session = format!("{start:08x}-0000-4000-8000-{end:012x}");
        let mut tidier = Tidier::new(std::env::home_dir().as_deref());
        tidier.folder(&place.scratch, "SESSION");
        for folder in [&program.project].into_iter().chain(&program.hooks.plugin) {
            tidier.folder(folder, ".");
        }
        Self {
            program,
            overrides,
            transcript: place.scratch.join(format!("{session}.jsonl")),
            cwd: place.project.clone(),
            place,
            session,
            tidier,
            turns: 0,
            calls: 0,
            task: String::new(),
            branch: None,
            description: String::new(),
        }
    }

    /// Moves on to the session's next call.
    pub(super) fn advance(&mut self, call: &Call<'_>) -> Result<Cue> {
        let folder = folder_of(call);
        let written = call.cwd.as_deref().filter(|cwd| !cwd.is_empty());
        let cwd = written.map(PathBuf::from).or(folder.clone());
        self.cwd = cwd.unwrap_or_else(|| self.place.project.clone());
        let mut task = call.stated_task().unwrap_or_default().to_owned();
        let mut input = call.input.to_string();
        if self.place.sandbox.is_some() {
            self.furnish(call)?;
        } else if let Some(missing) = folder.filter(|folder| !folder.is_dir()) {
            self.cwd = self.place.project.clone();
            if !self.overrides.is_replay {
                let project = self.cwd.to_string_lossy();
                task = replace_folder(&task, &missing, &project);
                if let Ok(mut value) = serde_json::from_str(&input) {
                    replace_folder_in_json(&mut value, &missing, &project);
                    input = value.to_string();
                }
            }
        }

        let mut prompts = Vec::new();
        if !task.is_empty() && task != self.task {
            prompts = match call.session {
                Some(_) => new_prompts(&self.task, &task),
                None => vec![task.clone()],
            };
            self.task = task;
            self.turns += 1;
        }
        self.calls += 1;
        let agent = self.program.agent;
        let call = agent.native_call(&call.tool, &input);
        let typed = (!prompts.is_empty()).then(|| prompts.join(BETWEEN_PROMPTS));
        let rows = agent.transcript_text(&self.scene(), typed.as_deref(), &call);
        self.place
            .append(&self.transcript, &rows)
            .map_err(|cause| io_error("write", &self.transcript, cause))?;
        Ok(Cue { prompts, call })
    }

    /// Gives the sandbox's project the call's branch, and its description unless it has one of its own.
    fn furnish(&mut self, call: &Call<'_>) -> Result<()> {
        let Some(sandbox) = &self.place.sandbox else {
            return Ok(());
        };
        let branch = call.branch.as_deref().filter(|name| !name.is_empty());
        if self.calls == 0 || branch != self.branch.as_deref() {
            sandbox.set_branch(branch)?;
            self.branch = branch.map(String::from);
        }
        // A guard puts the folder before the description itself.
        let text = call.project.as_deref().unwrap_or_default();
        let (start, rest) = text.split_once(Call::AFTER_FOLDER).unwrap_or((text, ""));
        let description = if self.cwd == Path::new(start) {
            rest
        } else {
            text
        };
        let has_its_own = self.program.project.join(DESCRIPTION_FILE).exists();
        if description != self.description && (self.overrides.is_replay || !has_its_own) {
            // Only our own guard and the cookbook's read it, so a project that won't take it stops no other.
            _ = sandbox.write_ignored(DESCRIPTION_FILE, description);
            self.description = description.into();
        }
        Ok(())
    }

    pub(super) fn scene(&self) -> Scene<'_> {
        Scene {
            session: &self.session,
            project: &self.place.project,
            cwd: &self.cwd,
            home: &self.place.home,
            transcript: &self.transcript,
            mode: self.program.hooks.mode.as_deref().unwrap_or("default"),
            turn: self.turns,
            call: self.calls,
        }
    }

    /// Runs one hook on one event. It fails only if no process could be started.
    pub(super) fn run(
        &self,
        runtime: &Runtime,
        hook: &HookEntry,
        event: &str,
        limits: Limits<'_>,
    ) -> io::Result<Ran> {
        let run_in = |folder: &Path| {
            let start = |words: &[String]| {
                let mut command = self.place.command(&words[0], folder);
                command.args(&words[1..]).envs(self.environment(hook));
                process::run(runtime, command, event, limits)
            };
            if let Some(arguments) = &hook.args {
                let words = [&hook.command].into_iter().chain(arguments);
                return start(&words.map(|word| self.fill(word)).collect::<Vec<_>>());
            }
            // A shell takes as long to start as a small hook does, so a plain command is started directly.
            // If it is a built-in, a script without `#!` or a mistake, the shell then has its say.
            if let Some(words) = plain_words(&hook.command)
                && let Ok(ran) = start(&words)
            {
                return Ok(ran);
            }
            start(&[self.program.agent.shell(), "-c", &hook.command].map(String::from))
        };
        let project = &self.place.project;
        if !limits.is_sandboxed || self.cwd == *project || !self.cwd.starts_with(project) {
            return run_in(project);
        }
        // The agent starts hooks in the folder that it has moved to. A command that was typed for us, and
        // not for the agent, may well name its script from the project.
        let ran = run_in(&self.cwd);
        if self.program.settings.is_none() && ran.as_ref().map_or(true, could_not_start) {
            return run_in(project);
        }
        ran
    }

    /// The variables that the agent itself sets.
    fn agents_variables(&self) -> Vec<(&'static str, OsString)> {
        let plugin = self.program.hooks.plugin.as_deref();
        self.program
            .agent
            .environment(&self.scene(), plugin, &self.place.scratch)
    }

    /// Puts the agent's variables into a word that no shell will read, as the agent does.
    fn fill(&self, word: &str) -> String {
        let mut word = word.to_owned();
        for (name, value) in self.agents_variables() {
            word = word.replace(&format!("${{{name}}}"), &value.to_string_lossy());
        }
        word
    }

    /// Of two values for a name, the later one counts.
    fn environment(&self, hook: &HookEntry) -> Vec<(OsString, OsString)> {
        let owned = |(name, value): &(String, String)| (name.into(), value.into());
        let from_settings = self.program.hooks.environment.iter().chain(&hook.env);
        let mut variables: Vec<_> = from_settings.map(owned).collect();
        for (name, value) in self.agents_variables() {
            variables.push((name.into(), value));
        }
        if self.overrides.is_replay {
            for name in ["XDG_STATE_HOME", "TMPDIR"] {
                variables.push((name.into(), self.place.scratch.clone().into()));
            }
        }
        variables.extend(self.overrides.environment.iter().map(owned));
        variables
    }
}

/// The prompts of `task` that come after those which it shares with the end of `earlier`.
fn new_prompts(earlier: &str, task: &str) -> Vec<String> {
    let earlier: Vec<&str> = earlier.split(BETWEEN_PROMPTS).collect();
    let prompts: Vec<&str> = task.split(BETWEEN_PROMPTS).collect();
    let is_shared = |count: &usize| earlier.ends_with(&prompts[..*count]);
    let shared = (0..prompts.len()).rfind(is_shared).unwrap_or(0);
    prompts[shared..].iter().map(|&new| new.into()).collect()
}

/// The words of a command that a shell would only split at its spaces.
fn plain_words(command: &str) -> Option<Vec<String>> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || " /._-+:,@".contains(c);
    let words = command.split_whitespace().map(String::from);
    command.chars().all(is_plain).then(|| words.collect())
}
