//! What the user named: one command, or the hooks of a settings file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::agent::{Agent, HookEntry, Registered, Trigger};
use crate::error::{Error, Result};
use crate::text::{inert, io_error, secrets};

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
    pub(super) hooks: Registered,
    /// The real project: the one that the settings belong to, or else the working folder.
    pub(super) project: PathBuf,
    /// The settings, and what the commands name by a whole path. No call's folder may hide these.
    pub(super) own_files: Vec<PathBuf>,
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
        let hooks = Registered::read(agent, path)?;
        Ok(Self {
            name: path.display().to_string(),
            agent,
            settings: Some(path.to_owned()),
            project: real_project(hooks.project.as_deref())?,
            own_files: [named_files(&hooks.entries), vec![path.to_owned()]].concat(),
            hooks,
        })
    }

    fn single(command: &str, arguments: Option<&[String]>, agent: Agent) -> Result<Self> {
        if command.trim().is_empty() {
            return Err(empty_command());
        }
        let mut hooks = Registered::default();
        for trigger in [Trigger::Prompt, Trigger::Tool] {
            let mut entry = HookEntry::every_call(trigger, command, DEFAULT_TIMEOUT);
            entry.args = arguments.map(<[String]>::to_vec);
            hooks.entries.push(entry);
        }
        Ok(Self {
            name: shown(&hooks.entries[0]),
            agent,
            settings: None,
            own_files: named_files(&hooks.entries),
            hooks,
            project: real_project(None)?,
        })
    }

    /// Gives a command this time limit. A settings file's hooks keep their own.
    pub(super) fn limit_time(&mut self, limit: Duration) {
        if self.settings.is_none() {
            for hook in &mut self.hooks.entries {
                hook.timeout = limit;
            }
        }
    }

    /// A line for each command that will run.
    pub(super) fn listing(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for hook in &self.hooks.entries {
            let when = match (hook.trigger, hook.matcher_text()) {
                (Trigger::Start, _) => "a session's start",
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
pub(super) fn shown(hook: &HookEntry) -> String {
    let mut command = hook.command.clone();
    for argument in hook.args.iter().flatten() {
        command.push(' ');
        command.push_str(&inert::shell_word(argument));
    }
    secrets::mask(&command)
}

/// The files that words of these commands name, from the root or the home.
fn named_files(hooks: &[HookEntry]) -> Vec<PathBuf> {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let home = home.unwrap_or_default();
    let mut files = Vec::new();
    for hook in hooks {
        let words = shlex::split(&hook.command).unwrap_or_default();
        for word in words.iter().chain(hook.args.iter().flatten()) {
            let starts = ["~/", "$HOME/", "${HOME}/"];
            let below = starts.iter().find_map(|start| word.strip_prefix(start));
            files.push(below.map_or(word.into(), |below| home.join(below)));
        }
    }
    files.retain(|file| file.is_absolute() && file.is_file());
    files
}

fn empty_command() -> Error {
    Error::usage("the hook's command is empty")
}

fn real_project(named: Option<&Path>) -> Result<PathBuf> {
    let folder = named.unwrap_or(Path::new("."));
    folder
        .canonicalize()
        .map_err(|cause| io_error("find", folder, cause))
}
