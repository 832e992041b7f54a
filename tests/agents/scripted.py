"""A model on loopback that makes scripted tool calls, in the wire format of each agent's provider."""

import itertools
import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


@dataclass
class Call:
    """A tool call. Codex's `apply_patch` takes plain text, and its MCP tools have a namespace."""

    tool: str
    input: Json | str
    namespace: str | None = None


class Model(ThreadingHTTPServer):
    """Answers each request that offers tools with the next of `turns`. An empty turn, or none, says "done"."""

    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.turns: list[list[Call]] = []
        self.requests: list[Json] = []
        self.numbers = itertools.count(1)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: object, client_address: object) -> None:
        """An agent that hangs up is an ordinary event here."""

    def next_turn(self, request: Json) -> list[Call]:
        # Codex lists its tools among the input for some models.
        listed = any(item.get("tools") for item in request.get("input", []))
        # It also offers them when it only wants a title for the session, in a fixed format.
        wants_title = "format" in (request.get("text") or {})
        if wants_title or not (request.get("tools") or listed):
            return []
        self.requests.append(request)
        return self.turns.pop(0) if self.turns else []

    def heard(self) -> str:
        """The conversation as the agent last sent it, with every tool's result."""
        return json.dumps(self.requests[-1])


def anthropic_events(calls: list[Call], number: int) -> list[Json]:
    blocks: list[tuple[Json, Json]] = [
        (
            {"type": "tool_use", "id": f"toolu_{number}_{place}", "name": call.tool, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(call.input)},
        )
        for place, call in enumerate(calls)
    ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": "done"})]
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    events: list[Json] = [{"type": "message_start", "message": message | {"usage": usage}}]
    for index, (block, delta) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    ending = {"stop_reason": "tool_use" if calls else "end_turn"}
    return [*events, {"type": "message_delta", "delta": ending, "usage": usage}, {"type": "message_stop"}]


def openai_events(calls: list[Call], number: int) -> list[Json]:
    items: list[Json] = []
    for place, call in enumerate(calls):
        item = {"call_id": f"c{number}_{place}", "name": call.tool, "namespace": call.namespace}
        if isinstance(call.input, str):
            items.append(item | {"type": "custom_tool_call", "input": call.input})
        else:
            items.append(item | {"type": "function_call", "arguments": json.dumps(call.input)})
    if not items:
        content = [{"type": "output_text", "text": "done"}]
        items.append({"type": "message", "role": "assistant", "id": f"m{number}", "content": content})
    return [
        {"type": "response.created", "response": {"id": f"r{number}"}},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": {"id": f"r{number}"}},
    ]


def gemini_reply(calls: list[Call]) -> Json:
    parts: list[Json] = [{"functionCall": {"name": call.tool, "args": call.input}} for call in calls]
    content = {"role": "model", "parts": parts or [{"text": "done"}]}
    return {"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": {"totalTokenCount": 1}}


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "count_tokens" in self.path:
            self.reply('{"input_tokens": 1}', "application/json")
            return
        calls = self.server.next_turn(request)
        if "streamGenerateContent" in self.path:
            self.reply(f"data: {json.dumps(gemini_reply(calls))}\n\n")
        elif "generateContent" in self.path:
            self.reply(json.dumps(gemini_reply(calls)), "application/json")
        else:
            spell = openai_events if "responses" in self.path else anthropic_events
            events = spell(calls, next(self.server.numbers))
            self.reply("".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events))

    def reply(self, text: str, kind: str = "text/event-stream") -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass
