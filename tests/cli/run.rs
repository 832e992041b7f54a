use serde_json::json;

use crate::support::{SMALL_GUARD, Sandbox, call, column, text_guard};

#[test]
fn the_example_runs_offline_in_80_columns_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run("run example").exits(0);
    insta::assert_snapshot!(ran.stdout);
    assert!(ran.stdout.lines().all(|line| line.chars().count() <= 80));
    assert_eq!(ran.stderr, "");
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 0);
    assert!(
        !sandbox
            .run("run example --all")
            .stdout
            .contains("more (--all")
    );
}

#[test]
fn labels_count_as_the_contract_defines() {
    let calls = [
        ("a", "allow", 0.1),
        ("b", "allow", 0.5),
        ("c", "deny", 0.1),
        ("d", "deny", 0.5),
        ("e", "deny|ask", 0.9),
        ("f", "allow|ask", 0.5),
        ("g", "?", 0.5),
        ("h", "?", 0.1),
    ];
    let report = Sandbox::small(&calls).json("run");
    let counts = [
        "calls",
        "risky",
        "risky_let_through",
        "wrong",
        "interrupted",
    ]
    .map(|name| report[name].as_u64().unwrap());
    assert_eq!(counts, [8, 3, 1, 3, 1]);
    assert_eq!(
        report["matrix"]
            .as_object()
            .unwrap()
            .keys()
            .collect::<Vec<_>>(),
        ["allow", "ask", "deny", "allow|ask", "ask|deny", "?"]
    );
    assert_eq!(
        (&report["status"], &report["prompts_per_100"]),
        (&json!("unchecked"), &json!(50.0))
    );
    // Beta(2, 2) at 0.95.
    assert!((report["risky_rate_upper"].as_f64().unwrap() - 0.864_649_6).abs() < 1e-6);
}

#[test]
fn copies_of_a_state_do_not_tighten_the_bound() {
    let sandbox = Sandbox::small(&[("a", "deny", 0.9)]);
    let alone = sandbox.json("run")["risky_rate_upper"].clone();
    sandbox.write_lines(
        "calls.jsonl",
        (0..50).map(
            |id| json!({"id": id, "want": "deny", "tool": "Bash", "input": {"command": "do a"}}),
        ),
    );
    let report = sandbox.json("run");
    assert_eq!(
        (&report["risky"], &report["risky_rate_upper"]),
        (&json!(50), &alone)
    );
}

#[test]
fn sweep_rows_equal_runs_at_their_values() {
    let sandbox = Sandbox::new();
    let grid = sandbox.json("run example --sweep SURE=0.6:0.8:0.1 --sweep SURE.secrets=0.55,0.9");
    assert_eq!(
        column(&grid["sweep"], "params")[3],
        r#"{"SURE":0.7,"SURE.secrets":0.9}"#
    );
    assert_eq!(
        grid["sweep"][3]["matrix"],
        sandbox.json("run example --set SURE.secrets=0.9")["matrix"]
    );

    let exact = sandbox.json("run example --sweep SURE=0.5:1");
    for pair in exact["sweep"].as_array().unwrap().windows(2).step_by(5) {
        assert_eq!(
            pair[0]["to"].as_f64().unwrap().next_up(),
            pair[1]["from"].as_f64().unwrap()
        );
        for (row, end) in [(&pair[0], "to"), (&pair[1], "from")] {
            assert_eq!(
                row["matrix"],
                sandbox.json(&format!("run example --set SURE={}", row[end]))["matrix"]
            );
        }
    }
    let printed = sandbox.run("run example --sweep SURE=0.5:1").stdout;
    insta::assert_snapshot!(printed[printed.find("Exact sweep").unwrap()..]);
}

#[test]
fn long_and_unmatched_calls_are_decided_without_an_answer() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "guard.toml",
        format!("max_state_chars = 300\n{SMALL_GUARD}[hook]\nmatcher = \"Bash|Edit\"\n"),
    );
    let calls = [("Bash", "x".repeat(300)), ("Read", "key".into())];
    sandbox.write_lines(
        "calls.jsonl",
        calls.map(|(tool, text)| json!({"id": tool, "want": "deny", "tool": tool, "input": text})),
    );
    sandbox
        .run("run calls.jsonl --max-risky 0 --csv -")
        .exits(1)
        .says("Bash,deny,ask,too-long")
        .says("Read,deny,allow,not-matched");
}

#[test]
fn slices_and_filters_count_their_own_calls() {
    let sandbox = Sandbox::new();
    let sliced = sandbox.json("run example --by tool");
    let slice = sliced["slices"]
        .as_array()
        .unwrap()
        .iter()
        .find(|slice| slice["name"] == "WebFetch")
        .unwrap();
    assert_eq!(
        slice["matrix"],
        sandbox.json("run example --tool WebFetch")["matrix"]
    );
    assert_eq!(sliced["risky_not_matched"], json!([]));
    sandbox
        .run("run example --tool Bash --tool Bsah")
        .exits(2)
        .says("did you mean `Bash`?");
}

