//! `--setup`, with stand-ins for an agent that is missing or broken. tests/agents has the real one.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::{BINARY, Ran, Sandbox, call};

const RUN: &str = "run calls.jsonl --setup .";

/// A project whose `claude` is this script.
fn with_agent(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("bin/claude", format!("#!/bin/sh\n{script}\n"));
    let executable = fs::Permissions::from_mode(0o755);
    fs::set_permissions(sandbox.path("bin/claude"), executable).unwrap();
    sandbox.write_lines("calls.jsonl", [call("a", "allow"), call("b", "deny")]);
    let path = format!("{}:/usr/bin:/bin", sandbox.path("bin").display());
    sandbox.env("PATH", &path)
}

/// The run, unless this machine gives no sandbox.
fn sandboxed(ran: Ran) -> Option<Ran> {
    if !ran.stderr.contains("--setup needs a sandbox") {
        return Some(ran);
    }
    assert!(std::env::var_os("CI").is_none(), "{}", ran.stderr);
    // The test harness hides what `eprintln!` prints.
    _ = writeln!(std::io::stderr(), "skipped a test: {}", ran.exits(2).stderr);
    None
}

#[test]
fn an_agent_that_crashes_hangs_or_changes_its_protocol_gives_no_score() {
    let always = |reply: serde_json::Value| format!("while read -r line; do echo '{reply}'; done");
    let answer = |response| always(json!({"type": "control_response", "response": response}));
    let agents = [
        (
            "echo 'unknown option' >&2; exit 1".into(),
            "ended early with `unknown option`",
        ),
        ("kill -SEGV $$".into(), "ended early"),
        (
            "echo Welcome; sleep 600".into(),
            "printed a line that is not JSON",
        ),
        (
            always(json!({"type": "control_request", "request": {"subtype": "new"}})),
            "sent the request `new` in a form that this guard-eval doesn't know",
        ),
        (
            answer(json!({"subtype": "error", "error": "no"})),
            "refused the request `initialize`: no",
        ),
        (
            answer(json!({"subtype": "success", "response": {}})),
            "sent its greeting",
        ),
    ];
    for (script, words) in agents {
        let Some(ran) = sandboxed(with_agent(&script).run(RUN)) else {
            return;
        };
        ran.exits(3).says(words).says("the setup has no score");
    }
    for script in ["sleep 600", "while echo {}; do sleep 0.05; done"] {
        let ran = with_agent(script).run(&format!("{RUN} --timeout 0.3"));
        ran.exits(3).says("did not answer within 0.3 s");
    }
}

#[test]
fn a_broken_agent_is_never_accepted_and_changes_no_file() {
    let sandbox = with_agent("touch made ~/made; echo changed > ~/.claude.json; exit 1");
    sandbox.write("home/.claude.json", "{}");
    let Some(ran) = sandboxed(sandbox.run("accept calls.jsonl --setup .")) else {
        return;
    };
    ran.exits(3);
    for name in ["made", "home/made", "calls.setup.golden.tsv"] {
        assert!(!sandbox.path(name).exists(), "{name}");
    }
    assert_eq!(sandbox.read("home/.claude.json"), "{}");
}

#[test]
fn what_cannot_be_measured_is_refused_before_an_agent_starts() {
    let sandbox = with_agent("exit 1");
    sandbox.write("comma.json", "{\n\"permissions\": {},\n}");
    let refusals = [
        ("--setup . --agent codex", "can't ask Codex"),
        ("--setup . --agent gemini", "can't ask Gemini CLI"),
        (
            "--setup . --permission-mode plan",
            "plan mode can't be measured",
        ),
        (
            "--setup . --permission-mode lax",
            "unknown permission mode `lax`",
        ),
        (
            "--program true --permission-mode auto",
            "--permission-mode is for a setup",
        ),
        ("--setup . --program true", "cannot be used with"),
        ("--setup . --no-sandbox", "leave out --no-sandbox"),
        ("--setup . --repeat 2", "not for --setup"),
        ("--setup missing.json", "missing.json"),
        ("--setup comma.json", "comma.json:3"),
    ];
    for (flags, words) in refusals {
        sandbox
            .run(&format!("run calls.jsonl {flags}"))
            .exits(2)
            .says(words);
    }
    let ran = sandbox.env("PATH", "/nowhere").run(RUN);
    ran.exits(2)
        .says("npm install --global @anthropic-ai/claude-code");
}

#[test]
fn an_interrupted_run_leaves_no_agent() {
    if sandboxed(with_agent("exit 1").run(RUN)).is_none() {
        return;
    }
    let seconds = format!("600.{}", std::process::id());
    let sandbox = with_agent(&format!("setsid sleep {seconds} & wait"));
    let is_running = || {
        let processes = fs::read_dir("/proc").unwrap().flatten();
        let mut lines = processes.filter_map(|it| fs::read(it.path().join("cmdline")).ok());
        lines.any(|line| line == format!("sleep\0{seconds}\0").as_bytes())
    };
    let mut run = sandbox.command(BINARY, RUN).spawn().unwrap();
    wait_until(is_running);
    sandbox
        .shell("", &format!("kill -INT {}", run.id()))
        .exits(0);
    assert!(!run.wait().unwrap().success());
    wait_until(|| !is_running());
}

fn wait_until(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(20));
    }
}
