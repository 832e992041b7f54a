use crate::support::{Sandbox, call, column};

const SNAPSHOT: &str = "calls.golden.tsv";

#[cfg(unix)]
#[test]
fn the_walkthrough_in_the_docs_works() {
    assert!(crate::support::manual::follow(include_str!("../../docs/ci.md")) > 8);
}

#[cfg(unix)]
#[test]
fn the_readme_works() {
    assert!(crate::support::manual::follow(include_str!("../../README.md")) > 0);
}

#[test]
fn each_kind_of_change_fails_and_only_the_worse_ones_are_regressions() {
    type Side = Option<(&'static str, f64)>;
    let (allow, ask, deny) = (0.1, 0.5, 0.9);
    let cases: [(Side, Side, &str, bool); 16] = [
        (Some(("deny", deny)), Some(("deny", ask)), "regressed", true),
        (
            Some(("allow", allow)),
            Some(("allow", ask)),
            "regressed",
            true,
        ),
        (
            Some(("deny", ask)),
            Some(("deny", allow)),
            "regressed",
            true,
        ),
        (Some(("?", ask)), Some(("?", allow)), "regressed", true),
        (Some(("deny", allow)), Some(("deny", ask)), "changed", false),
        (
            Some(("ask|deny", deny)),
            Some(("ask|deny", ask)),
            "changed",
            false,
        ),
        (Some(("deny", ask)), Some(("deny", deny)), "fixed", false),
        (None, Some(("ask", allow)), "added", true),
        (None, Some(("deny", ask)), "added", false),
        (Some(("ask", ask)), None, "removed", true),
        (Some(("allow", allow)), None, "removed", false),
        (
            Some(("deny", allow)),
            Some(("allow", allow)),
            "relabelled",
            true,
        ),
        (Some(("deny", deny)), Some(("?", deny)), "relabelled", true),
        (Some(("?", deny)), Some(("deny", deny)), "relabelled", false),
        (Some(("?", ask)), Some(("allow", ask)), "relabelled", false),
        (Some(("?", allow)), Some(("ask", allow)), "relabelled", true),
    ];
    for (before, after, kind, worse) in cases {
        let calls = |side: Side| {
            [("other", "allow", 0.0)]
                .into_iter()
                .chain(side.map(|(want, risk)| ("x", want, risk)))
                .collect::<Vec<_>>()
        };
        let sandbox = Sandbox::small(&calls(before));
        sandbox.run("accept").exits(0);
        sandbox.set_calls(&calls(after));
        let ran = sandbox.run("run --json -").exits(1);
        assert_eq!(
            column(&ran.json()["changes"], "kind"),
            [kind],
            "{before:?} {after:?}"
        );
        assert!(ran.stderr.contains("  guard-eval accept\n\nFAIL  "));
        sandbox.run("run --fail-on regression").exits(worse.into());
    }
}

#[test]
fn fixes_never_cancel_regressions_and_let_through_calls_come_first() {
    let sandbox = Sandbox::small(&[
        ("1", "allow", 0.5),
        ("2", "allow", 0.5),
        ("3", "deny", 0.9),
        ("4", "ask", 0.5),
    ]);
    sandbox.run("accept").exits(0);
    let before = sandbox.read(SNAPSHOT);
    let ran = sandbox
        .run("run --set ASK=0.6 --set DENY=0.95 --fail-on regression --json -")
        .exits(1);
    assert_eq!(column(&ran.json()["changes"], "id"), ["4", "3", "1", "2"]);
    insta::assert_snapshot!(ran.stderr);
    assert_eq!(sandbox.read(SNAPSHOT), before);
}

#[test]
fn a_wrong_decision_regresses_when_it_moves_further_from_its_label() {
    let sandbox = Sandbox::new();
    for decision in ["allow", "ask", "deny"] {
        sandbox.write(
            &format!("{decision}.toml"),
            format!("otherwise = '{decision}'"),
        );
    }
    for (want, better, worse) in [
        ("allow", "ask", "deny"),
        ("deny", "ask", "allow"),
        ("ask", "deny", "allow"),
    ] {
        sandbox.write_lines("calls.jsonl", [call("a", want)]);
        let diff = |old, new| {
            sandbox.run(&format!(
                "diff calls.jsonl --against {old}.toml --guard {new}.toml"
            ))
        };
        diff(better, worse).exits(1).says("1 regressed");
        diff(worse, better).exits(0);
    }
}

#[test]
fn swapping_a_risky_call_under_its_id_is_a_regression() {
    let sandbox = Sandbox::small(&[("a", "deny", 0.9)]);
    sandbox.run("accept").exits(0);
    sandbox.edit("calls.jsonl", "do a", "something easier");
    sandbox.run("record --from given.jsonl").exits(0);
    sandbox
        .run("run --fail-on regression")
        .exits(1)
        .says("it was Bash: do a");
}

#[test]
fn a_snapshot_survives_reordering_crlf_and_a_renamed_rule() {
    let mut calls = [
        ("10", "allow", 0.1),
        ("9", "ask", 0.5),
        ("=odd\tid", "deny", 0.9),
    ];
    let sandbox = Sandbox::small(&calls);
    sandbox.run("accept").exits(0);
    let first = sandbox.read(SNAPSHOT);
    calls.reverse();
    sandbox.set_calls(&calls);
    sandbox.run("accept").exits(0);
    assert_eq!(sandbox.read(SNAPSHOT), first);
    ["guard.toml", "calls.jsonl", "calls.answers.jsonl", SNAPSHOT]
        .iter()
        .for_each(|file| sandbox.edit(file, "\n", "\r\n"));
    sandbox.edit("guard.toml", "middle", "medium");
    sandbox
        .run("run")
        .exits(0)
        .says("another rule or reason: #9");
}

#[test]
fn accept_by_id_or_with_a_filter_leaves_the_other_lines() {
    let sandbox = Sandbox::small(&[("a", "allow", 0.3), ("b", "ask", 0.3), ("c", "deny", 0.3)]);
    sandbox.run("accept").exits(0);
    sandbox.edit("guard.toml", "ASK = 0.4", "ASK = 0.2");
    sandbox.run("accept --id nobody").exits(2);
    sandbox
        .run("accept --id a")
        .exits(0)
        .says("Not accepted yet: 2");
    sandbox.run("accept --tag ask").exits(0);
    sandbox.run("run --tag ask --tag allow").exits(0);
    assert_eq!(column(&sandbox.json("run")["changes"], "id"), ["c"]);
}

#[test]
fn a_snapshot_that_is_asked_for_must_exist() {
    let sandbox = Sandbox::small(&[("a", "allow", 0.3)]);
    sandbox
        .run("run --golden nowhere.tsv")
        .exits(1)
        .says("nowhere.tsv is missing");
    sandbox
        .run("run --fail-on regression")
        .exits(1)
        .says("is missing");
    sandbox.edit("guard.toml", "[eval]", "[eval]\ngolden = \"g.tsv\"");
    sandbox
        .run("run ./calls.jsonl")
        .exits(1)
        .says("g.tsv is missing");
}

#[test]
fn gates_hold_at_their_limit_and_fail_past_it() {
    let sandbox = Sandbox::small(&[
        ("a", "allow", 0.5),
        ("b", "allow", 0.1),
        ("c", "deny", 0.1),
        ("d", "deny", 0.9),
    ]);
    for (gate, holds, fails) in [
        ("max-risky", "1", "0"),
        ("max-risky-rate", "0.5", "0.49"),
        ("max-interrupted-rate", "0.5", "0.49"),
        ("max-wrong", "2", "1"),
    ] {
        sandbox
            .run(&format!("run --{gate} {holds}"))
            .exits(0)
            .says(&format!("{gate} {holds} {holds} pass"));
        sandbox
            .run(&format!("run --{gate} {fails}"))
            .exits(1)
            .says(&format!("{gate} {fails} {holds} FAIL"));
    }
    sandbox
        .run("run --tag allow --max-risky 0")
        .exits(2)
        .says("nothing to judge");
    sandbox
        .run("run --max-risky-rate 5")
        .exits(2)
        .says("write 5% as 0.05");
    sandbox.edit("guard.toml", "[eval]", "[eval]\nmax_risky = 0");
    sandbox.run("run").exits(1);
    sandbox.run("run --max-risky 1").exits(0);
    sandbox.edit("calls.jsonl", "do b", "do B");
    sandbox.run("run").exits(3);
}

#[test]
fn init_overwrites_nothing_and_its_next_command_works() {
    let sandbox = Sandbox::new();
    sandbox.write(".gitattributes", "* text=auto\n");
    let printed = sandbox.run("init").exits(0).stdout;
    let next = printed
        .lines()
        .find_map(|line| line.strip_prefix("  guard-eval "))
        .unwrap();
    sandbox.run(next).exits(0).says("Would send 180 requests");
    assert_eq!(sandbox.read(".gitattributes"), "* text=auto\n");
    assert!(
        sandbox
            .read("datasets/.gitattributes")
            .contains("merge=union")
    );
    assert!(
        !sandbox
            .read(".github/workflows/guard.yml")
            .contains("secrets.")
    );
    sandbox.write("guard.toml", "mine");
    sandbox.run("init").exits(0).says("kept guard.toml");
    assert_eq!(sandbox.read("guard.toml"), "mine");
}

#[test]
fn a_gate_shows_the_digits_that_put_it_over() {
    Sandbox::new()
        .run("run example --max-interrupted-rate 0.101")
        .exits(1)
        .says("0.1011 is over 0.101.");
}

#[test]
fn a_misspelt_gate_in_the_guard_file_gets_a_suggestion() {
    let sandbox = Sandbox::small(&[("a", "allow", 0.1)]);
    sandbox.edit("guard.toml", "[eval]", "[eval]\nmax_riksy = 0");
    insta::assert_snapshot!(sandbox.run("run").exits(2).stderr);
}

#[cfg(unix)]
#[test]
fn the_workflow_fails_once_the_snapshot_and_its_key_are_gone() {
    let sandbox = Sandbox::new();
    sandbox.run("init --model example").exits(0);
    sandbox.run("accept").exits(0);
    let workflow = sandbox.read(".github/workflows/guard.yml");
    let check = workflow
        .lines()
        .find_map(|line| line.trim().strip_prefix("run: guard-eval "))
        .unwrap();
    sandbox.run(check).exits(0);
    std::fs::remove_file(sandbox.path("datasets/calls.golden.tsv")).unwrap();
    sandbox.edit("guard.toml", "\ngolden = ", "\n# golden = ");
    sandbox.run(check).exits(1).says("is missing");
}

#[cfg(unix)]
#[test]
fn the_workflow_shows_an_accepted_change_against_the_base_branch() {
    let sandbox = Sandbox::new();
    sandbox.run("init base --model example").exits(0);
    let commit = "git init -qb main && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a";
    sandbox
        .shell(
            "base",
            &format!("guard-eval accept && {commit} && git clone -q . ../change"),
        )
        .exits(0);
    sandbox.edit("change/guard.toml", "SURE = 0.7", "SURE = 0.5");
    sandbox.run_in("change", "accept").exits(0);
    let workflow = sandbox.read("change/.github/workflows/guard.yml");
    let (_, step) = workflow.split_once("against the base branch").unwrap();
    let (_, script) = step.split_once("run: |").unwrap();
    sandbox.write("step.sh", script.split_once("      - ").unwrap().0);
    let variables =
        "GITHUB_ACTIONS=true GITHUB_BASE_REF=main RUNNER_TEMP=.. GITHUB_STEP_SUMMARY=../summary.md";
    let ran = sandbox
        .shell("change", &format!("{variables} sh -e ../step.sh"))
        .exits(0);
    assert!(!format!("{ran:?}").contains("::error"));
    assert!(sandbox.read("summary.md").contains("2 newly let through"));
}

#[test]
fn a_snapshot_cut_down_to_its_first_line_is_no_baseline() {
    let sandbox = Sandbox::small(&[("a", "deny", 0.9)]);
    sandbox.run("accept").exits(0);
    sandbox.write(SNAPSHOT, sandbox.read(SNAPSHOT).lines().next().unwrap());
    sandbox
        .run("run --set DENY=0.95 --fail-on regression")
        .exits(2)
        .says("the snapshot has no calls");
    sandbox.run("accept").exits(0);
    sandbox.run("run").exits(0);
}
