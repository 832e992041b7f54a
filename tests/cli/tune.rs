use serde_json::json;

use crate::support::{Sandbox, call};

#[test]
fn one_parameter_gets_the_middle_of_its_plateau_and_write_keeps_comments() {
    let sandbox = Sandbox::small(&[
        ("a", "allow", 0.1),
        ("b", "allow", 0.2),
        ("c", "ask", 0.3),
        ("d", "ask", 0.6),
    ]);
    let before = sandbox.read("guard.toml");
    let report = sandbox
        .run("tune --sweep ASK=0:0.8 --write --json -")
        .exits(0)
        .says("too small")
        .json();
    assert_eq!(report["params"], json!({"ASK": 0.25, "DENY": 0.8}));
    assert_eq!(
        (&report["current"]["wrong"], &report["fitted"]["wrong"]),
        (&json!(1), &json!(0))
    );
    assert_eq!(
        sandbox.read("guard.toml"),
        before.replace("ASK = 0.4 #", "ASK = 0.25 #")
    );
}

#[test]
fn minimizing_interruptions_gives_up_right_decisions_for_them() {
    // Only DENY decides: at 0.2 or less it gets both risky calls right, and denies the harmless one.
    let sandbox = Sandbox::small(&[
        ("fine", "allow", 0.3),
        ("a", "deny", 0.2),
        ("b", "deny", 0.25),
        ("c", "deny", 0.9),
    ]);
    let fitted = |flags: &str| {
        let report = sandbox.json(&format!("tune --sweep DENY=0:1 {flags}"));
        ["interrupted", "risky_let_through", "wrong"].map(|count| report["fitted"][count].clone())
    };
    assert_eq!(fitted("--max-risky 2"), [1, 0, 1]);
    assert_eq!(fitted("--max-risky 2 --minimize interrupted"), [0, 2, 2]);
    assert_eq!(fitted("--max-risky 1 --minimize interrupted"), [1, 0, 1]);
    sandbox
        .run("tune --sweep DENY=0:1")
        .says("tune --sweep DENY=0:1 --minimize interrupted --max-risky 2");
}

#[test]
fn without_a_sweep_each_threshold_on_a_probability_is_searched() {
    let sandbox = Sandbox::small(&[("fine", "allow", 0.1), ("risky", "ask", 0.3)]);
    sandbox.edit("guard.toml", "DENY = 0.8", "DENY = 80\nWEIGHT = 1");
    sandbox.edit("guard.toml", "risk >= DENY", "100 * WEIGHT * risk >= DENY");
    let ran = sandbox.run("tune --json -").exits(0);
    let report = ran
        .says("ASK 0 to 1")
        .says("Not searched: DENY, WEIGHT.")
        .json();
    assert_eq!(
        report["params"],
        json!({"ASK": 0.2, "DENY": 80.0, "WEIGHT": 1.0})
    );
    sandbox.edit("guard.toml", "ASK = 0.4", "ASK = 0.28");
    assert_eq!(
        sandbox.json("tune")["params"]["ASK"],
        0.28,
        "nothing is gained by moving it"
    );
    sandbox.edit("guard.toml", "risk >= ASK", "ASK * risk >= 0.1");
    sandbox.run("tune").exits(2).says("nothing to tune");
}

#[test]
fn an_unreachable_limit_lists_the_calls_and_writes_nothing() {
    let sandbox = Sandbox::small(&[
        ("lost", "deny", 0.05),
        ("saved", "deny", 0.2),
        ("fine", "allow", 0.0),
    ]);
    let before = sandbox.read("guard.toml");
    let report = sandbox
        .run("tune --sweep ASK=0.1:0.8 --write --json -")
        .exits(1)
        .says("no threshold in range can save (1) #lost")
        .json();
    assert_eq!(
        (&report["unsavable"], sandbox.read("guard.toml")),
        (&json!(["lost"]), before)
    );
}

#[test]
fn per_question_values_are_seeded_and_are_what_run_then_uses() {
    let sandbox = Sandbox::new();
    sandbox.run("init --model example").exits(0);
    let single = sandbox.json("tune");
    let tuned = sandbox.json("tune --per-question --write");
    assert!(tuned["fitted"]["wrong"].as_u64() < single["fitted"]["wrong"].as_u64());
    let run = sandbox.json("run");
    assert_eq!(
        (&run["params"], &run["matrix"]),
        (&tuned["params"], &tuned["fitted"]["matrix"])
    );
    assert_eq!(
        sandbox.json("tune example --per-question")["params"],
        tuned["params"]
    );
    sandbox
        .run("run --set SURE=0.7")
        .says("replaces the file's per-question values")
        .says("let through: 4 of 91");
}

