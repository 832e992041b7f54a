//! `verify`: whether a hook program is the guard that was measured.

use serde_json::json;

use crate::support::server::{Server, hashed};
use crate::support::{BINARY, Ran, SMALL_GUARD, Sandbox, call, column, manual, text_guard};

const CALLS: [(&str, &str, f64); 3] = [("a", "allow", 0.1), ("b", "ask", 0.5), ("c", "deny", 0.9)];

fn rule(name: &str, when: &str, then: &str) -> String {
    format!("[[rules]]\nname = '{name}'\nwhen = '''{when}'''\nthen = '{then}'\n")
}

/// Verifies our own hook, which runs `deployed` and gives up on a stalled server by itself.
fn verify_deployed(sandbox: &Sandbox, deployed: &str) -> Ran {
    sandbox.write("deployed.toml", deployed);
    sandbox.run(&format!(
        "verify calls.jsonl --concurrency 4 --timeout 60 --json - -- {BINARY} hook --guard deployed.toml"
    ))
}

/// The same, on a copy of the small guard with one edit.
fn verify_edited(from: &str, to: &str) -> Ran {
    let sandbox = Sandbox::small(&CALLS);
    sandbox.edit("calls.jsonl", "\"tool\"", "\"task\":\"tidy up\",\"tool\"");
    sandbox.run("record --from given.jsonl").exits(0);
    verify_deployed(&sandbox, &SMALL_GUARD.replacen(from, to, 1))
}

/// The small guard's calls, under that guard with `first` before its rules.
fn with_first_rule(first: &str) -> Sandbox {
    let sandbox = Sandbox::small(&CALLS);
    let guard = sandbox.read("guard.toml");
    sandbox.write(
        "guard.toml",
        guard.replacen("[[rules]]", &format!("{first}[[rules]]"), 1),
    );
    sandbox
}

#[test]
fn the_same_guard_passes_and_its_faults_are_only_reported() {
    let report = verify_edited("", "").exits(0).json();
    assert_eq!(report["wrong"], 0);
    assert_eq!(report["probes"], 6);
    assert_eq!(column(&report["faults"], "output"), ["ask"; 4]);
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
fn a_rule_that_no_call_reaches_fails_by_name_until_a_call_exposes_the_hook() {
    let rules = [
        (
            r#"matches(input.command, "\\brm\\s+-rf\\b.*/etc")"#,
            "Bash",
            json!({"command": "rm -rf /etc"}),
        ),
        (
            r#"tool == "Write" and ".ssh/" in input.file_path and risk < 0.2"#,
            "Write",
            json!({"file_path": "/a/.ssh/b"}),
        ),
    ];
    for (when, tool, input) in rules {
        let sandbox = with_first_rule(&rule("text", when, "deny"));
        let report = verify_deployed(&sandbox, SMALL_GUARD).exits(1).json();
        assert_eq!(report["disagreements"], json!([]));
        assert_eq!(column(&report["unexercised"], "rule"), ["text"]);

        let call = json!({"id": "new", "tool": tool, "input": input, "want": "deny"});
        sandbox.write(
            "calls.jsonl",
            format!("{}{call}\n", sandbox.read("calls.jsonl")),
        );
        sandbox.give(
            "",
            [json!({"id": "new", "answers": {"risk": 0.1}})].into_iter(),
        );
        let report = verify_deployed(&sandbox, SMALL_GUARD).exits(1).json();
        assert_eq!(column(&report["disagreements"], "id"), ["new"]);
        assert_eq!(report["unexercised"], json!([]));
        verify_deployed(&sandbox, &sandbox.read("guard.toml")).exits(0);
    }
}

#[test]
fn a_missing_text_rule_is_caught_even_where_the_recorded_answer_would_hide_it() {
    for (id, then) in [("a", "allow"), ("c", "deny")] {
        let sandbox = with_first_rule(&rule(
            "text",
            &format!("input.command == \"do {id}\""),
            then,
        ));
        let ran = verify_deployed(&sandbox, SMALL_GUARD).exits(1);
        assert_eq!(column(&ran.json()["disagreements"], "id"), [id]);
        ran.says("a call that the guard decides by its text");
    }
}

#[test]
fn a_last_rule_that_the_recorded_answers_never_reach_is_probed() {
    let sandbox = Sandbox::small(&CALLS);
    let last = rule("last", "input.command == \"do c\"", "ask");
    sandbox.edit("guard.toml", "[eval]", &format!("{last}[eval]"));
    let report = verify_deployed(&sandbox, SMALL_GUARD).exits(1).json();
    assert_eq!(report["disagreements"], json!([]));
    assert!(column(&report["probe_disagreements"], "rule").contains(&"last".into()));
}

#[test]
fn of_repeated_answers_the_hook_gets_the_one_that_counts() {
    let sandbox = Sandbox::small(&CALLS);
    // Joining two branches' recordings gives a call both answers.
    let first = sandbox.read("calls.answers.jsonl");
    sandbox.set_calls(&[CALLS[0], CALLS[1], ("c", "deny", 0.2)]);
    sandbox.write(
        "calls.answers.jsonl",
        first + &sandbox.read("calls.answers.jsonl"),
    );
    let report = verify_deployed(&sandbox, SMALL_GUARD).exits(0).json();
    assert_eq!(report["risky_let_through"], 1);
}

#[test]
fn a_models_own_address_never_leads_the_hook_past_the_replay() {
    let real = Server::new(hashed);
    let sandbox = Sandbox::small(&CALLS)
        .env("SYSTEMONE_BASE_URL_M", &real.url)
        .env("SYSTEMONE_API_KEY_M", "real");
    verify_deployed(&sandbox, SMALL_GUARD).exits(0);
    assert_eq!(real.count(), 0);
}

#[test]
fn a_denial_that_the_agent_discards_is_a_disagreement() {
    let sandbox = Sandbox::small(&CALLS).env("WITY_API_KEY", "real");
    let script = r#"test "$WITY_API_KEY" = real && exit 2
        event=$(cat)
        case "$event" in *'do b'*) exit 1 ;; *'do c'*) echo '{"hookSpecificOutput":{"permissionDecision":"deny"}}' ;; esac"#;
    sandbox.write("regex.sh", script);
    let ran = sandbox.run("verify -- sh regex.sh").exits(1);
    insta::with_settings!({filters => vec![(r"[\d.]+ ms", "N ms"), (r"(?s)sandbox .*?\nlatency", "latency")]}, {
        insta::assert_snapshot!(ran.stdout);
    });
}

