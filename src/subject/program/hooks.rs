//! What the user named: one command, or the hooks of a settings file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexSet;

use super::words::{Anchors, REAL_FOLDER};
use crate::agent::{Agent, Entry, Scene, Settings, Trigger};
use crate::error::{Error, Result};
use crate::text::{inert, io_error, is_same, secrets};

/// The time limit of a hook that no settings file gives one.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// Hook commands, and the agent whose events they are sent.
#[derive(Debug, Clone)]
pub(crate) struct Program {
    /// What reports call it: the command with its credentials masked, or the settings file's path.
    pub name: String,
    /// Whose events are sent, and whose reading of the replies counts.
    pub agent: Agent,
    /// The settings file that the hooks come from, if any.
    pub settings: Option<PathBuf>,
    /// A sentence for each entry of that file that is not run.
    pub left_out: Vec<String>,
    /// The words of the commands that were taken for files, and made absolute.
    pub files: IndexSet<String>,
    /// The time limit that took the place of a longer one in the settings.
    pub shortened_to: Option<Duration>,
    /// Their commands name files absolutely.
    pub(super) hooks: Vec<Entry>,
    pub(super) environment: Vec<(String, String)>,
    pub(super) anchors: Anchors,
}

impl Program {
    /// One hook, given as a shell command. It is shown every prompt and every call.
    pub(crate) fn from_command(command: &str, agent: Agent) -> Result<Self> {
        Self::single(command, None, agent)
    }

    /// The same for a program and its arguments, which no shell reads.
    pub(crate) fn from_words(words: &[String], agent: Agent) -> Result<Self> {
        let (program, arguments) = words.split_first().ok_or_else(empty_command)?;
        Self::single(program, Some(arguments), agent)
    }

    /// The command hooks of an agent's settings file, or of a plugin's hooks.json.
    pub(crate) fn from_settings(path: &Path, agent: Agent) -> Result<Self> {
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

        let anchors = settings_anchors(&settings, path, agent)?;
        let mut environment = settings.env();
        environment.extend(real_folders(&anchors));
        let mut files = IndexSet::new();
        Ok(Self {
            name: path.display().to_string(),
            agent,
            settings: Some(path.to_owned()),
            left_out: found.left_out,
            hooks: anchored(found.entries, &anchors, &mut files),
            files,
            shortened_to: None,
            environment,
            anchors,
        })
    }

    /// Gives a command this time limit. A settings file's limits are only ever shortened, since a longer
    /// one would score replies that the agent never waits for.
    pub(super) fn limit_time(&mut self, limit: Duration) {
        for hook in &mut self.hooks {
            if self.settings.is_none() {
                hook.timeout = limit;
            } else if limit < hook.timeout {
                hook.timeout = limit;
                self.shortened_to = Some(limit);
            }
        }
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
        let anchors = project_anchors(agent, Some(here));
        let mut files = IndexSet::new();
        Ok(Self {
            name: shown(&entries[0]),
            agent,
            settings: None,
            left_out: Vec::new(),
            hooks: anchored(entries, &anchors, &mut files),
            files,
            shortened_to: None,
            environment: real_folders(&anchors),
            anchors,
        })
    }

    /// A line for each command that will run.
    pub(crate) fn listing(&self) -> Vec<String> {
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

/// Where the commands of a settings file find their files.
///
/// The agent runs hooks in the project. The folder of a user's own settings, or of a plugin, is not one, so
/// a command that only works from there must fail here too. The working folder is the project for those.
fn settings_anchors(settings: &Settings, path: &Path, agent: Agent) -> Result<Anchors> {
    let here = working_folder()?;
    let names = project_variables(agent);
    let (of_project, of_plugin): (Vec<_>, Vec<_>) = settings
        .variables()
        .into_iter()
        .partition(|(name, _)| names.contains(name));
    let root = of_project.iter().chain(&of_plugin).next();
    let root = root.map_or(here.clone(), |(_, folder)| folder.clone());
    let is_home = std::env::home_dir().is_some_and(|home| is_same(&home, &root));
    let is_users = agent.user_settings().is_ok_and(|own| is_same(&own, path));

    let mut anchors;
    if of_project.is_empty() || is_home || is_users {
        anchors = project_anchors(agent, (!is_same(&here, &root)).then_some(here));
    } else {
        anchors = project_anchors(agent, Some(root));
        anchors.folders.push(here);
    }
    anchors.variables.extend(of_plugin);
    Ok(anchors)
}

/// The anchors of hooks that belong to the real `project`, if there is one.
fn project_anchors(agent: Agent, project: Option<PathBuf>) -> Anchors {
    let project_variables = project_variables(agent);
    let mut variables = Vec::new();
    if let Some(project) = &project {
        for &name in &project_variables {
            variables.push((name, project.clone()));
        }
    }
    Anchors {
        variables,
        project_variables,
        folders: project.into_iter().collect(),
    }
}

/// The variables by which the agent names the project.
fn project_variables(agent: Agent) -> Vec<&'static str> {
    let project = Path::new("project");
    let scene = Scene {
        session: "",
        project,
        cwd: Path::new(""),
        transcript: Path::new(""),
    };
    let mut names = Vec::new();
    for (name, value) in agent.environment(&scene) {
        if value == project {
            names.push(name);
        }
    }
    names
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

fn anchored(
    mut entries: Vec<Entry>,
    anchors: &Anchors,
    files: &mut IndexSet<String>,
) -> Vec<Entry> {
    for entry in &mut entries {
        match entry.args.take() {
            None => entry.command = anchors.shell_command(&entry.command, files),
            Some(mut words) => {
                words.insert(0, entry.command.clone());
                let mut words = anchors.words(&words, files);
                entry.command = words.remove(0);
                entry.args = Some(words);
            }
        }
    }
    entries
}