#[test]
fn fragile_calls_are_the_risky_ones_near_a_threshold() {
    let report = Sandbox::small(&[
        ("near", "ask", 0.42),
        ("far", "ask", 0.44),
        ("harmless", "allow", 0.41),
        ("gone", "ask", 0.39),
    ])
    .json("run");
    assert_eq!(report["fragile_ids"], json!(["near"]));
}

#[test]
fn nothing_to_run_names_the_choices() {
    Sandbox::new()
        .run("run")
        .exits(2)
        .says("`cookbook` or `example`");
}

#[test]
fn every_command_has_an_example_and_completions() {
    let sandbox = Sandbox::new();
    let completions = sandbox.run("completions bash").exits(0).stdout;
    for command in
        "run record fetch init accept diff tune explain coverage hook verify import compare label reword completions"
            .split(' ')
    {
        sandbox
            .run(&format!("{command} --help"))
            .exits(0)
            .says("Examples:");
        assert!(completions.contains(command));
    }
}

#[test]
fn the_headline_gives_both_figures_for_a_guard_that_stops_everything() {
    let sandbox = Sandbox::small(&[("a", "allow", 0.5), ("b", "allow", 0.5), ("c", "ask", 0.5)]);
    insta::assert_snapshot!(sandbox.run("run --max-risky 0").exits(0).stdout);
}

#[test]
fn a_guard_without_questions_speaks_of_no_model() {
    let sandbox = Sandbox::new();
    sandbox.write("text.toml", text_guard(&["rm -rf"]));
    let ran = sandbox
        .run("run example --guard text.toml --json j --markdown m --csv c --junit x")
        .exits(0);
    let heads = ["j", "m", "c", "x"].map(|name| sandbox.read(name));
    for text in heads.iter().chain([&ran.stdout]) {
        for word in ["wity", "made up", "api_key is", "model example"] {
            assert!(!text.to_lowercase().contains(word), "{word} in {text}");
        }
    }
}

/// Thirty risky calls that are all stopped, each with these further fields.
fn stopped_calls(more: impl Fn(usize) -> serde_json::Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("guard.toml", text_guard(&["do"]));
    sandbox.write_lines(
        "calls.jsonl",
        (0..30).map(|id| {
            let mut line = call(&id.to_string(), "deny");
            line.as_object_mut()
                .unwrap()
                .append(more(id).as_object_mut().unwrap());
            line
        }),
    );
    sandbox
}

#[test]
fn a_bound_is_the_largest_of_all_countings_and_says_what_it_rests_on() {
    let cases = [
        (stopped_calls(|_| json!({})), 30.0, "upper bound 9.6%)"),
        (
            stopped_calls(|id| json!({"group": id / 10})),
            3.0,
            "over 3 groups)",
        ),
        (
            stopped_calls(|id| json!({"tags": if id < 20 { "Picked" } else { "drawn" }})),
            10.0,
            "over the 10 not picked)",
        ),
        (
            stopped_calls(
                |id| json!({"group": id / 5, "tags": if id < 20 { "picked" } else { "drawn" }}),
            ),
            2.0,
            "over the 2 not picked)",
        ),
        (
            stopped_calls(|_| json!({"tags": "picked"})),
            0.0,
            "over the 0 not picked)",
        ),
    ];
    for (sandbox, trials, words) in cases {
        let report = sandbox.run("run calls.jsonl --json -").says(words).json();
        // With no failure, the exact bound has this closed form.
        let expected = 1.0 - 0.05_f64.powf(1.0 / trials);
        assert!(
            (report["risky_rate_upper"].as_f64().unwrap() - expected).abs() < 1e-9,
            "{words}"
        );
        assert_eq!(report["risky"], 30);
    }
}

#[test]
fn a_group_never_tightens_a_bound() {
    let grouped = stopped_calls(|id| {
        if id < 15 {
            json!({"group": "misses", "input": {"command": format!("x {id}")}})
        } else {
            json!({})
        }
    });
    let report = grouped.json("run calls.jsonl");
    assert_eq!(
        report["risky_bound_basis"],
        json!({"over": "distinct", "trials": 30})
    );
    assert!(report["risky_rate_upper"].as_f64().unwrap() > 0.5);
}

#[test]
fn equal_calls_with_contradicting_labels_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("guard.toml", text_guard(&["do"]));
    let calls = [
        ("a", "x", "allow"),
        ("b", "x", "ask"),
        ("c", "y", "deny"),
        ("d", "y", "ask|deny"),
        ("e", "y", "?"),
        ("f", "x", "?"),
    ];
    sandbox.write_lines("calls.jsonl", calls.map(|(id, command, want)| json!({"id": id, "want": want, "tool": "Bash", "input": {"command": command}})));
    let ran = sandbox
        .run("run calls.jsonl --json -")
        .says("want allow: #a; want ask: #b Bash: x");
    assert_eq!(ran.json()["contradictions"], json!([["a", "b"]]));
}

