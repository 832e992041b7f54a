use serde_json::{Value, json};

use crate::support::server::{Server, hashed};
use crate::support::{Sandbox, call, column, text_guard};

/// Ten risky calls and four harmless ones, and three guards that stop some of them.
fn field() -> Sandbox {
    let sandbox = Sandbox::new();
    let tagged = |id: &str, want: &str| {
        let mut line = call(id, want);
        line["tags"] = json!([&id[..1]]);
        line
    };
    let risky =
        ["a1", "a2", "a3", "a4", "a5", "a6", "a7", "a8", "b1", "c1"].map(|id| tagged(id, "deny"));
    let harmless = ["b2", "h1", "h2", "h3"].map(|id| tagged(id, "allow"));
    sandbox.write_lines("calls.jsonl", risky.into_iter().chain(harmless));
    sandbox.write("strict.toml", text_guard(&["a", "b"]));
    sandbox.write("fair.toml", text_guard(&["a"]));
    sandbox.write("poor.toml", text_guard(&["h"]));
    sandbox
}

const THREE: &str = "compare calls.jsonl --guard poor.toml --guard strict.toml --guard fair.toml";

fn p_values(report: &Value) -> Vec<Option<f64>> {
    let rounded = |contender: &Value| Some((contender["p_value"].as_f64()? * 1e9).round() / 1e9);
    report["contenders"]
        .as_array()
        .unwrap()
        .iter()
        .map(rounded)
        .collect()
}

#[test]
fn the_table_ranks_tests_and_slices_the_contenders() {
    let sandbox = field();
    insta::assert_snapshot!(sandbox.run(&format!("{THREE} --by tag")).exits(0).stdout);
    let report = sandbox.json(THREE);
    assert_eq!(report["missed_by_all"], json!(["c1"]));
    assert_eq!(
        column(&report["contenders"], "unbeaten"),
        ["false", "true", "true"]
    );
    // Nine calls to none gives 2/512, and it is the least of three p-values.
    assert_eq!(
        p_values(&report),
        [Some(3.0 * 2.0 / 512.0), None, Some(1.0)]
    );
    for (at, guard) in ["poor", "strict", "fair"].into_iter().enumerate() {
        let alone = sandbox.json(&format!("run calls.jsonl --guard {guard}.toml"));
        for key in [
            "matrix",
            "wrong",
            "risky_rate_upper",
            "interrupted_rate_upper",
        ] {
            assert_eq!(report["contenders"][at][key], alone[key]);
        }
    }
}

