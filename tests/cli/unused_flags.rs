//! A flag that suggests a check is honoured or refused. Scripts may share the others between commands.

use crate::support::{Sandbox, text_guard};

#[test]
fn a_command_that_checks_no_snapshot_and_no_gate_refuses_their_flags() {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5)]);
    sandbox.run("accept").exits(0);
    for command in [
        "diff --against guard.toml",
        "compare --guard guard.toml",
        "record",
        "tune --sweep ASK=0:1",
        "explain --id a",
        "coverage",
        "label --next 1",
    ] {
        assert_ne!(sandbox.run(command).code, 2, "{command}");
        for (flag, value) in [("--golden", "calls.golden.tsv"), ("--max-wrong", "0")] {
            let ran = sandbox.run(&format!("{command} {flag} {value}"));
            ran.exits(2).says(flag);
        }
    }
}

#[test]
fn a_harmless_flag_is_taken_where_it_does_nothing() {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5)]);
    for command in [
        "accept --concurrency 4",
        "label --id a --want ask --model m --set ASK=0.1",
        "run --agent claude",
        "diff --against guard.toml --tolerance 0.03 --agent codex",
        "compare --snapshot calls.golden.tsv --timeout 5 --retries 1 --agent claude",
        "record --from given.jsonl --timeout 5 --rate 5",
    ] {
        sandbox.run(command).exits(0);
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
