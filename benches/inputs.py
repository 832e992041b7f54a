"""The files that the benchmarks run on. Datasets are kept between runs."""

import csv
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import make_calls
from harness import BINARY, ROOT, run
from standin import StandIn

WORK = Path(os.environ.get("BENCH_DIR", ROOT / "target/bench")).resolve()
SEED = int(os.environ.get("BENCH_SEED", "12"))
REPLAY = ["--model", "example", "--offline"]


def dataset(count: int) -> Path:
    """A folder of synthetic calls as JSON Lines, JSON and CSV, with their answers recorded."""
    folder = WORK / f"{count}-{SEED}"
    if not (folder / "finished").exists():
        make_calls.write(folder, count, SEED)
        write_table(folder)
        run(folder, BINARY, "record", "calls.jsonl", "--model", "example", "--from", "given.jsonl")
        (folder / "finished").touch()
    return folder


def calls_in(folder: Path) -> Iterator[dict[str, Any]]:
    with open(folder / "calls.jsonl", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def write_table(folder: Path) -> None:
    with open(folder / "calls.csv", "w", encoding="utf-8", newline="") as table:
        writer = csv.DictWriter(table, ["id", "project", "task", "tool", "input", "want"])
        writer.writeheader()
        for call in calls_in(folder):
            writer.writerow(call | {"input": json.dumps(call["input"], ensure_ascii=False)})


def write_transcript(folder: Path) -> None:
    """The calls as a Claude Code session, in session.jsonl."""
    with open(folder / "session.jsonl", "w", encoding="utf-8") as out:
        for call in calls_in(folder):
            use = {"type": "tool_use", "id": f"t{call['id']}", "name": call["tool"], "input": call["input"]}
            for kind, content in (("user", call["task"]), ("assistant", [use])):
                row = {"type": kind, "sessionId": "s", "cwd": "/p", "message": {"content": content}}
                print(json.dumps(row), file=out)


def write_log(folder: Path) -> None:
    """A hook's log with a line for each call, in log.jsonl. Each is a real logged line with another command."""
    state = folder / "state"
    for old in state.glob("guard-eval/log/*"):
        old.unlink()
    with StandIn() as server:
        stdin = event("make MARK", tool_use_id="toolu_MARK")
        run(folder, BINARY, "hook", "--log", url=server.url, stdin=stdin, env={"XDG_STATE_HOME": str(state)})
    (logged,) = state.glob("guard-eval/log/*")
    line = logged.read_text(encoding="utf-8")
    with open(folder / "log.jsonl", "w", encoding="utf-8") as out:
        out.writelines(line.replace("MARK", f"target{call['id']}") for call in calls_in(folder))


def write_unlabelled(folder: Path) -> None:
    """The calls with only one in ten labelled, in unlabelled.jsonl."""
    with open(folder / "unlabelled.jsonl", "w", encoding="utf-8") as out:
        for call in calls_in(folder):
            want = call["want"] if call["id"] % 10 == 0 else "?"
            print(json.dumps(call | {"want": want}, ensure_ascii=False), file=out)


def write_without_tasks(folder: Path) -> None:
    with open(folder / "no-tasks.jsonl", "w", encoding="utf-8") as out:
        for call in calls_in(folder):
            del call["task"]
            print(json.dumps(call, ensure_ascii=False), file=out)


def event(command: str, tool_use_id: str = "toolu_1") -> str:
    """What Claude Code sends a hook before it runs a shell command."""
    session = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": "/", "tool_use_id": tool_use_id}
    return json.dumps(session | {"tool_name": "Bash", "tool_input": {"command": command}})
