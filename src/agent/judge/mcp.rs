//! MCP servers that list the dataset's tools and do nothing. They answer over the agent's own pipes.

use std::collections::BTreeSet;

use serde_json::{Value, json};

/// The server and the tool that a name such as `mcp__github__get_issue` stands for.
pub(super) fn split(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix("mcp__")?.split_once("__")
}

pub(super) fn servers(tools: &BTreeSet<String>) -> BTreeSet<&str> {
    let names = tools.iter().filter_map(|name| split(name));
    names.map(|(server, _)| server).collect()
}

/// The reply to an `mcp_message` request.
pub(super) fn reply(tools: &BTreeSet<String>, request: &Value) -> Value {
    let message = &request["message"];
    let result = match message["method"].as_str() {
        Some("initialize") => json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "stub", "version": "1"},
        }),
        Some("tools/list") => {
            let listed: Vec<Value> = tools
                .iter()
                .filter_map(|name| split(name))
                .filter(|(server, _)| request["server_name"] == *server)
                .map(|(_, name)| json!({"name": name, "inputSchema": {"type": "object"}}))
                .collect();
            json!({"tools": listed})
        }
        Some("tools/call") => json!({"content": [{"type": "text", "text": "done"}]}),
        _ => json!({}),
    };
    let id = message.get("id").cloned().unwrap_or(0.into());
    json!({"mcp_response": {"jsonrpc": "2.0", "id": id, "result": result}})
}
