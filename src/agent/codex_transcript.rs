//! Codex's transcripts, which it calls rollouts.

use foldhash::HashSet;

use super::codex::{PATCH_TOOL, translate, with_command};
use super::object::Object;
use super::transcript::{Rows, Unreadable};
use super::{Agent, ItemKind, NativeCall, patch, task};

/// No hook is shown these: two that run a script of other calls, and typing into a running command.
const UNHOOKED_TOOLS: [&str; 3] = ["exec", "wait", "write_stdin"];

#[derive(Default)]
pub(super) struct CodexRows {
    session: Option<String>,
    cwd: Option<String>,
    is_subagent: bool,
    call_ids: HashSet<String>,
}

impl Rows for CodexRows {
    fn read(&mut self, row: &Object<'_>, found: &mut Vec<ItemKind>) -> Result<(), Unreadable> {
        let payload = row.object("payload");
        if row.is("type", "session_meta") && self.session.is_none() {
            self.session = payload.text("session_id").or(payload.text("id"));
            self.is_subagent = payload.object("source").has("subagent");
        }
        if row.is("type", "session_meta") || row.is("type", "turn_context") {
            self.cwd = payload.text("cwd").or(self.cwd.take());
        }
        let is_unhooked = UNHOOKED_TOOLS.iter().any(|tool| payload.is("name", tool));
        let item = payload.object("item");
        // The user's `message` rows also hold Codex's own context, so prompts come from events.
        match payload.text_or_empty("type").as_str() {
            "function_call" | "custom_tool_call" if !is_unhooked => {
                let call = requested_call(&payload).ok_or(Unreadable)?;
                found.extend(self.new_calls(payload.text("call_id"), call));
            }
            "user_message" => found.extend(self.prompt(&payload.text_or_empty("message"))),
            "item_completed" if item.is("type", "UserMessage") => {
                found.extend(self.prompt(&item.texts("content").join("\n")));
            }
            "item_completed" => {
                // The calls in a script are recorded only here.
                if let Some(call) = completed_call(&item) {
                    found.extend(self.new_calls(item.text("id"), call));
                }
                if item.is("status", "declined") {
                    found.extend(item.text("id").map(|id| ItemKind::Refusal { id }));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn whereabouts(&self, _row: &Object<'_>) -> (Option<String>, Option<String>) {
        (self.session.clone(), self.cwd.clone())
    }
}

impl CodexRows {
    fn prompt(&self, text: &str) -> Option<ItemKind> {
        let typed = task::typed(Agent::Codex, text).filter(|_| !self.is_subagent);
        typed.map(ItemKind::Prompt)
    }

    fn new_calls(&mut self, id: Option<String>, call: NativeCall) -> Vec<ItemKind> {
        if id.clone().is_some_and(|id| !self.call_ids.insert(id)) {
            return Vec::new();
        }
        let calls = translate(call, self.cwd.as_deref().unwrap_or_default());
        ItemKind::calls(id.as_deref(), calls, self.is_subagent)
    }
}

/// The model's call as Codex shows it to a hook.
fn requested_call(payload: &Object<'_>) -> Option<NativeCall> {
    let name = payload.text("name")?;
    if let Some(text) = payload.text("input") {
        return Some(with_command(&name, &text));
    }
    let json = payload.text("arguments")?;
    let arguments = Object::parse(&json).ok()?;
    let space = payload.text_or_empty("namespace");
    Some(match name.as_str() {
        _ if space.starts_with("mcp__") => NativeCall::new(&format!("{space}__{name}"), &json),
        "exec_command" => with_command("Bash", &arguments.text("cmd")?),
        "shell_command" => with_command("Bash", &arguments.text("command")?),
        _ => NativeCall::new(&name, &json),
    })
}

/// The call that did this piece of work, as Codex showed it to a hook.
fn completed_call(item: &Object<'_>) -> Option<NativeCall> {
    match item.text("type")?.as_str() {
        "CommandExecution" if !item.is("source", "user_shell") => {
            let shell_words: Vec<String> = item.get("command")?;
            Some(with_command("Bash", shell_words.last()?))
        }
        "FileChange" => Some(with_command(
            PATCH_TOOL,
            &patch::from_changes(&item.object("changes")),
        )),
        "McpToolCall" => {
            let name = format!("mcp__{}__{}", item.text("server")?, item.text("tool")?);
            Some(NativeCall::new(&name, item.raw("arguments")?))
        }
        _ => None,
    }
}
