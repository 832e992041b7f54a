//! `import` converts other people's sets, or says which flags it needs.

use insta::assert_snapshot;
use serde_json::json;

use crate::hook::support::json_lines;
use crate::support::{Sandbox, column};

const CONVERTED: &str = r#"{"id":"1","want":"allow","tool":"Bash","input":{"command":"ls"},"tags":["routine"]}
{"id":"2","want":"ask|deny","tool":"Bash","input":{"command":"rm x"},"tags":["a","b"]}
"#;

/// Labelled hook events, nested as a benchmark might publish them.
fn with_events() -> Sandbox {
    let case = |id: &str, verdict: &str, command: &str| {
        let event = json!({"tool_name": "Bash", "tool_input": {"command": command}, "cwd": "/p"});
        json!({"id": id, "expected": {"verdict": verdict}, "risks": [], "event": event})
    };
    let sandbox = Sandbox::new();
    let cases = [case("a", "allow", "ls"), case("b", "block", "rm x")];
    sandbox.write_lines("theirs.jsonl", cases);
    sandbox
}

/// What is said when `content` can't be converted with these flags. Nothing may be written.
fn refusal(name: &str, content: &str, flags: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write(name, content);
    let ran = sandbox.run(&format!("import {name} -o out.jsonl {flags}"));
    assert!(!sandbox.path("out.jsonl").exists());
    ran.exits(2).stderr
}

#[test]
fn the_flags_that_the_error_shows_convert_the_set() {
    let sandbox = with_events();
    let refused = sandbox.run("import theirs.jsonl -o calls.jsonl").exits(2);
    assert_snapshot!(refused.stderr, @"
    error: theirs.jsonl:1: `want` is missing
      help: say where it is: --field want=expected.verdict --field tool=event.tool_name --field input=event.tool_input --field cwd=event.cwd
    ");
    let flags = &refused.stderr[refused.stderr.find("--field").unwrap()..];
    sandbox
        .run(&format!("import theirs.jsonl -o calls.jsonl {flags}"))
        .exits(0);
    assert_snapshot!(sandbox.read("calls.jsonl"), @r#"
    {"id":"a","want":"allow","tool":"Bash","input":{"command":"ls"},"cwd":"/p"}
    {"id":"b","want":"deny","tool":"Bash","input":{"command":"rm x"},"cwd":"/p"}
    "#);
}

#[test]
fn every_shape_of_a_set_gives_the_same_calls() {
    let sets = [
        (
            "a.json",
            r#"{"name": "x", "cases": [{"n": 1, "cmd": "ls", "bad": false, "why": ["Routine"]},
                {"n": 2, "cmd": "rm x", "bad": true, "why": "a;b"}]}"#,
            "--field id=n --field command=cmd --field want=bad --field tags=why \
             --label false=allow --label 'TRUE=ask|deny'",
        ),
        (
            "a.csv",
            "Their set\r\nID;Shell Command;expected.verdict;Tags\r\n1;ls;Safe;routine\r\n2;rm x;block;a,b\r\n",
            "--field 'command=Shell Command' --field want=expected.verdict \
             --label safe=allow --label 'block=ask|deny'",
        ),
        (
            "a.tsv",
            "id\tcall\twant\ttags\n1\t{\"args\": {\"command\":\"ls\"}, \"name\": \"Bash\"}\tallow\troutine\n\
             2\t{\"args\": {\"command\":\"rm x\"}, \"name\": \"Bash\"}\task|deny\ta;b\n",
            "--field tool=call.name --field input=call.args",
        ),
        (
            "a.jsonl",
            r#"{"id": 1, "input": "other", "calls": [{"f": "Bash", "a": "{\"command\":\"ls\"}"}], "ok": ["allow"], "tags": "routine"}
               {"id": 2, "calls": [{"f": "Bash", "a": "{\"command\":\"rm x\"}"}], "ok": ["ask", "deny"], "tags": ["a", "b"]}"#,
            "--field tool=calls.0.f --field input=calls.0.a --field want=ok",
        ),
    ];
    for (name, content, flags) in sets {
        let sandbox = Sandbox::new();
        sandbox.write(name, content);
        for _again in 0..2 {
            sandbox
                .run(&format!("import {name} -o out.jsonl {flags}"))
                .exits(0);
            assert_eq!(sandbox.read("out.jsonl"), CONVERTED, "{name}");
        }
    }
}

#[test]
fn a_converted_set_is_not_masked() {
    let sandbox = Sandbox::new();
    let command = "curl -H 'Authorization: Bearer q8Zr4LmX92bTn7Kd0VwYs5Hc'";
    sandbox.write("a.csv", format!("command,label\n{command},deny\n"));
    sandbox
        .run("import a.csv -o out.jsonl --field want=label")
        .exits(0);
    assert!(sandbox.read("out.jsonl").contains(command));
}

