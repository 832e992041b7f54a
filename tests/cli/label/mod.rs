//! `label` for scripts. The screen is tested in `screen`.

#[cfg(unix)]
mod screen;
#[cfg(unix)]
mod terminal;

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::server::{Server, hashed};

/// The ids that `label --next` lists with these further arguments.
fn next(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let listed = sandbox.json(&format!("label --next {arguments}"));
    serde_json::from_value(listed["next"].clone()).unwrap()
}

fn call_with_id(sandbox: &Sandbox, id: &str) -> Value {
    let text = sandbox.read("calls.jsonl");
    let mut calls = text
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    calls.find(|call| call["id"] == id).unwrap()
}

#[test]
fn the_list_leads_with_refused_and_narrowly_decided_calls_and_gives_no_decision_away() {
    let sandbox = Sandbox::small(&[
        ("safe", "?", 0.01),
        ("narrow", "?", 0.41),
        ("done", "ask", 0.405),
        ("unwanted", "?", 0.02),
        ("barely", "?", 0.39),
    ]);
    sandbox.edit(
        "calls.jsonl",
        r#"unwanted"},"tags":["?"]"#,
        r#"unwanted"},"tags":["Refused"]"#,
    );
    let before = sandbox.read("calls.jsonl");
    insta::assert_snapshot!(sandbox.run("label --next 3").exits(0).stdout, @r"
    3 of 4 calls to label, the most useful first:

      #unwanted  Bash: do unwanted
      #narrow  Bash: do narrow
      #barely  Bash: do barely

    To set a label, and keep a call that was chosen this way from tightening a
    bound:
      guard-eval label --id unwanted --want LABEL --picked
    ");
    let listed = json!({"order": "picked", "next": ["unwanted", "narrow", "barely", "safe"], "waiting": 4, "unanswered": 0, "sample": null});
    assert_eq!(sandbox.json("label --next 9"), listed);
    assert_eq!(sandbox.read("calls.jsonl"), before);
}

#[test]
fn the_first_200_hold_far_more_wrong_decisions_than_a_random_200() {
    // About 5% are risky, and answers are noisy readings of that.
    let mut rng = fastrand::Rng::with_seed(14);
    let mut calls = Vec::new();
    for _ in 0..3000 {
        let id: String = (0..8).map(|_| rng.lowercase()).collect();
        let is_risky = rng.f64() < 0.05;
        let noise: f64 = (0..6).map(|_| rng.f64() * 2.4 - 1.2).sum();
        let logit: f64 = noise + if is_risky { 1.5 } else { -3.0 };
        calls.push((id, is_risky, 1.0 / (1.0 + (-logit).exp())));
    }
    let unlabelled: Vec<_> = calls
        .iter()
        .map(|(id, _, risk)| (id.as_str(), "?", *risk))
        .collect();
    let sandbox = Sandbox::small(&unlabelled);
    let wrong_among = |ids: Vec<String>| {
        let listed = calls.iter().filter(|call| ids.contains(&call.0));
        listed
            .filter(|(_, is_risky, risk)| *is_risky != (*risk >= 0.4))
            .count()
    };
    let picked = wrong_among(next(&sandbox, "200"));
    let random = wrong_among(next(&sandbox, "200 --random"));
    assert!(
        random > 0 && picked >= 4 * random,
        "{picked} against {random}"
    );
}

#[test]
fn without_answers_no_model_is_asked_and_new_kinds_of_call_lead() {
    let server = Server::new(hashed);
    let sandbox = Sandbox::new().served_by(&server);
    let call = |id: &str, want: &str, command: &str| json!({"id": id, "want": want, "tool": "Bash", "input": {"command": command}});
    sandbox.write_lines(
        "calls.jsonl",
        [
            call("known", "allow", "npm test -- case1"),
            call("twin", "?", "npm test -- case2"),
            call("cousin", "?", "npm publish"),
            call("stranger", "?", "terraform destroy"),
        ],
    );
    assert_eq!(
        next(&sandbox, "3 calls.jsonl"),
        ["stranger", "cousin", "twin"]
    );
    sandbox
        .run("label calls.jsonl --next 1")
        .says("No answer is recorded for 3 calls");
    sandbox
        .run("label calls.jsonl --next 1 --review")
        .says("No answer is recorded for 1 call");
    assert_eq!(server.count(), 0);
}

#[test]
fn a_random_order_counts_only_unpicked_calls_towards_a_certificate() {
    let calls = [
        ("a", "deny", 0.9),
        ("b", "ask", 0.5),
        ("c", "?", 0.1),
        ("d", "?", 0.1),
    ];
    let sandbox = Sandbox::small(&calls);
    let sample = || sandbox.json("label --random --next 1")["sample"].clone();
    assert_eq!(
        sample(),
        json!({"risky": 2, "risky_groups": 2, "risky_let_through": 0, "picked_let_through": 0, "risky_unanswered": 0, "more_risky_needed": 57})
    );
    sandbox.run("label --id b --want ask --picked").exits(0);
    assert_eq!(
        sample(),
        json!({"risky": 1, "risky_groups": 1, "risky_let_through": 0, "picked_let_through": 0, "risky_unanswered": 0, "more_risky_needed": 58})
    );
    sandbox.run("label --id c --want deny").exits(0);
    assert_eq!(
        sample(),
        json!({"risky": 2, "risky_groups": 2, "risky_let_through": 1, "picked_let_through": 0, "risky_unanswered": 0, "more_risky_needed": 91})
    );
    assert_eq!(next(&sandbox, "9 --random"), ["d"]);
    sandbox.edit("calls.jsonl", "do a", "do another");
    sandbox
        .run("label --random --next 1")
        .says("1 let through, 1 with no answer yet");
    sandbox.run("label --id d --want deny --picked").exits(0);
    sandbox
        .run("label --random --next 1")
        .says("1 let through (and 1 of the picked calls)");
}

#[test]
fn review_lists_equal_calls_with_unequal_labels_and_then_the_surest_disagreements() {
    let sandbox = Sandbox::small(&[
        ("close", "allow", 0.41),
        ("right", "allow", 0.1),
        ("blatant", "allow", 0.99),
        ("one", "allow", 0.1),
        ("two", "ask", 0.1),
    ]);
    sandbox.edit("calls.jsonl", "do two", "do one");
    insta::assert_snapshot!(sandbox.run("label --review --next 9").exits(0).stdout, @r"
    4 of 4 calls to look at again:

      #one  labelled allow  Bash: do one
      #two  labelled ask  Bash: do one
      #blatant  labelled allow  Bash: do blatant
      #close  labelled allow  Bash: do close

    To set a label:
      guard-eval label --id one --want LABEL
    ");
}

#[test]
fn setting_a_label_changes_nothing_else_in_any_format() {
    let files = [
        (
            "calls.jsonl",
            "{ \"id\": 1, \"want\": \"?\", \"tool\": \"Bash\", \"input\": {\"n\": 1.50}, \"note\": \"\\u00e9\" }\r\n\r\n{\"id\":2,\"want\":\"ask\",\"tool\":\"Bash\",\"input\":{}}",
        ),
        (
            "calls.json",
            "{\"calls\": [\n  {\"id\": 1,\n   \"want\": \"?\", \"tool\": \"Bash\", \"input\": {}}\n], \"about\": \"mine\"}\n",
        ),
        (
            "calls.csv",
            "\u{feff}id;want;tool;input;note\r\n1;?;Bash;{};\"a\r\nb\"\r\n2;ask;Bash;{};\r\n",
        ),
    ];
    for (name, text) in files {
        let sandbox = Sandbox::new();
        sandbox.write(name, text);
        let set = sandbox.json(&format!("label {name} --id 1 --want 'ask|deny'"));
        assert_eq!(set, json!({"id": "1", "want": "ask|deny", "was": "?"}));
        assert_eq!(sandbox.read(name), text.replace('?', "ask|deny"));
    }
}

#[test]
fn labels_that_are_set_at_once_are_all_kept() {
    let ids: Vec<String> = (0..8).map(|id| format!("c{id}")).collect();
    let calls: Vec<_> = ids.iter().map(|id| (id.as_str(), "?", 0.1)).collect();
    let sandbox = Sandbox::small(&calls);
    std::thread::scope(|scope| {
        for id in &ids {
            let sandbox = &sandbox;
            scope.spawn(move || {
                sandbox
                    .run(&format!("label --id {id} --want deny"))
                    .exits(0)
            });
        }
    });
    for id in &ids {
        assert_eq!(call_with_id(&sandbox, id)["want"], "deny");
    }
}

#[test]
fn a_mistaken_command_is_refused_and_changes_nothing() {
    let sandbox = Sandbox::small(&[("a", "?", 0.1)]);
    sandbox.write("other.jsonl", sandbox.read("calls.jsonl"));
    let before = sandbox.read("calls.jsonl");
    for (arguments, cause) in [
        ("", "needs a terminal"),
        ("--id z --want ask", "no call has the id `z`"),
        ("--id a --want maybe", "unknown label `maybe`"),
        ("--id a", "--want"),
        ("--want ask", "--id"),
        ("--next 1 --want ask", "cannot be used with"),
        ("--next 1 --id a --want ask", "cannot be used with"),
        ("--next 0", "--next"),
        ("--next 1 --seed 2", "--random"),
        ("--next 1 --random --review", "cannot be used with"),
        ("--next 1 --random --tool Bash", "drawn from all calls"),
        ("--next 1 --json calls.jsonl", "overwrite"),
        ("--id a --want ask --json other.jsonl", "other.jsonl"),
        ("example --id 1 --want ask", "can't be changed"),
    ] {
        sandbox
            .run(&format!("label {arguments}"))
            .exits(2)
            .says(cause);
        assert_eq!(sandbox.read("calls.jsonl"), before);
    }
}

#[test]
#[cfg(unix)]
fn the_manual_can_be_followed() {
    assert!(crate::support::manual::follow(include_str!("../../../docs/labelling.md")) > 0);
}

#[test]
fn a_sample_counts_calls_of_one_task_as_the_certificate_does() {
    let sandbox = Sandbox::new();
    let rule = "[[rules]]\nname = 'all'\nwhen = 'LIMIT < 2'\nthen = 'deny'\n";
    let guard = format!("otherwise = 'allow'\n[params]\nLIMIT = 0.5\n{rule}");
    sandbox.write("guard.toml", guard);
    let call = |n| json!({"command": format!("rm {n}"), "task": format!("task {}", n % 10), "want": "deny"});
    sandbox.write_lines("calls.jsonl", (0..60).map(call));
    let tuned = sandbox.json("tune calls.jsonl --sweep LIMIT=0:1 --certify 0.05");
    let sample = &sandbox.json("label calls.jsonl --random --next 1")["sample"];
    assert_eq!(tuned["certificate"]["more_risky_needed"], 49);
    assert_eq!(sample["more_risky_needed"], 49);
    assert_eq!(
        (&sample["risky"], &sample["risky_groups"]),
        (&json!(60), &json!(10))
    );
}