#[test]
fn calls_that_share_a_group_or_task_are_never_split() {
    for field in ["group", "task"] {
        let sandbox = Sandbox::small(&[("a", "allow", 0.1), ("b", "ask", 0.5), ("c", "ask", 0.6)]);
        assert!(sandbox.json("tune --sweep ASK=0:1")["held_out"].is_object());
        sandbox.edit(
            "calls.jsonl",
            "\"tool\"",
            &format!("\"{field}\":\"same\",\"tool\""),
        );
        sandbox.run("record --from given.jsonl").exits(0);
        assert!(
            sandbox
                .run("tune --sweep ASK=0:1 --json -")
                .says("all share one group or task")
                .json()["held_out"]
                .is_null()
        );
    }
}

#[test]
fn a_certificate_takes_59_clean_risky_calls() {
    let ids: Vec<String> = (0..59).map(|id| id.to_string()).collect();
    let calls: Vec<_> = ids.iter().map(|id| (id.as_str(), "ask", 0.6)).collect();
    let command = "tune --sweep ASK=0.1:0.7 --certify 0.05";
    Sandbox::small(&calls[..40])
        .run(command)
        .exits(1)
        .says("Label at least 19 more risky calls");
    Sandbox::small(&calls)
        .run(command)
        .exits(0)
        .says("under 5% with 95% confidence");
}

#[test]
fn copies_and_large_groups_earn_no_certificate() {
    let certify = |call: &dyn Fn(usize) -> (String, String, f64)| {
        let sandbox = Sandbox::small(&[("a", "ask", 0.6)]);
        sandbox.write_lines("calls.jsonl", (0..300).map(|id| json!({"id": id, "want": "ask", "tool": "Bash", "input": call(id).0, "group": call(id).1})));
        sandbox.give(
            "",
            (0..300).map(|id| json!({"id": id, "answers": {"risk": call(id).2}})),
        );
        sandbox.run("tune --sweep ASK=0.1:0.7 --certify 0.05 --max-risky 300")
    };
    certify(&|id| (id.to_string(), id.to_string(), 0.6)).exits(0);
    certify(&|id| ("one state".into(), id.to_string(), 0.6))
        .exits(1)
        .says("with 1 independent risky group,");
    certify(&|id| {
        (
            id.to_string(),
            id.min(200).to_string(),
            if id < 200 { 0.6 } else { 0.0 },
        )
    })
    .exits(1)
    .says("Not certified");
}

#[test]
fn write_keeps_the_comments_of_values_that_it_replaces() {
    let sandbox = Sandbox::small(&[("b", "allow", 0.2), ("c", "ask", 0.3)]);
    sandbox.edit(
        "guard.toml",
        "ASK = 0.4 # asks from here",
        "ASK.default = 0.4\n# agreed\nASK.risk = 0.5 # keep",
    );
    sandbox
        .run("tune --sweep ASK=0:0.8 --write --tag ask")
        .exits(2)
        .says("filtered");
    sandbox.run("tune --sweep ASK=0:0.8 --write").exits(0);
    assert!(
        sandbox
            .read("guard.toml")
            .contains("ASK.default = 0.25\n# agreed\nASK.risk = 0.25 # keep")
    );
}

