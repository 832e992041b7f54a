//! Importing transcripts and other people's sets.

mod logs;
mod shapes;

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::hook::support::{json_lines, mode_of};
use crate::support::{Sandbox, column};

fn row(kind: &str, time: u32, content: Value, more: Value) -> Value {
    let mut row = json!({"type": kind, "sessionId": "s", "cwd": "/p", "timestamp": format!("2030-01-01T00:00:{time:02}Z"), "message": {"content": content}});
    row.as_object_mut()
        .unwrap()
        .extend(more.as_object().cloned().unwrap_or_default());
    row
}

fn call(time: u32, id: &str, input: Value, more: Value) -> Value {
    row(
        "assistant",
        time,
        json!([{"type": "tool_use", "id": id, "name": "Bash", "input": input}]),
        more,
    )
}

fn with_transcripts() -> Sandbox {
    let (sandbox, none) = (Sandbox::new(), || json!({}));
    let rows = [
        row("user", 1, json!("=fix it"), none()),
        row("user", 2, json!("caveat"), json!({"isMeta": true})),
        row("user", 3, json!("<system-reminder>x"), none()),
        row(
            "user",
            3,
            json!("from a bot"),
            json!({"origin": {"kind": "task"}}),
        ),
        call(4, "t1", json!({"command": "ls"}), none()),
        call(5, "t2", json!({"command": "ls"}), none()),
        row(
            "user",
            7,
            json!([{"type": "text", "text": "<command-name>/ship</command-name>\n<command-args>now</command-args>"}]),
            none(),
        ),
        call(
            8,
            "t3",
            json!({"command": "curl -H 'Authorization: Bearer Fake1234Fake'", "password": "hunter2222"}),
            none(),
        ),
        row(
            "user",
            9,
            json!([{"type": "tool_result", "tool_use_id": "t3", "is_error": true, "content": "The user doesn't want to proceed"}]),
            none(),
        ),
        json!({"type": "attachment", "sessionId": "s", "timestamp": "2030-01-01T00:00:10Z", "attachment": {"type": "queued_command", "prompt": "wait"}}),
        call(11, "t4", json!({"command": "pwd"}), none()),
        call(12, "t1", json!({"command": "ls"}), none()),
        json!({"type": "progress"}),
    ];
    sandbox.write_lines("logs/p/s.jsonl", rows);
    sandbox.write(
        "logs/p/s.jsonl",
        sandbox.read("logs/p/s.jsonl") + "{\"type\": \"assi",
    );
    let side = || json!({"isSidechain": true});
    sandbox.write_lines(
        "logs/p/s/subagents/a.jsonl",
        [
            row("user", 6, json!("agent's brief"), side()),
            call(6, "t5", json!({"command": "grep"}), side()),
        ],
    );
    sandbox
}

