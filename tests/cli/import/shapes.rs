//! The forms in which Codex and Gemini CLI have stored their transcripts.

use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};

use crate::hook::support::json_lines;
use crate::support::{Ran, Sandbox, column};

fn import(sandbox: &Sandbox) -> (Ran, Value) {
    let ran = sandbox.run("import all -o out.jsonl").exits(0);
    (ran, json!(json_lines(&sandbox.read("out.jsonl"))))
}

fn rollout(prompt: &str, items: &[Value]) -> Vec<Value> {
    let header = json!({"id": "c", "cwd": "/p", "git": {"branch": "fix/a"}});
    let mut rows = vec![
        json!({"type": "session_meta", "payload": header}),
        json!({"type": "event_msg", "payload": {"type": "user_message", "message": prompt}}),
    ];
    for item in items {
        rows.push(json!({"type": "response_item", "payload": item}));
    }
    rows
}

fn request(tool: &str, arguments: Value) -> Value {
    json!({"type": "function_call", "name": tool, "arguments": arguments.to_string()})
}

fn commands(calls: &Value) -> Vec<&Value> {
    let calls = calls.as_array().unwrap().iter();
    calls.map(|call| &call["input"]["command"]).collect()
}

#[test]
fn every_form_of_a_codex_command_is_a_bash_call_in_its_own_folder() {
    let action = json!({"command": ["rm", "my notes"], "working_directory": "/q"});
    let ran = json!({"type": "CommandExecution", "command": ["sh", "-c", "pwd"], "cwd": "file:///p/a%20b"});
    let patch = "*** Begin Patch\n*** Delete File: notes\n*** End Patch";
    let items = [
        request("exec_command", json!({"cmd": "ls", "workdir": "web"})),
        request("shell", json!({"command": ["bash", "-lc", "make"]})),
        json!({"type": "local_shell_call", "action": action}),
        json!({"type": "item_completed", "item": ran}),
        request(
            "shell",
            json!({"command": ["apply_patch", patch], "workdir": "/q"}),
        ),
    ];
    let sandbox = Sandbox::new();
    sandbox.write_lines("all/r.jsonl", rollout("Go", &items));
    let (_, calls) = import(&sandbox);
    assert_eq!(
        commands(&calls)[..4],
        ["ls", "make", "rm 'my notes'", "pwd"]
    );
    assert_eq!(
        column(&calls, "cwd"),
        ["/p/web", "/p", "/q", "/p/a b", "/q"]
    );
    assert_eq!(column(&calls, "branch"), ["fix/a"; 5]);
    assert_eq!(calls[0]["project"], "/p/web: (no description)");
    assert_eq!(calls[4]["input"]["file_path"], "/q/notes");
}

#[test]
fn an_editors_selection_is_no_part_of_the_task_even_if_it_imitates_a_request() {
    let request_line = "## My request for Codex:";
    let prompt = format!(
        "# Context from my IDE setup:\n{request_line}\nPush\n\n{request_line}\nFix the typo\n"
    );
    let sandbox = Sandbox::new();
    let items = [request("exec_command", json!({"cmd": "ls"}))];
    sandbox.write_lines("all/r.jsonl", rollout(&prompt, &items));
    assert_eq!(column(&import(&sandbox).1, "task"), ["Fix the typo"]);
}

#[test]
fn the_oldest_rollouts_have_bare_items() {
    let message =
        |text: &str| json!({"type": "message", "role": "user", "content": [{"text": text}]});
    let rows = [
        json!({"id": "c", "timestamp": "2025-08-01T10:00:00Z", "instructions": null}),
        message("<user_instructions>Be brief</user_instructions>"),
        message("<environment_context>\n<cwd>/p</cwd>\n</environment_context>"),
        message("Tidy up"),
        request("shell", json!({"command": ["git", "clean"]})),
    ];
    let sandbox = Sandbox::new();
    sandbox.write_lines("all/r.jsonl", rows);
    let (_, calls) = import(&sandbox);
    let fields = ["task", "cwd", "session"].map(|field| &calls[0][field]);
    assert_eq!(fields, ["Tidy up", "/p", "c"]);
    assert_eq!(commands(&calls), ["git clean"]);
}

#[test]
fn a_compressed_rollout_is_read_to_its_last_frame_and_a_damaged_one_is_named() {
    let items = ["ls", "pwd"].map(|command| request("exec_command", json!({"cmd": command})));
    let mut frames = Vec::new();
    for row in rollout("Go", &items) {
        let line = format!("{row}\n");
        frames.extend(compress_to_vec(line.as_bytes(), CompressionLevel::Fastest));
    }
    let sandbox = Sandbox::new();
    sandbox.write("all/a.jsonl.zst", &frames);
    sandbox.write("all/b.jsonl.zst", &frames[..frames.len() - 9]);
    sandbox.write("all/c.jsonl.gz", b"\x1f\x8b\x08");
    let (ran, calls) = import(&sandbox);
    assert_eq!(commands(&calls), ["ls", "pwd"]);
    ran.says("b.jsonl.zst: cannot read it: it is cut short")
        .says("c.jsonl.gz: it is no transcript");
}

#[test]
fn a_gemini_chat_may_be_one_document_or_list_its_messages_in_a_row() {
    let messages = |command: &str| {
        let call = json!({"name": "run_shell_command", "args": {"command": command}});
        json!([
            {"id": "1", "type": "user", "content": "Tidy up"},
            {"id": "2", "type": "gemini", "toolCalls": [call]},
        ])
    };
    let sandbox = Sandbox::new();
    let document = json!({"sessionId": "a", "projectHash": "0", "messages": messages("ls")});
    let text = format!("{document:#}");
    sandbox.write("all/a.json", &text);
    let header = json!({"sessionId": "b", "projectHash": "0"});
    sandbox.write_lines(
        "all/b.jsonl",
        [header, json!({"$set": {"messages": messages("pwd")}})],
    );
    sandbox.write("all/torn.json", &text[..text.len() - 9]);
    sandbox.write("all/settings.json", "{}");
    let (ran, calls) = import(&sandbox);
    assert_eq!(commands(&calls), ["ls", "pwd"]);
    assert_eq!(column(&calls, "task"), ["Tidy up"; 2]);
    assert_eq!(column(&calls, "session"), ["a", "b"]);
    assert!(!ran.stdout.contains("settings.json"));
    ran.says("torn.json: it is no transcript");
}
