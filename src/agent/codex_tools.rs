//! Codex's tools in the one vocabulary. Its events and its transcripts both name them.

use serde_json::json;

use super::object::Object;
use super::vocabulary::anchor_file_path;
use super::{NativeCall, ToolCall, patch};

pub(super) const PATCH_TOOL: &str = "apply_patch";

/// Codex's other tools, and their names in the vocabulary.
pub(super) const TOOLS: [(&str, &str); 4] = [
    ("update_plan", "TodoWrite"),
    ("request_user_input", "AskUserQuestion"),
    ("request_user_input_async", "AskUserQuestion"),
    ("spawn_agent", "Agent"),
];

pub(super) fn with_command(tool: &str, command: &str) -> NativeCall {
    NativeCall::new(tool, json!({"command": command}))
}

pub(super) fn translate(call: NativeCall, cwd: &str) -> Vec<ToolCall> {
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