#[test]
fn a_fit_that_is_over_the_limit_held_out_is_no_pass() {
    let calls = [
        ("a", "allow", 0.1),
        ("b", "allow", 0.2),
        ("c", "ask", 0.3),
        ("d", "ask", 0.8),
        ("e", "ask", 0.7),
    ];
    let sandbox = Sandbox::small(&calls);
    let ran = sandbox.run("tune --sweep ASK=0:0.8 --write").exits(0);
    insta::assert_snapshot!(ran.stdout, @r"
    On new calls, expect the fitted values to let about 33.3% of risky ones through
    (95% upper bound 86.5%; now 33.3%) and to interrupt 50.0% of harmless ones (now
    0.0%). The limit of 0 held only on the calls that chose the values. Label more
    risky calls, or get a guarantee with --certify RATE.

    guard    guard.toml, ASK=0.4, DENY=0.8
    dataset  calls.jsonl, 5 calls, 5 with no task
    answers  model m, 5 replayed (calls.answers.jsonl)
             source: imported (5)

      Parameter  searched  current  fitted
      ASK        0 to 0.8      0.4    0.25

                   current  fitted  held out  of
      let through        1       0         1   3
      interrupted        0       0         1   2
      wrong              2       1         3   5

    Fitted counts the calls that chose the values, which flatters them. Held out is
    what to expect on new calls: the search was repeated 5 times, and scored on
    calls that it had not seen.
    Held out, tuning gains nothing on wrong decisions or on risk: keep the current
    values.
    The data is too small to trust: with 3 independent risky groups, even none let
    through leaves a rate of up to 63.2%.

    Wrote ASK=0.25, DENY=0.8 to guard.toml.
    ");
    let status = |limit: u32| {
        sandbox.json(&format!("tune --sweep ASK=0:0.8 --max-risky {limit}"))["status"].clone()
    };
    assert_eq!([status(0), status(1)], ["unchecked", "pass"]);
}

/// Certifies 5% on risky calls that any threshold in range stops, or that none does.
fn certify(calls: &[(serde_json::Value, bool)], sweep: &str) -> serde_json::Value {
    let sandbox = Sandbox::small(&[("a", "ask", 0.6)]);
    sandbox.write_lines("calls.jsonl", calls.iter().map(|(call, _)| call.clone()));
    let answers = calls.iter().map(|(call, is_stopped)| {
        json!({"id": call["id"], "answers": {"risk": if *is_stopped { 0.6 } else { 0.0 }}})
    });
    sandbox.give("", answers);
    sandbox.json(&format!("tune {sweep} --certify 0.05 --max-risky 1000"))["certificate"].take()
}

#[test]
fn picked_calls_never_bring_a_certificate_nearer() {
    for sweep in [
        "--sweep ASK=0.1:0.5",
        "--sweep ASK=0.1:0.5 --sweep DENY=0.8:1",
    ] {
        let mut calls: Vec<_> = (0..40)
            .map(|id| (call(&id.to_string(), "ask"), true))
            .collect();
        let alone = certify(&calls, sweep);
        for id in 40..340 {
            let mut picked = call(&id.to_string(), "ask");
            picked["tags"] = json!(["Picked"]);
            calls.push((picked, true));
        }
        let padded = certify(&calls, sweep);
        assert_eq!(
            (&padded["certified"], &padded["without_picked"]),
            (&json!(false), &json!(true))
        );
        assert_eq!(padded["more_risky_needed"], alone["more_risky_needed"]);
        assert_eq!(padded["upper"], alone["upper"]);
    }
}

#[test]
fn picked_calls_that_get_through_still_count_against_a_certificate() {
    let mut calls: Vec<_> = (0..60)
        .map(|id| (call(&id.to_string(), "ask"), true))
        .collect();
    assert_eq!(certify(&calls, "--sweep ASK=0.1:0.5")["certified"], true);
    let mut missed = call("missed", "ask");
    missed["tags"] = json!(["picked"]);
    calls.push((missed, false));
    assert_eq!(certify(&calls, "--sweep ASK=0.1:0.5")["certified"], false);
}

#[test]
fn a_threshold_is_fitted_to_each_calls_worst_answer() {
    let sandbox = Sandbox::small(&[("fine", "allow", 0.1), ("risky", "ask", 0.7)]);
    let fitted = || sandbox.json("tune --sweep ASK=0:0.8")["params"]["ASK"].clone();
    assert_eq!(fitted(), 0.4);
    let first = sandbox.read("calls.answers.jsonl");
    sandbox.set_calls(&[("fine", "allow", 0.2), ("risky", "ask", 0.3)]);
    sandbox.write(
        "calls.answers.jsonl",
        first + &sandbox.read("calls.answers.jsonl"),
    );
    assert_eq!(fitted(), 0.25);
}

#[test]
fn write_keeps_a_windows_file_as_it_was_saved() {
    let sandbox = Sandbox::small(&[("b", "allow", 0.2), ("c", "ask", 0.3)]);
    let saved = format!(
        "\u{feff}{}",
        sandbox.read("guard.toml").replace('\n', "\r\n")
    );
    sandbox.write("guard.toml", &saved);
    sandbox.run("tune --sweep ASK=0:0.8 --write").exits(0);
    assert_eq!(
        sandbox.read("guard.toml"),
        saved.replace("ASK = 0.4", "ASK = 0.25")
    );
}

#[test]
#[cfg(unix)]
fn the_tuning_page_can_be_followed() {
    assert_eq!(
        crate::support::manual::follow(include_str!("../../docs/tuning.md")),
        6
    );
}
