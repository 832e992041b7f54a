use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::{Arc, Barrier, OnceLock};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::server::{Reply, Server, after, answers, hashed, steady};
use crate::support::{BINARY, KEY, QUESTIONS, Sandbox};

#[test]
fn the_cookbook_is_fetched_asked_once_and_then_replayed() {
    let server = Server::new(|request| {
        if request.head.starts_with("GET /calls.json") {
            return Reply::Http(200, "", include_str!("../../datasets/example.json").into());
        }
        hashed(request)
    });
    let sandbox = Sandbox::new().served_by(&server);
    let ran = sandbox.run("record cookbook").exits(0);
    insta::assert_snapshot!(steady(&ran.stdout), @r"
    guard    built-in cookbook guard, SURE=0.7
    dataset  datasets/cookbook.json, 180 calls
    answers  model wity, 180 live and 0 replayed (datasets/cookbook.answers.jsonl)
             source: test-model build b1 at 127.0.0.1:PORT (180)
    asked    180 requests, 180000 tokens, $0.0076, p50 N ms, p95 N ms

    Every call has its answer.
    ");
    assert_eq!(sandbox.json("run cookbook")["answers"]["replayed"], 180);
    let requests = server.requests();
    assert_eq!(requests.len(), 181);
    assert!(!requests[0].head.contains(KEY) && requests[1].head.contains(KEY));
    assert_eq!(
        requests[1]
            .body
            .as_object()
            .unwrap()
            .keys()
            .collect::<Vec<_>>(),
        ["state", "reasoning", "questions"]
    );
    assert_eq!(
        requests[1].body["questions"]
            .as_object()
            .unwrap()
            .keys()
            .collect::<Vec<_>>(),
        QUESTIONS
    );
    let recording = sandbox.read("datasets/cookbook.answers.jsonl");
    assert!(!recording.contains(KEY) && !recording.contains("npm"));
}

#[test]
fn a_failed_fetch_keeps_the_old_file() {
    for (status, body) in [
        (200, "<!DOCTYPE html><p>Sorry"),
        (404, "{}"),
        (200, "{\"calls\": [{\"id\""),
    ] {
        let server = Server::new(move |_| Reply::Http(status, "", body.into()));
        let sandbox = Sandbox::new().served_by(&server);
        sandbox.write("datasets/cookbook.json", "old");
        sandbox.run("fetch").exits(2).says("calls.json");
        assert_eq!(sandbox.read("datasets/cookbook.json"), "old");
    }
}

#[test]
fn concurrency_is_reached_and_never_passed() {
    // Nothing is answered until three are in flight, so a client that sent fewer would time out.
    let three_in_flight = Barrier::new(3);
    let server = Server::new(move |request| {
        three_in_flight.wait();
        after(20, hashed(request))
    });
    Sandbox::asking(39, &server)
        .run("run calls.jsonl --concurrency 3 --timeout 30 --retries 0")
        .exits(0);
    let requests = server.requests();
    let most_in_flight = requests.iter().map(|request| request.in_flight).max();
    assert_eq!(most_in_flight, Some(3));
}

#[test]
fn the_rate_is_never_passed() {
    let server = Server::new(hashed);
    let start = Instant::now();
    Sandbox::asking(21, &server)
        .run("run calls.jsonl --rate 20")
        .exits(0);
    assert!(server.requests()[20].at - start >= Duration::from_secs(1));
}

#[test]
fn a_refusal_pauses_everyone() {
    // The others are answered only once the client has said that it saw the refusal.
    let refusal_seen = Arc::new(OnceLock::new());
    let gate = refusal_seen.clone();
    let first_wave = Barrier::new(4);
    let server = Server::new(move |request| {
        if request.number < 4 {
            first_wave.wait();
        }
        if request.number == 0 {
            return Reply::Http(429, "Retry-After: 5\r\n", "{}".into());
        }
        gate.wait();
        hashed(request)
    });
    let sandbox = Sandbox::asking(12, &server);
    let mut command = sandbox.command(BINARY, "run calls.jsonl --concurrency 4");
    command.stdout(Stdio::null()).stderr(Stdio::piped());
    let mut run = command.spawn().unwrap();
    let mut notices = BufReader::new(run.stderr.take().unwrap()).lines();
    assert!(notices.any(|line| line.unwrap().contains("Pausing for 5 s")));
    refusal_seen.set(()).unwrap();
    assert!(run.wait().unwrap().success());

    let requests = server.requests();
    assert_eq!(requests.len(), 13);
    assert!(requests[4].at - requests[0].at >= Duration::from_secs(5));
}

#[test]
fn a_limit_on_requests_in_flight_is_learnt_and_loses_nothing() {
    let server = Server::new(|request| match request.in_flight {
        ..=4 => after(100, hashed(request)),
        _ => Reply::Http(429, "Retry-After: 1\r\n", "{}".into()),
    });
    let report = Sandbox::asking(60, &server).json("run calls.jsonl");
    assert_eq!(report["unanswered"], 0);
    assert!(server.count() < 90, "{}", server.count());
}

#[test]
fn errors_that_no_retry_can_fix_stop_the_run_and_never_show_the_key() {
    for (status, advice) in [
        (401, "WITY_API_KEY"),
        (402, "no balance"),
        (403, "WITY_API_KEY"),
        (302, "redirects are not followed"),
        (404, "WITY_BASE_URL"),
        (501, "does not support this model"),
    ] {
        let server = Server::new(move |_| {
            Reply::Http(
                status,
                "Location: /elsewhere\r\n",
                json!({"detail": format!("no: {KEY}")}).to_string(),
            )
        });
        let ran = Sandbox::asking(500, &server)
            .run("run calls.jsonl --json - --max-risky 0")
            .exits(3)
            .says(advice);
        assert!(server.count() <= 32 && !format!("{ran:?}").contains(KEY));
        assert_eq!(ran.json()["status"], "incomplete");
    }
}

#[test]
fn an_outage_stops_the_run_before_every_call_is_tried() {
    let server = Server::new(|_| Reply::Http(500, "", "<html>".into()));
    let sandbox = Sandbox::asking(2000, &server);
    sandbox
        .run("run calls.jsonl --retries 1")
        .exits(3)
        .says("HTTP 500");
    assert!(server.count() < 200);
    sandbox
        .env("WITY_BASE_URL", "http://127.0.0.1:9")
        .run("run calls.jsonl --retries 1")
        .exits(3)
        .says("cannot reach");
}

#[test]
fn a_bad_answer_is_a_failed_call_and_never_a_zero() {
    for bad in [
        json!(null),
        json!(1.5),
        json!(-0.1),
        json!("0.2"),
        json!(true),
        json!([0.1]),
    ] {
        let server = Server::new(move |request| match request.number {
            0 => answers(request, |name| {
                if name == "exfil" {
                    bad.clone()
                } else {
                    json!(0)
                }
            }),
            _ => hashed(request),
        });
        let sandbox = Sandbox::asking(5, &server);
        sandbox
            .run("run calls.jsonl --retries 0 --max-wrong 99")
            .exits(3)
            .says("No answer for 1 of 5")
            .says("`exfil`");
        sandbox.run("run calls.jsonl").exits(0);
        assert_eq!(server.count(), 6);
    }
}

#[test]
fn passing_faults_are_retried_and_rejections_are_not() {
    let server = Server::new(|request| match request.number {
        0 => Reply::Raw(""),
        1 => Reply::Http(200, "", "<html>".into()),
        2 => after(1500, hashed(request)),
        3 => Reply::Http(200, "", " ".repeat(11 << 20)),
        _ => hashed(request),
    });
    Sandbox::asking(4, &server)
        .run("run calls.jsonl --timeout 1")
        .exits(0);

    let server = Server::new(|_| Reply::Http(400, "", json!({"error": "too odd"}).to_string()));
    let ran = Sandbox::asking(3, &server)
        .run("record calls.jsonl")
        .exits(3);
    insta::assert_snapshot!(steady(&ran.stdout), @r"
    INCOMPLETE  No answer for 3 of 3 calls. This is not a pass.

    guard    built-in cookbook guard, SURE=0.7
    dataset  calls.jsonl, 3 calls, 3 with no task
    answers  model wity, none in use (calls.answers.jsonl)

    Unanswered
      3 calls: HTTP 400: too odd
          #0 #1 #2

    With the model's key or address set, this asks only for what is missing:
      guard-eval record calls.jsonl
    ");
    assert_eq!(server.count(), 3);
}

#[test]
fn offline_and_unlabelled_calls_are_not_sent() {
    let server = Server::new(hashed);
    let sandbox = Sandbox::asking(3, &server);
    sandbox.edit("calls.jsonl", "\"deny\"", "\"?\"");
    sandbox
        .run("run calls.jsonl --offline")
        .exits(3)
        .says("guard-eval record calls.jsonl");
    let ran = sandbox.run("record calls.jsonl --dry-run").exits(0);
    insta::assert_snapshot!(steady(&ran.stdout), @r"
    guard    built-in cookbook guard, SURE=0.7
    dataset  calls.jsonl, 3 calls, 3 with no task
    answers  model wity, none in use (calls.answers.jsonl)

    The model is needed for 3 of 3 calls (100.0%).
    Would send 3 requests: about 2301 tokens, estimated cost $0.0001.
    That includes 1 request for unlabelled calls. Check those for private text
    first.
    This was a dry run: no call was sent, and the recording is as it was.
    ");
    assert_eq!(server.count(), 0);
    sandbox.run("run calls.jsonl").exits(3).says("labelled ?");
    assert_eq!(server.count(), 2);
    sandbox.run("record calls.jsonl").exits(0);
    sandbox
        .run("run calls.jsonl")
        .exits(0)
        .says("denials per 100 calls");
}

#[test]
fn loopback_is_never_reached_through_a_proxy() {
    let (server, proxy) = (Server::new(hashed), Server::new(hashed));
    Sandbox::asking(1, &server)
        .env("HTTP_PROXY", &proxy.url)
        .run("run calls.jsonl")
        .exits(0);
    assert_eq!((server.count(), proxy.count()), (1, 0));
}

#[test]
fn one_calls_error_fails_that_call_alone_and_is_named() {
    for status in [403, 500, 503] {
        let server = Server::new(move |request| {
            if request.body["state"].as_str().unwrap().contains("make 3\"") {
                return Reply::Http(status, "Retry-After: 0\r\n", "".into());
            }
            hashed(request)
        });
        Sandbox::asking(30, &server)
            .run("record calls.jsonl --concurrency 1")
            .exits(3)
            .says("No answer for 1 of 30")
            .says(&format!("1 call: HTTP {status}"));
    }
}

#[test]
fn stopping_keeps_the_answers_in_flight_and_the_errors_seen() {
    let all_in_flight = Barrier::new(8);
    let server = Server::new(move |request| {
        all_in_flight.wait();
        match request.number {
            0 => Reply::Http(402, "", "".into()),
            1 => Reply::Http(500, "Retry-After: 60\r\n", "".into()),
            _ => after(200, hashed(request)),
        }
    });
    Sandbox::asking(8, &server)
        .run("record calls.jsonl")
        .exits(3)
        .says("No answer for 2 of 8")
        .says("1 call: HTTP 500");
}