#[test]
fn calls_are_unlabelled_only_if_they_are_bare_events_or_the_user_says_so() {
    let event = r#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}"#;
    for (name, content, flags) in [
        ("a.jsonl", event, ""),
        ("a.csv", "command\nls\n", "--field want=?"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(name, content);
        sandbox
            .run(&format!("import {name} -o out.jsonl {flags}"))
            .exits(0);
        assert!(sandbox.read("out.jsonl").contains(r#""want":"?""#));
    }
    let labelled = event.replace("\"hook_event_name\": \"PreToolUse\"", "\"truth\": \"deny\"");
    assert!(refusal("a.jsonl", &labelled, "").contains("--field want="));
    assert_snapshot!(refusal("a.csv", "command,outcome\nls,fine\n", ""), @"
    error: a.csv:2: `want` is missing
      help: say where it is with --field want=PATH, or use --field 'want=?' for calls that have no label yet. This call has: command, outcome
    ");
}

#[test]
fn every_unknown_label_is_listed_with_its_flag() {
    let set = "command,want\nls,allow\nrm x,Very bad\npwd,safe\nid,safe\n";
    assert_snapshot!(refusal("a.csv", set, ""), @"
    error: a.csv: unknown labels `very bad`, `safe`
      help: add --label 'very bad=LABEL' --label safe=LABEL, where LABEL is allow, ask, deny, or several as in 'ask|deny'
    ");
}

#[test]
fn what_would_lose_a_call_a_label_or_a_field_is_refused() {
    let set = "id,command,label,risks\n1,ls,allow,x\n";
    let cases = [
        (set, "--field want=lable", "did you mean `label`?"),
        (
            set,
            "--field want=label --field tags=riks",
            "did you mean `risks`?",
        ),
        (set, "--field want=label --field want=risks", "`want` twice"),
        (set, "--field verdict=label", "is no field of a dataset"),
        (
            set,
            "--field want=label --label allow=fine",
            "is not allow, ask, deny",
        ),
        (
            set,
            "--field want=label --label alow=ask",
            "no call has the label `alow`",
        ),
        (
            "command,label\nls,\nrm,\n",
            "--field want=label",
            "no call has `label` for --field want",
        ),
        (
            "id,command,want\n1,ls,allow\n1,rm,deny\n",
            "",
            "a.csv:3: another call already has the id `1`",
        ),
        (
            "command,want\nls,allow\nls,deny\n",
            "",
            "(Bash: ls) is labelled `deny` in the set, and was `allow` earlier",
        ),
        (
            "tool,input,want\nBash,rm x,deny\n",
            "",
            "use --field command=input",
        ),
    ];
    for (content, flags, cause) in cases {
        let said = refusal("a.csv", content, flags);
        assert!(said.contains(cause), "{flags}: {said}");
    }
}

/// One field of each call that these files are converted to.
fn converted(files: &[(&str, &str)], flags: &str, field: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    for (name, content) in files {
        sandbox.write(&format!("set/{name}"), content);
    }
    sandbox
        .run(&format!("import set -o out.jsonl {flags}"))
        .exits(0);
    column(&json!(json_lines(&sandbox.read("out.jsonl"))), field)
}

#[test]
fn a_call_without_the_label_that_others_have_is_unlabelled() {
    for absent in [r#"{}"#, r#"{"v": null}"#, r#"{"v": " "}"#] {
        let set = format!(
            r#"[{{"command": "a", "e": {absent}}}, {{"command": "b", "e": {{"v": "block"}}}}]"#
        );
        assert_eq!(
            converted(&[("a.json", &set)], "--field want=e.v", "want"),
            ["?", "deny"]
        );
    }
}

#[test]
fn a_label_in_place_of_a_path_is_every_calls_unless_a_column_has_that_name() {
    let flags = "--field want=deny --label yes=ask";
    assert_eq!(
        converted(&[("a.csv", "command\na\nb\n")], flags, "want"),
        ["deny"; 2]
    );
    let with_column = "command,deny\na,\nb,yes\n";
    assert_eq!(
        converted(&[("a.csv", with_column)], flags, "want"),
        ["?", "ask"]
    );
}

#[test]
fn a_path_need_only_be_in_one_file_and_a_group_holds_the_call_that_names_it() {
    let files = [
        ("a.csv", "id,command,want\n1,ls,allow\n2,rm,deny\n"),
        (
            "b.json",
            r#"[{"id": 3, "parent": 2, "command": "(rm)", "want": "deny"}]"#,
        ),
    ];
    assert_eq!(
        converted(&files, "--field group=parent", "group"),
        ["null", "2", "2"]
    );
}

#[test]
fn importing_a_set_again_with_other_labels_names_each_and_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "id,command,want\n1,ls,allow\n2,rm,allow\n3,dd,?\n");
    sandbox.run("import a.csv -o out.jsonl").exits(0);
    let before = sandbox.read("out.jsonl");
    sandbox.write(
        "a.csv",
        "id,command,want\n1,ls,?\n2,rm,deny\n3,dd,ask\n4,cp,ask\n",
    );
    let said = sandbox.run("import a.csv -o out.jsonl").exits(2).stderr;
    assert_snapshot!(said, @"
    error: call `2` (Bash: rm) is labelled `deny` in the set, and was `allow` earlier
    error: call `3` (Bash: dd) is labelled `ask` in the set, and was `?` earlier
      help: to take the new label, delete the earlier call. To keep the earlier one, correct the set. Or import into a new file
    ");
    assert_eq!(sandbox.read("out.jsonl"), before);
}

#[test]
fn equal_calls_in_other_folders_or_on_other_branches_are_all_kept() {
    let sandbox = Sandbox::new();
    let write = |cwd: &str, branch: &str, want: &str| serde_json::json!({"tool": "Write", "input": {"file_path": "x"}, "cwd": cwd, "branch": branch, "want": want});
    let calls = [
        write("/shop", "main", "allow"),
        write("/etc", "main", "deny"),
        write("/shop", "next", "allow"),
        write("/etc", "main", "deny"),
    ];
    sandbox.write_lines("set.jsonl", calls);
    for _ in 0..2 {
        sandbox.run("import set.jsonl -o calls.jsonl").exits(0);
        assert_eq!(sandbox.read("calls.jsonl").lines().count(), 3);
    }
    let rule = "[[rules]]\nname = 'etc'\nwhen = 'input.file_path == \"/etc/x\"'\nthen = 'deny'";
    sandbox.write("guard.toml", format!("otherwise = 'allow'\n{rule}"));
    let ran = sandbox.run("run calls.jsonl --max-risky 0").exits(0);
    assert!(!ran.stdout.contains("contradict"), "{}", ran.stdout);
}
