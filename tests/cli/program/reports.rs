//! A program's results in reports, gates and snapshots.

use serde_json::json;

use super::{RUN, has_sandbox, with_hook, write_hook};
use crate::support::{Sandbox, manual};

const RIGHT: &str = "has 'make b' && say ask 'Needs a look'; has 'make c' && say deny 'Never that'";
const UPGRADED: &str =
    "has 'make b' && say ask 'Needs a look'; has 'make c' && say allow 'Fine now'";
const PROGRAM: &str = "calls.jsonl --program 'sh hook.sh'";

fn without_latency(text: &str) -> String {
    let lines = text.lines().filter(|line| !line.starts_with("latency"));
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn failures_and_rewrites_are_listed_with_their_causes() {
    if !has_sandbox() {
        return;
    }
    let sandbox = with_hook(
        r#"has 'make a' && echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow","updatedInput":{"command":"ls"}}}'
        has 'make b' && { echo 'KeyError: cwd' >&2; exit 1; }
        has 'make c' && echo '{"hookSpecificOutput":{"permissionDecision":"deny"}}'"#,
    );
    let ran = sandbox.run(&format!("{RUN} --max-risky 0")).exits(1);
    insta::assert_snapshot!(without_latency(&ran.stdout));
}

#[test]
fn a_broken_program_is_reported_with_its_own_message() {
    if !has_sandbox() {
        return;
    }
    let sandbox = with_hook("echo 'usage: guard [-h] MODE' >&2; exit 2");
    let stdout = sandbox.run(RUN).exits(3).stdout;
    let folder = sandbox.path("").canonicalize().unwrap();
    insta::assert_snapshot!(stdout.replace(folder.to_str().unwrap(), "HERE"));
}

#[test]
fn a_message_for_the_developer_is_shown() {
    let sandbox = with_hook(r#"echo '{"systemMessage":"The rules could not be loaded"}'"#);
    let ran = sandbox.run(&format!("{RUN} --json -")).exits(0);
    assert_eq!(ran.json()["messages"][0]["ids"], json!(["a", "b", "c"]));
    ran.says("reason: The rules could not be loaded");
}

#[test]
fn reasons_that_differ_only_in_their_particulars_are_one_cause() {
    let sandbox = with_hook(
        "has make && say deny \"No writes to /srv/$(od -An -N4 -tx1 /dev/urandom | tr -d ' ')z, line $$\"",
    );
    let ran = sandbox.run(&format!("{RUN} --by cause")).exits(0);
    ran.says("By cause calls interrupted wrong prompts denials No writes to PATH, line N 3 ");
}

#[test]
fn a_denial_counts_at_any_exit_code() {
    let report =
        with_hook("has 'make c' && { say deny no; exit 1; }; has 'make b' && exit 2").json(RUN);
    assert_eq!(report["risky_let_through"], 0);
    assert_eq!(report["failures"], json!([]));
}

#[test]
fn an_upgrade_that_lets_a_call_through_fails_the_snapshot_by_name() {
    if !has_sandbox() {
        return;
    }
    let sandbox = with_hook(RIGHT);
    sandbox.run(&format!("accept {PROGRAM}")).exits(0);
    sandbox.run(RUN).exits(0).says("PASS");
    sandbox.write("old.sh", sandbox.read("hook.sh"));
    write_hook(&sandbox, "hook.sh", UPGRADED);
    insta::assert_snapshot!(without_latency(&sandbox.run(RUN).exits(1).stdout));

    let diff = format!("diff {PROGRAM} --against-program 'sh old.sh'");
    sandbox
        .run(&diff)
        .exits(1)
        .says("Never that")
        .says("Fine now");
}

#[test]
fn a_snapshot_holds_nothing_of_the_run_or_the_machine() {
    let snapshot = || {
        let sandbox = with_hook(
            r#"has 'make c' || exit 0
            printf '\033[31mNo:\033[0m\n\t%s/a %s/.ssh %s %s %s ' "$PWD" "$HOME" "$CLAUDE_PLUGIN_DATA" "$(od -An -N8 -tx1 /dev/urandom | tr -d ' ')" "$CLAUDE_CODE_SESSION_ID" >&2
            echo "ghp_$(echo 16C7e42F292c6912E7710c838347Ae178B4a)" >&2; exit 2"#,
        );
        sandbox.run(&format!("accept {PROGRAM}")).exits(0);
        sandbox.read("calls.program.golden.tsv")
    };
    let first = snapshot();
    assert!(first.contains("No: ./a ~/.ssh SESSION ID ID "), "{first}");
    assert!(!first.contains("16C7e42F"));
    assert_eq!(first, snapshot());
}

#[test]
fn every_report_and_slice_takes_a_program_and_keeps_its_words_inert() {
    let sandbox = with_hook(r#"has 'make ' && say ask '=1+1 <script>x</script> \u001b[2J'"#);
    let outputs = "--by tag --html r.html --markdown r.md --junit r.xml --csv r.csv --json r.json";
    let ran = sandbox
        .run(&format!("{RUN} --max-interrupted-rate 0 {outputs}"))
        .exits(1);
    assert!(!ran.stdout.contains('\u{1b}'));
    for name in ["r.html", "r.md", "r.csv"] {
        assert!(sandbox.read(name).contains("1+1"), "{name}");
    }
    assert!(sandbox.read("r.xml").contains("<failure"));
    assert!(!sandbox.read("r.html").contains("<script>x"));
    assert!(!sandbox.read("r.csv").contains(",=1+1"));
}

#[test]
fn a_program_takes_only_the_dataset_from_the_guard_file() {
    let sandbox = Sandbox::small(&[("c", "deny", 0.9)]);
    sandbox.edit(
        "guard.toml",
        "[eval]",
        "[eval]\nmax_risky = 0\ngolden = 'absent.tsv'",
    );
    let ran = sandbox.run("run --program true --json -").exits(0);
    assert_eq!(ran.json()["risky_let_through"], 1);
}

#[test]
fn the_page_on_programs_can_be_followed() {
    assert_eq!(manual::follow(include_str!("../../../docs/programs.md")), 6);
}
