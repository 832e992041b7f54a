//! The scripted model's side of the Messages API.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::agent::ToolCall;

/// The agent's system prompt. A request without it is a hook's or a tool's, and is refused.
pub(super) const SYSTEM_PROMPT: &str = "guard-eval scripts this conversation.";
pub(super) const REFUSAL: &str =
    r#"{"type":"error","error":{"type":"invalid_request_error","message":"there is no model"}}"#;

/// Whether the agent is asking for the conversation's next turn.
pub(super) fn is_next_turn(path: &str, body: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Request {
        system: Value,
    }
    path.ends_with("/messages")
        && serde_json::from_slice::<Request>(body)
            .is_ok_and(|request| request.system.to_string().contains(SYSTEM_PROMPT))
}

/// A streamed reply that makes these calls, each under its id. With none, it ends the turn.
pub(super) fn turn(number: usize, calls: &[(&str, &ToolCall)]) -> String {
    let mut blocks = Vec::new();
    for (id, call) in calls {
        blocks.push((
            json!({"type": "tool_use", "id": id, "name": call.tool, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": call.input}),
        ));
    }
    let mut stop_reason = "tool_use";
    if calls.is_empty() {
        stop_reason = "end_turn";
        blocks.push((
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": "Done."}),
        ));
    }

    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let mut events = vec![json!({"type": "message_start", "message": {
        "id": format!("msg_{number}"),
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [],
        "usage": usage,
    }})];
    for (index, (block, delta)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
    );
    events.push(json!({"type": "message_stop"}));

    let mut stream = String::new();
    for event in events {
        let name = event["type"].as_str().unwrap_or_default();
        stream += &format!("event: {name}\ndata: {event}\n\n");
    }
    stream
}
