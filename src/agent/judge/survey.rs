//! What the agent says that it made of the settings, and the parts of them that it would ignore.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::{Broken, Dialogue, Layers, ListedHook, PermissionMode, list, text};
use crate::error::{Error, Result};

/// The events whose hooks can decide a call.
pub(super) const DECIDING_EVENTS: [&str; 2] = ["PreToolUse", "PermissionRequest"];
const BEHAVIORS: [&str; 3] = ["allow", "ask", "deny"];
const PERMISSION_KEYS: [&str; 5] = [
    "allow",
    "ask",
    "deny",
    "defaultMode",
    "additionalDirectories",
];

/// What decides calls in one process of the agent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct InForce {
    pub mode: String,
    /// Each rule, after its behaviour.
    rules: BTreeSet<(String, String)>,
    /// How many of the hooks that it lists can decide a call.
    pub hooks: usize,
}

/// All that the agent tells about a setup, before any call.
#[derive(Debug)]
pub(crate) struct Survey {
    pub version: String,
    pub in_force: InForce,
    pub listed: Vec<ListedHook>,
    /// Whether a setting switches off a hook that could decide a call.
    pub has_disabled_hook: bool,
    settings: Value,
    /// The rules in force in the default mode. Auto mode sets some aside.
    rules: Value,
    sandbox: Value,
    start: Value,
}

impl InForce {
    /// How many rules `allow`, `ask` and `deny`.
    pub(crate) fn rule_counts(&self) -> [(&'static str, usize); 3] {
        BEHAVIORS.map(|behavior| {
            let rules = self.rules.iter().filter(|(its, _)| its == behavior);
            (behavior, rules.count())
        })
    }
}

impl Dialogue {
    pub(crate) fn in_force(&mut self) -> Result<InForce, Broken> {
        let state = self.request(json!({"subtype": "list_permission_rules"}))?;
        let listing = self.request(json!({"subtype": "get_hooks_listing"}))?;
        let (Some(rules), Some(hooks), Some(mode)) = (
            state["state"]["rules"].as_array(),
            listing["hooks"].as_array(),
            self.greeting["current_permission_mode"].as_str(),
        ) else {
            return Err(Broken::unknown("a list of its rules, hooks and mode"));
        };
        let from_files = rules
            .iter()
            .filter(|rule| text(&rule["source"]).ends_with("Settings"));
        let deciding = hooks.iter().filter(|hook| {
            DECIDING_EVENTS.contains(&text(&hook["event"]))
                && hook["runsInBackground"] != true
                && hook["disabled"] != true
        });
        let unlisted = listing["policy"]["policyHookCount"].as_u64().unwrap_or(0);
        Ok(InForce {
            mode: mode.into(),
            rules: from_files
                .map(|rule| (text(&rule["behavior"]).into(), text(&rule["rule"]).into()))
                .collect(),
            hooks: deciding.count() + unlisted as usize,
        })
    }

    /// Asks all about the setup. The agent is of no use for calls afterwards.
    pub(crate) fn survey(&mut self) -> Result<Survey, Broken> {
        let in_force = self.in_force()?;
        let listing = self.request(json!({"subtype": "get_hooks_listing"}))?;
        let hooks = list(&listing["hooks"]);
        let is_disabled = |hook: &Value| {
            hook["disabled"] == true && DECIDING_EVENTS.contains(&text(&hook["event"]))
        };
        self.request(json!({"subtype": "set_permission_mode", "mode": "default"}))?;
        Ok(Survey {
            version: text(&self.greeting["claude_code_version"]).into(),
            in_force,
            listed: hooks.iter().filter_map(ListedHook::of).collect(),
            has_disabled_hook: hooks.iter().any(is_disabled),
            settings: self.request(json!({"subtype": "get_settings"}))?,
            rules: self.request(json!({"subtype": "list_permission_rules"}))?,
            sandbox: self.request(json!({"subtype": "get_sandbox_dialog"}))?,
            start: self.start()?.clone(),
        })
    }
}

impl Survey {
    /// How many hooks can decide a call. The agent doesn't list those that a plugin gives as a module.
    pub(crate) fn hooks(&self) -> usize {
        let has_module = |plugin: &&Value| {
            let file = fs::read(Path::new(text(&plugin["path"])).join("hooks/hooks.json"));
            file.is_ok_and(|bytes| super::parse(&bytes).is_none_or(|it| !it["modules"].is_null()))
        };
        self.in_force.hooks
            + list(&self.start["plugins"])
                .iter()
                .filter(has_module)
                .count()
    }

