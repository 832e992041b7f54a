//! The hooks in a settings file, as the agent would run them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::entries::{Hook, beyond_hooks, check_groups, hooks_in};
use super::{Agent, HookEntry, NativeCall, Settings, Trigger};
use crate::error::{Error, Result};
use crate::text::{Source, is_same};

/// The event on which a hook may answer a prompt in the developer's place.
const PERMISSION_EVENT: &str = "PermissionRequest";

#[derive(Debug, Clone, Default)]
pub(crate) struct Registered {
    pub entries: Vec<HookEntry>,
    /// Sentences about what in the file is not measured.
    pub left_out: Vec<String>,
    /// The other events that have hooks.
    pub unsent_events: Vec<String>,
    /// The variables that the file sets for every hook.
    pub environment: Vec<(String, String)>,
    /// The file's `permissions`, which no hook's decision shows.
    pub permissions: Value,
    /// The matcher and fields of each hook that is left out and has an `if`, and so may yet decide.
    pub conditional: Vec<Value>,
    /// The permission mode that the file starts a session in.
    pub mode: Option<String>,
    /// The project that the file belongs to. A user's own settings have none.
    pub project: Option<PathBuf>,
    /// The root of the plugin that the file may belong to.
    pub plugin: Option<PathBuf>,
    pub answerers: Vec<Answerer>,
}

/// A hook that may answer a prompt. It is never run.
#[derive(Debug, Clone)]
pub(crate) struct Answerer {
    /// Where it stands in the file.
    place: String,
    entry: HookEntry,
    /// Its matcher and fields.
    pub written: Value,
}

impl Registered {
    /// It is an error if the agent would run no hook that can decide a call, or if one decides in a way that
    /// can't be reproduced here.
    pub(crate) fn read(agent: Agent, path: &Path) -> Result<Self> {
        let settings = match path.extension() {
            Some(extension) if extension == "toml" => hooks_in_toml(agent, path)?,
            _ => Settings::open(agent, path)?,
        };
        let registered = settings.hooks()?;
        let judges_calls = |entry: &HookEntry| entry.trigger == Trigger::Tool;
        if registered.entries.iter().any(judges_calls) {
            return Ok(registered);
        }
        let mut message = format!("it has no hook that decides a call in {}", agent.title());
        for sentence in &registered.left_out {
            message = format!("{message}; {}", sentence.trim_end_matches('.'));
        }
        Err(beyond_hooks(agent, message).at(path.display()))
    }

    /// Fails if a hook could answer the prompt that this call was given, since it might then run.
    pub(crate) fn check_question(&self, call: &NativeCall) -> Result<()> {
        for Answerer { place, entry, .. } in &self.answerers {
            if entry.fires_on(call) {
                let tool = &call.tool;
                let message = format!("a {tool} call gets `ask`, which {place} could answer");
                return Err(beyond_hooks(entry.agent, message));
            }
        }
        Ok(())
    }
}

fn as_written(hook: &Hook) -> Value {
    let fields: Option<Value> = serde_json::from_str(&hook.fields.to_string()).ok();
    json!([hook.matcher, fields])
}

/// Codex also takes hooks from its config.toml, in the same shape.
fn hooks_in_toml(agent: Agent, path: &Path) -> Result<Settings> {
    let fault = |message: String| Error::input(message).at(path.display());
    if agent != Agent::Codex {
        let message = format!("{} keeps no hooks in TOML", agent.title());
        return Err(fault(message).help("for Codex's config.toml, add --agent codex"));
    }
    let config = Source::open(path)?.text()?.parse::<toml::Table>();
    let config = config.map_err(|cause| fault(format!("not valid TOML: {cause}")))?;
    let hooks = config.get("hooks").map_or(json!({}), |hooks| json!(hooks));
    Settings::parse(agent, path, json!({"hooks": hooks}).to_string())
}

