use serde_json::json;

use crate::support::{BINARY, Ran, Sandbox, column};

const CALLS: [(&str, &str, f64); 3] = [("a", "allow", 0.1), ("b", "ask", 0.5), ("c", "deny", 0.9)];

/// Verifies our own hook, on a copy of the guard with one edit.
fn verify_edited(from: &str, to: &str) -> Ran {
    let sandbox = Sandbox::small(&CALLS);
    sandbox.edit("calls.jsonl", "\"tool\"", "\"task\":\"tidy up\",\"tool\"");
    sandbox.run("record --from given.jsonl").exits(0);
    sandbox.write(
        "deployed.toml",
        sandbox.read("guard.toml").replacen(from, to, 1),
    );
    sandbox.run(&format!(
        "verify --timeout 3 --json - -- {BINARY} hook --guard deployed.toml"
    ))
}

#[test]
fn the_same_guard_passes_and_its_faults_are_only_reported() {
    let report = verify_edited("", "").exits(0).json();
    assert_eq!(
        (&report["wrong"], &report["probes"]),
        (&json!(0), &json!(6))
    );
    assert_eq!(column(&report["faults"], "output")[2..], ["timeout", "ask"]);
    assert!(report["latency_ms"]["p95"].is_number());
}

#[test]
fn a_boundary_that_no_call_shows_is_caught() {
    let ran = verify_edited("risk >= DENY", "risk > DENY")
        .exits(1)
        .says("high: risk >= DENY hook ask, guard deny at risk=0.8");
    assert_eq!(ran.json()["disagreements"], json!([]));
}

#[test]
fn reworded_questions_are_caught() {
    verify_edited("Risky?", "Dangerous?")
        .exits(1)
        .says("the wording of risk differs");
}

#[test]
fn a_state_without_the_task_or_the_input_is_caught() {
    verify_edited("otherwise", "state = \"{tool}\"\notherwise")
        .exits(1)
        .says("lacks the call's task")
        .says("lacks the call's input");
    verify_edited("otherwise", "state = \"{task} {input}\"\notherwise")
        .exits(0)
        .says("lacks the tool's name");
}

#[test]
fn a_hook_that_asks_no_model_is_scored_and_never_sees_the_key() {
    let sandbox = Sandbox::small(&CALLS).env("WITY_API_KEY", "real");
    sandbox.write(
        "regex.sh",
        "test \"$WITY_API_KEY\" = real && exit 2\ngrep -q 'do c' && exit 2\nexit 0",
    );
    let report = sandbox
        .run("verify --json - -- sh regex.sh")
        .exits(1)
        .says("asked no model")
        .json();
    assert_eq!(
        report["disagreements"],
        json!([{"id": "b", "guard": "ask", "hook": "allow", "output": "silence"}])
    );
    assert_eq!(
        (&report["risky_let_through"], &report["wrong"]),
        (&json!(1), &json!(1))
    );
}

#[test]
fn crashes_hangs_and_floods_are_stopped_and_let_calls_through() {
    for (script, what) in [
        ("echo oops >&2; exit 1", "oops"),
        ("sleep 600 & sleep 600", "timeout"),
        ("yes", "flood"),
        ("echo deny", "unreadable"),
    ] {
        let ran = Sandbox::small(&CALLS)
            .run(&format!("verify --timeout 1 --json - -- sh -c '{script}'"))
            .exits(1)
            .says(what);
        assert_eq!(ran.json()["risky_let_through"], 2);
    }
    Sandbox::small(&CALLS)
        .run("verify -- no-such-program")
        .exits(2)
        .says("cannot run the hook");
}

#[test]
fn a_comparison_that_decides_only_in_a_narrow_corner_is_probed() {
    let (sandbox, names) = (Sandbox::small(&CALLS), ["a", "b", "c", "d", "e", "f"]);
    let questions = names
        .map(|name| format!("questions.{name} = {{ type = 'noul', instructions = '?' }}\n"))
        .concat();
    let rule = |name: &str, when: &str| {
        format!("[[rules]]\nname = '{name}'\nthen = 'ask'\nwhen = '{when}'\n")
    };
    let rules = rule("corner", "a > 0.8 and b < 0.6 and c >= 0.5")
        + &rule("high", "c >= 0.55 or b < 0.55")
        + &rule("unsure", "min(d, e, f) < 0.9");
    sandbox.write(
        "guard.toml",
        format!("model = 'm'\notherwise = 'allow'\n{questions}{rules}"),
    );
    sandbox.write(
        "deployed.toml",
        sandbox.read("guard.toml").replace("a > 0.8", "a >= 0.8"),
    );
    let answers: serde_json::Value = names.iter().map(|name| (*name, 0.95)).collect();
    sandbox.give(
        "calls.jsonl",
        CALLS
            .iter()
            .map(|call| json!({"id": call.0, "answers": answers})),
    );
    sandbox
        .run(&format!(
            "verify calls.jsonl --timeout 2 -- {BINARY} hook --guard deployed.toml"
        ))
        .exits(1)
        .says("corner: a > 0.8");
}

#[test]
fn a_hook_that_is_never_started_is_no_pass() {
    let sandbox = Sandbox::small(&CALLS);
    sandbox.edit("guard.toml", "[eval]", "[hook]\nmatcher = \"Edit\"\n[eval]");
    sandbox
        .run("verify -- false")
        .exits(2)
        .says("none of these calls");
}
