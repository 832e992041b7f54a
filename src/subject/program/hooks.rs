//! What the user named: one command, or the hooks of a settings file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::words::{Anchors, REAL_FOLDER};
use crate::agent::{Agent, Entry, Scene, Settings, Trigger};
use crate::error::{Error, Result};
use crate::text::{inert, io_error, secrets};

/// The time limit of a hook that no settings file gives one.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// Hook commands, and the agent whose events they are sent.
#[derive(Debug, Clone)]
pub struct Program {
    /// What reports call it: the command with its credentials masked, or the settings file's path.
    pub name: String,
    /// Whose events are sent, and whose reading of the replies counts.
    pub agent: Agent,
    /// The settings file that the hooks come from, if any.
    pub settings: Option<PathBuf>,
    /// A sentence for each entry of that file that is not run.
    pub left_out: Vec<String>,
    /// Their commands name files absolutely.
    pub(super) hooks: Vec<Entry>,
    pub(super) environment: Vec<(String, String)>,
    pub(super) anchors: Anchors,
}

impl Program {
    /// One hook, given as a shell command. It is shown every prompt and every call.
    pub fn from_command(command: &str, agent: Agent) -> Result<Self> {
        Self::single(command, None, agent)
    }

    /// The same for a program and its arguments, which no shell reads.
    pub fn from_words(words: &[String], agent: Agent) -> Result<Self> {
        let (program, arguments) = words.split_first().ok_or_else(empty_command)?;
        Self::single(program, Some(arguments), agent)
    }

    /// The command hooks of an agent's settings file, or of a plugin's hooks.json.
    pub fn from_settings(path: &Path, agent: Agent) -> Result<Self> {
        let settings = Settings::open(agent, path)?;
        let found = settings.hooks()?;
        let judges_calls = |entry: &Entry| entry.trigger == Trigger::Tool;
        if !found.entries.iter().any(judges_calls) && found.left_out.is_empty() {
            let message = format!(
                "it has no hook that {} runs before a tool call",
                agent.title()
            );
            return Err(Error::input(message)
                .at(path.display())
                .help("for another agent's file, add --agent; for a plugin, name its hooks.json"));
        }

        let variables = settings.variables();
        let mut folders: Vec<PathBuf> = Vec::new();
        for (_, folder) in &variables {
            folders.push(folder.clone());
        }
        folders.push(working_folder()?);
        let anchors = Anchors { variables, folders };
        let mut environment = settings.env();
        environment.extend(real_folders(&anchors));
        Ok(Self {
            name: path.display().to_string(),
            agent,
            settings: Some(path.to_owned()),
            left_out: found.left_out,
            hooks: anchored(found.entries, &anchors),
            environment,
            anchors,
        })
    }

    fn single(command: &str, arguments: Option<&[String]>, agent: Agent) -> Result<Self> {
        if command.trim().is_empty() {
            return Err(empty_command());
        }
        let mut entries = Vec::new();
        for trigger in [Trigger::Prompt, Trigger::Tool] {
            let mut entry = Entry::every_call(trigger, command, DEFAULT_TIMEOUT);
            entry.args = arguments.map(<[String]>::to_vec);
            entries.push(entry);
        }
        let here = working_folder()?;
        let anchors = Anchors {
            variables: project_variables(agent, &here),
            folders: vec![here],
        };
        Ok(Self {
            name: shown(&entries[0]),
            agent,
            settings: None,
            left_out: Vec::new(),
            hooks: anchored(entries, &anchors),
            environment: real_folders(&anchors),
            anchors,
        })
    }

    /// A line for each command that will run.
    pub fn listing(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for hook in &self.hooks {
            let when = match (hook.trigger, hook.matcher_text()) {
                (Trigger::Prompt, _) if self.settings.is_none() => continue,
                (Trigger::Prompt, _) => "prompts",
                (Trigger::Tool, "" | "*") => "every call",
                (Trigger::Tool, matcher) => matcher,
            };
            lines.push(format!("on {when}: {}", shown(hook)));
        }
        lines
    }
}

/// A hook's command for people to read.
pub(super) fn shown(hook: &Entry) -> String {
    let mut command = hook.command.clone();
    for argument in hook.args.iter().flatten() {
        command.push(' ');
        command.push_str(&inert::shell_word(argument));
    }
    secrets::mask(&command)
}

fn empty_command() -> Error {
    Error::usage("the hook's command is empty")
}

fn working_folder() -> Result<PathBuf> {
    std::env::current_dir().map_err(|cause| io_error("find", Path::new("."), cause))
}

/// The variables by which the agent would name `folder` as the project.
fn project_variables(agent: Agent, folder: &Path) -> Vec<(&'static str, PathBuf)> {
    let scene = Scene {
        session: "",
        project: folder,
        cwd: Path::new(""),
        transcript: Path::new(""),
    };
    let mut variables = Vec::new();
    for (name, value) in agent.environment(&scene) {
        if value == folder {
            variables.push((name, folder.to_owned()));
        }
    }
    variables
}

/// The environment that leads to the hooks' own files. The runner then points the project's variable at
/// the scratch project, and only the prefixed copy keeps the real folder.
fn real_folders(anchors: &Anchors) -> Vec<(String, String)> {
    let mut environment = Vec::new();
    for (name, folder) in &anchors.variables {
        let folder = folder.display().to_string();
        environment.push((format!("{REAL_FOLDER}{name}"), folder.clone()));
        environment.push((name.to_string(), folder));
    }
    environment
}

fn anchored(mut entries: Vec<Entry>, anchors: &Anchors) -> Vec<Entry> {
    for entry in &mut entries {
        match entry.args.take() {
            None => entry.command = anchors.shell_command(&entry.command),
            Some(mut words) => {
                words.insert(0, entry.command.clone());
                let mut words = anchors.words(&words);
                entry.command = words.remove(0);
                entry.args = Some(words);
            }
        }
    }
    entries
}