impl Settings {
    pub(super) fn hooks(&self) -> Result<Registered> {
        self.check_layout()?;
        let (facts, dialect) = (self.agent.facts(), self.agent.dialect());
        let root = self.root();
        let why_none = self.why_no_hook_runs().or_else(|| {
            let cause = dialect.switched_off_elsewhere(&self.path)?;
            Some(format!("{} runs no hook, because {cause}", facts.title))
        });
        if let Some(reason) = why_none {
            return Err(Error::input(reason.trim_end_matches('.')).at(self.path.display()));
        }
        let all = hooks_in(&root);
        self.refuse_other_agents_file(&all)?;
        check_groups(&root, facts.tool_event)
            .map_err(|fault| Error::input(fault).at(self.path.display()))?;

        let (project, plugin) = self.belongs_to();
        let mut registered = Registered {
            environment: dialect.settings_env(&root),
            permissions: root.get("permissions").unwrap_or(json!({})),
            mode: root.object("permissions").text("defaultMode"),
            project,
            plugin,
            ..Registered::default()
        };
        for hook in &all {
            let triggers = [Trigger::Start, Trigger::Prompt, Trigger::Tool];
            let is_for = |trigger: &Trigger| facts.event_name(*trigger) == hook.event;
            match triggers.into_iter().find(is_for) {
                Some(trigger) => self.add_hook(hook, trigger, &mut registered),
                None => self.note_unsent(hook, &mut registered),
            }
            .map_err(|error| error.within(hook.location()).at(self.path.display()))?;
        }
        Ok(registered)
    }

    fn add_hook(&self, hook: &Hook, trigger: Trigger, registered: &mut Registered) -> Result<()> {
        let place = hook.location();
        match self.entry(hook, trigger)? {
            Ok(entry) if trigger == Trigger::Start && !entry.matches_tool("startup") => {}
            Ok(entry) => {
                registered.left_out.extend(entry.misnamed_tools(&place));
                registered.entries.push(entry);
            }
            Err(reason) => {
                let sentence = format!("{place} is left out: {reason}.");
                registered.left_out.push(sentence);
                if hook.fields.has("if") {
                    registered.conditional.push(as_written(hook));
                }
            }
        }
        Ok(())
    }

    /// The hook as it is run, or why it is left out.
    fn entry(&self, hook: &Hook, trigger: Trigger) -> Result<Result<HookEntry, String>> {
        let facts = self.agent.facts();
        let command = hook.fields.text_or_empty("command");
        if !hook.fields.is("type", "command") || command.trim().is_empty() {
            if trigger != Trigger::Tool {
                return Ok(Err("it is not a command".into()));
            }
            let message = "it is not a command hook, so it can't be run here";
            return Err(beyond_hooks(self.agent, message));
        }
        let timeout = match hook.fields.get::<f64>("timeout") {
            Some(units) => Duration::try_from_secs_f64(units * facts.timeout_unit.as_secs_f64())
                .map_err(|_| Error::input("its `timeout` is out of range"))?,
            None if hook.fields.has("timeout") => {
                return Err(Error::input("its `timeout` is not a number"));
            }
            None => facts.default_timeout,
        };
        let mut entry = HookEntry::every_call(trigger, &command, timeout);
        entry.agent = self.agent;
        let dialect = self.agent.dialect();
        if let Some(reason) = dialect.apply_options(hook, &self.root(), &mut entry)? {
            return Ok(Err(reason.into()));
        }
        if trigger == Trigger::Prompt {
            return Ok(Ok(entry));
        }
        Ok(match entry.set_matcher(&hook.matcher_text()?) {
            Ok(()) => Ok(entry),
            Err(cause) => Err(format!("it never fires, because its matcher {cause}")),
        })
    }

    fn note_unsent(&self, hook: &Hook, registered: &mut Registered) -> Result<()> {
        if !registered.unsent_events.contains(&hook.event) {
            registered.unsent_events.push(hook.event.clone());
        }
        if hook.event == PERMISSION_EVENT && !hook.fields.is_true("async") {
            let mut answerer = HookEntry::every_call(Trigger::Tool, "", Duration::ZERO);
            answerer.agent = self.agent;
            if answerer.set_matcher(&hook.matcher_text()?).is_ok() {
                registered.answerers.push(Answerer {
                    place: hook.location(),
                    entry: answerer,
                    written: as_written(hook),
                });
            }
        }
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

    /// The project and the plugin that the file belongs to, by the folder that it is in.
    fn belongs_to(&self) -> (Option<PathBuf>, Option<PathBuf>) {
        let folder = self.path.parent().filter(|it| !it.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new("."));
        let absolute = std::path::absolute(folder).unwrap_or_else(|_| folder.into());
        let above = absolute.parent().and_then(|it| it.canonicalize().ok());
        if absolute.ends_with("hooks") || absolute.ends_with(".claude-plugin") {
            return (None, above);
        }
        if !absolute.ends_with(self.agent.facts().settings_folder) {
            return (None, folder.canonicalize().ok());
        }
        let home = std::env::home_dir().unwrap_or_default();
        let users = self.agent.user_settings().unwrap_or_default();
        let is_project = |root: &PathBuf| !is_same(root, &home) && !is_same(&users, &self.path);
        (above.filter(is_project), None)
    }
}
