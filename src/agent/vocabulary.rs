//! Calls in the one vocabulary and in an agent's own, and what translating between them shares.

use serde_json::{Value, json};

use super::Agent;
use super::object::Object;
use crate::domain::tool::absolute_path;

/// A call with Claude Code's tool names and fields, as guards and datasets have it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct ToolCall {
    pub tool: String,
    /// JSON text.
    pub input: String,
}

/// A call as one agent shows it to a hook.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct NativeCall {
    pub tool: String,
    /// JSON text.
    pub input: String,
}

impl Agent {
    /// This agent's own names for tools that guards know by other names, each with such a name.
    pub(crate) fn renamed_tools(self) -> Vec<(&'static str, &'static str)> {
        self.dialect().renamed_tools()
    }

    /// The call that this agent would make in place of a dataset's. `input` must be valid JSON.
    pub(crate) fn native_call(self, tool: &str, input: &str) -> NativeCall {
        // Agents send compact JSON on one line, and hooks that use grep rely on it.
        let compact = match serde_json::from_str::<Value>(input) {
            Ok(value) => value.to_string(),
            Err(_) => input.replace(['\r', '\n'], ""),
        };
        self.dialect().native_call(ToolCall::new(tool, compact))
    }
}

impl ToolCall {
    pub(super) fn new(tool: &str, input: impl ToString) -> Self {
        Self {
            tool: tool.into(),
            input: input.to_string(),
        }
    }

    /// The same call under the same name, for a tool that the agent has no other name for.
    pub(super) fn untranslated(self) -> NativeCall {
        NativeCall::new(&self.tool, self.input)
    }

    /// The same work by Bash or Edit, for an agent that has one shell tool and one editing tool.
    pub(super) fn with_basic_tool(self) -> Self {
        let Ok(mut input) = Object::parse(&self.input) else {
            return self;
        };
        match self.tool.as_str() {
            "PowerShell" | "Monitor" if input.has("command") => Self::new("Bash", input),
            "MultiEdit" => {
                for field in ["old_string", "new_string"] {
                    let edits = input.list("edits");
                    let parts: Vec<_> =
                        edits.iter().map(|edit| edit.text_or_empty(field)).collect();
                    input.set(field, parts.join("\n"));
                }
                input.remove("edits");
                Self::new("Edit", input)
            }
            "NotebookEdit" => {
                input.rename("notebook_path", "file_path");
                input.rename("new_source", "new_string");
                input.set("old_string", "");
                Self::new("Edit", input)
            }
            _ => self,
        }
    }

    /// The same work as a shell command, for an agent that reads, searches and fetches that way.
    pub(super) fn through_shell(self) -> Self {
        let input = Object::parse(&self.input).unwrap_or_default();
        let word = |field: &str| {
            let text = input.text(field).unwrap_or_else(|| ".".into());
            shlex::try_quote(&text).unwrap_or_default().into_owned()
        };
        let command = match self.tool.as_str() {
            "Read" => format!("cat {}", word("file_path")),
            "Grep" => format!("rg -e {} {}", word("pattern"), word("path")),
            "Glob" => format!("rg --files -g {} {}", word("pattern"), word("path")),
            "WebFetch" => format!("curl {}", word("url")),
            _ => return self,
        };
        Self::new("Bash", json!({"command": command}))
    }
}

impl NativeCall {
    pub(super) fn new(tool: &str, input: impl ToString) -> Self {
        Self {
            tool: tool.into(),
            input: input.to_string(),
        }
    }

    /// The same call under the same name, for a tool that the vocabulary has no other name for.
    pub(super) fn untranslated(self) -> ToolCall {
        ToolCall::new(&self.tool, self.input)
    }

    pub(super) fn input_value(&self) -> Value {
        serde_json::from_str(&self.input).unwrap_or_default()
    }
}

/// Makes the input's `file_path` absolute, as Claude Code does before it shows a hook the call.
/// Says whether that changed it.
pub(super) fn anchor_file_path(input: &mut Object<'_>, cwd: &str) -> bool {
    let Some(path) = input.text("file_path") else {
        return false;
    };
    let anchored = absolute_path(&path, cwd);
    let changed = anchored != path;
    if changed {
        input.set("file_path", anchored);
    }
    changed
}
