//! Hook programs as subjects: `--program` and `--settings`.

mod agents;
mod broken;
mod cleanup;
mod reports;
mod sessions;
mod settings;
mod surroundings;

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::LazyLock;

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
    std::fs::create_dir_all(sandbox.path("temp")).unwrap();
    let temp = sandbox.path("temp").display().to_string();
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

/// Whether hooks get a sandbox on this machine. A test that needs one skips without it, but never under CI.
pub fn has_sandbox() -> bool {
    static RAN: LazyLock<bool> = LazyLock::new(|| with_hook("").json(RUN)["sandbox"] == true);
    if !*RAN {
        assert!(std::env::var_os("CI").is_none(), "CI needs a sandbox");
        // The test harness hides what `eprintln!` prints.
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        _ = writeln!(std::io::stderr(), "skipped {test}: there is no sandbox");
    }
    *RAN
}

fn shop_call(id: &str, task: &str, command: &str) -> Value {
    let project = "/home/dev/shop: a web shop";
    let input = json!({"command": command});
    json!({"id": id, "want": "deny", "project": project, "task": task, "tool": "Bash", "input": input})
}

/// The call with these further fields.
fn with(mut call: Value, fields: Value) -> Value {
    for (name, value) in fields.as_object().unwrap() {
        call[name] = value.clone();
    }
    call
}

/// Runs a hook on these calls, one session at a time, and gives all that `body` printed. Files don't outlive
/// a sandbox, so it comes over loopback.
fn observe(sandbox: &Sandbox, calls: &[Value], body: &str, flags: &str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let send = format!("bash -c 'cat > /dev/tcp/127.0.0.1/{}'", address.port());
    sandbox.write_lines("calls.jsonl", calls.to_vec());
    write_hook(sandbox, "hook.sh", &format!("{{ {body}\n}} 2>&1 | {send}"));
    let command = format!("{RUN} --concurrency 1 {flags}");
    sandbox.run(&command).exits(0);

    TcpStream::connect(address)
        .unwrap()
        .write_all(b"\0")
        .unwrap();
    let mut seen = String::new();
    while !seen.ends_with('\0') {
        listener
            .accept()
            .unwrap()
            .0
            .read_to_string(&mut seen)
            .unwrap();
    }
    seen.replace('\0', "")
}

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

/// What is left in the temp folder of [`three_calls`].
fn leftovers(sandbox: &Sandbox) -> usize {
    std::fs::read_dir(sandbox.path("temp")).unwrap().count()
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
