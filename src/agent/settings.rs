//! An agent's settings file: reading it, and whether the agent would run its hooks.
//!
//! All three agents lay hooks out alike: `hooks` maps an event's name to a list of groups, and a
//! group has a `matcher` and a list of `hooks`.

use std::path::{Path, PathBuf};

use jsonc_parser::cst::{CstObject, CstRootNode};

use super::Agent;
use super::entries::hooks_in;
use super::object::Object;
use crate::error::{Error, Result, json_cause};
use crate::text::Source;

/// A settings file, or a plugin's hooks.json. It is known to be a JSON object.
#[derive(Debug, Clone)]
pub(crate) struct Settings {
    pub(super) agent: Agent,
    pub(super) path: PathBuf,
    pub(super) text: String,
    /// The text without its comments.
    json: String,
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
        let json = if agent.facts().settings_have_comments {
            blank_comments(&text)
        } else {
            text.clone()
        };
        if let Err(cause) = Object::parse(&json) {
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
            text,
            json,
        })
    }

    pub(super) fn root(&self) -> Object<'_> {
        Object::parse(&self.json).unwrap_or_default()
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

    /// The text as a tree that keeps its layout and comments when it is edited.
    pub(super) fn tree(&self) -> Result<CstRootNode> {
        CstRootNode::parse(&self.text, &Default::default()).map_err(|cause| {
            Error::input(format!("not valid JSON: {}", cause.kind())).at(format!(
                "{}:{}",
                self.path.display(),
                cause.line_display()
            ))
        })
    }

    /// Fails unless `hooks` is an object and our two events are lists, each given at most once.
    pub(super) fn check_layout(&self) -> Result<()> {
        let tree = self.tree()?;
        let root = tree.object_value_or_set();
        let events = root.object_value("hooks");
        self.check_field(&root, "hooks", events.is_some(), "an object")?;
        let Some(events) = events else {
            return Ok(());
        };
        let facts = self.agent.facts();
        for event in [facts.prompt_event, facts.tool_event] {
            let is_list = events.array_value(event).is_some();
            self.check_field(&events, &format!("hooks.{event}"), is_list, "a list")?;
        }
        Ok(())
    }

    fn check_field(&self, parent: &CstObject, name: &str, fits: bool, shape: &str) -> Result<()> {
        let key = name.trim_start_matches("hooks.");
        let keys = parent
            .properties()
            .into_iter()
            .filter_map(|field| field.decoded_name());
        let fault = match keys.filter(|found| found == key).count() {
            0 => return Ok(()),
            1 if fits => return Ok(()),
            1 => format!("`{name}` is not {shape}"),
            _ => format!("`{name}` is given twice, so one of them does nothing"),
        };
        Err(Error::input(fault)
            .at(self.path.display())
            .help("fix the file; it was left as it is"))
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

/// Puts a space for each byte of a `//` or `/* */` comment, and keeps line ends.
fn blank_comments(text: &str) -> String {
    // Strings are matched too, so that a `//` inside one is passed over.
    let pattern = regex::Regex::new(r#"(?s)"(?:[^"\\]|\\.)*"|//[^\r\n]*|/\*.*?\*/"#)
        .expect("the pattern is valid");
    let blanked = pattern.replace_all(text, |found: &regex::Captures<'_>| {
        if found[0].starts_with('"') {
            return found[0].to_owned();
        }
        let blanks = found[0]
            .bytes()
            .map(|byte| if byte == b'\n' { '\n' } else { ' ' });
        blanks.collect()
    });
    blanked.into_owned()
}
