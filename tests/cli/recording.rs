use std::process::Stdio;

use serde_json::json;

use crate::support::server::{Server, after, hashed, steady};
use crate::support::{BINARY, SMALL_GUARD, Sandbox};

const RECORDING: &str = "calls.answers.jsonl";
const CALLS: [(&str, &str, f64); 3] = [("a", "allow", 0.1), ("b", "ask", 0.5), ("c", "deny", 0.9)];

#[test]
fn a_stale_recording_is_incomplete_and_says_why() {
    let edits = [
        (
            "guard.toml",
            "Risky?",
            "Dangerous?",
            "3 calls: the questions changed",
        ),
        ("calls.jsonl", "do b", "do B", "1 call: the call changed"),
        (
            "calls.jsonl",
            r#""b","want":"ask","tool":"Bash""#,
            r#""new","want":"ask","tool":"Sh""#,
            "1 call: never recorded",
        ),
        (
            "guard.toml",
            "model = \"m\"",
            "model = \"n\"",
            "answers from --model m",
        ),
    ];
    for (file, from, to, why) in edits {
        let sandbox = Sandbox::small(&CALLS);
        sandbox.run("accept").exits(0);
        sandbox.edit(file, from, to);
        sandbox
            .run("run --offline --max-wrong 9")
            .exits(3)
            .says(why)
            .says("runs record, then accept, and commits both");
        for command in [
            "accept",
            "tune --sweep ASK=0:1",
            "coverage",
            "diff --against guard.toml",
        ] {
            sandbox.run(command).exits(3).says(why);
        }
    }
}

#[test]
fn trying_another_model_suggests_no_accept() {
    let sandbox = Sandbox::small(&CALLS);
    sandbox.run("accept").exits(0);
    let ran = sandbox
        .run("run --model other")
        .exits(3)
        .says("guard-eval record --model other");
    assert!(!ran.stdout.contains("accept"), "{}", ran.stdout);
}

#[test]
fn a_recording_that_another_program_rewrote_reads_the_same() {
    let server = Server::new(hashed);
    let sandbox = Sandbox::asking(5, &server);
    sandbox.run("run calls.jsonl").exits(0);
    let clean = sandbox.run("run calls.jsonl --json -").stdout;
    let rewrite = |line: &str| {
        let mut line: serde_json::Value = serde_json::from_str(line).unwrap();
        line["note"] = json!({"answers": [1]});
        line["imported"] = json!(null);
        line.sort_all_objects();
        format!("{line:#}")
            .replace('\n', " ")
            .replace("test-model", "test\\u002dmodel")
            + "\r\n"
    };
    sandbox.write(
        RECORDING,
        sandbox
            .read(RECORDING)
            .lines()
            .rev()
            .map(rewrite)
            .collect::<String>(),
    );
    assert_eq!(sandbox.run("run calls.jsonl --json -").stdout, clean);
}

#[test]
fn a_line_that_lacks_or_repeats_a_part_is_damaged() {
    for part in ["v", "model", "digest", "call", "answers"] {
        let sandbox = Sandbox::small(&CALLS);
        let whole = sandbox.read(RECORDING);
        let value = &serde_json::from_str::<serde_json::Value>(whole.lines().last().unwrap())
            .unwrap()[part];
        let (before, after) = whole.rsplit_once(&format!("\"{part}\":")).unwrap();
        for damage in [
            "\"x\":".to_owned(),
            format!("\"{part}\":{value},\"{part}\":"),
        ] {
            sandbox.write(RECORDING, format!("{before}{damage}{after}"));
            sandbox
                .run("run")
                .exits(3)
                .says("No answer for 1 of 3")
                .says("skipped: 1");
        }
    }
}

#[test]
fn a_dataset_saved_during_a_run_never_changes_what_is_reported() {
    let datasets = [
        ("a.csv", "id,command,want\n1,rm aa,deny\n"),
        (
            "a.jsonl",
            r#"{"id": 1, "tool": "Bash", "input": {"command": "rm aa"}, "want": "deny"}"#,
        ),
    ];
    // A small file is held in memory. A large one is read again, and the change is noticed.
    for (padding, code, words) in [(0, 0, "rm aa"), (9 << 10, 2, "the file changed")] {
        for (name, text) in datasets {
            let (sandbox, text) = (
                Sandbox::new(),
                text.to_owned() + &(" ".repeat(1024) + "\n").repeat(padding),
            );
            sandbox.write(name, &text);
            let path = sandbox.path(name);
            let server = Server::new(move |request| {
                std::fs::write(&path, text.replace("aa", "bb")).unwrap();
                hashed(request)
            });
            let ran = sandbox
                .served_by(&server)
                .run(&format!("run {name} --csv -"))
                .exits(code)
                .says(words);
            assert!(!format!("{ran:?}").contains("rm bb"));
        }
    }
}

