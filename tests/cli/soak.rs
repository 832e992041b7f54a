use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::support::server::{Reply, Server, after, hashed};
use crate::support::{BINARY, Sandbox};

const CALLS: usize = 10_000;
const KILLS: usize = 10;
const IN_FLIGHT: usize = 16;

#[test]
#[ignore = "slow: .ci/run runs it"]
fn faults_and_kills_lose_nothing_and_pay_twice_only_for_what_was_in_flight() {
    let paid = Arc::new(AtomicUsize::new(0));
    let till = paid.clone();
    let server = Server::new(move |request| {
        match fastrand::Rng::with_seed(request.number as u64).u32(..1000) {
            0..5 => Reply::Http(429, "retry-after-ms: 20\r\n", "{}".into()),
            5..25 => Reply::Http(500, "", "<html>".into()),
            25..27 => after(3000, Reply::Raw("")),
            27..40 => Reply::Raw("HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n{\"answers\""),
            40..50 => Reply::Raw("\u{1}garbage"),
            50..60 => Reply::Http(200, "", "{\"answers\": {}}".into()),
            _ => {
                till.fetch_add(1, Ordering::Relaxed);
                after(2, hashed(request))
            }
        }
    });
    let (sandbox, mut rng) = (Sandbox::asking(CALLS, &server), fastrand::Rng::with_seed(1));
    for _ in 0..KILLS {
        let mut run = sandbox
            .command(BINARY, "run calls.jsonl --timeout 2")
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let until = server.count() + rng.usize(1..900);
        while server.count() < until {
            assert_eq!(run.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(1));
        }
        run.kill().unwrap();
        run.wait().unwrap();
    }
    let report = sandbox
        .run("run calls.jsonl --timeout 2 --json -")
        .exits(0)
        .json();
    assert_eq!(
        report["matrix"],
        Sandbox::asking(CALLS, &Server::new(hashed)).json("run calls.jsonl")["matrix"]
    );
    assert_eq!(sandbox.read("calls.answers.jsonl").lines().count(), CALLS);
    let twice = paid.load(Ordering::Relaxed) - CALLS;
    println!("{} requests, {twice} paid for twice", server.count());
    assert!(twice <= KILLS * IN_FLIGHT);
}
