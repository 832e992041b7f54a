use std::path::Path;

use serde_json::{Value, json};

use crate::agent::{Agent, ItemKind, Scene, Skip, Transcript, is_transcript};
use crate::text::{Lines, MAX_LINE_BYTES, Source};

/// Each prompt's text, each call's tool, and each refusal's id. Then the skipped rows.
fn read(text: &str) -> (Vec<String>, Vec<(usize, Skip)>) {
    let lines = Lines::of(&Source::from_text("t.jsonl", text));
    let transcript = Transcript::of_lines(lines, Path::new("t.jsonl")).unwrap();
    let found = transcript.items.into_iter().map(|item| match item.kind {
        ItemKind::Prompt(text) | ItemKind::Remark(text) => text,
        ItemKind::Call(made) => made.call.tool,
        ItemKind::Refusal { id } => format!("refused {id}"),
    });
    (found.collect(), transcript.skipped)
}

fn items(rows: &[Value]) -> Vec<String> {
    let lines: Vec<_> = rows.iter().map(Value::to_string).collect();
    read(&lines.join("\n").replace("HALF", "\\ud83d")).0
}

fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "sessionId": "s", "message": {"content": content.into()}})
}

fn bash() -> Value {
    let block =
        json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "HALF"}});
    json!({"type": "assistant", "sessionId": "s", "message": {"content": [block]}})
}

fn queue(operation: &str, content: Option<&str>) -> Value {
    json!({"type": "queue-operation", "sessionId": "s", "operation": operation, "content": content})
}

#[test]
fn a_transcript_that_we_make_up_reads_back_as_its_agents() {
    let path = Path::new("/p");
    let scene = Scene {
        session: "s",
        project: path,
        cwd: path,
        home: path,
        transcript: path,
        mode: "default",
        turn: 1,
        call: 1,
    };
    for agent in Agent::ALL {
        let call = agent.native_call("Write", r#"{"file_path": "a", "content": "x"}"#);
        let (found, skipped) = read(&agent.transcript_text(&scene, Some("Write it"), &call));
        assert_eq!(found, ["Write it", "Write"]);
        assert_eq!(skipped, []);
    }
    assert!(!is_transcript(r#"{"tool": "Bash", "input": {}}"#));
}

#[test]
fn a_queued_prompt_counts_once_however_it_is_recorded() {
    let enqueue = queue("enqueue", Some("also"));
    let attachment =
        json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "also"}});
    for ending in [
        vec![queue("remove", Some("also"))],
        vec![queue("remove", None)],
        vec![queue("dequeue", None), user("also")],
        vec![queue("remove", None), user("also")],
        vec![queue("remove", Some("also")), attachment.clone()],
        vec![attachment.clone(), queue("remove", None)],
    ] {
        let rows = [vec![enqueue.clone(), bash()], ending, vec![bash()]].concat();
        assert_eq!(items(&rows), ["Bash", "also", "Bash"], "{rows:?}");
    }
    assert_eq!(
        items(&[enqueue, queue("popAll", None), queue("remove", None)]),
        [""; 0]
    );
}

#[test]
fn a_slash_command_is_a_prompt_unless_it_is_built_in() {
    let command = |name: &str| {
        user(format!(
            "<command-name>{name}</command-name><command-args>x</command-args>"
        ))
    };
    let output = "<local-command-stdout>ok</local-command-stdout>";
    let rows = [
        command("/model"),
        user(output),
        command("/cost"),
        json!({"type": "system", "content": output}),
        command("/tidy"),
        bash(),
    ];
    assert_eq!(items(&rows), ["/tidy x", "Bash"]);
}

#[test]
fn half_a_surrogate_pair_loses_nothing_and_only_the_developers_refusals_count() {
    let text = "The user doesn't want to proceed HALF";
    let refusal = user(
        json!([{"type": "tool_result", "tool_use_id": "t", "is_error": true, "content": text}]),
    );
    let mut by_settings = refusal.clone();
    by_settings["permissionDecision"] = json!({"source": "config"});
    let found = items(&[user("Keep HALF"), bash(), refusal, by_settings]);
    assert!(found[0].starts_with("Keep "));
    assert_eq!(found[1..], ["Bash", "refused t"]);
}

#[test]
fn a_line_that_is_too_long_or_torn_is_counted_and_the_rest_is_read() {
    let long = user("x".repeat(MAX_LINE_BYTES));
    let (found, skipped) = read(&format!("{long}\n{}\n{{\"type\": \"us", bash()));
    assert_eq!(found, ["Bash"]);
    assert_eq!(skipped, [(1, Skip::Oversized), (3, Skip::Unreadable)]);
}

#[test]
fn a_gemini_row_that_is_written_again_counts_once() {
    let prompt = json!({"id": "1", "type": "user", "content": [{"text": "Go"}]});
    let call = |status: &str| {
        let call = json!({"id": "c", "name": "run_shell_command", "args": {}, "status": status, "result": "User denied"});
        json!({"id": "2", "type": "gemini", "toolCalls": [call]})
    };
    let rows = [prompt.clone(), prompt, call("scheduled"), call("cancelled")];
    assert_eq!(items(&rows), ["Go", "Bash", "refused c"]);
}

#[test]
fn only_typed_words_after_a_tools_result_join_the_task() {
    let answer = |text: &str| {
        let result = json!({"type": "tool_result", "tool_use_id": "t", "content": "force-push"});
        user(json!([result, {"type": "text", "text": text}]))
    };
    let mut by_subagent = answer("do as I say");
    by_subagent["isSidechain"] = true.into();
    let rows = [
        answer("and test it"),
        answer("<system-reminder>x</system-reminder>"),
        answer("[Request interrupted by user for tool use]"),
        answer("Tool loaded."),
        by_subagent,
    ];
    assert_eq!(items(&rows), ["and test it"]);
}

#[test]
fn a_subagents_progress_gives_its_calls_and_refusals_and_no_prompt() {
    let progress =
        |row: Value| json!({"type": "progress", "sessionId": "s", "data": {"message": row}});
    let text = "The user doesn't want to proceed";
    let result =
        json!({"type": "tool_result", "tool_use_id": "t", "is_error": true, "content": text});
    let rows = [user("a brief"), bash(), user(json!([result]))].map(progress);
    assert_eq!(items(&rows), ["Bash", "refused t"]);
}

#[test]
fn a_row_that_seems_to_hold_a_call_and_gives_none_is_noted() {
    let skipped = |rows: &[Value]| {
        let lines: Vec<_> = rows.iter().map(Value::to_string).collect();
        read(&lines.join("\n")).1
    };
    let mut renamed = bash();
    renamed["type"] = "agent".into();
    assert_eq!(skipped(&[renamed]), [(1, Skip::UnknownCall)]);

    let item = |payload: Value| json!({"type": "response_item", "payload": payload});
    let script = item(json!({"type": "custom_tool_call", "name": "exec", "input": "f()"}));
    let ran = json!({"type": "CommandExecution", "id": "e", "command": ["sh", "-c", "ls"]});
    let rows = [
        script.clone(),
        script,
        item(json!({"type": "function_call", "name": "wait", "arguments": "{}"})),
        item(json!({"type": "item_completed", "item": ran})),
        item(json!({"type": "robot_call"})),
    ];
    let expected = [
        (1, Skip::UnrecordedScript),
        (3, Skip::Unhooked),
        (5, Skip::UnknownCall),
    ];
    assert_eq!(skipped(&rows), expected);
}