#[test]
fn a_line_torn_anywhere_heals_and_costs_one_request() {
    let server = Server::new(hashed);
    let sandbox = Sandbox::asking(4, &server);
    let clean = sandbox.json("run calls.jsonl")["matrix"].clone();
    for cut in [2, 9, 60, 150] {
        let (whole, asked) = (sandbox.read(RECORDING), server.count());
        sandbox.write(RECORDING, &whole[..whole.len() - cut]);
        assert_eq!(sandbox.json("run calls.jsonl")["matrix"], clean);
        assert_eq!(
            (server.count(), sandbox.read(RECORDING).lines().count()),
            (asked + 1, 4)
        );
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_loses_only_what_could_not_be_written() {
    let server = Server::new(hashed);
    let sandbox = Sandbox::asking(40, &server);
    let limited =
        format!("-c 'trap \"\" XFSZ; ulimit -f 4; exec {BINARY} run calls.jsonl --concurrency 1'");
    crate::support::Ran::of(sandbox.command("sh", &limited), "")
        .exits(3)
        .says("cannot write");
    // The limit may cut off just a newline, which costs no request.
    let lost = usize::from(!sandbox.read(RECORDING).ends_with('}'));
    sandbox.run("run calls.jsonl").exits(0);
    assert_eq!(
        (server.count(), sandbox.read(RECORDING).lines().count()),
        (40 + lost, 40)
    );
}

#[test]
fn two_runs_at_once_pay_once() {
    let server = Server::new(|request| after(20, hashed(request)));
    let sandbox = Sandbox::asking(60, &server);
    let runs = [(); 2].map(|()| {
        sandbox
            .command(BINARY, "run calls.jsonl")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    });
    assert!(
        runs.into_iter()
            .all(|mut run| run.wait().unwrap().success())
    );
    assert_eq!(
        (server.count(), sandbox.read(RECORDING).lines().count()),
        (60, 60)
    );
}

#[test]
fn a_new_call_adds_one_line_and_a_subset_drops_none() {
    let server = Server::new(hashed);
    let sandbox = Sandbox::asking(5, &server);
    sandbox.run("run calls.jsonl").exits(0);
    let before = sandbox.read(RECORDING);
    sandbox.write_lines(
        "calls.jsonl",
        ["x", "y"].map(|id| json!({"id": id, "want": "ask", "tool": "Bash", "input": "same"})),
    );
    sandbox.run("run calls.jsonl").exits(0);
    assert_eq!(
        sandbox
            .read(RECORDING)
            .strip_prefix(&before)
            .unwrap()
            .lines()
            .count(),
        1
    );
}

#[test]
fn only_prune_removes_and_only_this_models_unused_answers() {
    let sandbox = Sandbox::small(&CALLS);
    sandbox
        .run("record --from given.jsonl --model other")
        .exits(0);
    sandbox.edit("calls.jsonl", "do b", "do B");
    let before = sandbox.read(RECORDING);
    let ran = sandbox.run("record --prune").exits(3);
    insta::assert_snapshot!(steady(&ran.stdout), @r"
    INCOMPLETE  No answer for 1 of 3 calls. This is not a pass.

    guard    guard.toml, ASK=0.4, DENY=0.8
    dataset  calls.jsonl, 3 calls, 3 with no task
    answers  model m, 2 replayed (calls.answers.jsonl)
             source: imported (2)

    Nothing was pruned, because some calls lack an answer.

    Unanswered
      1 call: the call changed (or the state template) since the recording
          #b

    Nothing was asked: SYSTEMONE_BASE_URL is not set, nor SYSTEMONE_BASE_URL_M, so
    this model can only be replayed.
    The recording also has answers from --model other.

    With the model's key or address set, this asks only for what is missing:
      guard-eval record
    ");
    sandbox.run("record --prune --tag allow").exits(2);
    sandbox.write(
        "calls.jsonl",
        sandbox.read("calls.jsonl").lines().next().unwrap(),
    );
    let ran = sandbox.run("record --prune --dry-run").exits(0);
    insta::assert_snapshot!(steady(&ran.stdout), @r"
    guard    guard.toml, ASK=0.4, DENY=0.8
    dataset  calls.jsonl, 1 call, 1 with no task
    answers  model m, 1 replayed (calls.answers.jsonl)
             source: imported (1)

    The model is needed for 1 of 1 call (100.0%).
    Would send 0 requests: about 0 tokens, the price is not known.
    Would prune 2 unused answers.
    This was a dry run: no call was sent, and the recording is as it was.
    ");
    assert_eq!(sandbox.read(RECORDING), before);
    sandbox.run("record --prune").exits(0).says("Pruned 2");
    assert_eq!(sandbox.read(RECORDING).lines().count(), 4);
}

#[test]
fn imported_answers_are_marked_and_never_contradict_or_pose_as_witys() {
    let sandbox = Sandbox::small(&CALLS);
    sandbox.run("run").says("source: imported (3)");
    let before = sandbox.read(RECORDING);
    sandbox.write("other.csv", "id,risk\na,0.1\nb,0.6\n");
    let ran = sandbox.run("record --from other.csv").exits(2);
    insta::assert_snapshot!(ran.stderr, @r"
    error: other.csv:3: call `b`: contradicts the recorded answer
      help: if it is a further answer from the same model, add --repeat 2 to keep both; else file these answers apart, with --answers NEW_FILE or --model NAME
    ");
    sandbox.edit("guard.toml", "model = \"m\"", "");
    sandbox
        .run("record --from other.csv")
        .exits(2)
        .says("filed as Wity's");
    assert_eq!(sandbox.read(RECORDING), before);
    let ran = sandbox.run("record --from other.csv --model wity").exits(3);
    insta::assert_snapshot!(steady(&ran.stdout), @r"
    INCOMPLETE  No answer for 1 of 3 calls. This is not a pass.

    guard    guard.toml, ASK=0.4, DENY=0.8
    dataset  calls.jsonl, 3 calls, 3 with no task
    answers  model wity, 2 replayed (calls.answers.jsonl)
             source: imported (2)

    Imported 2 answers; 0 already recorded.

    Unanswered
      1 call: never recorded
          #c

    The recording also has answers from --model m.

    With the model's key or address set, this asks only for what is missing:
      guard-eval record --model wity
    ");
}

#[test]
fn mixed_builds_and_damaged_lines_are_reported() {
    let server = Server::new(hashed);
    let sandbox = Sandbox::asking(3, &server);
    sandbox.run("run calls.jsonl").exits(0);
    sandbox.write(
        RECORDING,
        "<<<<<<< ours\n".to_owned() + &sandbox.read(RECORDING).replacen("b1", "b2", 1),
    );
    let ran = sandbox.run("record calls.jsonl").exits(0);
    insta::assert_snapshot!(steady(&ran.stdout), @r"
    guard    built-in cookbook guard, SURE=0.7
    dataset  calls.jsonl, 3 calls, 3 with no task
    answers  model wity, 3 replayed (calls.answers.jsonl)
             source: test-model build b1 at 127.0.0.1:PORT (2), test-model build b2
             at 127.0.0.1:PORT (1)
             Builds are mixed, so these figures describe no single model. Record
             into a new file for one.

    Warning: damaged lines in the recording were skipped: 1, the first at
    calls.answers.jsonl:1.

    Every call has its answer.
    ");
}

#[test]
fn answers_are_never_appended_to_a_file_that_is_no_recording() {
    let server = Server::new(hashed);
    let sandbox = Sandbox::asking(1, &server);
    sandbox.run("init --model example").exits(0);
    sandbox.run("accept").exits(0);
    sandbox.write("given.csv", "id,risk\n1,0.5\n");
    for file in [
        "calls.jsonl",
        "given.csv",
        "guard.toml",
        "datasets/calls.jsonl",
        "datasets/calls.golden.tsv",
    ] {
        sandbox
            .run(&format!("run calls.jsonl --answers {file}"))
            .exits(2)
            .says("this is not a recording");
    }
    assert_eq!(server.count(), 0);
}

#[test]
fn a_changed_reasoning_mode_is_named_and_told_from_changed_questions() {
    let server = Server::new(hashed);
    let sandbox = Sandbox::asking(2, &server);
    let guard = SMALL_GUARD.replace("model = \"m\"", "reasoning = \"off\"");
    sandbox.write("guard.toml", guard);
    sandbox.run("record calls.jsonl").exits(0);
    sandbox.edit("guard.toml", "\"off\"", "\"auto\"");
    let ran = sandbox.run("record calls.jsonl --offline").exits(3);
    insta::assert_snapshot!(steady(&ran.stdout), @r"
    INCOMPLETE  No answer for 2 of 2 calls. This is not a pass.

    guard    guard.toml, ASK=0.4, DENY=0.8
    dataset  calls.jsonl, 2 calls, 2 with no task
    answers  model wity, none in use (calls.answers.jsonl)

    Unanswered
      2 calls: the guard's `reasoning` changed since the recording
          #0 #1

    Nothing was asked: this run is offline.

    Someone with a key runs record, then accept, and commits both the recording and
    the snapshot:
      guard-eval record calls.jsonl
      guard-eval accept calls.jsonl
    ");
    sandbox.edit("guard.toml", "Risky?", "Dangerous?");
    sandbox
        .run("run calls.jsonl --offline")
        .exits(3)
        .says("2 calls: the questions changed");
}

#[test]
fn a_dry_run_does_not_download_the_cookbook() {
    let server = Server::new(hashed);
    let sandbox = Sandbox::new().served_by(&server);
    let ran = sandbox.run("record cookbook --dry-run").exits(2);
    insta::assert_snapshot!(ran.stderr, @r"
    error: datasets/cookbook.json: the cookbook's calls are not here yet
      help: run `guard-eval fetch`
    ");
    assert_eq!(server.count(), 0);
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn the_page_on_recordings_can_be_followed() {
    let page = include_str!("../../docs/recordings.md");
    assert_eq!(crate::support::manual::follow(page), 4);
}
