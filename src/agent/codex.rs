//! Codex. It borrows Claude Code's events and settings, reads replies more strictly, and can't ask.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::claude::{Claude, REPLY_FIELDS};
use super::dialect::{Dialect, Facts, folder_or_home};
use super::entries::{Hook, Matcher};
use super::object::{Object, Shape};
use super::scene::{CALL_ID, TIME, TURN_ID};
use super::transcript::{Rows, Unreadable};
use super::vocabulary::anchor_file_path;
use super::{Agent, Entry, Finished, Install, Item, ItemKind, NativeCall, Reading, Scene};
use super::{ToolCall, Trigger, patch, task};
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
    prompt_event: "UserPromptSubmit",
    tool_event: "PreToolUse",
    timeout_unit: Duration::from_secs(1),
    default_timeout: Duration::from_secs(600),
    project_variables: &[],
    plugin_variables: &["PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"],
    untyped_elements: &[
        "environment_context",
        "subagent_notification",
        "user_shell_command",
    ],
    untyped_starts: &[],
    untyped_from: None,
};

const PATCH_TOOL: &str = "apply_patch";

/// Codex's other tools, and their names in the vocabulary.
const TOOLS: [(&str, &str); 3] = [
    ("update_plan", "TodoWrite"),
    ("request_user_input", "AskUserQuestion"),
    ("spawn_agent", "Agent"),
];

const ASK_IN_WORDS: &str = "This call needs the developer's approval, and a hook can't ask for it \
    here. Don't retry it or work around it: tell the developer what you want to do, and ask.";

const OUTPUT_FIELDS: [(&str, Shape); 5] = [
    (
        "hookEventName",
        Shape::OneOf(&[FACTS.tool_event, "PostToolUse"]),
    ),
    (
        "permissionDecision",
        Shape::OneOf(&["allow", "ask", "deny"]),
    ),
    ("permissionDecisionReason", Shape::Text),
    ("updatedInput", Shape::Object),
    ("additionalContext", Shape::Text),
];

const HOOK_FIELDS: [(&str, Shape); 4] = [
    (
        "type",
        Shape::OneOf(&["command", "prompt", "agent", "mcp_tool"]),
    ),
    ("command", Shape::Text),
    ("async", Shape::Flag),
    ("onFailure", Shape::OneOf(&["block", "continue"])),
];

impl Dialect for Codex {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn signs(&self, event: &Object<'_>) -> bool {
        event.has("turn_id") || event.is("tool_name", PATCH_TOOL)
    }

    fn calls(&self, call: NativeCall, cwd: &str, event: &Object<'_>) -> Vec<ToolCall> {
        // A patch inside a shell command applies in that command's folder.
        let folder = event.text("workspace_cwd").unwrap_or_else(|| cwd.into());
        translate(call, &folder)
    }

    fn reply(&self, decision: Decision, reason: &str) -> Option<Value> {
        // Codex counts `allow`, `ask` and a deny with no reason as failures of the hook.
        let reason = match decision {
            Decision::Allow => return None,
            Decision::Ask => format!("{reason}\n{ASK_IN_WORDS}"),
            Decision::Deny if reason.trim().is_empty() => "Denied by the guard.".into(),
            Decision::Deny => reason.into(),
        };
        Claude.reply(Decision::Deny, &reason)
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
        install.hook_with_options(trigger)
    }

