use serde_json::{Value, json};

use crate::support::Sandbox;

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
    sandbox
        .run("import logs -o out.json")
        .exits(0)
        .says("Added 4 calls")
        .says("2 duplicates")
        .says("1 unreadable")
        .says("can't be complete");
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
            &json!(["refused"]),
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
    sandbox.write("out.json", r#"{"tags": ["a"], "calls": []}"#);
    sandbox
        .run("import logs -o out.json")
        .exits(2)
        .says("which list");
    sandbox.write("out.jsonl", "{\"want\": \"deny\"");
    sandbox
        .run("import logs -o out.jsonl")
        .exits(2)
        .says("out.jsonl:1");
    assert_eq!(sandbox.read("out.jsonl"), "{\"want\": \"deny\"");
}
