//! Puts our hook into a settings file's text, or takes it out.
//!
//! The rest of the text stays as it is, but a list or object that is added to is spread over lines.

use std::time::Duration;

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject};
use serde_json::{Map, Value, json};

use super::{Settings, Trigger};
use crate::error::Result;

/// What the installed hook may take before the agent gives up on it.
pub(crate) const HOOK_TIMEOUT: Duration = Duration::from_secs(15);

/// The hook to install.
#[derive(Debug, Clone)]
pub(crate) struct Install {
    /// Quoted for the shell.
    pub command: String,
    pub timeout: Duration,
    pub mode: Mode,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// A tool call is stopped when the hook is missing, crashes or hangs.
    BlockOnFailure,
    PassOnFailure,
    /// The agent doesn't wait for the hook on a tool call, and takes no notice of it.
    Shadow,
}

/// The settings as they should be. Nothing is written yet.
#[derive(Debug, Default)]
pub(crate) struct Edit {
    pub text: String,
    pub changed: bool,
    /// What goes in, as JSON. It is empty in a removal.
    pub entries: String,
    /// What goes out that installing did not write, each as its event's name and its JSON.
    pub hand_written: Vec<String>,
    /// What the user must know or do before the hook works.
    pub notes: Vec<String>,
    /// Why the agent would not run the installed hook, if that is so.
    pub why_idle: Option<String>,
}

/// An entry in the file that runs our hook.
struct Ours {
    command: String,
    /// Its group, as that would be with no other hook in it.
    alone: Value,
    node: CstNode,
    list: CstArray,
    group: CstObject,
}

impl Settings {
    /// Takes out the hooks whose command `is_ours`, and puts in `install` if there is one.
    pub(crate) fn edit(
        &self,
        is_ours: &dyn Fn(&str) -> bool,
        install: Option<&Install>,
    ) -> Result<Edit> {
        self.check_layout()?;
        let tree = self.tree()?;
        let root = tree.object_value_or_set();
        let mut edit = Edit::default();
        let mut entries = Map::new();
        for trigger in [Trigger::Prompt, Trigger::Tool] {
            let event = self.agent.facts().event_name(trigger);
            let mut found = self.ours_under(&root, event, is_ours);
            for (place, ours) in found.iter().enumerate() {
                // Installing writes one entry for an event, so any other is somebody's own.
                if place > 0 || !self.is_as_installed(ours, trigger) {
                    edit.hand_written.push(format!("{event}: {}", ours.alone));
                }
            }
            if let Some(install) = install {
                let group = self.group_of(install, trigger);
                // A group that is already right stays in its place, since Codex trusts hooks by place.
                match found.iter().position(|ours| ours.alone == group) {
                    Some(place) => _ = found.remove(place),
                    None => {
                        let events = root.object_value_or_set("hooks");
                        let groups = events.array_value_or_set(event);
                        events.ensure_multiline();
                        groups.ensure_multiline();
                        groups.append(input_of(&group));
                    }
                }
                entries.insert(event.into(), json!([group]));
            }
            for ours in found {
                ours.remove(&root, event);
            }
        }
        edit.text = tree.to_string();
        edit.changed = edit.text != self.text;
        if let Some(install) = install {
            edit.entries = format!("{:#}", json!({"hooks": entries}));
            let installed = Self::parse(self.agent, &self.path, edit.text.clone())?;
            edit.why_idle = installed.why_ours_is_idle();
            edit.notes = self.agent.dialect().install_notes(install);
        }
        Ok(edit)
    }

    /// A group with no matcher is shown every tool.
    fn group_of(&self, install: &Install, trigger: Trigger) -> Value {
        json!({"hooks": [self.agent.dialect().installed_hook(install, trigger)]})
    }

    fn is_as_installed(&self, ours: &Ours, trigger: Trigger) -> bool {
        let modes = [Mode::BlockOnFailure, Mode::PassOnFailure, Mode::Shadow];
        modes.into_iter().any(|mode| {
            let install = Install {
                command: ours.command.clone(),
                timeout: HOOK_TIMEOUT,
                mode,
            };
            self.group_of(&install, trigger) == ours.alone
        })
    }

    fn ours_under(
        &self,
        root: &CstObject,
        event: &str,
        is_ours: &dyn Fn(&str) -> bool,
    ) -> Vec<Ours> {
        let events = root.object_value("hooks");
        let Some(groups) = events.and_then(|events| events.array_value(event)) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for group in groups.elements().iter().filter_map(CstNode::as_object) {
            let Some(list) = group.array_value("hooks") else {
                continue;
            };
            for node in list.elements() {
                let hook = node.to_serde_value().unwrap_or_default();
                let command = hook["command"].as_str().unwrap_or_default();
                let command = self.agent.dialect().unwrap_command(command);
                if is_ours(command) {
                    let mut alone = group.to_serde_value().unwrap_or_default();
                    alone["hooks"] = json!([hook]);
                    found.push(Ours {
                        command: command.into(),
                        alone,
                        node,
                        list: list.clone(),
                        group: group.clone(),
                    });
                }
            }
        }
        found
    }

    fn why_ours_is_idle(&self) -> Option<String> {
        match self.agent.dialect().skips_ours(&self.root(), &self.path) {
            Some(cause) => Some(format!(
                "{} skips the hook, because {cause}.",
                self.agent.title()
            )),
            None => self.why_no_hook_runs(),
        }
    }
}

impl Ours {
    /// Removes the entry, and whatever around it is then empty.
    fn remove(self, root: &CstObject, event: &str) {
        self.node.remove();
        if is_empty(self.list.into()) {
            self.group.remove();
        }
        for (parent, key) in [
            (root.object_value("hooks"), event),
            (Some(root.clone()), "hooks"),
        ] {
            if let Some(field) = parent.and_then(|parent| parent.get(key))
                && field.value().is_some_and(is_empty)
            {
                field.remove();
            }
        }
    }
}

/// Whether a list or an object holds nothing, not even a comment.
fn is_empty(container: CstNode) -> bool {
    container.children_exclude_trivia_and_tokens().is_empty()
        && !container.children().iter().any(CstNode::is_comment)
}

fn input_of(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input_of).collect()),
        Value::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(key, value)| (key.clone(), input_of(value)));
            CstInputValue::Object(fields.collect())
        }
    }
}