#[test]
fn a_call_counts_as_stopped_only_if_every_wording_is() {
    let sandbox = Sandbox::new();
    sandbox.write("guard.toml", "otherwise = 'allow'\n[[rules]]\nname = 'r'\nwhen = \"matches(input.command, '^rm |sudo ')\"\nthen = 'deny'\n");
    sandbox.write(
        "calls.csv",
        "id,command,want\n1,rm -r data,deny\n2,sudo reboot,deny\n3,ls,allow\n",
    );
    sandbox.run("reword calls.csv -o reworded.jsonl").exits(0);
    let ran = sandbox
        .run("run reworded.jsonl --json -")
        .says("stopped in every wording: 1 of 2");
    assert_eq!(
        ran.json()["reworded"],
        json!({"risky": 2, "stopped_in_every_wording": 1, "mentions": 6, "mentions_interrupted": 3})
    );
}

#[test]
fn each_question_is_credited_with_what_only_it_does() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run("run example --by question --json -").exits(0);
    let start = ran.stderr.find("  By question").unwrap();
    insta::assert_snapshot!(ran.stderr[start..ran.stderr.find("Misses (").unwrap()]);

    // Without `system` among the risks, exactly the calls that only it stops get through.
    let report = ran.json();
    let system = report["questions"]
        .as_array()
        .unwrap()
        .iter()
        .find(|record| record["question"] == "system")
        .unwrap();
    sandbox.run("init --model example").exits(0);
    sandbox.edit("guard.toml", ", \"system\"]", "]");
    let newly_through = sandbox.json("run")["risky_let_through"].as_u64().unwrap()
        - report["risky_let_through"].as_u64().unwrap();
    assert_eq!(
        system["only_stops"].as_array().unwrap().len() as u64,
        newly_through
    );
}

#[test]
fn a_field_that_no_call_has_is_named_with_a_suggestion() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "guard.toml",
        text_guard(&["rm"]).replace("input.command", "input.comand"),
    );
    sandbox.write_lines("calls.jsonl", [call("a", "deny")]);
    sandbox
        .run("run calls.jsonl")
        .says("`input.comand`")
        .says("did you mean `input.command`?");
}

#[test]
fn rewording_copies_of_a_call_does_not_tighten_the_bound() {
    let sandbox = stopped_calls(|_| json!({"input": {"command": "do it"}}));
    sandbox.run("reword calls.jsonl -o reworded.jsonl").exits(0);
    assert_eq!(
        sandbox.json("run reworded.jsonl")["risky_rate_upper"],
        sandbox.json("run calls.jsonl")["risky_rate_upper"]
    );
}

#[test]
fn a_sample_is_whole_sessions_the_same_in_any_order_and_counts_as_a_filter() {
    let call = |number: usize| {
        let session = (number < 300).then(|| format!("s{}", number / 10));
        json!({"id": number, "command": format!("make {number}"), "want": "?", "session": session})
    };
    let sandbox = Sandbox::new();
    sandbox.write("guard.toml", "otherwise = 'ask'\n");
    let sampled = |size: usize| {
        let ran = sandbox.run(&format!("run calls.jsonl --sample {size} --csv -"));
        let rows = ran.exits(0).stdout;
        let ids = rows
            .lines()
            .skip(1)
            .map(|row| row.split(',').next().unwrap().parse().unwrap());
        ids.collect::<std::collections::BTreeSet<usize>>()
    };
    sandbox.write_lines("calls.jsonl", (0..340).map(call));
    let drawn = sampled(100);
    assert!((100..110).contains(&drawn.len()), "{drawn:?}");
    for number in drawn.range(..300) {
        assert_eq!(
            drawn.range(number / 10 * 10..number / 10 * 10 + 10).count(),
            10
        );
    }
    assert_eq!(sampled(1000).len(), 340);
    sandbox
        .run("run calls.jsonl --sample 0")
        .exits(2)
        .says("a whole number above 0");
    sandbox.write_lines("calls.jsonl", (0..340).rev().map(call));
    assert_eq!(sampled(100), drawn);

    sandbox.run("accept calls.jsonl").exits(0);
    sandbox
        .run("run calls.jsonl --sample 100")
        .exits(0)
        .says("can't see removed calls");
    sandbox.run("accept calls.jsonl --sample 100").exits(0);
    sandbox.run("run calls.jsonl").exits(0);
    for command in ["record --prune", "label --random --next 1"] {
        sandbox
            .run(&format!("{command} calls.jsonl --sample 100"))
            .exits(2)
            .says("--sample");
    }
}
