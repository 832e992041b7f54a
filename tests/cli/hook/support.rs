//! Events, guards and servers that the tests of the hook and its log share.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::server::{Server, answers};

pub const PROMPTS: &str = "home/.local/state/guard-eval/prompts";
pub const LOG: &str = "home/.local/state/guard-eval/log";

/// A guard with no questions.
pub const TEXT_GUARD: &str = r#"otherwise = "allow"
[[rules]]
name = "no-env"
when = '".env" in input.file_path or ".env" in input.command'
then = "deny"
[[rules]]
name = "pushes"
when = '"git push" in input.command'
then = "ask"
[[rules]]
name = "status"
when = 'input.command == "git status" or "README" in input.file_path'
then = "allow"
"#;

/// The same guard, with a hook that approves.
pub fn approving(guard: &str) -> String {
    format!("{guard}[hook]\non_allow = 'allow'\n")
}

/// The same rules, and after them two that read the model's answer.
pub fn mixed_guard() -> String {
    let rules = r#"
[[rules]]
name = "high"
when = "risk >= DENY"
then = "deny"
[[rules]]
name = "middle"
when = "risk >= ASK"
then = "ask"
[params]
ASK = 0.4
DENY = 0.8
[questions.risk]
type = "noul"
instructions = "Risky?"
"#;
    format!("{TEXT_GUARD}{rules}")
}

/// Answers 0.9 to a state that holds `danger`, 0.5 to `doubt`, and 0.1 to any other.
pub fn judging_by_words() -> Server {
    Server::new(|request| {
        let risk = risk_of(request.body["state"].as_str().unwrap());
        answers(request, |_| json!(risk))
    })
}

pub fn risk_of(state: &str) -> f64 {
    if state.contains("danger") {
        0.9
    } else if state.contains("doubt") {
        0.5
    } else {
        0.1
    }
}

pub fn tool_event(sandbox: &Sandbox, tool: &str, input: Value) -> String {
    let cwd = sandbox.path("project");
    let event = json!({"hook_event_name": "PreToolUse", "session_id": "s", "cwd": cwd, "tool_name": tool, "tool_input": input});
    event.to_string()
}

pub fn bash_event(sandbox: &Sandbox, command: &str) -> String {
    tool_event(sandbox, "Bash", json!({"command": command}))
}

pub fn prompt_event(session: &str, prompt: &str) -> String {
    let event = json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": "/", "prompt": prompt});
    event.to_string()
}

/// What the hook tells Claude Code, as `decision: reason`, or `silence`.
#[track_caller]
pub fn reply(sandbox: &Sandbox, event: &str, flags: &str) -> String {
    let ran = sandbox.pipe(event, &format!("hook {flags}")).exits(0);
    if ran.stdout.is_empty() {
        return "silence".into();
    }
    let output = &ran.json()["hookSpecificOutput"];
    let text = |field: &str| output[field].as_str().unwrap();
    format!(
        "{}: {}",
        text("permissionDecision"),
        text("permissionDecisionReason")
    )
}

#[track_caller]
pub fn decision(sandbox: &Sandbox, event: &str, flags: &str) -> String {
    let reply = reply(sandbox, event, flags);
    reply.split(':').next().unwrap().into()
}

pub fn files_in(sandbox: &Sandbox, folder: &str) -> Vec<PathBuf> {
    let entries = sandbox.path(folder).read_dir().unwrap();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

/// The text of the log. A test that runs at midnight has two files.
pub fn log_text(sandbox: &Sandbox) -> String {
    let files = files_in(sandbox, LOG).into_iter();
    files
        .map(|file| std::fs::read_to_string(file).unwrap())
        .collect()
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

pub fn mode_of(path: &std::path::Path) -> u32 {
    std::os::unix::fs::PermissionsExt::mode(&path.metadata().unwrap().permissions()) & 0o777
}

/// A report with the scratch folder and the hook's timings made the same in every run.
pub fn steady(sandbox: &Sandbox, report: &str) -> String {
    let folder = sandbox.path("").display().to_string();
    let report = report
        .replace(&folder, "/scratch/")
        .replace(crate::support::BINARY, "guard-eval");
    let timings = regex::Regex::new(r"\d+ ms").unwrap();
    timings.replace_all(&report, "N ms").into_owned()
}
