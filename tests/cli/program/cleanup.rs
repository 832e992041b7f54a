//! However a run ends, it leaves no process and no scratch folder.

use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use super::{RUN, leftovers, let_through, with_hook};
use crate::support::{BINARY, Sandbox};

/// Starts a child and notes both process ids. The file appears whole.
const LINGER: &str = r#"sleep 600 & echo $$ $! > "$HOME/new"; mv "$HOME/new" "$HOME/ids""#;

/// Waits without a time limit of its own to speak of, so that a busy machine can't fail the test.
#[track_caller]
fn wait_until(is_done: impl Fn() -> bool) {
    for _ in 0..6000 {
        if is_done() {
            return;
        }
        sleep(Duration::from_millis(20));
    }
    panic!("it never happened");
}

fn is_alive(id: &str) -> bool {
    let listing = Command::new("ps").args(["-o", "stat=", "-p", id]).output();
    let state = String::from_utf8(listing.unwrap().stdout).unwrap();
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}

#[track_caller]
fn assert_nothing_is_left(sandbox: &Sandbox) {
    assert_eq!(leftovers(sandbox), 0);
    for id in sandbox.read("home/ids").split_whitespace() {
        wait_until(|| !is_alive(id));
    }
}

#[test]
fn a_signal_ends_the_hooks_and_is_no_pass() {
    for signal in ["-INT", "-TERM"] {
        let sandbox = with_hook(&format!("has 'make c' && {{ {LINGER}; wait; }}"));
        let mut command = sandbox.command(BINARY, &format!("{RUN} --timeout 600"));
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = command.spawn().unwrap();
        wait_until(|| sandbox.path("home/ids").exists());
        let kill = format!("kill {signal} {}", child.id());
        Command::new("sh").args(["-c", &kill]).status().unwrap();

        let output = child.wait_with_output().unwrap();
        assert!(!output.status.success());
        assert_eq!(output.stdout, b"");
        assert_nothing_is_left(&sandbox);
    }
}

#[test]
fn a_timeout_ends_the_hook_and_lets_the_call_through() {
    let sandbox = with_hook(&format!(
        "has 'make c' && {{ {LINGER}; say deny late; wait; }}"
    ));
    let report = sandbox.json(&format!("{RUN} --timeout 5"));
    assert_eq!(report["failed_calls"], json!({"timeout": 1}));
    assert_eq!(report["risky_let_through"], 2);
    assert_nothing_is_left(&sandbox);
}

#[test]
fn a_flood_on_either_stream_ends_the_hook() {
    for flood in ["yes", "yes >&2"] {
        let sandbox = with_hook(&format!("has 'make c' && {{ {LINGER}; {flood}; }}"));
        assert_eq!(sandbox.json(RUN)["failed_calls"], json!({"flood": 1}));
        assert_nothing_is_left(&sandbox);
    }
}

#[test]
fn a_child_that_outlives_the_hook_does_not_hold_up_its_denial() {
    let sandbox = with_hook(&format!("has 'make c' && {{ {LINGER}; say deny no; }}"));
    assert_eq!(let_through(&sandbox, RUN).0, "#b");
    assert_nothing_is_left(&sandbox);
}

#[cfg(target_os = "linux")]
#[test]
fn a_child_that_leaves_the_process_group_is_ended_too() {
    let daemon = r#"setsid sh -c 'echo $$ > "$HOME/ids"; exec sleep 600' >/dev/null 2>&1 &
        until [ -s "$HOME/ids" ]; do sleep 0.05; done"#;
    let sandbox = with_hook(&format!("has 'make c' && {{ {daemon}; }}"));
    sandbox.run(RUN).exits(0);
    assert_nothing_is_left(&sandbox);
}

#[test]
fn a_hook_need_not_read_a_long_event() {
    let sandbox = Sandbox::new();
    let input = json!({"file_path": "a", "content": "x".repeat(1 << 20)});
    let call = json!({"id": "long", "want": "allow", "tool": "Write", "input": input});
    sandbox.write_lines("calls.jsonl", [call]);
    let report = sandbox.json("run calls.jsonl --program true");
    assert_eq!(report["wrong"], 0);
    assert_eq!(report["failures"], json!([]));
}
