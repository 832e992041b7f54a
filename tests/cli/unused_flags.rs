//! A flag is either honoured or refused.

use crate::support::{Sandbox, text_guard};

#[test]
fn a_flag_that_would_do_nothing_is_refused() {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5)]);
    sandbox.run("accept").exits(0);
    sandbox.write("old.jsonl", sandbox.read("calls.answers.jsonl"));
    let golden = "--golden calls.golden.tsv";
    for (command, flag) in [
        ("diff --against-answers old.jsonl --offline", golden),
        ("record", golden),
        ("tune --sweep ASK=0:1", golden),
        ("explain --id a", golden),
        ("coverage", golden),
        ("label --next 1", golden),
        ("label --id a --want ask", "--model m"),
        ("label --id a --want ask", "--set ASK=0.1"),
        ("run --program true", "--rate 5"),
        ("run --program true", "--retries 1"),
        ("diff --program true --against-program true", "--rate 5"),
        ("compare --program true", "--retries 1"),
        ("compare --snapshot calls.golden.tsv", "--timeout 5"),
        ("accept", "--concurrency 2"),
        ("record --from given.jsonl", "--timeout 5"),
        ("diff --against guard.toml", "--tolerance 0.1"),
        ("import calls.jsonl -o new.jsonl", "--answers old.jsonl"),
        ("import calls.jsonl -o new.jsonl", "--guard guard.toml"),
    ] {
        assert_ne!(sandbox.run(command).code, 2, "{command}");
        let name = flag.split(' ').next().unwrap();
        sandbox
            .run(&format!("{command} {flag}"))
            .exits(2)
            .says(name);
    }
}

#[test]
fn only_the_commands_that_use_a_snapshot_offer_one() {
    let sandbox = Sandbox::new();
    for command in [
        "run", "accept", "diff", "record", "tune", "explain", "coverage", "label",
    ] {
        let help = sandbox.run(&format!("{command} --help")).exits(0).stdout;
        assert_eq!(
            help.contains("--golden"),
            ["run", "accept"].contains(&command)
        );
    }
}

#[test]
fn answers_are_not_compared_under_a_guard_that_takes_none() {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5)]);
    sandbox.write("guard.toml", text_guard(&["a"]));
    for before in ["--against-model other", "--against-answers given.jsonl"] {
        sandbox
            .run(&format!("diff calls.jsonl {before}"))
            .exits(2)
            .says("the guard has no questions");
    }
}