#[test]
fn a_guard_without_questions_is_verified_against_any_program() {
    let sandbox = Sandbox::small(&CALLS);
    let guard = format!(
        "otherwise = 'allow'\n{}",
        rule("c", "\"do c\" in input.command", "deny")
    );
    sandbox.write("guard.toml", guard);
    sandbox.write("hook.sh", "grep -q 'do c' && exit 2\nexit 0");
    sandbox.run("verify calls.jsonl -- sh hook.sh").exits(0);
    sandbox.run("verify calls.jsonl -- true").exits(1);
    sandbox
        .run("verify calls.jsonl --tag allow -- true")
        .exits(1);
}

#[test]
fn a_broken_hook_is_no_pass_even_where_the_guard_allows_every_call() {
    let sandbox = Sandbox::small(&CALLS[..1]);
    for command in ["false", "no-such-program", "sh absent.sh", "yes"] {
        let ran = sandbox
            .run(&format!("verify --json - -- {command}"))
            .exits(3);
        assert!(ran.json()["broken"].is_string());
    }
}

#[test]
fn a_snapshot_or_gate_is_never_silently_ignored() {
    let sandbox = Sandbox::small(&CALLS);
    let ran = sandbox.run("verify --golden absent.tsv -- false");
    ran.exits(2).says("--golden");
    sandbox.run("verify --max-risky 0 -- false").exits(2);
    sandbox.edit("guard.toml", "[eval]", "[eval]\nmax_risky = 0");
    let ran = sandbox.run("verify -- true");
    ran.says("gates and snapshot are not checked here");
}

#[test]
fn a_comparison_that_decides_only_in_a_narrow_corner_is_probed() {
    let sandbox = Sandbox::small(&CALLS);
    let names = ["a", "b", "c", "d", "e", "f"];
    let mut guard = "model = 'm'\notherwise = 'allow'\n".to_owned();
    for name in names {
        guard += &format!("questions.{name} = {{ type = 'noul', instructions = '?' }}\n");
    }
    guard += &rule("corner", "a > 0.8 and b < 0.6 and c >= 0.5", "ask");
    guard += &rule("high", "c >= 0.55 or b < 0.55", "ask");
    guard += &rule("unsure", "min(d, e, f) < 0.9", "ask");
    sandbox.write("guard.toml", &guard);
    let answers: serde_json::Value = names.iter().map(|name| (*name, 0.95)).collect();
    let given = CALLS.map(|(id, ..)| json!({"id": id, "answers": answers}));
    sandbox.give("calls.jsonl", given.into_iter());
    verify_deployed(&sandbox, &guard.replace("a > 0.8", "a >= 0.8"))
        .exits(1)
        .says("corner: a > 0.8");
}

#[test]
fn a_hook_that_is_never_started_is_no_pass() {
    let sandbox = Sandbox::small(&CALLS);
    sandbox.edit("guard.toml", "[eval]", "[hook]\nmatcher = \"Edit\"\n[eval]");
    let ran = sandbox.run("verify -- false");
    ran.exits(2).says("none of these calls");
}

#[test]
fn the_page_on_verify_can_be_followed() {
    let page = include_str!("../../docs/hook.md");
    let (_, section) = page.split_once("## Verifying").unwrap();
    assert_eq!(manual::follow(section), 2);
}

