//! One hook: as it stands in a settings file, and as it is run.

use std::time::Duration;

use super::object::{Object, Shape};
use super::{Agent, NativeCall};
use crate::domain::tool;
use crate::error::{Error, Result};

/// The events that matter to a guard.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trigger {
    Start,
    Prompt,
    Tool,
}

/// One command hook.
#[derive(Debug, Clone)]
pub(crate) struct HookEntry {
    pub trigger: Trigger,
    pub command: String,
    /// With these, `command` is a program to start directly, and no shell is used.
    pub args: Option<Vec<String>>,
    pub env: Vec<(String, String)>,
    pub timeout: Duration,
    pub blocks_on_failure: bool,
    /// The one tool that its `if` narrows it to.
    pub(super) only_tool: Option<String>,
    pub(super) agent: Agent,
    matcher: Matcher,
    matcher_text: String,
}

/// The tools that a hook is shown.
#[derive(Debug, Clone)]
pub(super) enum Matcher {
    Every,
    Names(Vec<String>),
    JavaScript(regress::Regex),
    Rust(regex::Regex),
}

/// A hook as it stands in the file.
pub(super) struct Hook {
    pub event: String,
    pub group_place: usize,
    pub place: usize,
    /// The JSON text of its group's matcher.
    pub matcher: Option<String>,
    /// Whether its group runs its hooks one after another.
    pub is_sequential: bool,
    pub fields: Object<'static>,
}

impl HookEntry {
    /// A hook that is shown every event of its kind, and whose failure stops nothing.
    pub(crate) fn every_call(trigger: Trigger, command: &str, timeout: Duration) -> Self {
        Self {
            trigger,
            command: command.into(),
            args: None,
            env: Vec::new(),
            timeout,
            blocks_on_failure: false,
            only_tool: None,
            agent: Agent::default(),
            matcher: Matcher::Every,
            matcher_text: String::new(),
        }
    }

    /// The matcher as it was written. It is empty when there is none.
    pub(crate) fn matcher_text(&self) -> &str {
        &self.matcher_text
    }

    /// It fails, with the cause, on a matcher that can never match.
    pub(super) fn set_matcher(&mut self, text: &str) -> Result<(), String> {
        self.matcher_text = text.into();
        if !["", "*"].contains(&text) {
            self.matcher = self.agent.dialect().matcher(text)?;
        }
        Ok(())
    }

    /// A sentence for each tool that the matcher lists under another name than the agent's.
    pub(super) fn misnamed_tools(&self, place: &str) -> Vec<String> {
        let mut sentences = Vec::new();
        for word in self.matcher_text.split(['|', ',']).map(str::trim) {
            let Some(tool) = tool::known().find(|tool| tool.eq_ignore_ascii_case(word)) else {
                continue;
            };
            let sent = self.agent.native_call(tool, "{}").tool;
            if !self.matches_tool(&sent) {
                let agent = self.agent.title();
                sentences.push(format!(
                    "{place} has `{word}` in its matcher, but in {agent} that tool is `{sent}`, which the matcher misses."
                ));
            }
        }
        sentences
    }

    pub(super) fn matches_tool(&self, tool: &str) -> bool {
        let names = self.agent.dialect().matcher_names(tool);
        names.iter().any(|name| self.matcher.matches(name))
    }

    /// Whether the agent would run this hook before the call.
    pub(crate) fn fires_on(&self, call: &NativeCall) -> bool {
        let names = self.agent.dialect().matcher_names(&call.tool);
        let only_tool = self.only_tool.as_deref();
        self.trigger == Trigger::Tool
            && self.matches_tool(&call.tool)
            && only_tool.is_none_or(|only| names.contains(&only))
    }
}

impl Hook {
    /// Where it is in the file.
    pub(super) fn location(&self) -> String {
        format!(
            "hooks.{}[{}].hooks[{}]",
            self.event, self.group_place, self.place
        )
    }

    /// Its group's matcher. It is empty when there is none.
    pub(super) fn matcher_text(&self) -> Result<String> {
        let json = self.matcher.as_deref().unwrap_or("null");
        let text: Option<String> =
            serde_json::from_str(json).map_err(|_| Error::input("its `matcher` is not text"))?;
        Ok(text.unwrap_or_default())
    }

    pub(crate) fn fault(&self, cause: &str) -> String {
        format!("in {}, {cause}", self.location())
    }

    pub(crate) fn check(&self, fields: &[(&str, Shape)]) -> Result<(), String> {
        if !self.fields.has("type") {
            return Err(self.fault("`type` is missing"));
        }
        self.fields
            .check(fields)
            .map_err(|cause| self.fault(&cause))
    }
}

impl Matcher {
    pub(crate) fn javascript(text: &str) -> Result<Self, String> {
        regress::Regex::new(text)
            .map(Self::JavaScript)
            .map_err(|cause| format!("is not a JavaScript regex ({cause})"))
    }

    fn matches(&self, tool: &str) -> bool {
        match self {
            Self::Every => true,
            Self::Names(names) => names.iter().any(|name| name == tool),
            Self::JavaScript(regex) => regex.find(tool).is_some(),
            Self::Rust(regex) => regex.is_match(tool),
        }
    }
}

/// Every hook of every event, in the file's order.
pub(super) fn hooks_in(settings: &Object<'_>) -> Vec<Hook> {
    let mut hooks = Vec::new();
    let events = settings.object("hooks");
    for event in events.keys() {
        for (group_place, group) in events.list(event).into_iter().enumerate() {
            for (place, fields) in group.list("hooks").into_iter().enumerate() {
                hooks.push(Hook {
                    event: event.into(),
                    group_place,
                    place,
                    matcher: group.raw("matcher").map(String::from),
                    is_sequential: group.is_true("sequential"),
                    fields: fields.into_owned(),
                });
            }
        }
    }
    hooks
}

/// Fails on the common mistake of a hook that stands where its group should.
pub(super) fn check_groups(settings: &Object<'_>, event: &str) -> Result<(), String> {
    let events = settings.object("hooks");
    for (place, group) in events.list(event).iter().enumerate() {
        if !group.raw("hooks").is_some_and(|json| json.starts_with('[')) {
            return Err(format!("hooks.{event}[{place}] has no list of `hooks`"));
        }
    }
    Ok(())
}

/// The error for what only the agent itself can judge.
pub(super) fn beyond_hooks(agent: Agent, message: impl Into<String>) -> Error {
    Error::input(message.into()).help(match agent {
        Agent::Claude => {
            "use --setup, which asks Claude Code itself, and counts its permission rules too"
        }
        _ => "measure a copy of the file without it, or one command with --program",
    })
}