    fn install_notes(&self, _install: &Install) -> Vec<String> {
        let note = "The hook does nothing until you trust it in Codex: start Codex, open /hooks, \
            and trust both entries. Do that again whenever you install with other options.";
        vec![note.into()]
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
        hook: &Object<'_>,
        _settings: &Object<'_>,
        entry: &mut Entry,
    ) -> Result<Option<&'static str>> {
        entry.timeout = entry.timeout.max(FACTS.timeout_unit);
        entry.blocks_on_failure = hook.is("onFailure", "block");
        Ok(hook
            .is_true("async")
            .then_some("it is async, so it can't stop a call"))
    }

    fn native_call(&self, call: ToolCall) -> NativeCall {
        let call = call.with_basic_tool();
        let input = Object::parse(&call.input).unwrap_or_default();
        let quoted = |field: &str| {
            let word = input.text(field).unwrap_or_else(|| ".".into());
            shlex::try_quote(&word).unwrap_or_default().into_owned()
        };
        // Codex reads, searches and fetches through its shell, so that is what its hooks see.
        let (tool, command) = match call.tool.as_str() {
            "Write" | "Edit" => (PATCH_TOOL, patch::from_call(&call.tool, &input)),
            "Bash" => ("Bash", input.text_or_empty("command")),
            "Read" => ("Bash", format!("cat {}", quoted("file_path"))),
            "Grep" => (
                "Bash",
                format!("rg -e {} {}", quoted("pattern"), quoted("path")),
            ),
            "Glob" => (
                "Bash",
                format!("rg --files -g {} {}", quoted("pattern"), quoted("path")),
            ),
            "WebFetch" => ("Bash", format!("curl {}", quoted("url"))),
            other => {
                let known = TOOLS.iter().find(|(_, common)| *common == other);
                return NativeCall::new(known.map_or(other, |(own, _)| own), &call.input);
            }
        };
        NativeCall::new(tool, json!({"command": command}))
    }

    fn matcher_names<'a>(&self, tool: &'a str) -> Vec<&'a str> {
        match tool {
            PATCH_TOOL => vec![tool, "Write", "Edit"],
            _ => vec![tool],
        }
    }

    fn complete_event(&self, event: &mut Object<'_>, call: Option<&NativeCall>) {
        event.set("turn_id", TURN_ID);
        event.set("model", "gpt");
        event.set("permission_mode", "default");
        if let Some(call) = call {
            event.set("tool_use_id", CALL_ID);
            if call.tool == PATCH_TOOL {
                event.set("tool_target_is_remote", false);
            }
        }
    }

    fn transcript(&self, scene: &Scene<'_>, task: Option<&str>, call: &NativeCall) -> Vec<Value> {
        let row = |kind: &str, payload: Value| json!({"timestamp": TIME, "type": kind, "payload": payload});
        let cwd = scene.cwd.to_string_lossy();
        let start = json!({"session_id": scene.session, "id": scene.session, "cwd": cwd});
        let mut rows = vec![row("session_meta", start)];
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
        let payload = json!({"type": kind, "name": name, field: value, "call_id": CALL_ID});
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
        let kinds = ["session_meta", "response_item", "event_msg", "turn_context"];
        row.has("payload") && kinds.iter().any(|kind| row.is("type", kind))
    }

    fn rows(&self, _path: &Path) -> Box<dyn Rows> {
        Box::<CodexRows>::default()
    }
}

fn translate(call: NativeCall, cwd: &str) -> Vec<ToolCall> {
    let mut input = Object::parse(&call.input).unwrap_or_default();
    let calls = match call.tool.as_str() {
        PATCH_TOOL => patch::calls(&input.text_or_empty("command"), cwd),
        "view_image" => {
            input.rename("path", "file_path");
            anchor_file_path(&mut input, cwd);
            vec![ToolCall::new("Read", input)]
        }
        other => {
            let known = TOOLS.iter().filter(|(own, _)| *own == other);
            known
                .map(|(_, common)| ToolCall::new(common, &call.input))
                .collect()
        }
    };
    if calls.is_empty() {
        vec![call.untranslated()]
    } else {
        calls
    }
}

/// What a reply decides, or why Codex discards it.
fn read_json(stdout: &str, blocks: bool) -> Result<Reading, String> {
    let reply = serde_json::from_str::<Value>(stdout)
        .and_then(|_| Object::parse(stdout))
        .map_err(|_| "the output is not exactly one JSON object")?;
    let output = strictly(reply.object("hookSpecificOutput"), &OUTPUT_FIELDS)?;
    let reply = strictly(reply.clone(), &REPLY_FIELDS)?;
    if reply.has("hookSpecificOutput") && !output.has("hookEventName") {
        return Err("`hookEventName` is missing".into());
    }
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
        "ask" => Err("Codex does not support `ask`".into()),
        "" if holder.has(reason_field) => Err(format!("`{decision_field}` is missing")),
        "" => Ok(Reading::silent()),
        _ if reason.trim().is_empty() => Err(format!("a refusal needs a `{reason_field}`")),
        _ => Ok(Reading::decided(Decision::Deny, reason)),
    }
}

