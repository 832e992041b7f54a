//! An agent's settings file: putting our hook in, and taking it out.
//!
//! All three agents lay hooks out alike: `hooks` maps an event's name to a list of groups, and a
//! group has a `matcher` and a list of `hooks`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::document::{Document, Step};
use super::entries::hooks_in;
use super::object::Object;
use super::{Agent, Trigger};
use crate::error::{Error, Result, json_cause};
use crate::text::Source;

/// A settings file, or a plugin's hooks.json. It is known to be a JSON object.
#[derive(Debug, Clone)]
pub(crate) struct Settings {
    pub(super) agent: Agent,
    pub(super) path: PathBuf,
    document: Document,
}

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
#[derive(Debug)]
pub(crate) struct Edit {
    pub text: String,
    pub changed: bool,
    /// What goes in, as JSON. It is empty in a removal.
    pub entries: String,
    /// What the user must know or do before the hook works.
    pub notes: Vec<String>,
    /// Why the agent would not run the installed hook, if that is so.
    pub why_idle: Option<String>,
}

impl Settings {
    pub(crate) fn open(agent: Agent, path: &Path) -> Result<Self> {
        let text = Source::open(path)?.text()?.into_owned();
        Self::parse(agent, path, text)
    }

    /// Like [`Self::open`], but a file that doesn't exist yet has no settings.
    pub(crate) fn open_or_empty(agent: Agent, path: &Path) -> Result<Self> {
        if path.symlink_metadata().is_ok() {
            Self::open(agent, path)
        } else {
            Self::parse(agent, path, String::new())
        }
    }

    /// The settings in `text`, which was read from `path`. Blank text has none.
    pub(crate) fn parse(agent: Agent, path: &Path, mut text: String) -> Result<Self> {
        if text.trim().is_empty() {
            text = "{}\n".into();
        }
        let document = Document::new(text, agent.facts().settings_have_comments);
        if let Err(cause) = Object::parse(&document.json) {
            let message = if cause.is_data() {
                "the settings are not a JSON object".into()
            } else {
                format!("not valid JSON: {}", json_cause(&cause))
            };
            let place = format!("{}:{}", path.display(), cause.line());
            return Err(Error::input(message).at(place).caused_by(cause));
        }
        Ok(Self {
            agent,
            path: path.into(),
            document,
        })
    }

