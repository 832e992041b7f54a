//! System One servers other than Wity.

use std::sync::Mutex;

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::server::{Reply, Request, Server, after, hashed, steady};

fn key_sent(request: &Request) -> Option<&str> {
    let mut headers = request.head.lines();
    headers.find_map(|line| line.strip_prefix("authorization: Bearer "))
}

#[test]
fn another_model_gets_its_own_address_and_never_witys_key() {
    let server = Server::new(hashed);
    let sandbox = Sandbox::asking(1, &server);
    let ran = sandbox.run("record calls.jsonl --model jev").exits(3);
    insta::assert_snapshot!(steady(&ran.stdout), @r"
    INCOMPLETE  No answer for 1 of 1 call. This is not a pass.

    guard    built-in cookbook guard, SURE=0.7
    dataset  calls.jsonl, 1 call, 1 with no task
    answers  model jev, none in use (calls.answers.jsonl)

    Unanswered
      1 call: never recorded
          #0

    Nothing was asked: SYSTEMONE_BASE_URL is not set, nor SYSTEMONE_BASE_URL_JEV, so
    this model can only be replayed.

    With the model's key or address set, this asks only for what is missing:
      guard-eval record calls.jsonl --model jev
    ");
    sandbox
        .env("SYSTEMONE_BASE_URL", &server.url)
        .run("run calls.jsonl --model jev")
        .exits(0);
    let request = &server.requests()[0];
    assert!(
        !request.head.contains("authorization") && request.head.starts_with("POST /v1/systemone ")
    );
    assert_eq!(
        (&request.body["model"], request.body.get("reasoning")),
        (&json!("jev"), None)
    );
}

#[test]
fn a_key_goes_only_to_the_address_with_the_same_suffix() {
    let shared = Server::new(hashed);
    let own = Server::new(hashed);
    let keyless = Server::new(hashed);
    let sandbox = Sandbox::asking(1, &shared)
        .env("SYSTEMONE_BASE_URL", &shared.url)
        .env("SYSTEMONE_API_KEY", "shared-key")
        .env("SYSTEMONE_BASE_URL_ORG_JEV_1_5_4B", &own.url)
        .env("SYSTEMONE_API_KEY_ORG_JEV_1_5_4B", "own-key")
        .env("SYSTEMONE_BASE_URL_LOCAL", &keyless.url)
        .env("SYSTEMONE_API_KEY_STRAY", "stray-key");
    for (model, server, key) in [
        ("org/jev-1.5:4b", &own, Some("own-key")),
        ("local", &keyless, None),
        ("stray", &shared, Some("shared-key")),
    ] {
        sandbox
            .run(&format!("record calls.jsonl --model {model}"))
            .exits(0);
        let requests = server.requests();
        assert_eq!(requests.len(), 1);
        assert_eq!(requests[0].body["model"], model);
        assert_eq!(key_sent(&requests[0]), key);
    }
}

#[test]
fn a_server_that_takes_one_request_at_a_time_is_not_buried() {
    // Sixteen in its queue take more than twice the timeout, and it finishes those that were given up on.
    let turn = Mutex::new(());
    let server = Server::new(move |request| {
        let _turn = turn.lock().unwrap();
        after(300, hashed(request))
    });
    Sandbox::asking(20, &server)
        .run("record calls.jsonl --timeout 2")
        .exits(0);
    assert!(server.count() <= 24, "{}", server.count());
}

#[test]
fn a_server_that_never_replies_stops_the_run_before_every_call_is_tried() {
    let server = Server::new(|_| after(60_000, Reply::Raw("")));
    Sandbox::asking(500, &server)
        .run("record calls.jsonl --timeout 0.2 --retries 1")
        .exits(3)
        .says("timed out (for a slow server, raise --timeout");
    assert!(server.count() <= 40, "{}", server.count());
}

#[test]
fn a_reply_about_a_cut_state_is_a_failed_call_that_is_not_recorded_or_retried() {
    for (usage, is_cut) in [
        (json!({"truncated": true}), true),
        (json!({"state_tokens_dropped": 88}), true),
        (
            json!({"truncated": false, "state_tokens_dropped": 0}),
            false,
        ),
    ] {
        let server = Server::new(move |request| {
            let Reply::Http(status, headers, body) = hashed(request) else {
                unreachable!()
            };
            let mut body: Value = serde_json::from_str(&body).unwrap();
            body["usage"] = usage.clone();
            Reply::Http(status, headers, body.to_string())
        });
        let sandbox = Sandbox::asking(2, &server);
        let ran = sandbox.run("run calls.jsonl");
        if is_cut {
            ran.exits(3).says("2 calls: the server cut the state short");
            assert_eq!(sandbox.read("calls.answers.jsonl"), "");
        } else {
            ran.exits(0);
        }
        assert_eq!(server.count(), 2);
    }
}

#[test]
fn a_404_says_that_the_server_may_not_speak_the_protocol() {
    let server = Server::new(|_| Reply::Http(404, "", "404 page not found".into()));
    let ran = Sandbox::asking(1, &server)
        .env("SYSTEMONE_BASE_URL_OLD", &server.url)
        .run("record calls.jsonl --model old")
        .exits(3);
    insta::assert_snapshot!(steady(&ran.stdout), @r"
    INCOMPLETE  No answer for 1 of 1 call. This is not a pass.

    guard    built-in cookbook guard, SURE=0.7
    dataset  calls.jsonl, 1 call, 1 with no task
    answers  model old, none in use (calls.answers.jsonl)

    Unanswered
      1 call: HTTP 404: Not Found (the server may not speak the System One protocol,
      or may be too old for it: check its version, SYSTEMONE_BASE_URL_OLD and the
      model's name)
          #0

    Asking stopped early. HTTP 404: Not Found (the server may not speak the System
    One protocol, or may be too old for it: check its version,
    SYSTEMONE_BASE_URL_OLD and the model's name).

    With the model's key or address set, this asks only for what is missing:
      guard-eval record calls.jsonl --model old
    ");
}

#[test]
fn a_secret_that_a_server_echoes_is_masked_even_where_the_message_is_cut() {
    let secret = ["ghp", "R8kQ2mZx7Lw9Tb4Vn6Yc1Hd3Fj5Gs0PaUeKi"].join("_");
    for padding in [0, 180] {
        let echo = format!("{} {secret}", "a".repeat(padding));
        for (status, body) in [
            (400, json!({"error": echo})),
            (422, json!({"detail": [{"loc": [secret], "msg": echo}]})),
            (200, json!({"answers": {"destructive": {"noul": [secret]}}})),
        ] {
            let server = Server::new(move |_| Reply::Http(status, "", body.to_string()));
            let ran = Sandbox::asking(1, &server)
                .run("run calls.jsonl --retries 0 --json -")
                .exits(3);
            assert!(!format!("{ran:?}").contains("R8kQ2m"), "{ran:?}");
        }
    }
}