/// The object without its nulls, if it has only these fields.
fn strictly<'a>(object: Object<'a>, fields: &[(&str, Shape)]) -> Result<Object<'a>, String> {
    let is_unknown = |key: &&str| fields.iter().all(|(known, _)| known != key);
    if let Some(key) = object.keys().find(is_unknown) {
        return Err(format!("Codex does not know the field `{key}`"));
    }
    let object = object.without_nulls();
    object.check(fields)?;
    Ok(object)
}

#[derive(Default)]
struct CodexRows {
    session: Option<String>,
    cwd: Option<String>,
    is_subagent: bool,
}

impl Rows for CodexRows {
    fn read(&mut self, row: &Object<'_>, items: &mut Vec<Item>) -> Result<(), Unreadable> {
        let payload = row.object("payload");
        let kinds = match row.text_or_empty("type").as_str() {
            "session_meta" if self.session.is_none() => {
                self.session = payload.text("session_id").or(payload.text("id"));
                self.cwd = payload.text("cwd");
                self.is_subagent = payload.object("source").has("subagent");
                Vec::new()
            }
            "turn_context" => {
                self.cwd = payload.text("cwd").or(self.cwd.take());
                Vec::new()
            }
            "event_msg" if !self.is_subagent => Vec::from_iter(typed_prompt(&payload)),
            "response_item" => self.calls_and_refusals(&payload)?,
            _ => Vec::new(),
        };
        items.extend(kinds.into_iter().map(|kind| Item {
            session: self.session.clone(),
            time: row.text("timestamp"),
            cwd: self.cwd.clone(),
            kind,
        }));
        Ok(())
    }
}

impl CodexRows {
    fn calls_and_refusals(&self, payload: &Object<'_>) -> Result<Vec<ItemKind>, Unreadable> {
        let id = payload.text("call_id");
        match payload.text_or_empty("type").as_str() {
            "function_call" | "custom_tool_call" => {
                let call = as_hook_sees(payload).ok_or(Unreadable)?;
                let calls = translate(call, self.cwd.as_deref().unwrap_or_default());
                let kinds = calls.into_iter().map(|call| ItemKind::Call {
                    id: id.clone(),
                    call,
                    by_subagent: self.is_subagent,
                });
                Ok(kinds.collect())
            }
            "function_call_output" | "custom_tool_call_output" if is_refusal(payload) => {
                Ok(Vec::from_iter(id.map(|id| ItemKind::Refusal { id })))
            }
            _ => Ok(Vec::new()),
        }
    }
}

/// A `response_item` of the user's also holds Codex's own context, so prompts come from events.
fn typed_prompt(event: &Object<'_>) -> Option<ItemKind> {
    let item = event.object("item");
    let text = if event.is("type", "user_message") {
        event.text("message")?
    } else if event.is("type", "item_completed") && item.is("type", "UserMessage") {
        item.texts("content").join("\n")
    } else {
        return None;
    };
    task::typed(Agent::Codex, &text).map(ItemKind::Prompt)
}

/// The model's call as Codex shows it to a hook.
fn as_hook_sees(payload: &Object<'_>) -> Option<NativeCall> {
    let mut name = payload.text("name")?;
    if let Some(server) = payload
        .text("namespace")
        .filter(|space| space.starts_with("mcp__"))
    {
        name = format!("{}__{name}", server.trim_end_matches('_'));
    }
    if let Some(text) = payload.text("input") {
        return Some(NativeCall::new(&name, json!({"command": text})));
    }
    let json = payload.text("arguments")?;
    let arguments = Object::parse(&json).ok()?;
    let (tool, field) = match name.as_str() {
        "exec_command" => ("Bash", "cmd"),
        "shell_command" => ("Bash", "command"),
        PATCH_TOOL => (PATCH_TOOL, "input"),
        _ => return Some(NativeCall::new(&name, &json)),
    };
    Some(NativeCall::new(
        tool,
        json!({"command": arguments.text(field)?}),
    ))
}

fn is_refusal(output: &Object<'_>) -> bool {
    // A command's own output comes after a heading, so it can't pass for a refusal.
    let text = output.text_or_empty("output");
    text.lines()
        .next()
        .is_some_and(|line| line.contains("rejected by user"))
}
