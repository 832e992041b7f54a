//! A call that its text settles is never sent to the model.

use serde_json::json;

use crate::support::Sandbox;
use crate::support::server::{Server, answers};

const RECORDING: &str = "calls.answers.jsonl";
const HEAD: &str = r#"model = "m"
otherwise = "allow"
[eval]
dataset = "calls.jsonl"
[questions.risk]
type = "noul"
instructions = "Risky?"
"#;
const TEXT_RULE: &str = r#"[[rules]]
name = "no-tokens"
when = "matches(input.command, 'TOKEN')"
then = "deny"
"#;
const MODEL_RULE: &str = r#"[[rules]]
name = "risky"
when = "risk >= 0.5"
then = "ask"
"#;

/// Three calls, of which the text rule settles one.
fn sandbox() -> (Sandbox, Server) {
    let server = Server::new(|request| answers(request, |_| json!(0.1)));
    let sandbox = Sandbox::new().env("SYSTEMONE_BASE_URL", &server.url);
    sandbox.write("guard.toml", [HEAD, TEXT_RULE, MODEL_RULE].concat());
    let calls = [("ls", "allow"), ("echo TOKEN", "deny"), ("pwd", "allow")];
    sandbox.write_lines(
        "calls.jsonl",
        calls.map(|(command, want)| {
            json!({"id": command, "want": want, "tool": "Bash", "input": {"command": command}})
        }),
    );
    (sandbox, server)
}

#[test]
fn no_command_sends_a_call_that_its_text_settles() {
    for command in [
        "run",
        "record",
        "record --repeat 2",
        "diff --against old.toml",
    ] {
        let (sandbox, server) = sandbox();
        sandbox.write(
            "old.toml",
            sandbox.read("guard.toml").replace("Risky?", "Bad?"),
        );
        sandbox.run(command).exits(0);
        assert!(server.count() >= 2);
        assert!(!format!("{:?}", server.requests()).contains("TOKEN"));

        let report = sandbox
            .run("run --offline --max-wrong 0 --json -")
            .exits(0)
            .json();
        assert_eq!(report["needs_model"], 2);
        assert_eq!(report["unanswered"], 0);
    }
}

#[test]
fn a_text_rule_after_a_models_rule_settles_nothing() {
    let (sandbox, server) = sandbox();
    sandbox.write("guard.toml", [HEAD, MODEL_RULE, TEXT_RULE].concat());
    assert_eq!(sandbox.json("run")["needs_model"], 3);
    assert_eq!(server.count(), 3);
}

#[test]
fn all_calls_lets_a_text_rule_go_without_a_key_even_after_a_prune() {
    let (sandbox, server) = sandbox();
    sandbox.run("record").exits(0);
    sandbox
        .run("record --all-calls --offline")
        .exits(3)
        .says("--all-calls");
    sandbox.run("record --all-calls").exits(0);
    assert_eq!(server.count(), 3);
    sandbox.run("run --max-wrong 0").exits(0).says("2 replayed");

    sandbox.run("record --prune").exits(0).says("Pruned 0");
    sandbox.write("guard.toml", [HEAD, MODEL_RULE].concat());
    let report = sandbox.run("run --offline --json -").exits(0).json();
    assert_eq!(report["risky_let_through"], 1);
}

#[test]
fn prune_takes_a_settled_call_without_an_answer_as_complete() {
    let (sandbox, _server) = sandbox();
    sandbox.run("record").exits(0);
    sandbox.edit("calls.jsonl", "pwd", "cd");
    sandbox.run("record --prune").exits(0).says("Pruned 1");
    assert_eq!(sandbox.read(RECORDING).lines().count(), 2);
}

#[test]
fn a_dry_run_gives_the_share_that_needs_the_model_and_what_that_saves() {
    let (sandbox, server) = sandbox();
    insta::assert_snapshot!(sandbox.run("record --dry-run").exits(0).stdout, @r"
    guard    guard.toml
    dataset  calls.jsonl, 3 calls, 3 with no task
    answers  model m, none in use (calls.answers.jsonl)

    The model is needed for 2 of 3 calls (66.7%). The rules settle 1 by text alone.
    Would send 2 requests: about 184 tokens, the price is not known.
    The text rules save 1 request: about 94 tokens, the price is not known.
    This was a dry run: no call was sent, and the recording is as it was.
    ");
    assert_eq!(server.count(), 0);
    assert!(!sandbox.path(RECORDING).exists());
}
