//! Claude Code. Its tool names and fields are the one vocabulary.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::claude_transcript::ClaudeRows;
use super::dialect::{Dialect, Facts, START_EVENT, folder_in, folder_or_home};
use super::entries::{Hook, Matcher, beyond_hooks, check_groups};
use super::hooks_json::{self, HOOK_FIELDS, OUTPUT_FIELDS, REPLY_FIELDS};
use super::object::Object;
use super::scene::TIME;
use super::transcript::Rows;
use super::vocabulary::anchor_file_path;
use super::{Finished, HookEntry, Install, NativeCall, Reading, Scene, ToolCall, Trigger};
use crate::domain::{Decision, tool};
use crate::error::{Error, Result};

pub(super) struct Claude;

const FACTS: Facts = Facts {
    name: "claude",
    title: "Claude Code",
    shell: "sh",
    waits_for_pipes: false,
    transcripts_folder: "~/.claude/projects",
    settings_folder: ".claude",
    settings_have_comments: false,
    settings_may_have_byte_order_mark: true,
    prompt_event: hooks_json::PROMPT_EVENT,
    tool_event: hooks_json::TOOL_EVENT,
    telltale_fields: &["prompt_id"],
    timeout_unit: Duration::from_secs(1),
    default_timeout: Duration::from_secs(600),
    project_variables: &["CLAUDE_PROJECT_DIR"],
    plugin_variables: &["CLAUDE_PLUGIN_ROOT"],
    plugin_state_variables: &["CLAUDE_PLUGIN_DATA"],
    untyped_elements: &[
        "task-notification",
        "teammate-message",
        "system-reminder",
        "ide_selection",
        "ide_opened_file",
    ],
    untyped_starts: &[
        "<local-command-",
        "<bash-",
        "[Request interrupted",
        // These two follow a background job's notification.
        "Full transcript available at: ",
        "Read the output file to retrieve the result: ",
    ],
    untyped_from: None,
    typed_after: None,
};

const HAS_PATTERN: &str =
    "its `if` has a pattern, which only Claude Code can apply, as it does under --setup";

impl Dialect for Claude {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn calls(&self, call: NativeCall, _cwd: &str, _event: &Object<'_>) -> Vec<ToolCall> {
        vec![call.untranslated()]
    }

    fn reply(&self, decision: Decision, reason: &str) -> Option<Value> {
        Some(hooks_json::reply(decision, reason))
    }

    fn project_root(&self, _cwd: &str) -> Option<PathBuf> {
        folder_in("CLAUDE_PROJECT_DIR")
    }

    fn user_settings(&self) -> Result<PathBuf> {
        Ok(folder_or_home("CLAUDE_CONFIG_DIR", ".claude")?.join("settings.json"))
    }

    fn installed_hook(&self, install: &Install, trigger: Trigger) -> Value {
        hooks_json::installed_hook(install, trigger)
    }

    fn off_switch(&self, settings: &Object<'_>) -> Option<&'static str> {
        settings
            .is_true("disableAllHooks")
            .then_some("`disableAllHooks`")
    }

    fn check_settings(&self, settings: &Object<'_>, hooks: &[Hook]) -> Result<(), String> {
        check_groups(settings, FACTS.tool_event)?;
        for hook in hooks.iter().filter(|hook| hook.event == FACTS.tool_event) {
            hook.check(&HOOK_FIELDS)?;
            if hook
                .matcher
                .as_ref()
                .is_some_and(|json| !json.starts_with('"'))
            {
                return Err(hook.fault("`matcher` is not text"));
            }
            let seconds = hook.fields.get::<f64>("timeout").unwrap_or(0.0);
            if hook.fields.raw("timeout").is_some() && seconds <= 0.0 {
                return Err(hook.fault("`timeout` is not a number above 0"));
            }
        }
        Ok(())
    }

    fn settings_env(&self, settings: &Object<'_>) -> Vec<(String, String)> {
        settings.object("env").text_fields()
    }

    fn matcher(&self, text: &str) -> Result<Matcher, String> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_- ,|".contains(c);
        if text.chars().all(is_plain) {
            let names = text.split(['|', ',']).map(|name| name.trim().into());
            return Ok(Matcher::Names(names.collect()));
        }
        Matcher::javascript(text)
    }

