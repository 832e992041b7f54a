//! What each agent's file must say about it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::entries::{Hook, Matcher};
use super::object::Object;
use super::transcript::Rows;
use super::{Finished, HookEntry, Install, NativeCall, Reading, Scene, ToolCall, Trigger};
use crate::domain::Decision;
use crate::error::{Error, Result};

/// Every agent has this name for it.
pub(super) const START_EVENT: &str = "SessionStart";

/// The plain facts about an agent.
pub(super) struct Facts {
    pub name: &'static str,
    pub title: &'static str,
    pub shell: &'static str,
    pub waits_for_pipes: bool,
    pub transcripts_folder: &'static str,
    /// The name of the folder that holds a project's own settings.
    pub settings_folder: &'static str,
    pub settings_have_comments: bool,
    pub settings_may_have_byte_order_mark: bool,
    pub prompt_event: &'static str,
    pub tool_event: &'static str,
    /// The fields of its events that no other agent with the same event names sends.
    pub telltale_fields: &'static [&'static str],
    /// What an entry's `timeout` counts.
    pub timeout_unit: Duration,
    pub default_timeout: Duration,
    /// The variables that name the project's root in a hook's command.
    pub project_variables: &'static [&'static str],
    /// The variables that name a plugin's root in its hooks' commands.
    pub plugin_variables: &'static [&'static str],
    pub plugin_state_variables: &'static [&'static str],
    /// The elements in which the agent puts other text into a prompt.
    pub untyped_elements: &'static [&'static str],
    /// How the prompts start that the agent writes itself.
    pub untyped_starts: &'static [&'static str],
    /// The line after which the agent appends other text to a prompt.
    pub untyped_from: Option<&'static str>,
    /// The line before which the agent puts other text in a prompt.
    pub typed_after: Option<&'static str>,
}

impl Facts {
    pub(crate) fn event_name(&self, trigger: Trigger) -> &'static str {
        match trigger {
            Trigger::Start => START_EVENT,
            Trigger::Prompt => self.prompt_event,
            Trigger::Tool => self.tool_event,
        }
    }
}

pub(super) trait Dialect: Sync {
    fn facts(&self) -> &'static Facts;

    // Being its hook.

    /// The calls that a tool event stands for. There is at least one.
    fn calls(&self, call: NativeCall, cwd: &str, event: &Object<'_>) -> Vec<ToolCall>;
    /// Its own names for tools that [`Self::calls`] renames, each with a name that it may get.
    fn renamed_tools(&self) -> Vec<(&'static str, &'static str)> {
        Vec::new()
    }
    fn reply(&self, decision: Decision, reason: &str) -> Option<Value>;
    fn project_root(&self, cwd: &str) -> Option<PathBuf>;

    // Its settings.

    fn user_settings(&self) -> Result<PathBuf>;
    /// The hook that installing writes for an event.
    fn installed_hook(&self, install: &Install, trigger: Trigger) -> Value;
    /// A hook's command without the shell code that [`Self::installed_hook`] puts around it.
    fn unwrap_command<'a>(&self, command: &'a str) -> &'a str {
        command
    }
    /// What the user must know after installing.
    fn install_notes(&self, _install: &Install) -> Vec<String> {
        Vec::new()
    }
    /// The setting that switches all hooks off, if it is set.
    fn off_switch(&self, _settings: &Object<'_>) -> Option<&'static str> {
        None
    }
    /// The setting in another file that switches off the hooks at `path`, if there is one.
    fn switched_off_elsewhere(&self, _path: &Path) -> Option<String> {
        None
    }
    /// What else keeps it from running the hook that was installed in the settings at `path`.
    fn skips_ours(&self, _settings: &Object<'_>, path: &Path) -> Option<String> {
        self.switched_off_elsewhere(path)
    }
    /// What is wrong with a file or one of its hooks, if it makes the agent drop every hook.
    fn check_settings(&self, _settings: &Object<'_>, _hooks: &[Hook]) -> Result<(), String> {
        Ok(())
    }
    /// The variables that the file sets for every hook.
    fn settings_env(&self, _settings: &Object<'_>) -> Vec<(String, String)> {
        Vec::new()
    }
    /// The matcher, or why it can never match.
    fn matcher(&self, text: &str) -> Result<Matcher, String>;
    /// Applies the hook's options that not every agent has. Gives the reason if it can't decide
    /// anything, and an error if we can't tell what the agent would do.
    fn apply_options(
        &self,
        hook: &Hook,
        settings: &Object<'_>,
        entry: &mut HookEntry,
    ) -> Result<Option<&'static str>>;

    // Standing in for it.

    /// The call that this agent would make to the same effect.
    fn native_call(&self, call: ToolCall) -> NativeCall;
    /// The names by which a matcher can choose a tool.
    fn matcher_names<'a>(&self, tool: &'a str) -> Vec<&'a str> {
        vec![tool]
    }
    /// Adds the fields that only this agent's events have.
    fn complete_event(&self, event: &mut Object<'_>, scene: &Scene<'_>, call: Option<&NativeCall>);
    /// The rows that a call adds to its session's transcript, after `task` if that is new.
    fn transcript(&self, scene: &Scene<'_>, task: Option<&str>, call: &NativeCall) -> Vec<Value>;
    /// The variables that it sets for a hook, other than [`Facts::project_variables`].
    fn environment(&self, _scene: &Scene<'_>) -> Vec<(&'static str, OsString)> {
        Vec::new()
    }
    /// What it makes of a hook that ended in time. `code` is `None` after a signal.
    fn read(&self, finished: &Finished<'_>, code: Option<i32>, blocks: bool) -> Reading;
    /// Whether text that a prompt's hook prints, outside JSON, reaches the model.
    fn shows_model_plain_text(&self) -> bool {
        true
    }

    // Its transcripts.

    /// Whether the row can only be from one of its transcripts.
    fn wrote(&self, row: &Object<'_>) -> bool;
    fn rows(&self, path: &Path) -> Box<dyn Rows>;
}

/// The folder that an environment variable names, unless it is unset or empty.
pub(super) fn folder_in(variable: &str) -> Option<PathBuf> {
    let value = std::env::var_os(variable)?;
    (!value.is_empty()).then(|| value.into())
}

/// The folder that `variable` names, or else `usual` in the home folder.
pub(super) fn folder_or_home(variable: &str, usual: &str) -> Result<PathBuf> {
    if let Some(folder) = folder_in(variable) {
        return Ok(folder);
    }
    match std::env::home_dir() {
        Some(home) => Ok(home.join(usual)),
        None => Err(Error::usage("there is no home folder").help("name the file with --settings")),
    }
}
