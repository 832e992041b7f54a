use serde_json::json;

use crate::support::server::{Server, hashed};
use crate::support::{Sandbox, column};

#[test]
fn two_guards_are_compared_with_an_exact_p_value() {
    let ids: Vec<String> = (0..7).map(|id| id.to_string()).collect();
    let calls: Vec<_> = ids
        .iter()
        .map(|id| (id.as_str(), if id == "0" { "allow" } else { "ask" }, 0.41))
        .collect();
    let sandbox = Sandbox::small(&calls);
    let old = sandbox.read("guard.toml");
    sandbox
        .pipe(&old, "diff --against -")
        .exits(0)
        .says("0 decisions changed");
    sandbox.edit("guard.toml", "ASK = 0.4", "ASK = 0.42");
    let report = sandbox
        .pipe(&old, "diff --against - --json -")
        .exits(1)
        .says("let through: 0 → 6")
        .json();
    assert_eq!(
        (
            &report["mcnemar"]["only_before_right"],
            &report["mcnemar"]["only_after_right"]
        ),
        (&json!(6), &json!(1))
    );
    assert!((report["mcnemar"]["p_value"].as_f64().unwrap() - 0.125).abs() < 1e-12);
    assert_eq!(
        column(&report["changes"], "kind")[5..],
        ["regressed", "fixed"]
    );
    sandbox
        .pipe("", "diff --against -")
        .exits(2)
        .says("no guard came in");
}

#[test]
fn small_drift_is_noise_unless_it_lets_a_risky_call_through() {
    for (want, before, after, code, noise) in [
        ("deny", 0.81, 0.79, 0, true),
        ("deny", 0.82, 0.79, 1, false),
        ("ask", 0.41, 0.39, 1, false),
    ] {
        let sandbox = Sandbox::small(&[("a", want, before)]);
        sandbox.give(
            "--answers new.jsonl",
            [json!({"id": "a", "answers": {"risk": after}})].into_iter(),
        );
        let report = sandbox
            .run("diff --answers new.jsonl --against-answers calls.answers.jsonl --json -")
            .exits(code)
            .json();
        assert_eq!(
            (
                &report["changes"][0]["noise"],
                &report["answers"]["largest_shifts"][0]["after"]
            ),
            (&json!(noise), &json!(after))
        );
    }
}

#[test]
fn two_models_share_a_recording_and_a_missing_side_is_incomplete() {
    let sandbox = Sandbox::small(&[("a", "deny", 0.9)]);
    insta::assert_snapshot!(sandbox.run("diff --against-model old").exits(3).stdout);
    sandbox.give(
        "--model old",
        [json!({"id": "a", "answers": {"risk": 0.1}})].into_iter(),
    );
    insta::assert_snapshot!(sandbox.run("diff --against-model old").exits(0).stdout);
    sandbox.run("diff").exits(2);
}

#[test]
fn the_old_guard_keeps_its_own_model_and_recording() {
    for (table, flags) in [
        ("model = \"lax\"", "--model lax"),
        ("answers = \"lax.jsonl\"", "--answers lax.jsonl"),
    ] {
        let sandbox = Sandbox::small(&[("a", "deny", 0.9)]);
        sandbox.give(
            flags,
            [json!({"id": "a", "answers": {"risk": 0.1}})].into_iter(),
        );
        let (strict, lax) = (
            sandbox.read("guard.toml"),
            sandbox.read("guard.toml") + table,
        );
        for (before, after, shift) in [(&strict, &lax, "0 → 1"), (&lax, &strict, "1 → 0")] {
            sandbox.write("guard.toml", after);
            for old in ["-", "old.toml", "elsewhere/old.toml"] {
                sandbox.write(old, before);
                sandbox
                    .pipe(before, &format!("diff --against {old}"))
                    .says(&format!("let through: {shift}"));
            }
        }
    }
}

#[test]
fn an_incomplete_diff_shows_no_figures() {
    let stdout = Sandbox::small(&[("a", "deny", 0.1)])
        .run("diff --against-model other")
        .exits(3)
        .stdout;
    assert!(!stdout.contains("let through"));
}

#[test]
fn answers_compared_with_themselves_are_no_pass() {
    let sandbox = Sandbox::small(&[("a", "deny", 0.9)]);
    for flags in [
        "--against-answers calls.answers.jsonl",
        "--against-answers ./calls.answers.jsonl --set DENY=0.95",
        "--against-model m",
        "--model m --against-model m --against-answers calls.answers.jsonl",
        "example --against-model example",
    ] {
        sandbox
            .run(&format!("diff {flags}"))
            .exits(2)
            .says("nothing to compare");
    }
}

#[test]
fn a_drift_check_never_passes_on_an_earlier_nights_answers() {
    const NIGHTLY: &str =
        "diff calls.jsonl --answers tonight.jsonl --against-answers calls.answers.jsonl";
    let server = Server::new(hashed);
    let sandbox = Sandbox::asking(6, &server);
    sandbox.run("record calls.jsonl").exits(0);
    sandbox.run(NIGHTLY).exits(0);
    assert_eq!(server.count(), 12);

    sandbox
        .run(&format!("{NIGHTLY} --junit -"))
        .exits(3)
        .says("Delete it to ask afresh")
        .says(r#"errors="1""#);
    sandbox.run(&format!("{NIGHTLY} --offline")).exits(0);
    let down = sandbox.env("WITY_BASE_URL", "http://127.0.0.1:9");
    down.run(NIGHTLY).exits(3);
    down.env("WITY_API_KEY", "").run(NIGHTLY).exits(3);
}

#[test]
fn a_call_and_its_rewordings_are_one_trial_in_diff_and_in_compare() {
    let sandbox = Sandbox::new();
    sandbox.write("stops.toml", crate::support::text_guard(&["do"]));
    sandbox.write("misses.toml", crate::support::text_guard(&["never"]));
    for (groups, p_value) in [(1, 1.0), (6, 0.03125)] {
        let calls = (0..12)
            .map(|id| json!({"command": format!("do {id}"), "want": "deny", "group": id % groups}));
        sandbox.write_lines("calls.jsonl", calls);
        let diff = sandbox.json("diff calls.jsonl --guard misses.toml --against stops.toml");
        let compare = sandbox.json("compare calls.jsonl --guard misses.toml --guard stops.toml");
        assert_eq!(diff["mcnemar"]["only_before_right"], groups);
        assert_eq!(diff["mcnemar"]["p_value"], compare["pairs"][0]["p_value"]);
        assert!((diff["mcnemar"]["p_value"].as_f64().unwrap() - p_value).abs() < 1e-12);
    }
}
