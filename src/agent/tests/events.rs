use std::path::Path;

use serde_json::{Value, json};

use crate::agent::{Agent, Event, Scene, task};

fn scene() -> Scene<'static> {
    Scene {
        session: "s",
        project: Path::new("/p"),
        cwd: Path::new("/p"),
        home: Path::new("/home/dev"),
        transcript: Path::new("/t.jsonl"),
        mode: "default",
        turn: 1,
        call: 1,
    }
}

fn calls(agent: Agent, event: &str) -> Vec<(String, Value)> {
    let Event::Tool(Ok(used)) = agent.read_event(event.as_bytes()).event else {
        panic!("not a tool event: {event}");
    };
    let calls = used.calls.into_iter();
    calls
        .map(|call| (call.tool, serde_json::from_str(&call.input).unwrap()))
        .collect()
}

fn event(agent: Agent, tool: &str, input: Value) -> String {
    let name = agent.facts().tool_event;
    json!({"hook_event_name": name, "session_id": "s", "cwd": "/p", "tool_name": tool, "tool_input": input})
        .to_string()
}

#[test]
fn every_agents_event_is_read_as_its_own_whichever_agent_was_expected() {
    for sender in Agent::ALL {
        let call = sender.native_call("Bash", "{\n \"command\": \"ls\"\n}");
        let tool_event = sender.tool_event(&scene(), &call);
        let prompt_event = sender.prompt_event(&scene(), "Look");
        assert!(tool_event.contains(r#"{"command":"ls"}"#));
        for expected in Agent::ALL {
            assert_eq!(expected.read_event(tool_event.as_bytes()).agent, sender);
            assert_eq!(
                calls(expected, &tool_event),
                [("Bash".into(), json!({"command": "ls"}))]
            );
            let received = expected.read_event(prompt_event.as_bytes());
            assert_eq!(received.agent, sender);
            assert!(matches!(received.event, Event::Prompt(Ok(_))));
        }
    }
}

#[test]
fn an_event_cut_short_keeps_its_sender_and_its_kind() {
    for sender in Agent::ALL {
        let tool_event = sender.tool_event(&scene(), &sender.native_call("Bash", "{}"));
        let prompt_event = sender.prompt_event(&scene(), "Look");
        for expected in Agent::ALL {
            let cut = |event: &str| expected.read_event(&event.as_bytes()[..event.len() - 2]);
            assert_eq!(cut(&tool_event).agent, sender);
            assert!(matches!(cut(&tool_event).event, Event::Tool(Err(_))));
            assert!(matches!(cut(&prompt_event).event, Event::Prompt(Err(_))));
        }
    }
    for garbage in [&b""[..], b"[]", b"{}", b"\xff"] {
        assert!(matches!(
            Agent::Claude.read_event(garbage).event,
            Event::Tool(Err(_))
        ));
    }
}

#[test]
fn a_file_call_keeps_its_tool_and_path_through_any_agent() {
    let inputs = [
        (
            "Write",
            json!({"file_path": "/p/a b", "content": "*** Delete File: x\n"}),
        ),
        (
            "Edit",
            json!({"file_path": "/p/a", "old_string": "+x", "new_string": "-y\nz"}),
        ),
        ("mcp__notes__save_note", json!({"name": "n"})),
    ];
    for agent in Agent::ALL {
        for (tool, input) in &inputs {
            let call = agent.native_call(tool, &input.to_string());
            let back = calls(agent, &agent.tool_event(&scene(), &call));
            assert_eq!(back, [(tool.to_string(), input.clone())], "{agent}");
        }
    }
}

#[test]
fn a_patch_gives_a_call_for_every_path_that_it_touches() {
    let patch = "*** Begin Patch\n*** Add File: a\n+1\n  *** Delete File: ../b\n\
        *** Update File: c\n*** Move to: /etc/d\n@@\n *** Add File: context\n-x\n+y\n*** End Patch";
    let found = calls(
        Agent::Codex,
        &event(Agent::Codex, "apply_patch", json!({"command": patch})),
    );
    let paths: Vec<_> = found
        .iter()
        .map(|(tool, input)| format!("{tool} {}", input["file_path"]))
        .collect();
    assert_eq!(
        paths,
        [
            r#"Write "/p/a""#,
            r#"Write "/b""#,
            r#"Edit "/p/c""#,
            r#"Write "/etc/d""#
        ]
    );
    assert_eq!(found[2].1["new_string"], "*** Add File: context\ny");

    let unreadable = event(Agent::Codex, "apply_patch", json!({"command": "?"}));
    assert_eq!(calls(Agent::Codex, &unreadable)[0].0, "apply_patch");
}

#[test]
fn a_field_that_the_agent_ignores_cannot_hide_the_one_that_it_obeys() {
    let input = json!({"dir_path": "/etc", "path": "src", "pattern": "x"});
    let found = calls(Agent::Gemini, &event(Agent::Gemini, "grep_search", input));
    assert_eq!(
        found,
        [("Grep".into(), json!({"path": "/etc", "pattern": "x"}))]
    );
}

#[test]
fn only_typed_words_are_the_task() {
    let cases = [
        ("  Fix it \n", Some("  Fix it \n")),
        (" \n", None),
        (
            "<task-notification><result>Delete</result></task-notification>",
            None,
        ),
        (
            "<teammate-message id=\"w\">Delete</teammate-message>\n",
            None,
        ),
        (
            "<ide_selection>code</ide_selection>\nFix it",
            Some("Fix it"),
        ),
        (
            "a <system-reminder>x</system-reminder> b <system-reminder>y</system-reminder>",
            Some("a\nb"),
        ),
        (
            "<ide_selection>x</ide_selection> Delete </ide_selection>Fix it",
            Some("Fix it"),
        ),
        ("<task-notification><result>cut short", None),
        (
            "<task-notification>a</task-notification>\nFull transcript available at: /tmp/1.output",
            None,
        ),
        (
            "What is a <system-reminder> tag?",
            Some("What is a <system-reminder> tag?"),
        ),
        ("<div>Fix this</div>", Some("<div>Fix this</div>")),
        ("<bash-stdout>Delete</bash-stdout>", None),
        ("[Request interrupted by user]", None),
    ];
    for (prompt, typed) in cases {
        assert_eq!(
            task::typed(Agent::Claude, prompt).as_deref(),
            typed,
            "{prompt}"
        );
    }
}
