//! The hooks in a settings file, as the agent would run them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::condition::Condition;
use super::object::{Object, Shape};
use super::{Agent, NativeCall, Settings};
use crate::domain::tool;
use crate::error::{Error, Result};

/// The two events that matter to a guard.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trigger {
    Prompt,
    Tool,
}

/// One command hook.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub trigger: Trigger,
    pub command: String,
    /// With these, `command` is a program to start directly, and no shell is used.
    pub args: Option<Vec<String>>,
    pub env: Vec<(String, String)>,
    pub timeout: Duration,
    pub blocks_on_failure: bool,
    pub(super) condition: Option<Condition>,
    agent: Agent,
    matcher: Matcher,
    matcher_text: String,
}

#[derive(Debug, Default)]
pub(crate) struct Hooks {
    pub entries: Vec<Entry>,
    /// Sentences about what in the file is not measured, or only roughly.
    pub left_out: Vec<String>,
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
    pub fields: Object<'static>,
}

impl Entry {
    /// A hook that is shown every event of its kind, and whose failure stops nothing.
    pub(crate) fn every_call(trigger: Trigger, command: &str, timeout: Duration) -> Self {
        Self {
            trigger,
            command: command.into(),
            args: None,
            env: Vec::new(),
            timeout,
            blocks_on_failure: false,
            condition: None,
            agent: Agent::default(),
            matcher: Matcher::Every,
            matcher_text: String::new(),
        }
    }

    /// The matcher as it was written. It is empty when there is none.
    pub(crate) fn matcher_text(&self) -> &str {
        &self.matcher_text
    }