    pub(super) fn root(&self) -> Object<'_> {
        Object::parse(&self.document.json).unwrap_or_default()
    }

    /// The commands that run on tool calls, without any shell code that installing added.
    pub(crate) fn commands(&self) -> Vec<String> {
        let root = self.root();
        let hooks = hooks_in(&root);
        hooks
            .iter()
            .filter(|hook| hook.event == self.agent.facts().tool_event)
            .filter_map(|hook| hook.fields.text("command"))
            .map(|command| self.agent.dialect().unwrap_command(&command).into())
            .collect()
    }

    /// Takes out the hooks whose command `is_ours`, and puts in `install` if there is one.
    pub(crate) fn edit(
        &self,
        is_ours: &dyn Fn(&str) -> bool,
        install: Option<&Install>,
    ) -> Result<Edit> {
        self.check_layout()?;
        let mut document = self.document.clone();
        let mut entries = Map::new();
        for trigger in [Trigger::Prompt, Trigger::Tool] {
            let event = self.agent.facts().event_name(trigger);
            // A group with no matcher is shown every tool.
            let group = install.map(
                |install| json!({"hooks": [self.agent.dialect().installed_hook(install, trigger)]}),
            );
            self.replace_ours(&mut document, event, is_ours, group.as_ref());
            if let Some(group) = group {
                entries.insert(event.into(), json!([group]));
            }
        }
        let changed = document.text != self.document.text;
        if changed && document.is_empty(&[Step::Key("hooks")]) {
            document.remove(&[Step::Key("hooks")]);
        }

        let mut edit = Edit {
            text: document.text,
            changed,
            entries: String::new(),
            notes: Vec::new(),
            why_idle: None,
        };
        if let Some(install) = install {
            edit.entries = format!("{:#}", json!({"hooks": entries}));
            let installed = Self::parse(self.agent, &self.path, edit.text.clone())?;
            edit.why_idle = installed.why_ours_is_idle();
            edit.notes = self.agent.dialect().install_notes(install);
        }
        Ok(edit)
    }

    /// Leaves `wanted` as the only group of ours under `event`.
    fn replace_ours(
        &self,
        document: &mut Document,
        event: &str,
        is_ours: &dyn Fn(&str) -> bool,
        wanted: Option<&Value>,
    ) {
        let root = self.root();
        let events = [Step::Key("hooks")];
        let groups = [Step::Key("hooks"), Step::Key(event)];
        let mut is_installed = false;
        let mut removed_any = false;
        // The last goes first, so that the places of the others still hold.
        for hook in hooks_in(&root).iter().rev() {
            let command = hook.fields.text_or_empty("command");
            if hook.event != event || !is_ours(self.agent.dialect().unwrap_command(&command)) {
                continue;
            }
            let group = [&groups[..], &[Step::Index(hook.group_place)]].concat();
            let found = document
                .get(&group)
                .and_then(|json| serde_json::from_str(json).ok());
            // A group that is already right stays in its place, since Codex trusts hooks by place.
            if !is_installed && wanted.is_some() && found.as_ref() == wanted {
                is_installed = true;
                continue;
            }
            let list = [&group[..], &[Step::Key("hooks")]].concat();
            document.remove(&[&list[..], &[Step::Index(hook.place)]].concat());
            if document.is_empty(&list) {
                document.remove(&group);
            }
            removed_any = true;
        }

        match wanted {
            Some(group) if !is_installed => {
                if document.get(&events).is_none() {
                    document.append(&[], Some("hooks"), &json!({}));
                }
                if document.get(&groups).is_none() {
                    document.append(&events, Some(event), &json!([]));
                }
                document.append(&groups, None, group);
            }
            None if removed_any && document.is_empty(&groups) => document.remove(&groups),
            _ => {}
        }
    }

    /// Fails unless `hooks` is an object and our two events are lists, each given at most once.
    pub(super) fn check_layout(&self) -> Result<()> {
        let facts = self.agent.facts();
        let events = [Step::Key("hooks")];
        let expected: [(&[Step<'_>], &str, char, &str); 3] = [
            (&[], "hooks", '{', "an object"),
            (&events, facts.prompt_event, '[', "a list"),
            (&events, facts.tool_event, '[', "a list"),
        ];
        for (parent, key, opening, shape) in expected {
            let Some(json) = self.document.get(&[parent, &[Step::Key(key)]].concat()) else {
                continue;
            };
            let name = if parent.is_empty() {
                key.into()
            } else {
                format!("hooks.{key}")
            };
            let fault = if !json.starts_with(opening) {
                format!("`{name}` is not {shape}")
            } else if self.document.count_key(parent, key) > 1 {
                format!("`{name}` is given twice, so one of them does nothing")
            } else {
                continue;
            };
            return Err(Error::input(fault)
                .at(self.path.display())
                .help("fix the file; it was left as it is"));
        }
        Ok(())
    }

    fn why_ours_is_idle(&self) -> Option<String> {
        match self.agent.dialect().own_off_switch(&self.root()) {
            Some(switch) => Some(format!(
                "{} skips the hook, because {switch} names it.",
                self.agent.title()
            )),
            None => self.why_no_hook_runs(),
        }
    }

    /// Why the agent would run none of this file's hooks, if that is so.
    pub(super) fn why_no_hook_runs(&self) -> Option<String> {
        let root = self.root();
        let dialect = self.agent.dialect();
        let cause = match dialect.off_switch(&root) {
            Some(switch) => format!("it sets {switch}"),
            None if !self.agent.facts().settings_may_have_byte_order_mark
                && has_byte_order_mark(&self.path) =>
            {
                "it starts with a byte-order mark: save it as plain UTF-8".into()
            }
            None => dialect.check_settings(&root, &hooks_in(&root)).err()?,
        };
        let title = self.agent.title();
        Some(format!(
            "{title} runs no hook from this file, because {cause}."
        ))
    }
}

/// The text that we are given has lost its mark, so this looks at the file.
fn has_byte_order_mark(path: &Path) -> bool {
    path.is_file()
        && std::fs::read(path).is_ok_and(|bytes| encoding_rs::Encoding::for_bom(&bytes).is_some())
}
