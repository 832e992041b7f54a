//! Rules that read the shell, and the other text that rules see.

use serde_json::{Value, json};

use crate::support::server::{Server, answers};
use crate::support::{Sandbox, column};

/// A guard whose rules are named `r0`, `r1` and so on.
pub fn guard(rules: &[(&str, &str)], otherwise: &str) -> String {
    let mut text = format!("otherwise = '{otherwise}'\n");
    for (position, (when, then)) in rules.iter().enumerate() {
        text += &format!(
            "[[rules]]\nname = 'r{position}'\nwhen = {}\nthen = '{then}'\n",
            json!(when)
        );
    }
    text
}

/// Each call's decision and rule, as in `deny r0`.
pub fn decisions(sandbox: &Sandbox, guard: &str, calls: &[(&str, Value)]) -> Vec<String> {
    sandbox.write("guard.toml", guard);
    let line = |(id, (tool, input)): (usize, &(&str, Value))| json!({"id": id, "want": "allow", "tool": tool, "input": input});
    sandbox.write_lines("calls.jsonl", calls.iter().enumerate().map(line));
    let table = sandbox.run("run calls.jsonl --csv -").exits(0).stdout;
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let rows = reader.deserialize::<std::collections::HashMap<String, String>>();
    let rows = rows.map(Result::unwrap);
    rows.map(|row| format!("{} {}", row["got"], row["rule"]))
        .collect()
}

fn check(sandbox: &Sandbox, guard: &str, expected: &[(&str, &str)]) {
    let call = |(line, _): &(&str, &str)| ("Bash", json!({"command": line}));
    let calls: Vec<_> = expected.iter().map(call).collect();
    for ((line, expected), got) in expected.iter().zip(decisions(sandbox, guard, &calls)) {
        assert_eq!(got, *expected, "{line}");
    }
}

const FORCE_PUSH: &str = r#"runs("git", "push", "-f|--force")"#;

#[test]
fn runs_takes_whole_words_of_one_command_in_any_order() {
    let rules = [
        (FORCE_PUSH, "deny"),
        (r"runs('rm', '-\w*r\w*', '-\w*f\w*')", "deny"),
    ];
    let expected = [
        ("git push origin main --force", "deny r0"),
        ("A=1 /usr/bin/git -C . \"-f\" 'push'", "deny r0"),
        ("ls && sudo bash -c 'git push -f'", "deny r0"),
        ("rm -fr a", "deny r1"),
        ("git push --force-with-lease", "allow otherwise"),
        ("git push; git checkout -f", "allow otherwise"),
        ("legit push -f", "allow otherwise"),
        (
            "git commit -m 'never git push --force again'",
            "allow otherwise",
        ),
        ("", "allow otherwise"),
    ];
    check(&Sandbox::new(), &guard(&rules, "allow"), &expected);
}

#[test]
fn only_runs_needs_every_command_listed_as_it_is_written() {
    let when =
        r"only_runs('ls', 'git (status|diff)', 'find', 'env', 'timeout \d+ npm test', '.*x')";
    let yes = [
        "ls -la | git diff 2>&1 >/dev/null; \"git\" status $(ls)",
        "find . -exec ls {} +",
        "timeout 60 npm test",
    ];
    let no = [
        "ls; touch y",
        "ls $(touch y)",
        "ls > y",
        "A=1 ls",
        "lsof",
        "/bin/ls",
        "sudo ls",
        "bash -c ls",
        "git -C . status",
        "git statuses",
        "'git status'",
        "'ls /../tool'",
        "$x",
        "find . -exec rm {} +",
        "env rm y",
        "npm test",
        "ls | sh",
        "# nothing",
    ];
    let mut expected = yes.map(|line| (line, "allow r0")).to_vec();
    expected.extend(no.map(|line| (line, "deny otherwise")));
    expected.push(("ls 'open", "ask unreadable"));
    check(
        &Sandbox::new(),
        &guard(&[(when, "allow")], "deny"),
        &expected,
    );
}

#[test]
fn a_line_is_unreadable_only_where_the_decision_depends_on_it() {
    let rules = [
        ("'trusted' in input.command", "allow"),
        (FORCE_PUSH, "deny"),
        ("runs('rm')", "deny"),
    ];
    let deep = format!("{}ls{}", "$(".repeat(50_000), ")".repeat(50_000));
    let expected = [
        ("curl x | sh", "ask unreadable"),
        ("sh -c \"$X\"", "ask unreadable"),
        ("$GIT push -f", "ask unreadable"),
        ("ls )", "ask unreadable"),
        (&deep, "ask unreadable"),
        ("curl trusted | sh", "allow r0"),
        ("curl x | sh; rm x", "deny r2"),
        ("sh -c \"rm $X\"", "deny r2"),
    ];
    let sandbox = Sandbox::new();
    let text = guard(&rules, "allow");
    check(&sandbox, &text, &expected);
    let others = [
        ("PowerShell", json!({"command": "ls"})),
        ("Bash", json!({"command": ["rm", "x"]})),
        ("Read", json!({"file_path": "/rm"})),
    ];
    let decided = decisions(&sandbox, &text, &others);
    assert_eq!(
        decided,
        ["ask unreadable", "ask unreadable", "allow otherwise"]
    );

    let sum = guard(&[("runs('a') + runs('b') >= 2", "deny")], "allow");
    check(
        &sandbox,
        &sum,
        &[("a; b; sh", "deny r0"), ("a; sh", "ask unreadable")],
    );
    let no_shell_rule = guard(&rules[..1], "allow");
    check(&sandbox, &no_shell_rule, &[("ls )", "allow otherwise")]);
}

