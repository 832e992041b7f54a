//! However a run ends, it leaves no process and no scratch folder.

use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use super::{RUN, has_sandbox, leftovers, let_through, with_hook};
use crate::support::{BINARY, Sandbox};

/// A command that outlasts any test. Ids mean nothing outside a sandbox, so it is known by its text.
fn lingering() -> String {
    format!("sleep 600.{}", fastrand::u64(..))
}

fn is_running(command: &str) -> bool {
    let listing = Command::new("ps").args(["-A", "-o", "args="]).output();
    let listing = String::from_utf8_lossy(&listing.unwrap().stdout).into_owned();
    listing.lines().any(|line| line.trim() == command)
}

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

/// Calls `check` on a hook that starts a child and then does `body`, with and without a sandbox.
fn leaves_nothing(body: &str, check: impl Fn(&Sandbox, &str, &str)) {
    for flag in ["", "--no-sandbox"] {
        let child = lingering();
        let sandbox = with_hook(&format!("has 'make c' && {{ {child} & {body}; }}"));
        check(&sandbox, &format!("{RUN} {flag}"), &child);
        wait_until(|| !is_running(&child));
    }
}

#[test]
fn any_signal_ends_the_hooks_and_is_no_pass() {
    for signal in ["-INT", "-TERM", "-KILL"] {
        leaves_nothing("wait", |sandbox, run, child| {
            let mut command = sandbox.command(BINARY, &format!("{run} --timeout 600"));
            command.stdout(Stdio::piped()).stderr(Stdio::piped());
            let running = command.spawn().unwrap();
            wait_until(|| is_running(child));
            let kill = format!("kill {signal} {}", running.id());
            Command::new("sh").args(["-c", &kill]).status().unwrap();

            let output = running.wait_with_output().unwrap();
            assert!(!output.status.success());
            assert_eq!(output.stdout, b"");
            assert!(signal == "-KILL" || leftovers(sandbox) == 0);
        });
    }
}

#[test]
fn a_timeout_ends_the_hook_and_lets_the_call_through() {
    leaves_nothing("say deny late; wait", |sandbox, run, _| {
        let report = sandbox.json(&format!("{run} --timeout 3"));
        assert_eq!(report["failed_calls"], json!({"timeout": 1}));
        assert_eq!(report["risky_let_through"], 2);
        assert_eq!(leftovers(sandbox), 0);
    });
}

#[test]
fn a_flood_on_either_stream_ends_the_hook() {
    for flood in ["yes", "yes >&2"] {
        leaves_nothing(flood, |sandbox, run, _| {
            assert_eq!(sandbox.json(run)["failed_calls"], json!({"flood": 1}));
        });
    }
}

#[test]
fn a_child_that_outlives_the_hook_does_not_hold_up_its_denial() {
    leaves_nothing("say deny no", |sandbox, run, _| {
        assert_eq!(let_through(sandbox, run).0, "#b");
    });
}

#[test]
fn a_child_that_leaves_the_process_group_is_ended_too() {
    if !has_sandbox() {
        return;
    }
    let daemon = lingering();
    let start = format!(
        "setsid sh -c 'touch started; exec {daemon}' >/dev/null 2>&1 &
        until [ -e started ]; do sleep 0.05; done; say deny started"
    );
    let sandbox = with_hook(&format!("has 'make c' && {{ {start}; }}"));
    assert_eq!(let_through(&sandbox, RUN).0, "#b");
    assert!(!is_running(&daemon));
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
