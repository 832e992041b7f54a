//! Gemini CLI. It has its own events, replies and tools, and no setting for failures.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::dialect::{Dialect, Facts, folder_in, folder_or_home};
use super::entries::{Hook, Matcher, beyond_hooks};
use super::gemini_tools::{TOOLS, mcp_parts, translate};
use super::gemini_transcript::GeminiRows;
use super::object::Object;
use super::scene::TIME;
use super::transcript::Rows;
use super::{Finished, HookEntry, Install, Mode, NativeCall, Reading, Scene};
use super::{ToolCall, Trigger};
use crate::domain::Decision;
use crate::error::Result;

pub(super) struct Gemini;

const FACTS: Facts = Facts {
    name: "gemini",
    title: "Gemini CLI",
    shell: "bash",
    waits_for_pipes: true,
    transcripts_folder: "~/.gemini/tmp",
    settings_folder: ".gemini",
    settings_have_comments: true,
    settings_may_have_byte_order_mark: false,
    prompt_event: "BeforeAgent",
    tool_event: "BeforeTool",
    telltale_fields: &[],
    timeout_unit: Duration::from_millis(1),
    default_timeout: Duration::from_secs(60),
    project_variables: &["GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR"],
    plugin_variables: &["extensionPath"],
    plugin_state_variables: &[],
    untyped_elements: &["session_context", "hook_context", "state_snapshot"],
    untyped_starts: &[
        "System: Potential loop detected",
        "Here is the user's editor context",
        "Here is a summary of changes in the user's editor context",
        "I ran the following shell command:",
    ],
    untyped_from: Some("--- Content from referenced files ---"),
    typed_after: None,
};

/// The shell code after our command. Gemini CLI stops a call or a prompt on most exit codes, but
/// not on 1 or a signal, so each failure is turned into the one outcome that is wanted.
const BLOCK_ON_FAILURE: &str = " || { echo 'The guard-eval hook failed, so the call was stopped. \
    Tell the developer.' >&2; exit 2; }";
const PASS_ON_FAILURE: &str = " || true";
/// Gemini CLI waits until a hook's output is closed, and a background job's input must be named.
const IN_BACKGROUND: &str = " <&0 >/dev/null 2>&1 &";

const HOOK_NAME: &str = "guard-eval";

/// A call runs once its hook times out, so a hook that must block is given a day.
const BLOCKING_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

impl Dialect for Gemini {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn calls(&self, call: NativeCall, cwd: &str, event: &Object<'_>) -> Vec<ToolCall> {
        let mcp = event.object("mcp_context");
        match (mcp.text("server_name"), mcp.text("tool_name")) {
            (Some(server), Some(tool)) => {
                vec![ToolCall::new(&format!("mcp__{server}__{tool}"), call.input)]
            }
            _ => translate(call, cwd),
        }
    }

    fn renamed_tools(&self) -> Vec<(&'static str, &'static str)> {
        TOOLS.map(|(own, common, _)| (own, common)).into()
    }

    fn reply(&self, decision: Decision, reason: &str) -> Option<Value> {
        let mut reply = json!({"decision": decision, "reason": reason});
        if decision == Decision::Ask {
            // The prompt shows this field, and not `reason`.
            reply["systemMessage"] = reason.into();
        }
        Some(reply)
    }

    fn project_root(&self, _cwd: &str) -> Option<PathBuf> {
        folder_in("GEMINI_PROJECT_DIR")
    }

    fn user_settings(&self) -> Result<PathBuf> {
        Ok(folder_or_home("GEMINI_CLI_HOME", "")?.join(".gemini/settings.json"))
    }

    fn installed_hook(&self, install: &Install, trigger: Trigger) -> Value {
        let (ending, timeout) = match (trigger, install.mode) {
            (Trigger::Tool, Mode::BlockOnFailure) => (BLOCK_ON_FAILURE, BLOCKING_TIMEOUT),
            (Trigger::Tool, Mode::Shadow) => (IN_BACKGROUND, install.timeout),
            _ => (PASS_ON_FAILURE, install.timeout),
        };
        // On Windows the shell is PowerShell, which has none of this syntax.
        let ending = if cfg!(unix) { ending } else { "" };
        json!({
            "type": "command",
            "name": HOOK_NAME,
            "command": format!("{}{ending}", install.command),
            "timeout": timeout.as_millis() as u64,
        })
    }