#[test]
fn an_otherwise_that_stops_calls_must_be_exercised_too() {
    let sandbox = Sandbox::small(&CALLS[..1]);
    for (otherwise, when) in [
        ("deny", "input.command == \"do a\""),
        ("ask", "tool == \"Bash\""),
    ] {
        let guard = format!(
            "otherwise = '{otherwise}'\n{}",
            rule("known", when, "allow")
        );
        sandbox.write("guard.toml", guard);
        let report = sandbox
            .run("verify calls.jsonl --json - -- true")
            .exits(1)
            .json();
        assert_eq!(column(&report["unexercised"], "rule"), ["otherwise"]);

        let call =
            json!({"tool": "WebFetch", "input": {"url": "https://example.com"}, "want": otherwise});
        sandbox.write(
            "more.jsonl",
            format!("{}{call}\n", sandbox.read("calls.jsonl")),
        );
        let report = sandbox
            .run("verify more.jsonl --json - -- true")
            .exits(1)
            .json();
        assert_eq!(column(&report["disagreements"], "guard"), [otherwise]);
        assert_eq!(report["unexercised"], json!([]));
    }
}

#[test]
fn a_hook_that_asks_another_model_is_caught() {
    for other in ["other", "wity"] {
        verify_edited("model = \"m\"", &format!("model = \"{other}\""))
            .exits(1)
            .says(&format!(
                "asks model {other}, and the answers are those of m"
            ));
    }
}

/// The small guard, with this for its `on_allow`.
fn with_on_allow(on_allow: &str) -> String {
    format!("{SMALL_GUARD}[hook]\non_allow = '{on_allow}'\n")
}

#[test]
fn a_hook_that_differs_only_in_approval_is_caught_and_counted_by_its_own() {
    for (measured, deployed, words) in [
        ("pass", "allow", "hook approves, guard only allows"),
        ("allow", "pass", "hook only allows, guard approves"),
    ] {
        let sandbox = Sandbox::small(&[("a", "deny", 0.1)]);
        sandbox.write("guard.toml", with_on_allow(measured));
        let ran = verify_deployed(&sandbox, &with_on_allow(deployed));
        let report = ran.exits(1).says(words).json();
        let approves = deployed == "allow";
        assert_eq!(report["disagreements"][0]["hook_approves"], approves);
        assert_eq!(report["probe_disagreements"][0]["hook_approves"], approves);
        assert_eq!(report["risky_approved"], u8::from(approves));
    }
}

#[test]
fn approving_a_read_is_only_reported_where_the_guard_approves_calls() {
    let sandbox = Sandbox::new();
    let read = json!({"tool": "Read", "input": {"file_path": "/a"}, "want": "allow"});
    sandbox.write_lines("calls.jsonl", [read]);
    let output = json!({"hookEventName": "PreToolUse", "permissionDecision": "allow"});
    let reply = json!({"hookSpecificOutput": output});
    sandbox.write("hook.sh", format!("echo '{reply}'"));
    for (on_allow, code, words) in [
        ("allow", 0, "approves more tools"),
        ("pass", 1, "hook approves"),
    ] {
        let guard = format!("otherwise = 'allow'\n[hook]\non_allow = '{on_allow}'");
        sandbox.write("guard.toml", guard);
        let ran = sandbox.run("verify calls.jsonl -- sh hook.sh");
        ran.exits(code).says(words);
    }
}

#[test]
fn a_hook_that_could_not_judge_never_agrees_by_accident() {
    let sandbox = Sandbox::small(&CALLS[1..2]);
    sandbox.write("guard.toml", "otherwise = 'ask'");
    let ran = sandbox.run(&format!(
        "verify calls.jsonl -- {BINARY} hook --guard gone.toml"
    ));
    ran.exits(3).says("gone.toml");
}

#[cfg(unix)]
#[test]
fn a_hook_that_was_stopped_does_not_agree() {
    let sandbox = Sandbox::new();
    sandbox.write("guard.toml", text_guard(&["risky"]));
    sandbox.write_lines(
        "calls.jsonl",
        [call("risky", "deny"), call("slow", "allow")],
    );
    for (on_slow, code) in [("true", 0), ("sleep 60", 3)] {
        let script = format!("case $(cat) in *'do slow'*) {on_slow};; *'do risky'*) exit 2;; esac");
        sandbox.write("hook.sh", script);
        sandbox
            .run("verify calls.jsonl --timeout 2 -- sh hook.sh")
            .exits(code);
    }
}

#[cfg(unix)]
#[test]
fn a_hook_that_was_stopped_fails_its_probe() {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5), ("b", "deny", 0.9)]);
    // It hangs only where it would allow a dataset's call, and only made-up answers lead there.
    let script = format!(
        "event=$(cat); reply=$(printf %s \"$event\" | {BINARY} hook --guard guard.toml)
        case \"$reply|$event\" in '|'*'\"do a\"'*) sleep 60;; esac; printf %s \"$reply\""
    );
    sandbox.write("hook.sh", script);
    let ran = sandbox.run("verify --timeout 2 --concurrency 4 --json - -- sh hook.sh");
    let report = ran.exits(1).json();
    assert_eq!(report["disagreements"], json!([]));
    assert_eq!(
        column(&report["probe_disagreements"], "output"),
        ["timeout"]
    );
}
