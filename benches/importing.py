"""`import` on transcripts that, like real ones, are mostly what tools returned."""

import json
from pathlib import Path
from typing import Any

from harness import BINARY, ROOT
from inputs import calls_in, dataset
from timing import OLD_BINARY, print_header, print_row, scaled, side_by_side, times

CALLS_IN_SESSION = 100
CALLS_IN_TASK = 10
# One call in this many is a subagent's, which its parent records in `progress` rows.
SUBAGENT_EVERY = 7
# Claude Code stores a result twice. Real transcripts have about 34 kB for each call.
RESULT_CHARS = 16_000


def rows_of(number: int, call: dict[str, Any], result: str) -> list[dict[str, Any]]:
    use = {"type": "tool_use", "id": f"t{number}", "name": call["tool"], "input": call["input"]}
    returned = {"type": "tool_result", "tool_use_id": use["id"], "content": result}
    rows: list[dict[str, Any]] = [
        {"type": "assistant", "message": {"content": [use]}},
        {"type": "user", "message": {"content": [returned]}, "toolUseResult": {"stdout": result}},
    ]
    if number % SUBAGENT_EVERY == 0:
        rows = [{"type": "progress", "data": {"type": "agent_progress", "message": row}} for row in rows]
    if number % CALLS_IN_TASK == 0:
        rows.insert(0, {"type": "user", "message": {"content": call["task"]}})
    return rows


def transcripts(count: int) -> Path:
    """A folder whose `projects` has this many calls, in Claude Code's transcripts."""
    folder = dataset(count)
    if (folder / "projects").exists():
        return folder
    unfinished = folder / "unfinished"
    unfinished.mkdir(exist_ok=True)
    result = (ROOT / "Cargo.lock").read_text(encoding="utf-8")[:RESULT_CHARS]
    for number, call in enumerate(calls_in(folder)):
        session, place = divmod(number, CALLS_IN_SESSION)
        origin = {"sessionId": f"s{session}", "cwd": "/p", "gitBranch": "main"}
        with open(unfinished / f"s{session}.jsonl", "a" if place else "w", encoding="utf-8") as out:
            out.writelines(json.dumps(row | origin) + "\n" for row in rows_of(number, call, result))
    unfinished.rename(folder / "projects")
    return folder


def importing() -> None:
    binaries = [BINARY, OLD_BINARY] if OLD_BINARY else [BINARY]
    commands = [[binary, "import", "projects", "-o", "new.jsonl"] for binary in binaries]
    print_header("Transcripts", "Calls", "`import`", *(["Older binary"] if OLD_BINARY else []))
    costs = []
    for count in (scaled(2_000), scaled(2_000) * 10):
        folder = transcripts(count)
        megabytes = sum(path.stat().st_size for path in (folder / "projects").iterdir()) / 1e6
        measured = side_by_side(folder, *commands, rounds=3, outputs=["new.jsonl"])
        print_row(f"{megabytes:,.0f} MB", f"{count:,}", *measured)
        costs.append(measured[0])
    print(f"\nTen times the input takes {times(costs[1], costs[0])} the time.")