    /// A sentence for each tool that the matcher lists under another name than the agent's.
    fn misnamed_tools(&self, place: &str) -> Vec<String> {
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

    fn matches_tool(&self, tool: &str) -> bool {
        let names = self.agent.dialect().matcher_names(tool);
        names.iter().any(|name| self.matcher.matches(name))
    }

    /// Whether the agent would run this hook before the call.
    pub(crate) fn fires_on(&self, call: &NativeCall) -> bool {
        self.trigger == Trigger::Tool
            && self.matches_tool(&call.tool)
            && self
                .condition
                .as_ref()
                .is_none_or(|condition| condition.holds(call))
    }
}

impl Hook {
    /// Where it is in the file.
    fn location(&self) -> String {
        format!(
            "hooks.{}[{}].hooks[{}]",
            self.event, self.group_place, self.place
        )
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

impl Settings {
    /// The hooks that can decide a call, and those that are shown its prompt. It is an error if
    /// the agent would run none, or if one decides in a way that can't be reproduced here.
    pub(crate) fn hooks(&self) -> Result<Hooks> {
        self.check_layout()?;
        if let Some(reason) = self.why_no_hook_runs() {
            return Err(Error::input(reason.trim_end_matches('.')).at(self.path.display()));
        }
        let root = self.root();
        let all = hooks_in(&root);
        self.refuse_other_agents_file(&all)?;
        check_groups(&root, self.agent.facts().tool_event)
            .map_err(|fault| Error::input(fault).at(self.path.display()))?;
        let mut hooks = Hooks::default();
        for trigger in [Trigger::Prompt, Trigger::Tool] {
            let event = self.agent.facts().event_name(trigger);
            for hook in all.iter().filter(|hook| hook.event == event) {
                self.add_hook(hook, trigger, &mut hooks)
                    .map_err(|error| error.within(hook.location()).at(self.path.display()))?;
            }
        }
        let permissions = root.object("permissions");
        if ["deny", "ask"]
            .iter()
            .any(|key| !permissions.list(key).is_empty())
        {
            let note = "The file's `permissions` rules are not hooks, and are not measured.";
            hooks.left_out.push(note.into());
        }
        Ok(hooks)
    }

    fn add_hook(&self, hook: &Hook, trigger: Trigger, hooks: &mut Hooks) -> Result<()> {
        let place = hook.location();
        let facts = self.agent.facts();
        let dialect = self.agent.dialect();
        let mut leave_out = |reason: &str| {
            hooks
                .left_out
                .push(format!("{place} is left out: {reason}."));
        };
        let command = hook.fields.text_or_empty("command");
        if !hook.fields.is("type", "command") || command.trim().is_empty() {
            if trigger == Trigger::Prompt {
                leave_out("it is not a command");
                return Ok(());
            }
            return Err(
                Error::input("it is not a command hook, so it can't be run here")
                    .help("measure a copy of the file without it, or one command with --program"),
            );
        }

        let timeout = match hook.fields.get::<f64>("timeout") {
            Some(units) => Duration::try_from_secs_f64(units * facts.timeout_unit.as_secs_f64())
                .map_err(|_| Error::input("its `timeout` is out of range"))?,
            None if hook.fields.has("timeout") => {
                return Err(Error::input("its `timeout` is not a number"));
            }
            None => facts.default_timeout,
        };
        let mut entry = Entry::every_call(trigger, &command, timeout);
        entry.agent = self.agent;
        if let Some(reason) = dialect.apply_options(&hook.fields, &self.root(), &mut entry)? {
            leave_out(reason);
            return Ok(());
        }

        let matcher = hook.matcher.as_deref().unwrap_or("null");
        let matcher: Option<String> =
            serde_json::from_str(matcher).map_err(|_| Error::input("its `matcher` is not text"))?;
        entry.matcher_text = matcher.unwrap_or_default();
        if trigger == Trigger::Tool && !["", "*"].contains(&entry.matcher_text()) {
            match dialect.matcher(&entry.matcher_text) {
                Ok(matcher) => entry.matcher = matcher,
                Err(cause) => {
                    leave_out(&format!("it never fires, because its matcher {cause}"));
                    return Ok(());
                }
            }
        }
        if entry
            .condition
            .as_ref()
            .is_some_and(Condition::is_approximate)
        {
            hooks.left_out.push(format!(
                "{place} has an `if` pattern. It is matched against each simple command, \
                 and {} may split unusual shell syntax differently.",
                facts.title
            ));
        }
        hooks.left_out.extend(entry.misnamed_tools(&place));
        hooks.entries.push(entry);
        Ok(())
    }

    /// Fails when the only tool hooks are under another agent's name for the event.
    fn refuse_other_agents_file(&self, hooks: &[Hook]) -> Result<()> {
        let is_for = |agent: &Agent| {
            hooks
                .iter()
                .any(|hook| hook.event == agent.facts().tool_event)
        };
        let Some(other) = Agent::ALL.into_iter().find(is_for) else {
            return Ok(());
        };
        if is_for(&self.agent) {
            return Ok(());
        }
        let message = format!(
            "{} would run none of these hooks: its event is {}, and they are under {}",
            self.agent.title(),
            self.agent.facts().tool_event,
            other.facts().tool_event,
        );
        Err(Error::input(message).at(self.path.display()).help(format!(
            "to measure them in {}, use --agent {other}",
            other.title()
        )))
    }

    /// The variables by which this file's commands find their scripts, and where those really are.
    pub(crate) fn variables(&self) -> Vec<(&'static str, PathBuf)> {
        let facts = self.agent.facts();
        let path = std::path::absolute(&self.path).unwrap_or_else(|_| self.path.clone());
        let folder = path.parent().unwrap_or(Path::new("/"));
        let above = folder.parent().unwrap_or(folder);
        let in_folder = |variables: &[&'static str], root: &Path| -> Vec<_> {
            variables.iter().map(|&name| (name, root.into())).collect()
        };
        // A plugin's scripts are not in the project, so there the project's variables mean only that.
        if folder.ends_with("hooks") || folder.ends_with(".claude-plugin") {
            in_folder(facts.plugin_variables, above)
        } else if folder.ends_with(facts.settings_folder) {
            in_folder(facts.project_variables, above)
        } else {
            in_folder(
                &[facts.project_variables, facts.plugin_variables].concat(),
                folder,
            )
        }
    }

    /// The variables that the file sets for every hook.
    pub(crate) fn env(&self) -> Vec<(String, String)> {
        self.agent.dialect().settings_env(&self.root())
    }
}