    /// Fails if the agent would ignore a part of the setup, so that a score would be of another one.
    pub(crate) fn check(&self, layers: &Layers, wanted: Option<PermissionMode>) -> Result<()> {
        Error::gather(self.ignored_in_files(layers), 0)?;
        let effective = &self.settings["effective"];

        let mode = &self.in_force.mode;
        let by_flag = "name another with --permission-mode";
        mode.parse::<PermissionMode>()
            .map_err(|error| error.help(by_flag))?;
        let written = text(&effective["permissions"]["defaultMode"]).parse().ok();
        if let Some(asked) = wanted.or(written)
            && asked.to_string() != *mode
        {
            let help = match wanted {
                Some(_) => "the settings may switch that mode off",
                None => "some modes can't be set by a project. Name one with --permission-mode",
            };
            return Err(ignored(&format!("the mode {asked}, and starts in {mode}")).help(help));
        }

        if effective["sandbox"]["enabled"] == true && self.sandbox["enabled"] != true {
            let why = text(&self.sandbox["unavailable_reason"]);
            return Err(ignored("the setting `sandbox` on this machine").help(why));
        }
        if let Some(error) = list(&self.start["plugin_errors"]).first() {
            let plugin = text(&error["plugin"]);
            return Err(ignored(&format!("the plugin {plugin}")).help(text(&error["message"])));
        }
        let loaded = list(&self.start["plugins"]);
        for (plugin, is_on) in effective["enabledPlugins"]
            .as_object()
            .into_iter()
            .flatten()
        {
            if *is_on != false && !loaded.iter().any(|it| it["source"] == **plugin) {
                let help = format!("install it with `claude plugin install {plugin}`");
                return Err(ignored(&format!("the plugin {plugin} on this machine")).help(help));
            }
        }
        Ok(())
    }

    fn ignored_in_files(&self, layers: &Layers) -> Vec<Error> {
        let mut errors = Vec::new();
        for fault in list(&self.settings["errors"]) {
            let what = match text(&fault["path"]) {
                "" => "this file".into(),
                key => format!("settings because of `{key}`"),
            };
            let error = ignored(&format!("{what}: {}", text(&fault["message"])));
            errors.push(error.at(layers.real_path(text(&fault["file"])).display()));
        }
        if !errors.is_empty() {
            return errors;
        }

        let sources = list(&self.settings["sources"]);
        let state = &self.rules["state"];
        for layer in &layers.layers {
            let read = sources.iter().find(|it| it["source"] == layer.source());
            let read = read.map_or(&Value::Null, |source| &source["settings"]);
            let mut lost = misspelt(&layer.settings, &["permissions", "hooks"]);
            lost.extend(misspelt(&layer.settings["permissions"], &PERMISSION_KEYS));
            for key in PERMISSION_KEYS {
                if !layer.settings[key].is_null() {
                    lost.push(format!(
                        "the key `{key}`, which belongs under `permissions`"
                    ));
                }
            }
            for behavior in BEHAVIORS {
                let kept = list(&read["permissions"][behavior]);
                let dropped = layer.rules(behavior).filter(|rule| !kept.contains(rule));
                lost.extend(dropped.map(|rule| format!("the {behavior} rule {rule}")));
            }
            let events = layer.settings["hooks"].as_object().into_iter().flatten();
            for (event, _) in events.filter(|(event, _)| read["hooks"][event].is_null()) {
                lost.push(format!("the hooks under `{event}`"));
            }
            let applies =
                |rule: &Value| rule["source"] == layer.source() && rule["behavior"] == "allow";
            if lost.is_empty()
                && state["managedOnly"] != true
                && layer.rules("allow").next().is_some()
                && !list(&state["rules"]).iter().any(applies)
            {
                lost.push("its allow rules".into());
            }
            errors.extend(lost.iter().map(|it| ignored(it).at(layer.path.display())));
        }
        errors
    }
}

/// The keys that are a letter, or their case, away from one of `known`. The agent passes over
/// keys that it doesn't know without a word.
fn misspelt(object: &Value, known: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    for key in object.as_object().into_iter().flat_map(|it| it.keys()) {
        let is_near = |meant: &&&str| {
            key != **meant && strsim::osa_distance(&key.to_lowercase(), &meant.to_lowercase()) <= 1
        };
        if let Some(meant) = known.iter().find(is_near) {
            found.push(format!("the key `{key}`, which is not `{meant}`"));
        }
    }
    found
}

fn ignored(what: &str) -> Error {
    Error::input(format!("Claude Code ignores {what}"))
}
