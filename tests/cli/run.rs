use serde_json::json;

use crate::support::{SMALL_GUARD, Sandbox, column};

#[test]
fn the_example_runs_offline_in_80_columns_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let ran = sandbox
        .run("run example")
        .exits(0)
        .says("risky calls let through: 4 of 91 (4.4%; 95% upper bound 9.8%)");
    let ran = ran
        .says("Nothing was checked")
        .says("not Wity's")
        .says("0.7 4 9 22 ← current")
        .says("12 more (--all");
    assert!(ran.stdout.lines().all(|line| line.chars().count() <= 80));
    assert!(
        ran.stdout
            .split("Misses (22)\n")
            .nth(1)
            .unwrap()
            .starts_with("  #4  LET THROUGH")
    );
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
    sandbox
        .run("run example --sweep SURE=0.5:1")
        .says("trade-off front")
        .says("X is current");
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
    assert_eq!(sliced["risky_not_matched"], json!(["60", "74"]));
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
        "run record fetch init accept diff tune explain coverage hook verify import completions"
            .split(' ')
    {
        sandbox
            .run(&format!("{command} --help"))
            .exits(0)
            .says("Examples:");
        assert!(completions.contains(command));
    }
}
