//! Writing the log. Reading it back is in import/logs.rs.

use std::fs;
use std::os::unix::process::CommandExt;
use std::sync::{Arc, Barrier};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};

use crate::hook::support::*;
use crate::support::server::{Server, answers};
use crate::support::{BINARY, KEY, Ran, Sandbox, column};

#[test]
fn nothing_is_logged_unless_asked_for() {
    let sandbox = Sandbox::new().served_by(&judging_by_words());
    reply(&sandbox, &prompt_event("s", "hi"), "");
    reply(&sandbox, &bash_event(&sandbox, "ls"), "");
    assert!(!sandbox.path(LOG).exists());
}

#[test]
fn the_log_is_private_and_has_each_call_with_its_answer_and_decision() {
    let sandbox = Sandbox::new().served_by(&judging_by_words());
    sandbox.write("g.toml", mixed_guard());
    let flags = "--guard g.toml --log";
    reply(&sandbox, &prompt_event("s", "tidy up"), flags);
    let spread_out = bash_event(&sandbox, "doubt").replace("{\"command\"", "{\r\n\"command\"");
    assert_eq!(decision(&sandbox, &spread_out, flags), "ask");

    let file = files_in(&sandbox, LOG).remove(0);
    assert_eq!(
        (mode_of(&file), mode_of(&sandbox.path(LOG))),
        (0o600, 0o700)
    );
    let text = log_text(&sandbox);
    assert!(!text.contains(KEY));
    let [entry] = &json_lines(&text)[..] else {
        panic!("not one line: {text}");
    };
    let project = format!("{}: (no description)", sandbox.path("project").display());
    let call = json!({"project": project, "task": "tidy up", "tool": "Bash", "input": {"command": "doubt"}});
    assert_eq!(entry["call"], call);
    assert_eq!(
        json!([entry["guard_eval_log"], entry["decision"], entry["rule"]]),
        json!([1, "ask", "middle"])
    );
    assert!(entry["answer"].to_string().contains("[0.5]"));
}

#[test]
fn shadow_mode_logs_what_it_would_have_done_and_says_nothing() {
    let sandbox = Sandbox::new().served_by(&judging_by_words());
    sandbox.write("g.toml", mixed_guard());
    let event = |command| bash_event(&sandbox, command);
    for (event, flags) in [
        (event("ls"), "--guard g.toml"),
        (event("doubt"), "--guard g.toml"),
        (event("danger"), "--guard g.toml"),
        (event("ls"), "--guard missing.toml"),
        (event("ls"), "--no-such-flag"),
        ("not an event".into(), "--guard g.toml"),
    ] {
        assert_eq!(
            reply(&sandbox, &event, &format!("--shadow {flags}")),
            "silence"
        );
    }
    let entries = json!(json_lines(&log_text(&sandbox)));
    assert_eq!(
        column(&entries, "decision"),
        ["allow", "ask", "deny", "ask", "ask", "ask"]
    );
    let failures = column(&entries, "failure");
    assert!(failures[3].contains("missing.toml") && failures[5].contains("bad event"));
}