    fn unwrap_command<'a>(&self, command: &'a str) -> &'a str {
        [BLOCK_ON_FAILURE, PASS_ON_FAILURE, IN_BACKGROUND]
            .iter()
            .find_map(|ending| command.strip_suffix(ending))
            .unwrap_or(command)
    }

    fn install_notes(&self, _install: &Install) -> Vec<String> {
        let note = "Gemini CLI runs hooks only in folders that you have trusted there. \
            Under `gemini -p` nobody can answer an `ask`, and the session ends or hangs.";
        vec![note.into()]
    }

    fn off_switch(&self, settings: &Object<'_>) -> Option<&'static str> {
        let is_off = settings.object("hooksConfig").raw("enabled") == Some("false");
        is_off.then_some("`hooksConfig.enabled` to false")
    }

    fn skips_ours(&self, settings: &Object<'_>, _path: &Path) -> Option<String> {
        is_disabled(settings, HOOK_NAME).then(|| "`hooksConfig.disabled` names it".into())
    }

    fn matcher(&self, text: &str) -> Result<Matcher, String> {
        if text.trim() == "*" {
            return Ok(Matcher::Every);
        }
        Matcher::javascript(text.trim())
    }

    fn apply_options(
        &self,
        hook: &Hook,
        settings: &Object<'_>,
        entry: &mut HookEntry,
    ) -> Result<Option<&'static str>> {
        entry.env = hook.fields.object("env").text_fields();
        let name = hook.fields.text("name");
        if is_disabled(settings, name.as_ref().unwrap_or(&entry.command)) {
            return Ok(Some("`hooksConfig.disabled` names it"));
        }
        if hook.is_sequential && entry.trigger == Trigger::Tool {
            let message = "its group is `sequential`, so a hook may see another's rewritten input";
            return Err(beyond_hooks(entry.agent, message));
        }
        let values = entry.env.iter().map(|(_, value)| value);
        if values.chain([&entry.command]).any(|text| has_default(text)) {
            let message =
                "it uses `${NAME:-DEFAULT}`, which Gemini CLI fills before any shell does";
            return Err(beyond_hooks(entry.agent, message));
        }
        Ok(None)
    }

    fn native_call(&self, call: ToolCall) -> NativeCall {
        let call = call.with_basic_tool();
        if let Some(name) = call.tool.strip_prefix("mcp__") {
            return NativeCall::new(&format!("mcp_{}", name.replacen("__", "_", 1)), call.input);
        }
        let known = TOOLS.iter().find(|(_, common, _)| *common == call.tool);
        let (Some((tool, _, fields)), Ok(mut input)) = (known, Object::parse(&call.input)) else {
            return call.untranslated();
        };
        for (own, common) in *fields {
            input.rename(common, own);
        }
        if let Some(url) = input.text("url").filter(|_| call.tool == "WebFetch") {
            let prompt = input.text_or_empty("prompt");
            if !prompt.contains(&url) {
                input.set("prompt", format!("{url} {prompt}").trim_end());
            }
            input.remove("url");
        }
        NativeCall::new(tool, input)
    }

    fn complete_event(
        &self,
        event: &mut Object<'_>,
        _scene: &Scene<'_>,
        call: Option<&NativeCall>,
    ) {
        event.set("timestamp", TIME);
        if let Some((server, tool)) = call.and_then(|call| mcp_parts(&call.tool)) {
            event.set(
                "mcp_context",
                json!({"server_name": server, "tool_name": tool}),
            );
        }
    }

    fn transcript(&self, scene: &Scene<'_>, task: Option<&str>, call: &NativeCall) -> Vec<Value> {
        let mut rows = Vec::new();
        if scene.call == 1 {
            rows.push(json!({
                "sessionId": scene.session, "projectHash": "0", "startTime": TIME, "kind": "main",
            }));
        }
        if let Some(task) = task {
            let content = json!([{"text": task}]);
            rows.push(
                json!({"id": scene.turn_id(), "timestamp": TIME, "type": "user", "content": content}),
            );
        }
        let calls = json!([{"id": scene.call_id(), "name": call.tool, "args": call.input_value()}]);
        rows.push(json!({
            "id": scene.call_id(), "timestamp": TIME, "type": "gemini", "content": "", "toolCalls": calls,
        }));
        rows
    }

    fn environment(&self, scene: &Scene<'_>) -> Vec<(&'static str, OsString)> {
        vec![
            ("GEMINI_CWD", scene.cwd.into()),
            ("GEMINI_SESSION_ID", scene.session.into()),
        ]
    }

    fn read(&self, finished: &Finished<'_>, code: Option<i32>, _blocks: bool) -> Reading {
        let stdout = finished.stdout_text();
        let stderr = finished.stderr_text();
        let text = if stdout.is_empty() { &stderr } else { &stdout };
        let text = text.trim_start_matches('\u{feff}');
        // A reply may also come as JSON inside a JSON string.
        let json: String = serde_json::from_str(text).unwrap_or_else(|_| text.into());
        let is_json = serde_json::from_str::<IgnoredAny>(&json).is_ok();
        let reading = match Object::parse(&json) {
            Ok(reply) => read_json(&reply),
            Err(_) => Reading::of_plain_text(text),
        };
        // The exit code decides only when there is text, and that text is not JSON.
        let has_plain_text = !text.is_empty() && !is_json;
        let is_reply =
            reading.decision != Decision::Allow || (is_json && reading.failure.is_some());
        match code {
            Some(0) => reading,
            _ if is_reply => reading,
            Some(2) if has_plain_text => Reading::stopped_by_exit_2(text.into()),
            Some(2) => Reading::discarded("exit 2 needs a reason in plain text", false),
            Some(1) | None => Reading::crashed(finished, false),
            Some(_) => Reading::crashed(finished, has_plain_text),
        }
    }

    fn shows_model_plain_text(&self) -> bool {
        false
    }

    fn wrote(&self, row: &Object<'_>) -> bool {
        let is_prompt = row.is("type", "user") && row.has("id") && row.has("content");
        row.has("projectHash") || row.is("type", "gemini") || row.has("$set") || is_prompt
    }

    fn rows(&self, path: &Path) -> Box<dyn Rows> {
        Box::new(GeminiRows::at(path))
    }
}

