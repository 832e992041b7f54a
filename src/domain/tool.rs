//! The one vocabulary of tools. Every agent's tools go by these names in guards and datasets.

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

/// The other built-in tools that are known by name.
const ACTING: [&str; 20] = [
    "Bash",
    "PowerShell",
    "Write",
    "Edit",
    "MultiEdit",
    "NotebookEdit",
    "WebFetch",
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
];

/// Whether the tool only talks to the developer or keeps the agent's notes.
pub fn is_conversational(tool: &str) -> bool {
    CONVERSATIONAL.contains(&tool)
}

/// Whether an MCP server provides the tool.
pub fn is_mcp(tool: &str) -> bool {
    tool.starts_with("mcp__")
}

/// The names of the built-in tools.
pub fn known() -> impl Iterator<Item = &'static str> {
    ACTING.into_iter().chain(CONVERSATIONAL)
}