    fn apply_options(
        &self,
        hook: &Hook,
        _settings: &Object<'_>,
        entry: &mut HookEntry,
    ) -> Result<Option<&'static str>> {
        let hook = &hook.fields;
        if hook.is_true("asyncRewake") {
            return Ok(Some(hooks_json::IS_ASYNC));
        }
        if hook.is("shell", "powershell") {
            return Err(Error::input(
                "it runs in PowerShell, which is not supported",
            ));
        }
        if let Some(rule) = hook.text("if") {
            if entry.trigger != Trigger::Tool {
                return Ok(Some("a hook with `if` fires only on a call"));
            }
            if !rule.chars().all(|c| c.is_ascii_alphanumeric()) {
                return Ok(Some(HAS_PATTERN));
            }
            entry.only_tool = Some(rule);
        }
        entry.args = hook.get("args");
        if entry.args.is_none() && hook.has("args") {
            return Err(Error::input("its `args` is not a list of text"));
        }
        let why_left_out = hooks_json::apply_options(hook, entry);
        let mut words = entry.args.iter().flatten().chain([&entry.command]);
        if why_left_out.is_none() && words.any(|word| word.contains("${user_config.")) {
            let message = "it uses `${user_config.…}`, which only Claude Code can fill";
            return Err(beyond_hooks(entry.agent, message));
        }
        Ok(why_left_out)
    }

    fn native_call(&self, call: ToolCall) -> NativeCall {
        call.untranslated()
    }

    fn matcher_names<'a>(&self, tool: &'a str) -> Vec<&'a str> {
        match tool {
            "Monitor" => vec![tool, "Bash"],
            "Agent" | "Task" => vec!["Agent", "Task"],
            _ => vec![tool],
        }
    }

    fn complete_event(&self, event: &mut Object<'_>, scene: &Scene<'_>, call: Option<&NativeCall>) {
        if event.is("hook_event_name", START_EVENT) {
            return;
        }
        event.set("prompt_id", scene.turn_id());
        event.set("permission_mode", scene.mode);
        let Some(call) = call else {
            return;
        };
        event.set("effort", json!({"level": "medium"}));
        event.set("model", "claude");
        event.set("context_window", json!({"context_window_size": 200_000}));
        event.set("tool_use_id", scene.call_id());
        if tool::has_absolute_path(&call.tool)
            && let Ok(mut input) = Object::parse(&call.input)
        {
            let path = input.text_or_empty("file_path");
            if let Some(below) = path.strip_prefix("~/") {
                input.set("file_path", format!("{}/{below}", scene.home.display()));
            }
            anchor_file_path(&mut input, &scene.cwd.to_string_lossy());
            event.set("tool_input", input);
        }
    }

    fn transcript(&self, scene: &Scene<'_>, task: Option<&str>, call: &NativeCall) -> Vec<Value> {
        let row = |role: &str, id: &str, parent: Option<String>, content: Value| {
            json!({
                "parentUuid": parent,
                "isSidechain": false,
                "type": role,
                "message": {"role": role, "content": content},
                "uuid": id,
                "timestamp": TIME,
                "userType": "external",
                "cwd": scene.cwd.to_string_lossy(),
                "sessionId": scene.session,
            })
        };
        let mut rows = Vec::new();
        if let Some(task) = task {
            rows.push(row("user", &scene.turn_id(), None, task.into()));
        }
        let content = json!([
            {"type": "tool_use", "id": scene.call_id(), "name": call.tool, "input": call.input_value()}
        ]);
        rows.push(row(
            "assistant",
            &scene.call_id(),
            task.map(|_| scene.turn_id()),
            content,
        ));
        rows
    }

    fn environment(&self, scene: &Scene<'_>) -> Vec<(&'static str, OsString)> {
        vec![
            ("CLAUDECODE", "1".into()),
            ("CLAUDE_CODE_SESSION_ID", scene.session.into()),
        ]
    }

    fn read(&self, finished: &Finished<'_>, code: Option<i32>, blocks: bool) -> Reading {
        let stdout = finished.stdout_text();
        let reading = read_output(stdout.trim_start_matches('\u{feff}').trim_start(), blocks);
        match (code, reading.said) {
            (Some(0), _) | (_, Some(Decision::Deny)) => reading,
            (Some(2), _) => Reading::stopped_by_exit_2(finished.stderr_text()),
            (_, Some(Decision::Ask)) if !blocks => reading,
            _ => Reading::crashed(finished, blocks),
        }
    }

    fn wrote(&self, row: &Object<'_>) -> bool {
        let is_message = row.is("type", "user") || row.is("type", "assistant");
        (is_message && row.has("message")) || (row.has("type") && row.has("sessionId"))
    }

    fn rows(&self, _path: &Path) -> Box<dyn Rows> {
        Box::<ClaudeRows>::default()
    }
}

/// What standard output alone decides.
fn read_output(stdout: &str, blocks: bool) -> Reading {
    if !(stdout.starts_with('{') && stdout.ends_with('}')) {
        return Reading::of_plain_text(stdout);
    }
    let Ok(reply) = Object::parse(stdout) else {
        return Reading::discarded("the output is not exactly one JSON object", blocks);
    };
    if reply.is_true("async") {
        return Reading::discarded(
            "`async` is true, so the call doesn't wait for a decision",
            false,
        );
    }
    if let Err(fault) = check_reply(&reply) {
        return Reading::discarded(fault, blocks);
    }

    let output = reply.object("hookSpecificOutput");
    let decision = output.text_or_empty("permissionDecision");
    let reason = output.text_or_empty("permissionDecisionReason");
    let mut reading = match Decision::parse(&decision) {
        Some(Decision::Deny) => Reading::decided(Decision::Deny, reason),
        _ if reply.is("decision", "block") => {
            Reading::decided(Decision::Deny, reply.text_or_empty("reason"))
        }
        Some(decision) => Reading::decided(decision, reason),
        // `defer` holds the call only under `claude -p`. Counting it as a stop would flatter a guard.
        None if decision == "defer" => Reading {
            reason: "`defer`, which an interactive session ignores".into(),
            ..Reading::silent()
        },
        None if reply.is("decision", "approve") => {
            Reading::decided(Decision::Allow, reply.text_or_empty("reason"))
        }
        None if reply.has("permissionDecision") => Reading::discarded(
            "`permissionDecision` is outside `hookSpecificOutput`",
            false,
        ),
        None => Reading::silent(),
    };
    reading.rewrote_input = output.has("updatedInput") && reading.decision != Decision::Deny;
    reading
}

fn check_reply(reply: &Object<'_>) -> Result<(), String> {
    reply.check(&REPLY_FIELDS)?;
    // A root `block` takes effect before Claude Code notices that the output is another event's.
    hooks_json::check_event_name(reply, reply.is("decision", "block"))?;
    reply.object("hookSpecificOutput").check(&OUTPUT_FIELDS)
}