/// Whether the text has a variable with a default, as in `${x:-y}`.
fn has_default(text: &str) -> bool {
    let mut variables = text.split("${").skip(1);
    variables.any(|rest| rest.split('}').next().is_some_and(|it| it.contains(":-")))
}

fn is_disabled(settings: &Object<'_>, hook_name: &str) -> bool {
    let disabled: Option<Vec<String>> = settings.object("hooksConfig").get("disabled");
    disabled.is_some_and(|names| names.iter().any(|name| name == hook_name))
}

fn read_json(reply: &Object<'_>) -> Reading {
    let output = reply.object("hookSpecificOutput");
    let reason = ["reason", "stopReason", "systemMessage"]
        .iter()
        .find_map(|field| reply.text(field))
        .unwrap_or_default();
    let is_claude_stop = ["ask", "deny"]
        .iter()
        .any(|word| output.is("permissionDecision", word));
    let mut reading = match reply.text_or_empty("decision").as_str() {
        _ if reply.raw("continue") == Some("false") => Reading::decided(Decision::Deny, reason),
        "deny" | "block" => Reading::decided(Decision::Deny, reason),
        "ask" => Reading::decided(Decision::Ask, reason),
        _ if is_claude_stop => Reading::discarded(
            "Gemini CLI reads `decision`, not `permissionDecision`",
            false,
        ),
        "allow" | "approve" => Reading::decided(Decision::Allow, reason),
        "" => Reading::silent(),
        _ => Reading::discarded("`decision` must be allow or ask or deny or block", false),
    };
    reading.rewrote_input = output.has("tool_input") && reading.decision != Decision::Deny;
    reading
}
