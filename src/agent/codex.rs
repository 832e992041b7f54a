//! Codex. It borrows Claude Code's events and settings, reads replies more strictly, and can't ask.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::codex_tools::{PATCH_TOOL, TOOLS, translate, with_command};
use super::codex_transcript::{CodexRows, is_rollout_row};
use super::dialect::{Dialect, Facts, START_EVENT, folder_or_home};
use super::entries::{Hook, Matcher};
use super::hooks_json::{self, HOOK_FIELDS, OUTPUT_FIELDS, REPLY_FIELDS};
use super::object::Object;
use super::scene::TIME;
use super::transcript::Rows;
use super::{Finished, HookEntry, Install, NativeCall, Reading, Scene};
use super::{ToolCall, Trigger, patch};
use crate::domain::Decision;
use crate::error::Result;

pub(super) struct Codex;

const FACTS: Facts = Facts {
    name: "codex",
    title: "Codex",
    shell: "bash",
    waits_for_pipes: true,
    transcripts_folder: "~/.codex/sessions",
    settings_folder: ".codex",
    settings_have_comments: false,
    settings_may_have_byte_order_mark: false,
    prompt_event: hooks_json::PROMPT_EVENT,
    tool_event: hooks_json::TOOL_EVENT,
    telltale_fields: &["turn_id"],
    timeout_unit: Duration::from_secs(1),
    default_timeout: Duration::from_secs(600),
    project_variables: &[],
    plugin_variables: &["PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"],
    plugin_state_variables: &["PLUGIN_DATA", "CLAUDE_PLUGIN_DATA"],
    untyped_elements: &[
        "environment_context",
        "subagent_notification",
        "user_instructions",
    ],
    untyped_starts: &["# Context from my IDE setup:"],
    untyped_from: None,
    typed_after: Some("## My request for Codex:"),
};

const ASK_IN_WORDS: &str = "This call needs the developer's approval, and a hook can't ask for it \
    here. Don't retry it or work around it: tell the developer what you want to do, and ask.";

impl Dialect for Codex {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn calls(&self, call: NativeCall, cwd: &str, event: &Object<'_>) -> Vec<ToolCall> {
        // A patch inside a shell command applies in that command's folder.
        let folder = event.text("workspace_cwd").unwrap_or_else(|| cwd.into());
        translate(call, &folder)
    }

    fn renamed_tools(&self) -> Vec<(&'static str, &'static str)> {
        let file_tools = [
            (PATCH_TOOL, "Write"),
            (PATCH_TOOL, "Edit"),
            ("view_image", "Read"),
        ];
        [&TOOLS[..], &file_tools].concat()
    }

    fn reply(&self, decision: Decision, reason: &str) -> Option<Value> {
        // Codex counts `allow`, `ask` and a deny with no reason as failures of the hook.
        let reason = match decision {
            Decision::Allow => return None,
            Decision::Ask => format!("{reason}\n{ASK_IN_WORDS}"),
            Decision::Deny if reason.trim().is_empty() => "Denied by the guard.".into(),
            Decision::Deny => reason.into(),
        };
        Some(hooks_json::reply(Decision::Deny, &reason))
    }

    fn project_root(&self, cwd: &str) -> Option<PathBuf> {
        let mut folders = Path::new(cwd).ancestors();
        folders
            .find(|folder| folder.join(".git").exists())
            .map(PathBuf::from)
    }

    fn user_settings(&self) -> Result<PathBuf> {
        Ok(folder_or_home("CODEX_HOME", ".codex")?.join("hooks.json"))
    }

    fn installed_hook(&self, install: &Install, trigger: Trigger) -> Value {
        hooks_json::installed_hook(install, trigger)
    }

    fn install_notes(&self, _install: &Install) -> Vec<String> {
        let note = "The hook does nothing until you trust it in Codex: start Codex, open /hooks, \
            and trust both entries. Do that again whenever you install with other options.";
        vec![note.into()]
    }