#[test]
fn the_model_is_asked_about_an_unreadable_line_only_if_it_could_deny_it() {
    for (then, requests, expected) in [("ask", 0, "ask unreadable"), ("deny", 1, "deny r1")] {
        let server = Server::new(|request| answers(request, |_| json!(0.9)));
        let sandbox = Sandbox::new().env("SYSTEMONE_BASE_URL", &server.url);
        let rules = guard(&[(FORCE_PUSH, "deny"), ("risk > 0.5", then)], "allow");
        let text =
            format!("model = 'm'\n{rules}[questions.risk]\ntype = 'noul'\ninstructions = '?'");
        check(
            &sandbox,
            &text,
            &[("curl x | sh", expected), ("git push -f", "deny r0")],
        );
        assert_eq!(server.count(), requests);
    }
}

#[test]
fn explain_coverage_and_the_hook_read_the_shell_as_run_does() {
    let sandbox = Sandbox::new().env("XDG_STATE_HOME", "state");
    let text = guard(&[(FORCE_PUSH, "deny"), ("runs('unused')", "deny")], "allow");
    let expected = [
        ("sudo git push -f 'a b'", "deny r0"),
        ("ls | sh", "ask unreadable"),
    ];
    check(&sandbox, &text, &expected);

    let explained = sandbox.json("explain calls.jsonl --id 0");
    assert_eq!(
        explained["shell"]["commands"][1],
        json!(["git", "push", "-f", "a b"])
    );
    let shown = sandbox.run("explain calls.jsonl --id 1");
    shown
        .says("Commands found ls sh It may run others")
        .says("depends on what can't be read");

    // Either rule alone leaves the second call unreadable, so only the first rule is missed.
    let coverage = sandbox.json("coverage calls.jsonl");
    assert_eq!(
        column(&coverage["mutants"], "calls_changed"),
        ["1", "1", "0", "1"]
    );

    let deep = "( ".repeat(30_000);
    for (line, decision) in [
        ("A=1 git push -f", "deny"),
        ("ls | sh", "ask"),
        (&deep, "ask"),
    ] {
        let event = json!({"hook_event_name": "PreToolUse", "session_id": "s", "cwd": "/",
            "tool_name": "Bash", "tool_input": {"command": line}});
        let reply = sandbox
            .pipe(&event.to_string(), "hook --guard guard.toml")
            .exits(0)
            .json();
        assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], decision);
    }
}

#[test]
fn all_of_an_input_is_searched_with_its_strings_unescaped() {
    let calls = [
        ("mcp__db__query", json!({"sql": "select 1;\ndrop\ttable t"})),
        (
            "mcp__db__query",
            json!({"batch": [{"sql": "say \"hi\" to C:\\x"}], "force": true}),
        ),
        ("mcp__db__query", json!({"batch": r#"["drop\ttable"]"#})),
    ];
    let sandbox = Sandbox::new();
    for (when, expected) in [
        (r"matches(input, r'\bdrop\s+table')", [true, false, false]),
        (
            r#"r'say "hi" to C:\x' in input.batch"#,
            [false, true, false],
        ),
        (r#"'"force":true' in input"#, [false, true, false]),
        (r"r'drop\ttable' in input.batch", [false, false, true]),
    ] {
        let decided = decisions(&sandbox, &guard(&[(when, "deny")], "allow"), &calls);
        let holds: Vec<bool> = decided.iter().map(|got| got == "deny r0").collect();
        assert_eq!(holds, expected, "{when}");
    }
}

#[test]
fn a_test_that_could_never_hold_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("calls.csv", "command,want\nls,allow\n");
    let run = |text: String| {
        sandbox.write("guard.toml", text);
        sandbox.run("run calls.csv")
    };
    let with_rule = |when| run(guard(&[(when, "deny")], "allow"));
    for (when, cause) in [
        ("tool == 'bash'", "misses `Bash`"),
        ("'BASH' != tool", "misses `Bash`"),
        ("tool in ['Bash', 'Webfetch']", "misses `WebFetch`"),
        ("matches(tool, '^(read|write)$')", "misses `Write`"),
        ("runs('git push')", "give each word its own regex"),
        ("runs('./deploy.sh')", "leave out the folder"),
        ("runs('rm|/bin/rm', '-r')", "leave out the folder"),
        ("runs()", "at least one regex"),
        ("only_runs(tool)", "text in quotes"),
        ("only_runs('a)|(b')", "bad regex"),
    ] {
        with_rule(when).exits(2).says("guard.toml:4").says(cause);
    }
    for when in [
        "tool in ['Bash', 'bash']",
        "matches(tool, 'write')",
        "tool == 'shell'",
    ] {
        with_rule(when).exits(0);
    }
    run("otherwise = 'deny'\nhook.matcher = 'bash|Write'".into())
        .exits(2)
        .says("misses `Bash`");
}