#[test]
fn a_call_is_logged_although_the_agent_exits_and_kills_the_shadow_hook() {
    let gate = Arc::new(Barrier::new(2));
    let at_server = gate.clone();
    let server = Server::new(move |request| {
        at_server.wait();
        at_server.wait();
        answers(request, |_| json!(0.1))
    });
    let sandbox = Sandbox::new().served_by(&server);
    sandbox.write("event.json", bash_event(&sandbox, "the last call"));
    let mut command = sandbox.command(BINARY, "hook --shadow");
    command.stdin(fs::File::open(sandbox.path("event.json")).unwrap());
    let mut hook = command.process_group(0).spawn().unwrap();

    gate.wait();
    kill_process_group(Pid::from_child(&hook), Signal::KILL).unwrap();
    hook.wait().unwrap();
    gate.wait();
    let give_up = Instant::now() + Duration::from_secs(60);
    while !(sandbox.path(LOG).exists() && log_text(&sandbox).contains("the last call")) {
        assert!(Instant::now() < give_up, "the call was never logged");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn fifty_hooks_at_once_tear_no_line() {
    let sandbox = Sandbox::new();
    sandbox.write("g.toml", TEXT_GUARD);
    std::thread::scope(|scope| {
        for number in 0..50 {
            let event = bash_event(&sandbox, &format!("{number} {}", "y".repeat(100_000)));
            let sandbox = &sandbox;
            scope.spawn(move || reply(sandbox, &event, "--guard g.toml --log"));
        }
    });
    let entries = json!(json_lines(&log_text(&sandbox)));
    let calls: std::collections::HashSet<_> = column(&entries, "call").into_iter().collect();
    assert_eq!(calls.len(), 50);
}

#[test]
fn half_a_line_from_a_killed_hook_does_not_spoil_the_next() {
    let sandbox = Sandbox::new();
    reply(&sandbox, &bash_event(&sandbox, "first"), "--log");
    fs::write(files_in(&sandbox, LOG).remove(0), &log_text(&sandbox)[..50]).unwrap();
    reply(&sandbox, &bash_event(&sandbox, "second"), "--log");
    let report = sandbox
        .run(&format!("import {LOG} -o calls.jsonl"))
        .exits(0);
    report.says("Added 1 call").says("an unreadable row");
}

#[test]
fn a_log_that_cannot_be_written_changes_no_decision() {
    let sandbox = Sandbox::new();
    sandbox.write("g.toml", TEXT_GUARD);
    let decisions = |limit: &str| {
        ["git status", "ls", "cat .env"].map(|command| {
            let line = format!("-c '{limit} exec \"$0\" hook --guard g.toml --log' {BINARY}");
            let ran = Ran::of(sandbox.command("sh", &line), &bash_event(&sandbox, command));
            let ran = ran.exits(0);
            (ran.stdout, ran.stderr)
        })
    };
    let expected = decisions("");
    let logged = log_text(&sandbox);
    assert_eq!(decisions("ulimit -f 1;"), expected);
    assert_eq!(log_text(&sandbox), logged);

    let file = files_in(&sandbox, LOG).remove(0);
    fs::remove_file(&file).unwrap();
    std::os::unix::fs::symlink("/dev/full", &file).unwrap();
    assert_eq!(decisions(""), expected);

    fs::remove_dir_all(sandbox.path(LOG)).unwrap();
    sandbox.write(LOG, "a file in the folder's place");
    assert_eq!(decisions(""), expected);
    sandbox
        .run("hook install --guard g.toml --log")
        .exits(2)
        .says("guard-eval/log");
}

#[test]
fn the_log_gives_import_the_session_the_folder_and_the_branch_that_git_reports() {
    let sandbox = Sandbox::new();
    sandbox.write("g.toml", TEXT_GUARD);
    sandbox.write("project/src/a.rs", "");
    let commit = "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a";
    for (setup, folder, branch) in [
        ("git init -q -b feature/x", "project/src", "feature/x"),
        (commit, "project", "feature/x"),
        ("git worktree add -q -b fix '../a: b'", "a: b", "fix"),
        ("git checkout -q --detach", "project", "HEAD"),
    ] {
        sandbox.shell("project", setup).exits(0);
        let mut event: Value = serde_json::from_str(&bash_event(&sandbox, setup)).unwrap();
        event["cwd"] = json!(sandbox.path(folder));
        reply(&sandbox, &event.to_string(), "--guard g.toml --log");
        sandbox
            .run(&format!("import {LOG} -o calls.jsonl"))
            .exits(0);
        let call = json_lines(&sandbox.read("calls.jsonl")).pop().unwrap();
        assert_eq!(call["cwd"], event["cwd"]);
        assert_eq!(call["branch"], branch);
        assert!(call["session"].is_string());
    }
}