    fn switched_off_elsewhere(&self, path: &Path) -> Option<String> {
        // A project's config.toml overrides the user's.
        let users = self.user_settings().ok();
        for settings in [Some(path), users.as_deref()].into_iter().flatten() {
            let config = settings.with_file_name("config.toml");
            if let Some(is_on) = hooks_switch(&config) {
                let cause = format!("{} sets `features.hooks` to false", config.display());
                return (!is_on).then_some(cause);
            }
        }
        None
    }

    fn check_settings(&self, settings: &Object<'_>, hooks: &[Hook]) -> Result<(), String> {
        if let Some(key) = settings
            .keys()
            .find(|key| !["hooks", "description"].contains(key))
        {
            return Err(format!("it has the unknown field `{key}`"));
        }
        for hook in hooks {
            hook.check(&HOOK_FIELDS)?;
            if hook.fields.has("timeout") && hook.fields.get::<u64>("timeout").is_none() {
                return Err(hook.fault("`timeout` is not a whole number"));
            }
        }
        Ok(())
    }

    fn matcher(&self, text: &str) -> Result<Matcher, String> {
        if text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_|".contains(c))
        {
            return Ok(Matcher::Names(text.split('|').map(String::from).collect()));
        }
        regex::Regex::new(text)
            .map(Matcher::Rust)
            .map_err(|_| "is not a regex in Rust's syntax".into())
    }

    fn apply_options(
        &self,
        hook: &Hook,
        _settings: &Object<'_>,
        entry: &mut HookEntry,
    ) -> Result<Option<&'static str>> {
        entry.timeout = entry.timeout.max(FACTS.timeout_unit);
        Ok(hooks_json::apply_options(&hook.fields, entry))
    }

    fn native_call(&self, call: ToolCall) -> NativeCall {
        let call = call.with_basic_tool().through_shell();
        let input = Object::parse(&call.input).unwrap_or_default();
        match call.tool.as_str() {
            "Write" | "Edit" => with_command(PATCH_TOOL, &patch::from_call(&call.tool, &input)),
            "Bash" => with_command("Bash", &input.text_or_empty("command")),
            other => {
                let known = TOOLS.iter().find(|(_, common)| *common == other);
                NativeCall::new(known.map_or(other, |(own, _)| own), &call.input)
            }
        }
    }

    fn matcher_names<'a>(&self, tool: &'a str) -> Vec<&'a str> {
        match tool {
            PATCH_TOOL => vec![tool, "Write", "Edit"],
            "spawn_agent" => vec![tool, "Agent"],
            _ => vec![tool],
        }
    }

    fn complete_event(&self, event: &mut Object<'_>, scene: &Scene<'_>, call: Option<&NativeCall>) {
        if !event.is("hook_event_name", START_EVENT) {
            event.set("turn_id", scene.turn_id());
        }
        event.set("model", "gpt");
        event.set("permission_mode", "default");
        if let Some(call) = call {
            event.set("tool_use_id", scene.call_id());
            if call.tool == PATCH_TOOL {
                event.set("tool_target_is_remote", false);
            }
        }
    }

    fn transcript(&self, scene: &Scene<'_>, task: Option<&str>, call: &NativeCall) -> Vec<Value> {
        let row = |kind: &str, payload: Value| json!({"timestamp": TIME, "type": kind, "payload": payload});
        let cwd = scene.cwd.to_string_lossy();
        let start = json!({"session_id": scene.session, "id": scene.session, "cwd": cwd});
        let mut rows = Vec::new();
        if scene.call == 1 {
            rows.push(row("session_meta", start));
        }
        if let Some(task) = task {
            let content = json!([{"type": "input_text", "text": task}]);
            let message = json!({"type": "message", "role": "user", "content": content});
            let item = json!({"type": "UserMessage", "content": [{"type": "text", "text": task}]});
            rows.push(row("response_item", message));
            rows.push(row(
                "event_msg",
                json!({"type": "item_completed", "item": item}),
            ));
        }
        let command = &call.input_value()["command"];
        let (kind, name, field, value) = match call.tool.as_str() {
            PATCH_TOOL => ("custom_tool_call", PATCH_TOOL, "input", command.clone()),
            "Bash" => {
                let arguments = json!({"cmd": command}).to_string();
                (
                    "function_call",
                    "exec_command",
                    "arguments",
                    arguments.into(),
                )
            }
            other => (
                "function_call",
                other,
                "arguments",
                call.input.clone().into(),
            ),
        };
        let payload = json!({"type": kind, "name": name, field: value, "call_id": scene.call_id()});
        rows.push(row("response_item", payload));
        rows
    }

    fn read(&self, finished: &Finished<'_>, code: Option<i32>, blocks: bool) -> Reading {
        let stdout = finished.stdout_text();
        let stderr = finished.stderr_text();
        match code {
            Some(0) if !stdout.starts_with(['{', '[']) => Reading::of_plain_text(&stdout),
            Some(0) => {
                read_json(&stdout, blocks).unwrap_or_else(|fault| Reading::discarded(fault, blocks))
            }
            Some(2) if stderr.is_empty() => {
                Reading::discarded("exit 2 needs a reason on standard error", blocks)
            }
            Some(2) => Reading::stopped_by_exit_2(stderr),
            _ => Reading::crashed(finished, blocks),
        }
    }

    fn wrote(&self, row: &Object<'_>) -> bool {
        is_rollout_row(row)
    }

    fn rows(&self, _path: &Path) -> Box<dyn Rows> {
        Box::<CodexRows>::default()
    }
}

