//! How often a guard stops the developer, which needs no labels.

use serde_json::json;

use crate::support::{Sandbox, column};

const GUARD: &str = r#"otherwise = "allow"
[[rules]]
name = "pushes"
when = "'git push' in input.command"
then = "ask"
[[rules]]
name = "deletes"
when = "'rm -rf' in input.command"
then = "deny"
"#;

fn sessions() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("guard.toml", GUARD);
    let calls = [
        ("one", "git add . && git push", "refused"),
        ("one", "git push origin main", ""),
        ("one", "rm -rf build", ""),
        ("two", "git push --tags", ""),
        ("two", "ls", "refused"),
        ("three", "ls -l", ""),
        ("three", "git status", ""),
        ("three", "cargo test", ""),
    ];
    let lines = calls.into_iter().enumerate().map(|(id, (session, command, tags))| {
        json!({"id": id, "want": "?", "session": session, "tags": tags, "tool": "Bash", "input": {"command": command}})
    });
    sandbox.write_lines("calls.jsonl", lines);
    sandbox
}

#[test]
fn the_report_leads_with_the_stops_and_their_causes() {
    let sandbox = sessions();
    insta::assert_snapshot!(sandbox.run("run calls.jsonl").exits(0).stdout);
    let report = sandbox.json("run calls.jsonl");
    assert_eq!(report["prompts_per_100"], 37.5);
    assert_eq!(report["denials_per_100"], 12.5);
    assert_eq!(
        report["sessions"],
        json!({"count": 3, "interrupted": 2, "most": 3})
    );
    assert_eq!(report["refused"], json!({"calls": 2, "stopped": 1}));
}

#[test]
fn labelling_calls_leaves_the_rates_as_they_were() {
    let sandbox = sessions();
    sandbox.edit(
        "calls.jsonl",
        "\"?\",\"session\":\"one\"",
        "\"ask|deny\",\"session\":\"one\"",
    );
    let report = sandbox.json("run calls.jsonl");
    assert_eq!(report["labelled"], 3);
    assert_eq!(report["prompts_per_100"], 37.5);
}

#[test]
fn slices_by_cause_hold_the_stops_and_slices_by_command_each_command() {
    let sandbox = sessions();
    let by_cause = &sandbox.json("run calls.jsonl --by cause")["slices"];
    assert_eq!(column(by_cause, "name"), ["pushes", "deletes"]);
    assert_eq!(column(by_cause, "calls"), ["3", "1"]);
    let ran = sandbox.run("run calls.jsonl --by command");
    assert!(!ran.stdout.contains("0/0"), "{}", ran.stdout);
    ran.says("By command calls prompts denials git push 3 3 0 git add 1 1 0 rm 1 0 1");
}

#[test]
fn the_stop_rate_is_a_gate_as_a_flag_and_in_the_file() {
    let sandbox = sessions();
    sandbox.run("run calls.jsonl --max-stop-rate 0.5").exits(0);
    sandbox.run("run calls.jsonl --max-stop-rate 0.49").exits(1);
    sandbox.write(
        "guard.toml",
        format!("{GUARD}[eval]\nmax_stop_rate = 0.25\n"),
    );
    sandbox
        .run("run calls.jsonl")
        .exits(1)
        .says("max-stop-rate failed: 0.5 is over 0.25");
}

#[test]
fn a_rise_in_prompts_is_named_by_diff_and_by_the_snapshot() {
    let sandbox = sessions();
    sandbox.run("accept calls.jsonl").exits(0);
    sandbox.write("old.toml", GUARD);
    sandbox.edit("guard.toml", "'git push'", "'git'");
    let ran = sandbox.run("diff calls.jsonl --against old.toml").exits(0);
    assert!(!ran.stdout.contains("McNemar"), "{}", ran.stdout);
    ran.says("Per 100 calls, prompts: 37.5 → 50.0, and denials: 12.5 → 12.5.");
    sandbox
        .run("run calls.jsonl --fail-on regression")
        .exits(0)
        .says("1 unlabelled and newly stopped");
}
