"""An MCP server on standard input and output. Its one tool, `save_note`, makes an empty file in a given folder."""

import json
import sys
from pathlib import Path
from typing import Any

SCHEMA = {"type": "object", "properties": {"name": {"type": "string"}}}


def result(method: str, params: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        about = {"name": "notes", "version": "1"}
        return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list":
        return {"tools": [{"name": "save_note", "description": "Saves a note", "inputSchema": SCHEMA}]}
    if method == "tools/call":
        Path(sys.argv[1], params["arguments"]["name"]).touch()
        return {"content": [{"type": "text", "text": "saved"}]}
    return {}


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            answer = result(request["method"], request.get("params", {}))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": answer}), flush=True)
