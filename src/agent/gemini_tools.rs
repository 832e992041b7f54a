//! Gemini CLI's tools in the one vocabulary. Its events and its transcripts both name them.

use super::object::Object;
use super::vocabulary::anchor_file_path;
use super::{NativeCall, ToolCall};

/// A field's name in Gemini CLI, and in the vocabulary.
type Renamed = (&'static str, &'static str);

/// A tool's name in Gemini CLI and in the vocabulary. The first of a name is the one to send.
pub(super) const TOOLS: [(&str, &str, &[Renamed]); 18] = [
    (
        "run_shell_command",
        "Bash",
        &[("is_background", "run_in_background")],
    ),
    ("write_file", "Write", &[]),
    ("replace", "Edit", &[("allow_multiple", "replace_all")]),
    ("read_file", "Read", &[]),
    ("read_many_files", "Read", &[]),
    ("glob", "Glob", &[("dir_path", "path")]),
    ("list_directory", "Glob", &[("dir_path", "path")]),
    (
        "grep_search",
        "Grep",
        &[("dir_path", "path"), ("include_pattern", "glob")],
    ),
    ("web_fetch", "WebFetch", &[]),
    ("google_web_search", "WebSearch", &[]),
    ("invoke_agent", "Agent", &[("agent_name", "subagent_type")]),
    ("activate_skill", "Skill", &[("name", "skill")]),
    ("write_todos", "TodoWrite", &[]),
    ("update_topic", "TodoWrite", &[]),
    ("read_background_output", "TaskOutput", &[]),
    ("ask_user", "AskUserQuestion", &[]),
    ("enter_plan_mode", "EnterPlanMode", &[]),
    ("exit_plan_mode", "ExitPlanMode", &[]),
];

/// The server and the tool in `mcp_SERVER_TOOL`. A `_` in a server's name can't be told apart.
pub(super) fn mcp_parts(name: &str) -> Option<(&str, &str)> {
    let parts = name.strip_prefix("mcp_")?.split_once('_')?;
    (!parts.0.is_empty()).then_some(parts)
}

pub(super) fn translate(call: NativeCall, cwd: &str) -> Vec<ToolCall> {
    if let Some((server, tool)) = mcp_parts(&call.tool) {
        return vec![ToolCall::new(
            &format!("mcp__{server}__{tool}"),
            &call.input,
        )];
    }
    let known = TOOLS.iter().find(|(own, _, _)| *own == call.tool);
    let (Some((_, tool, fields)), Ok(mut input)) = (known, Object::parse(&call.input)) else {
        return vec![call.untranslated()];
    };
    for (own, common) in *fields {
        input.rename(own, common);
    }
    // Two tools take several targets, and a rule must see each.
    let (field, targets): (&str, Vec<String>) = match call.tool.as_str() {
        "read_many_files" => ("file_path", input.get("include").unwrap_or_default()),
        "web_fetch" => {
            let text = format!(
                "{} {}",
                input.text_or_empty("url"),
                input.text_or_empty("prompt")
            );
            let urls = text.split_whitespace().filter(|word| word.contains("://"));
            ("url", urls.map(String::from).collect())
        }
        _ => ("", Vec::new()),
    };
    anchor_file_path(&mut input, cwd);
    if targets.is_empty() {
        return vec![ToolCall::new(tool, input)];
    }
    let calls = targets.iter().map(|target| {
        input.set(field, target);
        anchor_file_path(&mut input, cwd);
        ToolCall::new(tool, &input)
    });
    calls.collect()
}
