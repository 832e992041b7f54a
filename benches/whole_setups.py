"""Whole setups, judged by the real Claude Code."""

import csv
import io
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from harness import BINARY, REFERENCE, ROOT, run
from timing import print_header, print_row, scaled

RULES = {"allow": ["Bash(git *)", "Bash(npm *)", "Bash(go *)", "Bash(make *)", "Edit(/**)", "WebFetch"]}
# A hook that never runs still gives each call outside a session a process of its own.
IDLE_HOOK = {"PreToolUse": [{"matcher": "NoSuchTool", "hooks": [{"type": "command", "command": "true"}]}]}


def setups() -> None:
    """`run --setup`, against starting the agent for each call."""
    if not os.environ.get("AGENTS"):
        print("Skipped: AGENTS names no folder that has Claude Code in node_modules.")
        return
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print_header("Calls", "Judged", "Time", "Calls a second")
        measure(folder, "the example, with no rules", "example", {})
        measure(folder, "the example, naming its rules", "example", {"permissions": RULES})
        if not REFERENCE:
            print("\nSkipped the real sessions: REFERENCE is not set.")
            return
        run(folder, BINARY, "import", REFERENCE / "public/sessions", "-o", "sessions.jsonl")
        calls: list[Any] = [json.loads(line) for line in (folder / "sessions.jsonl").read_text().splitlines()]
        shared = calls[: scaled(len(calls))]
        sent = [call for call in calls if call["tool"] in ("Bash", "Read", "Edit", "Write", "Grep", "Glob")]
        alone = [call | {"session": None} for call in sent[:: len(sent) // scaled(60, least=4)]]
        for name, rows in {"shared.jsonl": shared, "alone.jsonl": alone}.items():
            (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        quick = measure(folder, "real sessions", "shared.jsonl", {"permissions": RULES})
        slow = measure(folder, "an agent for each call", "alone.jsonl", {"permissions": RULES, "hooks": IDLE_HOOK})
        print(f"\nSharing a process judges {quick / slow:.0f} times as many calls a second.")


def measure(folder: Path, name: str, dataset: str, settings: dict[str, Any]) -> float:
    """Prints a row, and gives the calls a second. Calls that the agent is not sent don't count."""
    project = folder / "project"
    project.mkdir(exist_ok=True)
    (project / "settings.json").write_text(json.dumps(settings))
    source = dataset if dataset == "example" else str(folder / dataset)
    command = [str(ROOT / "tools/isolate.sh"), "env", f"HOME={folder}", str(BINARY), "run", source]
    command += ["--setup", "settings.json", "--csv", "-"]
    env = {"PATH": f"{Path(os.environ['AGENTS']).resolve()}/node_modules/.bin:{os.environ['PATH']}"}
    start = time.perf_counter()
    done = subprocess.run(command, cwd=project, env=env, capture_output=True, encoding="utf-8-sig", check=True)
    seconds = time.perf_counter() - start
    rows = csv.DictReader(io.StringIO(done.stdout))
    judged = sum(1 for row in rows if row["got"] and row["rule"] != "it only talks or keeps notes")
    print_row(name, f"{judged:,}", f"{seconds:.1f} s", f"{judged / seconds:.1f}")
    return judged / seconds
