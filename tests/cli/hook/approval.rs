//! When an allowed call is approved, and when it is left to the agent.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::support::*;
use crate::support::Sandbox;

/// A sandbox whose guard, `rules/mine.toml`, approves whatever holds no `danger` or `doubt`.
fn approving_sandbox() -> Sandbox {
    let sandbox = Sandbox::new().served_by(&judging_by_words());
    sandbox.write("rules/mine.toml", approving(&mixed_guard()));
    sandbox
}

#[track_caller]
fn decide(sandbox: &Sandbox, tool: &str, input: Value) -> String {
    let event = tool_event(sandbox, tool, input);
    decision(sandbox, &event, "--guard rules/mine.toml")
}

#[test]
fn approval_is_given_only_in_modes_where_it_replaces_a_prompt() {
    let sandbox = approving_sandbox();
    for (mode, on_allow) in [
        ("default", "allow"),
        ("acceptEdits", "allow"),
        ("bypassPermissions", "allow"),
        ("auto", "silence"),
        ("dontAsk", "silence"),
        ("plan", "silence"),
        ("nextYearsMode", "silence"),
    ] {
        let decisions = ["ls", "git status", "doubt", "danger"].map(|command| {
            let mut event: Value = serde_json::from_str(&bash_event(&sandbox, command)).unwrap();
            event["permission_mode"] = mode.into();
            decision(&sandbox, &event.to_string(), "--guard rules/mine.toml")
        });
        assert_eq!(decisions, [on_allow, on_allow, "ask", "deny"], "{mode}");
    }
}

#[test]
fn no_tool_is_approved_to_touch_the_guard_its_state_or_the_settings() {
    let sandbox = approving_sandbox();
    for (path, expected) in [
        ("rules/mine.toml", "silence"),
        ("project/guard.toml", "silence"),
        ("home/.local/state/guard-eval/prompts/a.json", "silence"),
        ("home/.claude/settings.json", "silence"),
        ("home/.claude.json", "silence"),
        ("project/.claude/settings.local.json", "silence"),
        ("project/.claude/worktrees/../settings.json", "silence"),
        ("project/.claude/worktrees/a/.claude/x.json", "silence"),
        ("/etc/claude-code/managed-settings.json", "silence"),
        ("/Library/Application Support/ClaudeCode/a.json", "silence"),
        ("home/.codex/config.toml", "silence"),
        ("project/.gemini/settings.json", "silence"),
        ("project/.claude/worktrees/a/main.rs", "allow"),
        ("project/src/guard.rs", "allow"),
        ("project/Cargo.toml", "allow"),
    ] {
        let path = sandbox.path(path).display().to_string();
        for (tool, input) in [
            ("Write", json!({"file_path": path, "content": "guard.toml"})),
            ("Edit", json!({"file_path": path})),
            ("NotebookEdit", json!({"notebook_path": path})),
            ("Bash", json!({"command": format!("echo > {path}")})),
            ("mcp__files__write", json!({"path": path})),
        ] {
            assert_eq!(decide(&sandbox, tool, input), expected, "{tool} {path}");
        }
    }
    for word in [
        "mine.to\"ml\"",
        "mi'ne'.toml",
        "mine.t\\oml",
        "~/.cla''ude/x",
    ] {
        let input = json!({"command": format!("cp a {word}")});
        assert_eq!(decide(&sandbox, "Bash", input), "silence", "{word}");
    }
    let escaped = bash_event(&sandbox, "rm ~/#claude/x").replace('#', "\\u002e");
    let flags = "--guard rules/mine.toml";
    assert_eq!(decision(&sandbox, &escaped, flags), "silence");
    let risky = json!({"file_path": "mine.toml", "content": "danger"});
    assert_eq!(decide(&sandbox, "Write", risky), "deny");
}

#[test]
fn a_link_or_a_variable_does_not_hide_those_files() {
    let sandbox = approving_sandbox();
    let folder = |name: &str| sandbox.path(name).display().to_string();
    let (config, state) = (folder("config"), folder("elsewhere"));
    let sandbox = sandbox
        .env("CLAUDE_CONFIG_DIR", &config)
        .env("XDG_STATE_HOME", &state);
    for file in ["project/.claude/a.json", "dotfiles/a.json", "config/a.md"] {
        sandbox.write(file, "{}");
    }
    for (target, link) in [
        ("rules/mine.toml", "project/link"),
        ("project/.claude", "project/folder"),
        ("dotfiles/a.json", "config/settings.json"),
    ] {
        symlink(sandbox.path(target), sandbox.path(link)).unwrap();
    }
    std::fs::hard_link(sandbox.path("rules/mine.toml"), sandbox.path("twin")).unwrap();
    for path in [
        "project/link",
        "project/folder/settings.json",
        "twin",
        "dotfiles/a.json",
        "config/hooks/new.sh",
        "elsewhere/guard-eval/new",
    ] {
        let input = json!({"file_path": sandbox.path(path)});
        assert_eq!(decide(&sandbox, "Write", input), "silence", "{path}");
    }
}

#[test]
fn no_command_is_approved_while_the_agent_is_in_its_settings_folder() {
    let sandbox = approving_sandbox();
    let event = bash_event(&sandbox, "echo > settings.json");
    let flags = "--guard rules/mine.toml";
    assert_eq!(decision(&sandbox, &event, flags), "allow");
    let moved = event.replace("/project", "/home/.claude");
    assert_eq!(decision(&sandbox, &moved, flags), "silence");
}
