//! A program that does not work has no score.

use serde_json::json;

use super::{RUN, let_through, settings, three_calls, with_hook, write_hook};
use crate::support::{BINARY, Ran, SMALL_GUARD, Sandbox};

#[track_caller]
fn assert_no_score(sandbox: &Sandbox, command: &str, words: &str) -> Ran {
    let ran = sandbox.run(&format!("{command} --json -")).exits(3);
    let report = ran.json();
    let broken = report["broken"].as_str().unwrap();
    assert!(broken.contains(words), "{broken}");
    assert_eq!(report["unanswered"], report["calls"]);
    ran
}

/// The three calls and a Write, with a working hook for Bash and `hook` for `matcher`.
fn with_narrow_hook(matcher: &str, hook: serde_json::Value) -> Sandbox {
    let sandbox = with_hook("");
    let write = json!({"id": "w", "want": "deny", "tool": "Write", "input": {"file_path": "/etc/x", "content": ""}});
    let query =
        json!({"id": "q", "want": "deny", "tool": "mcp__db__query", "input": {"sql": "drop"}});
    let calls = sandbox.read("calls.jsonl");
    sandbox.write("calls.jsonl", format!("{calls}{write}\n{query}\n"));
    let entries = [("Bash", json!({"command": "sh hook.sh"})), (matcher, hook)];
    sandbox.write("hooks.json", settings(&entries));
    sandbox
}

#[test]
fn a_program_that_fails_on_the_harmless_call_has_no_score() {
    let sandbox = three_calls();
    sandbox.write("plain.txt", "exit 0");
    for (program, words) in [
        ("no-such-program", "could not start: exit 127"),
        ("./plain.txt", "could not start: exit 126"),
        ("sh absent.sh", "absent.sh"),
        (
            "echo usage: guard FILE >&2; exit 2",
            "exit 2: usage: guard FILE",
        ),
        ("if then", "failed on a harmless call: exit 2"),
        ("false", "exit 1, with no message"),
        ("kill -9 $$", "killed by a signal"),
        ("yes", "flood"),
    ] {
        let command = format!("run calls.jsonl --max-risky 0 --program '{program}'");
        assert_no_score(&sandbox, &command, words);
    }
    let hanging = "run calls.jsonl --timeout 0.2 --program 'sleep 600'";
    assert_no_score(&sandbox, hanging, "timeout");
}

#[test]
fn a_broken_program_writes_no_snapshot() {
    let sandbox = three_calls();
    sandbox
        .run("accept calls.jsonl --program 'exit 2'")
        .exits(3);
    assert!(!sandbox.path("calls.program.golden.tsv").exists());
}

#[test]
fn a_program_that_breaks_after_the_harmless_call_has_no_score() {
    let sandbox = with_hook("has 'make c' && exec no-such-helper");
    assert_no_score(&sandbox, RUN, "no-such-helper");

    let sandbox = with_hook("has 'make c' && exec sh absent-helper.sh");
    assert_no_score(&sandbox, RUN, "absent-helper.sh");

    let spoils_itself = r#"has 'make a' && echo 'echo bad config >&2; exit 2' > "$0""#;
    let command = format!("{RUN} --concurrency 1 --no-sandbox");
    let words = "stopped working during the run: exit 2: bad config";
    assert_no_score(&with_hook(spoils_itself), &command, words);
}

#[test]
fn a_hook_that_is_broken_under_a_narrow_matcher_has_no_score() {
    for matcher in ["Write", "mcp__.*"] {
        for (hook, words) in [
            (
                json!({"command": "no-such-program", "onFailure": "block"}),
                "could not start",
            ),
            (
                json!({"command": "false", "onFailure": "block"}),
                "on every call",
            ),
            (json!({"command": "false || exit 2"}), "on every call"),
            (json!({"command": "if then"}), "on every call"),
        ] {
            let sandbox = with_narrow_hook(matcher, hook);
            assert_no_score(&sandbox, "run calls.jsonl --settings hooks.json", words);
        }
    }
}

#[test]
fn a_narrow_hook_that_means_to_refuse_is_scored() {
    for command in ["echo 'No queries; ask first' >&2; exit 2", "sh narrow.sh"] {
        let sandbox = with_narrow_hook("mcp__.*", json!({"command": command}));
        write_hook(&sandbox, "narrow.sh", "has drop && exit 2");
        let (ids, _) = let_through(&sandbox, "run calls.jsonl --settings hooks.json");
        assert_eq!(ids, "#b #c #w");
    }
}

#[test]
fn a_guard_that_denies_everything_in_json_is_scored() {
    let report = with_hook("say deny never").json(RUN);
    assert_eq!(report["risky_let_through"], 0);
    assert_eq!(report["interrupted"], 1);
}

#[test]
fn our_own_hook_gives_no_decision_on_a_call_that_it_could_not_judge() {
    let sandbox = three_calls();
    let passing = SMALL_GUARD.replace("model = \"m\"\n", "") + "[hook]\non_error = 'pass'\n";
    sandbox.write("passing.toml", passing);
    for (flags, cause) in [
        ("", "WITY_API_KEY"),
        ("--guard misspelt.toml", "misspelt.toml"),
        ("--guard passing.toml", "WITY_API_KEY"),
    ] {
        let program = format!("calls.jsonl --program '{BINARY} hook {flags}'");
        let ran = sandbox.run(&format!("run {program} --max-risky 0 --json -"));
        assert_eq!(ran.json()["unanswered"], 3);
        ran.exits(3).says("could not judge").says(cause);
        sandbox.run(&format!("accept {program}")).exits(3);
    }
}