fn hooks_switch(config: &Path) -> Option<bool> {
    let text = std::fs::read_to_string(config).ok()?;
    let config: toml::Table = text.parse().ok()?;
    config.get("features")?.get("hooks")?.as_bool()
}

/// What a reply decides, or why Codex discards it.
fn read_json(stdout: &str, blocks: bool) -> Result<Reading, String> {
    let reply = serde_json::from_str::<Value>(stdout)
        .and_then(|_| Object::parse(stdout))
        .map_err(|_| "the output is not exactly one JSON object")?;
    let reply = reply.strictly(&REPLY_FIELDS)?;
    let output = reply
        .object("hookSpecificOutput")
        .strictly(&OUTPUT_FIELDS)?;
    hooks_json::check_event_name(&reply, true)?;
    for (field, is_set) in [
        ("continue", reply.raw("continue") == Some("false")),
        ("stopReason", reply.has("stopReason")),
        ("suppressOutput", reply.is_true("suppressOutput")),
    ] {
        if is_set {
            return Err(format!("Codex does not support `{field}` here"));
        }
    }

    let rewrites = output.has("updatedInput");
    let (holder, decision_field, reason_field) =
        if rewrites || output.has("permissionDecision") || output.has("permissionDecisionReason") {
            (&output, "permissionDecision", "permissionDecisionReason")
        } else {
            (&reply, "decision", "reason")
        };
    let reason = holder.text_or_empty(reason_field);
    match holder.text_or_empty(decision_field).as_str() {
        "allow" if rewrites => Ok(Reading {
            rewrote_input: true,
            ..Reading::decided(Decision::Allow, reason)
        }),
        _ if rewrites => Err("`updatedInput` needs the decision `allow`".into()),
        // Codex shows the hook as failed, which changes the call's fate only where failures block.
        "allow" | "approve" if blocks => Err("Codex counts `allow` as a failure".into()),
        "allow" | "approve" => Ok(Reading::decided(Decision::Allow, reason)),
        word @ ("ask" | "defer") => Err(format!("Codex does not support `{word}`")),
        "" if holder.has(reason_field) => Err(format!("`{decision_field}` is missing")),
        "" => Ok(Reading::silent()),
        _ if reason.trim().is_empty() => Err(format!("a refusal needs a `{reason_field}`")),
        _ => Ok(Reading::decided(Decision::Deny, reason)),
    }
}