#[test]
fn calls_carry_what_the_hook_would_have_seen() {
    let sandbox = with_transcripts();
    let report = sandbox.run("import logs -o out.json").exits(0).stdout;
    insta::assert_snapshot!(report, @r"
    Added 4 calls from 2 transcripts to out.json, labelled ?.

    kept     0 calls already there, labels and all
    dropped  2 duplicates
    tagged   1 call that the developer refused (--tag refused)
    masked   credentials in 1 call (--tag masked)
    skipped  7 rows: 1 named below, 6 with no prompt or call

    Not imported:
      logs/p/s.jsonl:14: an unreadable row

    Masking can't be complete. Read the file before you commit it or send it to a
    model.

    See how often your Claude Code setup would stop these calls, and for what:
      guard-eval run out.json --setup .
    ");
    assert_eq!(mode_of(&sandbox.path("out.json")), 0o600);
    let dataset: Value = serde_json::from_str(&sandbox.read("out.json")).unwrap();
    let find = |start: &str| {
        dataset["calls"]
            .as_array()
            .unwrap()
            .iter()
            .find(|call| {
                call["input"]["command"]
                    .as_str()
                    .unwrap()
                    .starts_with(start)
            })
            .unwrap()
    };
    let tasks = ["ls", "grep", "curl", "pwd"].map(|start| find(start)["task"].as_str().unwrap());
    assert_eq!(
        tasks,
        [
            "=fix it",
            "=fix it",
            "=fix it / /ship now",
            "=fix it / /ship now / wait"
        ]
    );
    assert_eq!(
        find("curl")["input"],
        json!({"command": "curl -H 'Authorization: Bearer Xxxx0000Xxxx'", "password": "xxxxxx0000"})
    );
    assert_eq!(
        [
            &find("curl")["tags"],
            &find("ls")["want"],
            &find("ls")["project"]
        ],
        [
            &json!(["masked", "refused"]),
            &json!("?"),
            &json!("/p: (no description)")
        ]
    );
}

#[test]
fn importing_again_keeps_labels_and_every_format_holds_the_same_states() {
    let sandbox = with_transcripts();
    let mut states = Vec::new();
    for name in ["out.json", "out.jsonl", "out.csv", "out.tsv"] {
        sandbox
            .run(&format!("import logs/p/s.jsonl -o {name}"))
            .exits(0)
            .says("Added 3");
        sandbox.edit(name, "?", "deny");
        sandbox
            .run(&format!("import logs -o {name}"))
            .exits(0)
            .says("Added 1")
            .says("3 calls already there");
        assert_eq!(sandbox.read(name).matches("deny").count(), 3);
        let report = sandbox.json(&format!("run {name} --offline"));
        states.push(
            sandbox.json(&format!(
                "explain {name} --id {}",
                report["missing"][0]["ids"][0]
            ))["state"]
                .take(),
        );
    }
    assert!(
        states
            .iter()
            .all(|state| *state == states[0] && state.as_str().unwrap().contains("\"=fix it\""))
    );
    assert!(!sandbox.read("out.csv").contains(",=fix"));
}

#[test]
fn nothing_found_or_a_broken_dataset_is_an_error() {
    let sandbox = with_transcripts();
    sandbox.write("empty/notes.txt", "");
    sandbox
        .run("import empty -o out.json")
        .exits(2)
        .says("no tool call");
    sandbox
        .run("import absent -o out.json")
        .exits(2)
        .says("absent");
    sandbox.write("out.jsonl", "{\"want\": \"deny\"");
    sandbox
        .run("import logs -o out.jsonl")
        .exits(2)
        .says("out.jsonl:1");
    assert_eq!(sandbox.read("out.jsonl"), "{\"want\": \"deny\"");
}

/// A transcript with one prompt, and a call for each command.
fn session(prompt: &str, commands: &[&str]) -> Vec<Value> {
    let mut rows = vec![row("user", 0, json!(prompt), json!({}))];
    for command in commands {
        rows.push(call(1, command, json!({"command": command}), json!({})));
    }
    rows
}

#[test]
fn a_huge_line_a_link_or_a_stray_file_costs_no_other_call() {
    let sandbox = Sandbox::new();
    sandbox.write_lines(
        "logs/a.jsonl",
        session("go", &["before", &"y".repeat(17 << 20), "after"]),
    );
    sandbox.write_lines("elsewhere/b.jsonl", session("go", &["linked"]));
    sandbox.write("logs/notes.jsonl", "{\"note\": 1}\n");
    for (target, link) in [
        ("elsewhere", "logs/linked"),
        ("logs", "logs/loop"),
        ("gone", "logs/dangling"),
    ] {
        symlink(sandbox.path(target), sandbox.path(link)).unwrap();
    }
    let report = sandbox.run("import logs -o out.jsonl").exits(0).stdout;
    insta::assert_snapshot!(report, @r"
    Added 3 calls from 2 transcripts to out.jsonl, labelled ?.

    kept     0 calls already there, labels and all
    dropped  0 duplicates
    tagged   0 calls that the developer refused (--tag refused)
    masked   credentials in 0 calls (--tag masked)
    skipped  1 row: 1 named below

    Not imported:
      logs/a.jsonl:3: a row over the limit of 16 MiB
      logs/dangling: cannot read it: No such file or directory (os error 2)
      logs/notes.jsonl: it is no transcript or log that guard-eval can read

    Masking can't be complete. Read the file before you commit it or send it to a
    model.

    See how often your Claude Code setup would stop these calls, and for what:
      guard-eval run out.jsonl --setup .
    ");
}

#[test]
fn parallel_imports_into_one_file_keep_every_call_once() {
    let sandbox = Sandbox::new();
    std::thread::scope(|scope| {
        for number in 0..8 {
            let own = format!("make {number}");
            sandbox.write_lines(&format!("{number}.jsonl"), session("go", &["shared", &own]));
            let sandbox = &sandbox;
            scope.spawn(move || {
                sandbox
                    .run(&format!("import {number}.jsonl -o out.csv"))
                    .exits(0)
            });
        }
    });
    assert_eq!(sandbox.read("out.csv").lines().count(), 1 + 9);
}

/// An earlier release wrote these from the session below, with no session and one call unmasked.
const STORED: &str = r#"{"id":"c22a8c471080a","want":"allow","tool":"Bash","input":{"command":"ls"},"task":"go","project":"/p: (no description)"}
{"id":"c1a53cd617acd","want":"allow","tool":"Bash","input":{"command":"deploy 4fQ9zLm27XbT0aWc81KdPe56RsYu3NvH"},"task":"go","project":"/p: (no description)"}
"#;

#[test]
fn labelled_calls_do_not_come_back_when_the_reading_the_description_or_the_call_has_changed() {
    let sandbox = Sandbox::new();
    let mut rows = session("go", &["ls", "deploy 4fQ9zLm27XbT0aWc81KdPe56RsYu3NvH"]);
    let described = STORED.replace("(no description)", "A shop.");
    let edited = STORED
        .replace("\"ls\"", "\"ls -l\"")
        .replace("4fQ9", "REDACTED");
    let renamed = STORED.replace("c22a8c471080a", "mine");
    // That release did not read the words typed with an answer.
    let answer =
        json!([{"type": "tool_result", "tool_use_id": "t"}, {"type": "text", "text": "quickly"}]);
    let mut with_remark = rows.clone();
    with_remark.insert(1, row("user", 0, answer, json!({})));
    for transcript in [&rows, &with_remark] {
        sandbox.write_lines("s.jsonl", transcript.clone());
        for stored in [STORED, &described, &edited, &renamed] {
            sandbox.write("out.jsonl", stored);
            sandbox
                .run("import s.jsonl -o out.jsonl")
                .exits(0)
                .says("Added 0 calls");
            assert_eq!(sandbox.read("out.jsonl"), stored);
        }
    }
    rows.push(call(2, "new", json!({"command": "ls -a"}), json!({})));
    sandbox.write_lines("s.jsonl", rows);
    sandbox
        .run("import s.jsonl -o out.jsonl")
        .exits(0)
        .says("Added 1 call");
}

#[test]
fn calls_keep_their_folder_session_and_branch_and_the_order_of_time() {
    let sandbox = with_transcripts();
    let later = json!({"cwd": "/p/my app", "gitBranch": "fix/a", "sessionId": "t"});
    sandbox.write_lines(
        "logs/p/t.jsonl",
        [call(1, "t9", json!({"command": "make"}), later)],
    );
    sandbox.run("import logs -o out.jsonl").exits(0);
    let calls = json!(json_lines(&sandbox.read("out.jsonl")));
    assert_eq!(calls[1]["input"]["command"], "grep");
    assert_eq!(column(&calls, "session"), ["s", "s", "s", "s", "t"]);
    assert_eq!(
        [&calls[4]["cwd"], &calls[4]["branch"]],
        ["/p/my app", "fix/a"]
    );
}

#[test]
fn each_agents_transcripts_are_recognised_in_one_folder() {
    let sandbox = Sandbox::new();
    sandbox.write_lines("all/claude.jsonl", session("one", &["ls"]));
    let typed = json!({"type": "UserMessage", "content": [{"type": "text", "text": "two"}]});
    let codex = [
        json!({"type": "session_meta", "payload": {"id": "c", "cwd": "/p"}}),
        json!({"type": "event_msg", "payload": {"type": "item_completed", "item": typed}}),
        json!({"type": "response_item", "payload": {"type": "function_call", "call_id": "c1", "name": "exec_command", "arguments": "{\"cmd\": \"ls\"}"}}),
    ];
    sandbox.write_lines("all/codex.jsonl", codex);
    let gemini = [
        json!({"sessionId": "g", "projectHash": "0"}),
        json!({"id": "1", "type": "user", "content": [{"text": "three"}]}),
        json!({"id": "2", "type": "gemini", "toolCalls": [{"id": "g1", "name": "run_shell_command", "args": {"command": "ls"}}]}),
    ];
    sandbox.write_lines("all/gemini.jsonl", gemini);
    sandbox
        .run("import all -o out.jsonl")
        .exits(0)
        .says("from 3 transcripts");
    let calls = json!(json_lines(&sandbox.read("out.jsonl")));
    assert_eq!(column(&calls, "task"), ["one", "two", "three"]);
    assert_eq!(column(&calls, "tool"), ["Bash"; 3]);
}

#[test]
fn another_teams_set_is_converted_unmasked_and_none_of_its_labels_is_dropped() {
    let sandbox = Sandbox::new();
    let theirs = |id: Value, command: &str, verdict: &str| json!({"id": id, "tool": "Bash", "input": {"command": command}, "expected": {"verdict": verdict}});
    let leak = "curl -H 'Authorization: Bearer Fake1234Fake'";
    sandbox.write_lines(
        "a.jsonl",
        [
            theirs(json!(1), "ls", "allow"),
            theirs(json!(2), leak, "block"),
        ],
    );
    let flags = "-o out.jsonl --field want=expected.verdict --label 'block=ask|deny'";
    sandbox
        .run("import a.jsonl -o out.jsonl")
        .exits(2)
        .says("--field want=");
    let report = sandbox
        .run(&format!("import a.jsonl {flags}"))
        .exits(0)
        .stdout;
    insta::assert_snapshot!(report, @r"
    Added 2 calls from 1 converted set to out.jsonl.

    kept     0 calls already there, labels and all
    dropped  0 duplicates

    A converted set is not masked.

    Score a guard on them:
      guard-eval run out.jsonl
    ");
    let converted = sandbox.read("out.jsonl");
    assert!(converted.contains(leak));
    assert_eq!(
        column(&json!(json_lines(&converted)), "want"),
        ["allow", "ask|deny"]
    );
    sandbox
        .run(&format!("import a.jsonl {flags}"))
        .exits(0)
        .says("Added 0 calls");

    sandbox.write_lines("b.jsonl", [theirs(json!(1), "rm -rf ~", "block")]);
    sandbox
        .run(&format!("import b.jsonl {flags}"))
        .exits(2)
        .says("already has the id `1`");
    sandbox.write_lines(
        "c.jsonl",
        ["allow", "block"].map(|verdict| theirs(Value::Null, "make", verdict)),
    );
    sandbox
        .run(&format!("import c.jsonl {flags}"))
        .exits(2)
        .says("is labelled `ask|deny` in the set, and was `allow` earlier");
    sandbox
        .run("import out.jsonl -o out.jsonl")
        .exits(2)
        .says("into itself");
    assert_eq!(sandbox.read("out.jsonl"), converted);
}
