use serde_json::json;

use crate::support::{Sandbox, column};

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
                .says("too small to hold any out")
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
fn explain_shows_the_state_the_comparisons_and_the_nearest_flips() {
    let sandbox = Sandbox::small(&[("a", "deny", 0.5)]);
    let ran = sandbox
        .run("explain --id a --json -")
        .exits(0)
        .says("yes risk >= ASK: 0.5 >= 0.4")
        .says("DENY=0.8: down to 0.5 gives deny");
    let report = ran.json();
    assert!(
        report["state"]
            .as_str()
            .unwrap()
            .ends_with("The tool call: Bash\n{\n \"command\": \"do a\"\n}")
    );
    assert_eq!(
        report["nearest"][0]["above"],
        json!({"value": 0.5_f64.next_up(), "decision": "allow"})
    );
    sandbox
        .run("explain --id b")
        .exits(2)
        .says("no call has the id");
}

#[test]
fn coverage_names_what_no_call_tests() {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5), ("b", "allow", 0.1)]);
    let report = sandbox
        .run("coverage --json -")
        .exits(0)
        .says("deleted unnoticed: high")
        .json();
    assert_eq!(
        column(&report["mutants"], "change"),
        [
            "drop rule",
            "force rule true",
            "drop rule",
            "force rule true"
        ]
    );
    assert_eq!(
        column(&report["mutants"], "calls_changed"),
        ["0", "2", "1", "1"]
    );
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
