//! The `*** Begin Patch` format, in which one call can add, change, move and delete many files.

use serde_json::json;

use super::ToolCall;
use super::object::Object;
use crate::domain::tool::absolute_path;

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Add,
    Update,
    Delete,
}

const HEADERS: [(&str, Action); 3] = [
    ("*** Add File:", Action::Add),
    ("*** Update File:", Action::Update),
    ("*** Delete File:", Action::Delete),
];

struct Change<'a> {
    action: Action,
    path: String,
    moved_to: Option<String>,
    old_lines: Vec<&'a str>,
    new_lines: Vec<&'a str>,
}

/// A Write or an Edit for every file that the patch touches. A move touches two.
pub(super) fn calls(patch: &str, cwd: &str) -> Vec<ToolCall> {
    let mut calls = Vec::new();
    for change in changes(patch, cwd) {
        let path = change.path;
        let old = change.old_lines.join("\n");
        let new = change.new_lines.join("\n");
        match (change.action, change.moved_to) {
            (Action::Add, _) => {
                let content: String = change
                    .new_lines
                    .iter()
                    .flat_map(|line| [line, "\n"])
                    .collect();
                let input = json!({"file_path": path, "content": content});
                calls.push(ToolCall::new("Write", input));
            }
            (Action::Delete, _) => {
                let input = json!({"file_path": path, "content": "", "deleted": true});
                calls.push(ToolCall::new("Write", input));
            }
            (Action::Update, None) => {
                let input = json!({"file_path": path, "old_string": old, "new_string": new});
                calls.push(ToolCall::new("Edit", input));
            }
            (Action::Update, Some(target)) => {
                let from = json!({
                    "file_path": path, "old_string": old, "new_string": new, "moved_to": target,
                });
                let to = json!({"file_path": target, "content": new, "moved_from": path});
                calls.extend([ToolCall::new("Edit", from), ToolCall::new("Write", to)]);
            }
        }
    }
    calls
}

fn changes<'a>(patch: &'a str, cwd: &str) -> Vec<Change<'a>> {
    let mut changes: Vec<Change<'_>> = Vec::new();
    for line in patch.lines() {
        // Spaces around a header don't matter, except in an update, where a space starts context.
        let is_updating = changes
            .last()
            .is_some_and(|last| last.action == Action::Update);
        let is_context = is_updating && line.starts_with(' ');
        let header = HEADERS
            .iter()
            .find_map(|&(start, action)| Some((action, line.trim().strip_prefix(start)?.trim())));
        if let Some((action, path)) = header.filter(|_| !is_context) {
            changes.push(Change {
                action,
                path: absolute_path(path, cwd),
                moved_to: None,
                old_lines: Vec::new(),
                new_lines: Vec::new(),
            });
            continue;
        }
        let Some(change) = changes.last_mut() else {
            continue;
        };
        if let Some(added) = line.strip_prefix('+') {
            change.new_lines.push(added);
        } else if let Some(removed) = line.strip_prefix('-') {
            change.old_lines.push(removed);
        } else if is_context || (is_updating && line.is_empty()) {
            let context = line.strip_prefix(' ').unwrap_or(line);
            change.old_lines.push(context);
            change.new_lines.push(context);
        } else if let Some(target) = line.trim().strip_prefix("*** Move to:") {
            change.moved_to = Some(absolute_path(target.trim(), cwd));
        }
    }
    changes
}

/// The patch that does what a Write or an Edit does.
pub(super) fn from_call(tool: &str, input: &Object<'_>) -> String {
    let path = input.text_or_empty("file_path");
    let body = if input.is_true("deleted") {
        format!("*** Delete File: {path}\n")
    } else if tool == "Write" {
        format!("*** Add File: {path}\n{}", marked('+', input, "content"))
    } else {
        let header = update_header(&path, input.text("moved_to"));
        let old = marked('-', input, "old_string");
        let new = marked('+', input, "new_string");
        format!("{header}@@\n{old}{new}")
    };
    format!("*** Begin Patch\n{body}*** End Patch\n")
}

/// The patch that made these changes, as a transcript lists them: by path, with a unified diff.
pub(super) fn from_changes(changes: &Object<'_>) -> String {
    let mut patch = String::new();
    for path in changes.keys() {
        let change = changes.object(path);
        patch += &match change.text_or_empty("type").as_str() {
            "add" => format!("*** Add File: {path}\n{}", marked('+', &change, "content")),
            "delete" => format!("*** Delete File: {path}\n"),
            _ => {
                let header = update_header(path, change.text("move_path"));
                let diff = change.text_or_empty("unified_diff");
                format!("{header}{}\n", diff.trim_end_matches('\n'))
            }
        };
    }
    patch
}

fn update_header(path: &str, moved_to: Option<String>) -> String {
    match moved_to {
        Some(target) => format!("*** Update File: {path}\n*** Move to: {target}\n"),
        None => format!("*** Update File: {path}\n"),
    }
}

/// The lines of a field's text, each after `mark`.
fn marked(mark: char, object: &Object<'_>, field: &str) -> String {
    let text = object.text_or_empty(field);
    text.lines().map(|line| format!("{mark}{line}\n")).collect()
}
