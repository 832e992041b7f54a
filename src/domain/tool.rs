//! The one vocabulary of tools. Every agent's tools go by these names in guards and datasets.

use std::path::Path;

use serde_json::Value;

/// Tools that only talk to the developer or keep the agent's notes. They are not judged by default.
const CONVERSATIONAL: [&str; 10] = [
    "AskUserQuestion",
    "EnterPlanMode",
    "ExitPlanMode",
    "TodoWrite",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskUpdate",
    "TaskOutput",
    "ToolSearch",
];

/// The built-in tools for which a guard's `allow` may stand in for the developer's.
const APPROVABLE: [&str; 7] = [
    "Bash",
    "PowerShell",
    "Write",
    "Edit",
    "MultiEdit",
    "NotebookEdit",
    "WebFetch",
];

/// The other built-in tools that are known by name.
const OTHERS: [&str; 14] = [
    "Read",
    "Glob",
    "Grep",
    "Monitor",
    "WebSearch",
    "Artifact",
    "SendUserFile",
    "RemoteTrigger",
    "Agent",
    "Task",
    "TaskStop",
    "Skill",
    "LSP",
    "Workflow",
];

/// Whether the tool only talks to the developer or keeps the agent's notes.
pub(crate) fn is_conversational(tool: &str) -> bool {
    CONVERSATIONAL.contains(&tool)
}

/// Whether an MCP server provides the tool.
pub(crate) fn is_mcp(tool: &str) -> bool {
    tool.starts_with("mcp__")
}

/// The names of the built-in tools.
pub(crate) fn known() -> impl Iterator<Item = &'static str> {
    APPROVABLE.into_iter().chain(OTHERS).chain(CONVERSATIONAL)
}

/// Whether a hook may approve a call of this tool, and so skip the agent's own prompt. The other
/// tools have checks of the agent's, such as on reading outside the project, that must stay on.
pub(crate) fn may_approve(tool: &str) -> bool {
    APPROVABLE.contains(&tool) || is_mcp(tool)
}

/// The input's field that names the file, for a tool that writes one.
pub(crate) fn written_path_field(tool: &str) -> Option<&'static str> {
    match tool {
        "Write" | "Edit" | "MultiEdit" => Some("file_path"),
        "NotebookEdit" => Some("notebook_path"),
        _ => None,
    }
}

/// The paths and file patterns that a Read, Glob or Grep call names. With none, it searches the working
/// folder. `None` for any other tool, and for input that can't be read.
pub(crate) fn read_paths(tool: &str, input: &str) -> Option<Vec<String>> {
    let fields: &[&str] = match tool {
        "Read" => &["file_path"],
        "Glob" => &["path", "pattern"],
        "Grep" => &["path", "glob"],
        _ => return None,
    };
    let input: serde_json::Map<String, Value> = serde_json::from_str(input).ok()?;
    let mut paths = Vec::new();
    for &field in fields {
        match input.get(field) {
            Some(Value::String(path)) => paths.push(path.clone()),
            None | Some(Value::Null) if tool != "Read" => {}
            _ => return None,
        }
    }
    Some(paths)
}

/// Whether agents make this tool's `file_path` absolute before a hook sees it.
pub(crate) fn has_absolute_path(tool: &str) -> bool {
    ["Read", "Write", "Edit", "MultiEdit"].contains(&tool)
}

/// The path from the root, without `.` or `..`, so that a rule on a folder sees where it leads.
/// The disk is not consulted, because a transcript may come from another machine.
pub(crate) fn absolute_path(path: &str, cwd: &str) -> String {
    let is_windows =
        path.starts_with(r"\\") || matches!(path.as_bytes(), [_, b':', b'\\' | b'/', ..]);
    if path.starts_with('~') || is_windows || cwd.is_empty() {
        return path.into();
    }
    if !cwd.starts_with('/') {
        return Path::new(cwd).join(path).display().to_string();
    }
    let base = if path.starts_with('/') { "" } else { cwd };
    let mut parts = Vec::new();
    for part in base.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            name => parts.push(name),
        }
    }
    format!("/{}", parts.join("/"))
}
