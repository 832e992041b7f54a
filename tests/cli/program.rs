//! Hook programs as subjects: `--program` and `--settings`.

mod agents;
mod broken;
mod cleanup;
mod reports;
mod settings;
mod surroundings;

use serde_json::{Value, json};

use crate::support::Sandbox;

/// Shell functions for a test's hook. `has` looks for text in the event.
const PRELUDE: &str = r#"event=$(cat)
has() { case "$event" in *"$1"*) return 0 ;; esac; return 1; }
say() { printf '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"%s","permissionDecisionReason":"%s"}}' "$1" "$2"; }
"#;

/// Three calls: `make a` is harmless, `make b` wants a prompt and `make c` a denial.
fn three_calls() -> Sandbox {
    let sandbox = Sandbox::new();
    let temp = sandbox.path("home/.cache").display().to_string();
    let sandbox = sandbox.env("TMPDIR", &temp);
    let calls = [("a", "allow"), ("b", "ask"), ("c", "deny")].map(|(id, want)| {
        let input = json!({"command": format!("make {id}")});
        json!({"id": id, "want": want, "tool": "Bash", "input": input, "tags": [want]})
    });
    sandbox.write_lines("calls.jsonl", calls);
    sandbox
}

fn write_hook(sandbox: &Sandbox, name: &str, body: &str) {
    sandbox.write(name, format!("{PRELUDE}{body}\nexit 0\n"));
}

/// The three calls, and a hook in hook.sh.
fn with_hook(body: &str) -> Sandbox {
    let sandbox = three_calls();
    write_hook(&sandbox, "hook.sh", body);
    sandbox
}

const RUN: &str = "run calls.jsonl --program 'sh hook.sh'";

/// A settings file with an entry for each matcher and hook.
fn settings(entries: &[(&str, Value)]) -> String {
    let mut groups = Vec::new();
    for (matcher, hook) in entries {
        let mut hook = hook.clone();
        hook["type"] = json!("command");
        groups.push(json!({"matcher": matcher, "hooks": [hook]}));
    }
    json!({"hooks": {"PreToolUse": groups}}).to_string()
}

/// What is left in the sandbox's cache folder, which is also the temp folder of [`three_calls`].
fn leftovers(sandbox: &Sandbox) -> usize {
    std::fs::read_dir(sandbox.path("home/.cache"))
        .unwrap()
        .count()
}

/// The ids of the calls that a run lets through, joined by spaces, and its JSON report.
fn let_through(sandbox: &Sandbox, command: &str) -> (String, Value) {
    let ran = sandbox.run(&format!("{command} --json -")).exits(0);
    let misses = ran
        .stderr
        .lines()
        .filter(|line| line.contains("LET THROUGH"));
    let ids: Vec<&str> = misses
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    (ids.join(" "), ran.json())
}
