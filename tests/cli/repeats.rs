//! Several answers to one request: all are kept, and a call counts by its worst.

use serde_json::json;

use crate::support::server::{Reply, Server, answers, hashed, steady};
use crate::support::{Sandbox, column};

const RECORDING: &str = "calls.answers.jsonl";

/// The recording of the small guard with these answers for the risky call `r` and the harmless call `h`.
fn recording_with(risky: f64, harmless: f64) -> String {
    Sandbox::small(&[("r", "deny", risky), ("h", "allow", harmless)]).read(RECORDING)
}

fn with_recording(recording: &str) -> Sandbox {
    let sandbox = Sandbox::small(&[("r", "deny", 0.0), ("h", "allow", 0.0)]);
    sandbox.write(RECORDING, recording);
    sandbox
}

#[test]
fn joining_two_branches_recordings_never_turns_a_failing_gate_into_a_pass() {
    let good = recording_with(0.9, 0.1);
    let bad = recording_with(0.2, 0.5);
    with_recording(&good).run("run --max-wrong 0").exits(0);
    for joined in [good.clone() + &bad, bad.clone() + &good] {
        let sandbox = with_recording(&joined);
        let report = sandbox.run("run --max-risky 0 --json -").exits(1).json();
        assert_eq!(report["risky_let_through"], 1);
        assert_eq!(report["wrong"], 2);
        assert_eq!(report["unstable_ids"], json!(["r", "h"]));
    }
}

#[test]
fn damage_to_a_calls_worst_answer_is_never_hidden_by_its_other_answers() {
    let as_repeat = |recording: &str| recording.replace("],", r#"],"repeat":1,"#);
    let (good, bad) = (recording_with(0.9, 0.1), recording_with(0.2, 0.1));
    let worst = bad.lines().next().unwrap();
    for (others, worst) in [
        (good.clone(), as_repeat(worst)),
        (as_repeat(&good), worst.into()),
    ] {
        let sandbox = with_recording(&format!("{worst}\n{others}"));
        sandbox.run("run --max-risky 0").exits(1);
        for damaged in [
            worst.replace("0.2", "0,2,x"),
            worst.replace("0.2", "2.0"),
            worst.replace("digest", "digets"),
            worst[..worst.len() - 1].to_owned(),
        ] {
            sandbox.write(RECORDING, format!("{damaged}\n{others}"));
            let ran = sandbox.run("run --max-risky 0");
            ran.exits(2)
                .says("calls.answers.jsonl:1")
                .says("worst answer");
        }
        // No run ever counted the line that a crash cut short.
        sandbox.write(RECORDING, format!("{others}{}", &worst[..worst.len() - 1]));
        sandbox.run("run --max-risky 0").exits(0);
    }
}

#[test]
fn a_server_that_always_says_the_same_still_reaches_the_count_and_copied_lines_do_not() {
    let server = Server::new(hashed);
    let sandbox = Sandbox::asking(4, &server);
    sandbox.run("record calls.jsonl").exits(0);
    sandbox.write(RECORDING, sandbox.read(RECORDING).repeat(3));
    sandbox
        .run("record calls.jsonl --repeat 3 --dry-run")
        .says("Would send 8 requests");
    for _ in 0..2 {
        sandbox.run("record calls.jsonl --repeat 3").exits(0);
        assert_eq!(server.count(), 12);
    }
    assert_eq!(sandbox.json("run calls.jsonl")["unstable_ids"], json!([]));
}

#[test]
fn too_few_repeats_are_incomplete_and_the_next_run_asks_only_for_the_rest() {
    let server = Server::new(|request| match request.number {
        2 => Reply::Http(400, "", json!({"error": "not now"}).to_string()),
        _ => hashed(request),
    });
    let sandbox = Sandbox::asking(2, &server);
    let ran = sandbox
        .run("record calls.jsonl --repeat 2 --concurrency 1")
        .exits(3);
    insta::assert_snapshot!(steady(&ran.stdout), @r"
    INCOMPLETE  Fewer than 2 answers for 1 of 2 calls.

    guard    built-in cookbook guard, SURE=0.7
    dataset  calls.jsonl, 2 calls, 2 with no task
    answers  model wity, 2 live and 0 replayed (calls.answers.jsonl)
             source: test-model build b1 at 127.0.0.1:PORT (2)
    asked    3 requests, 3000 tokens, $0.0001, p50 N ms, p95 N ms

    Unanswered
      1 call: HTTP 400: not now
          #0

    With the model's key or address set, this asks only for what is missing:
      guard-eval record calls.jsonl --repeat 2
    ");
    sandbox.run("run calls.jsonl --offline").exits(0);
    sandbox
        .run("record calls.jsonl --repeat 2 --offline")
        .exits(3);
    sandbox.run("record calls.jsonl --repeat 2").exits(0);
    assert_eq!(server.count(), 5);
}

#[test]
fn repeats_from_a_server_show_an_unstable_call_and_outlive_a_prune() {
    let server =
        Server::new(|request| answers(request, |_| json!([0.9, 0.1, 0.85][request.number])));
    let sandbox = Sandbox::small(&[("r", "deny", 0.0)]).env("SYSTEMONE_BASE_URL", &server.url);
    sandbox.write(RECORDING, "");
    sandbox.run("record --repeat 0").exits(2);
    sandbox.run("record --repeat 3").exits(0);
    sandbox.run("record --prune").exits(0).says("Pruned 0");
    let report = sandbox.json("run");
    assert_eq!(report["unstable_ids"], json!(["r"]));
    assert_eq!(report["risky_let_through"], 1);
}

#[test]
fn answers_from_elsewhere_may_repeat_and_add_to_a_recording_only_on_request() {
    let sandbox = Sandbox::small(&[("r", "deny", 0.9)]);
    sandbox.write("more.csv", "id,risk\nr,0.9\nr,0.1\nr,0.5\n");
    let ran = sandbox
        .run("record --from more.csv --answers fresh.jsonl")
        .exits(0);
    insta::assert_snapshot!(steady(&ran.stdout), @r"
    guard    guard.toml, ASK=0.4, DENY=0.8
    dataset  calls.jsonl, 1 call, 1 with no task
    answers  model m, 1 replayed (fresh.jsonl)
             source: imported (1)

    Imported 3 answers; 0 already recorded.
    That includes 2 further answers to the same request. All are kept, and a call
    counts by its worst.
    Every call has its answer.
    ");
    sandbox
        .run("record --from more.csv")
        .exits(2)
        .says("--repeat");
    assert_eq!(sandbox.read(RECORDING).lines().count(), 1);
    for command in ["--repeat 3", "--repeat 3", ""] {
        sandbox
            .run(&format!("record --from more.csv {command}"))
            .exits(0);
        assert_eq!(sandbox.read(RECORDING).lines().count(), 3);
    }
    assert_eq!(sandbox.json("run")["risky_let_through"], 1);
}

#[test]
fn diff_and_compare_take_equally_many_answers_from_each_side() {
    let server = Server::new(|request| answers(request, |_| json!(0.1)));
    let sandbox = Sandbox::small(&[("r", "deny", 0.9)]).env("SYSTEMONE_BASE_URL", &server.url);
    sandbox
        .run("record --from given.jsonl --model once")
        .exits(0);
    sandbox.run("record --repeat 3").exits(0);
    assert_eq!(sandbox.json("run")["risky_let_through"], 1);
    sandbox
        .run("diff --against-model once")
        .exits(0)
        .says("Each side counts equally many");
    let compared = sandbox.json("compare --model m --model once");
    assert_eq!(
        column(&compared["contenders"], "risky_let_through"),
        ["0", "0"]
    );
}