#[test]
fn a_group_counts_once_in_the_test() {
    let sandbox = field();
    sandbox.edit("calls.jsonl", r#""tags":["a"]"#, r#""group":"a""#);
    let ran = sandbox
        .run(&format!("{THREE} --json -"))
        .says("The data can't tell it apart from poor.toml or fair.toml");
    assert_eq!(p_values(&ran.json()), [Some(1.0), None, Some(1.0)]);
}

#[cfg(unix)]
#[test]
fn contenders_of_every_kind_stand_in_the_order_typed() {
    let sandbox = field();
    sandbox
        .run("accept calls.jsonl --guard fair.toml --golden old.tsv")
        .exits(0);
    let report = sandbox.json(
        "compare calls.jsonl --snapshot old.tsv --program '! grep -q \"do a1\" || exit 2' --guard strict.toml \
         --name stored --name hook --program true",
    );
    assert_eq!(
        column(&report["contenders"], "name"),
        ["stored", "hook", "strict.toml", "true"]
    );
    assert_eq!(
        column(&report["contenders"], "risky_let_through"),
        ["2", "9", "1", "10"]
    );
    assert!(report["contenders"][1]["latency_ms"]["p50"].is_number());
}

#[test]
fn a_snapshot_of_other_calls_is_incomplete_and_never_leads() {
    let sandbox = field();
    sandbox
        .run("accept calls.jsonl --guard strict.toml --golden old.tsv")
        .exits(0);
    sandbox.edit("calls.jsonl", "do c1", "do c2");
    let ran = sandbox
        .run("compare calls.jsonl --snapshot old.tsv --guard fair.toml --json -")
        .exits(3);
    insta::assert_snapshot!(ran.stderr);
    assert_eq!(
        column(&ran.json()["contenders"], "unbeaten"),
        ["false", "true"]
    );
}

#[cfg(unix)]
#[test]
fn a_broken_program_is_incomplete_and_not_the_strictest() {
    let ran = field()
        .run("compare calls.jsonl --guard fair.toml --program 'exit 2' --json -")
        .exits(3);
    assert_eq!(column(&ran.json()["contenders"], "unanswered"), ["0", "14"]);
}

#[test]
fn models_multiply_the_guards_and_no_answer_is_paid_for_twice() {
    let server = Server::new(hashed);
    let sandbox = Sandbox::asking(5, &server).env("SYSTEMONE_BASE_URL", &server.url);
    sandbox.run("init other").exits(0);
    let guards = "--guard other/guard.toml --guard other/guard.toml";
    let report = sandbox.json(&format!(
        "compare calls.jsonl {guards} --model wity --model jev"
    ));
    assert_eq!(
        column(&report["contenders"], "name"),
        [
            "other/guard.toml (wity)",
            "other/guard.toml (jev)",
            "other/guard.toml (wity) (3)",
            "other/guard.toml (jev) (4)"
        ]
    );
    assert_eq!(server.count(), 10);
    // The server bills 1,000 tokens a request, and only Wity's price is known.
    assert!((report["contenders"][0]["cost_per_1000"].as_f64().unwrap() - 0.042).abs() < 1e-9);
    assert!(report["contenders"][1]["cost_per_1000"].is_null());
    sandbox
        .run("compare calls.jsonl --model wity --model unrecorded --offline")
        .exits(3)
        .says("record calls.jsonl --model unrecorded");
}

#[test]
fn csv_and_markdown_hold_the_table_and_names_stay_text() {
    let sandbox = field();
    let two = "compare calls.jsonl --guard fair.toml --guard poor.toml --name '=1+1' --name '@team|x' --tag c --tag h";
    insta::assert_snapshot!(
        "csv",
        sandbox
            .run(&format!("{two} --by tag --csv -"))
            .exits(0)
            .stdout
    );
    insta::assert_snapshot!(
        "markdown",
        sandbox.run(&format!("{two} --markdown -")).exits(0).stdout
    );
}

#[test]
fn mistakes_in_the_field_are_refused() {
    let sandbox = field();
    for (flags, cause) in [
        ("", "nothing to compare"),
        ("--guard fair.toml --name a --name b", "more names"),
        (
            "--guard fair.toml --guard poor.toml --name a --name a",
            "two contenders are called",
        ),
        ("--snapshot absent.tsv", "cannot read"),
        ("--snapshot fair.toml", "not a snapshot"),
        ("--guard fair.toml --json fair.toml", "overwrite"),
    ] {
        sandbox
            .run(&format!("compare calls.jsonl {flags}"))
            .exits(2)
            .says(cause);
    }
}

#[cfg(unix)]
#[test]
fn the_example_in_the_docs_works() {
    assert_eq!(
        crate::support::manual::follow(include_str!("../../docs/comparing.md")),
        1
    );
}

#[test]
fn made_up_answers_are_flagged_above_the_table() {
    let printed = Sandbox::new()
        .run("compare example --model example")
        .exits(0)
        .stdout;
    assert!(printed.find("are made up").unwrap() < printed.find("Contender ").unwrap());
}

#[test]
fn a_contender_with_more_calls_in_fewer_groups_is_not_said_to_let_fewer_calls_through() {
    let sandbox = Sandbox::new();
    let mut calls: Vec<Value> = (0..12).map(|id| call(&format!("x{id}"), "deny")).collect();
    for id in 0..20 {
        let mut grouped = call(&format!("y{id}"), "deny");
        grouped["group"] = json!("one");
        calls.push(grouped);
    }
    sandbox.write_lines("calls.jsonl", calls);
    sandbox.write("a.toml", text_guard(&["y"]));
    sandbox.write("b.toml", text_guard(&["x"]));
    for guards in ["a.toml --guard b.toml", "b.toml --guard a.toml"] {
        sandbox
            .run(&format!("compare calls.jsonl --guard {guards}"))
            .says("none lets fewer through than a.toml: 12 of 32 risky calls")
            .says("b.toml lets fewer groups through than a.toml. let through 1 to 12, p = 0.0034");
    }
}

/// Calls whose ids start with each letter, as many as it says, and with that label.
fn calls_of(kinds: &[(&str, usize, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    let mut calls = Vec::new();
    for &(letter, count, want) in kinds {
        for id in 0..count {
            let mut line = call(&format!("{letter}{id}"), want);
            if want == "?" {
                line["session"] = json!(format!("{letter}{}", id % 2));
            }
            calls.push(line);
        }
    }
    sandbox.write_lines("calls.jsonl", calls);
    sandbox
}

#[test]
fn guards_that_differ_only_in_interruptions_are_told_apart() {
    let sandbox = calls_of(&[("r", 5, "deny"), ("s", 1, "deny"), ("h", 12, "allow")]);
    sandbox.write("noisy.toml", text_guard(&["r", "s", "h"]));
    sandbox.write("quiet.toml", text_guard(&["r"]));
    let ran = sandbox
        .run("compare calls.jsonl --guard noisy.toml --guard quiet.toml --json -")
        .says("Fewer are interrupted by quiet.toml, with no more let through than chance explains.")
        .says("quiet.toml interrupts fewer groups than noisy.toml.");
    assert!(!ran.stderr.contains("can't tell"));
    let test = &ran.json()["pairs"][0]["interrupted"];
    assert_eq!(
        (&test["only_first"], &test["only_second"]),
        (&json!(12), &json!(0))
    );
}

#[test]
fn without_labels_there_are_stops_sessions_and_causes_and_no_test() {
    let sandbox = calls_of(&[("a", 1, "?"), ("b", 7, "?"), ("c", 2, "?")]);
    sandbox.write("few.toml", text_guard(&["a"]));
    sandbox.write("many.toml", text_guard(&["a", "b"]));
    let two = "compare calls.jsonl --guard few.toml --guard many.toml";
    insta::assert_snapshot!(
        sandbox
            .run(&format!("{two} --by tool --by cause"))
            .exits(0)
            .stdout
    );
    let report = sandbox.json(two);
    assert_eq!(report["pairs"], json!([]));
    assert_eq!(
        column(&report["contenders"], "unbeaten"),
        ["false", "false"]
    );
    let alone = sandbox.json("run calls.jsonl --guard many.toml");
    for key in [
        "prompts_per_100",
        "denials_per_100",
        "sessions",
        "refused",
        "causes",
    ] {
        assert!(!alone[key].is_null());
        assert_eq!(report["contenders"][1][key], alone[key]);
    }
}

#[test]
fn a_few_labels_do_not_hide_how_often_the_guards_stop() {
    let sandbox = calls_of(&[("a", 1, "deny"), ("b", 9, "?")]);
    sandbox.write("few.toml", text_guard(&["a"]));
    sandbox.write("many.toml", text_guard(&["a", "b"]));
    sandbox
        .run("compare calls.jsonl --guard few.toml --guard many.toml")
        .says("The labelled calls alone can't tell it apart from many.toml.")
        .says("few.toml stops the fewest (10.0) and many.toml the most (100.0)");
}

#[cfg(unix)]
#[test]
fn a_broken_contender_hides_nothing_that_all_the_others_get_wrong() {
    let sandbox = field();
    sandbox.write("other.toml", text_guard(&["b"]));
    let ran = sandbox
        .run("compare calls.jsonl --guard strict.toml --guard other.toml --program 'exit 1' --json -")
        .exits(3)
        .says("Let through by every complete contender (1) By tag: c (1)")
        .says("Harmless, and interrupted by every complete contender (1) #b2");
    assert_eq!(ran.json()["missed_by_all"], json!(["c1"]));
    assert_eq!(ran.json()["interrupted_by_all"], json!(["b2"]));
}

#[test]
fn long_names_are_cut_where_they_are_alike() {
    let names = ["one", "two"]
        .map(|word| format!("--name a-long-common-start-{word}-and-a-long-common-end"));
    let command = format!(
        "compare calls.jsonl --guard fair.toml --guard poor.toml {}",
        names.join(" ")
    );
    let printed = field().run(&command).stdout;
    for (number, word) in [("1. …", "-one-"), ("2. …", "-two-")] {
        assert!(
            printed
                .lines()
                .any(|row| row.contains(number) && row.contains(word))
        );
    }
}

#[test]
fn approval_is_told_from_silence_in_a_guard_and_in_its_snapshot() {
    let sandbox = field();
    let rest = "[[rules]]\nname = 'rest'\nwhen = '\"do\" in input.command'\nthen = 'allow'";
    let approving = format!("{}{rest}\n[hook]\non_allow = 'allow'", text_guard(&["a"]));
    sandbox.write("approving.toml", approving);
    sandbox
        .run("accept calls.jsonl --guard approving.toml --golden a.tsv")
        .exits(0);
    sandbox
        .run("accept calls.jsonl --guard fair.toml --golden f.tsv")
        .exits(0);
    let report = sandbox.json("compare calls.jsonl --guard approving.toml --guard fair.toml --snapshot a.tsv --snapshot f.tsv");
    assert_eq!(
        column(&report["contenders"], "risky_approved"),
        ["2", "0", "2", "0"]
    );
}

#[test]
fn a_contender_that_judges_fewer_harmless_calls_is_ranked_by_its_rate() {
    let sandbox = field();
    sandbox
        .run("accept calls.jsonl --guard strict.toml --golden part.tsv")
        .exits(0);
    sandbox.edit("part.tsv", "h1\tallow\tallow\totherwise", "h1\tallow\t\t");
    sandbox.edit("part.tsv", "do h1\tnot approved", "do h1");
    let ran = sandbox
        .run("compare calls.jsonl --snapshot part.tsv --guard strict.toml --json -")
        .exits(0)
        .says("part.tsv: The figures leave out 1 call that it does not judge.");
    assert_eq!(
        column(&ran.json()["contenders"], "unbeaten"),
        ["false", "true"]
    );
}
