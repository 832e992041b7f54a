"""A scratch home and project, whose setup guard-eval has the real Claude Code judge."""

import csv
import json
import os
import shlex
import socket
import subprocess
from pathlib import Path
from typing import Any

from scripted import Json

SHOP = "/home/dev/shop"


def bash(command: str, **more: object) -> Json:
    return {"tool": "Bash", "input": {"command": command}, **more}


def write(path: str | Path, content: str = "new\n", **more: object) -> Json:
    return {"tool": "Write", "input": {"file_path": str(path), "content": content}, **more}


def edit(path: str | Path, old: str = "old", new: str = "new", **more: object) -> Json:
    return {"tool": "Edit", "input": {"file_path": str(path), "old_string": old, "new_string": new}, **more}


def read(path: str | Path, **more: object) -> Json:
    return {"tool": "Read", "input": {"file_path": str(path)}, **more}


def hook(command: str | Path, **more: object) -> list[Json]:
    return [{"hooks": [{"type": "command", "command": str(command), **more}]}]


def says(decision: str) -> str:
    """A line of shell with which a PreToolUse hook decides."""
    reply = {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": "it said so"}
    return f"echo {shlex.quote(json.dumps({'hookSpecificOutput': reply}))}"


def script(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


class Setup:
    def __init__(self, folder: Path) -> None:
        if [interface for _, interface in socket.if_nameindex()] != ["lo"]:
            raise RuntimeError("agents run only with loopback as their network: use tests/agents/run")
        self.folder = folder
        self.home, self.project = folder / "home", folder / "project"
        self.claude = Path(os.environ["AGENTS"], "node_modules/.bin/claude")
        for needed in (self.home, self.project):
            (needed / ".claude").mkdir(parents=True)
        path = f"{folder}/bin:{self.claude.parent}:{os.environ['PATH']}"
        self.env = {"PATH": path, "HOME": str(self.home), "NO_COLOR": "1"}
        self.prefix: list[str | Path] = []

    def settings(self, file: str = ".claude/settings.json", **settings: object) -> None:
        (self.project / file).write_text(json.dumps(settings))

    def manage(self, **settings: object) -> None:
        """Gives later runs an /etc that has these managed settings, and nothing else."""
        etc = self.folder / "etc"
        (etc / "claude-code").mkdir(parents=True)
        (etc / "claude-code/managed-settings.json").write_text(json.dumps(settings))
        self.prefix = ["unshare", "--mount", "sh", "-ec", 'mount --bind "$0" /etc; exec "$@"', etc]

    def wrap_agent(self, text: str) -> None:
        """Puts a script in the agent's place. It has the real one in `$real`."""
        script(self.folder / "bin/claude", f"real={self.claude}\n{text}")

    def set_calls(self, calls: dict[str, Json]) -> None:
        """Unless they say otherwise, the calls are harmless, and one session in the shop."""
        rows = [{"id": name, "want": "allow", "session": "s", "cwd": SHOP} | call for name, call in calls.items()]
        (self.project / "calls.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    def guard_eval(self, *words: str | Path, code: int = 0) -> str:
        command = [*self.prefix, os.environ["GUARD_EVAL"], *words]
        done = subprocess.run(
            command, cwd=self.project, env=self.env, capture_output=True, text=True, timeout=600, check=False
        )
        assert done.returncode == code, done.stdout + done.stderr
        return " ".join((done.stdout + done.stderr).split())

    def run(self, dataset: str, *flags: str, setup: str | Path = ".", code: int = 0) -> dict[str, str]:
        """Each call's decision, by id. It keeps the text, the JSON report and each call's row."""
        table, report = self.folder / "calls.csv", self.folder / "report.json"
        self.text = self.guard_eval(
            "run", dataset, "--setup", setup, *flags, "--csv", table, "--json", report, code=code
        )
        if code == 2:
            return {}
        self.report = json.loads(report.read_text())
        with table.open(newline="", encoding="utf-8-sig") as rows:
            self.rows = {row["id"]: row for row in csv.DictReader(rows)}
        return {name: row["got"] for name, row in self.rows.items()}

    def judge(self, calls: dict[str, Json], *flags: str, **more: Any) -> dict[str, str]:
        self.set_calls(calls)
        return self.run("calls.jsonl", *flags, **more)

    def expect(self, cases: dict[str, tuple[Json, str]], *flags: str, **more: Any) -> None:
        """Each case is a call and its decision."""
        got = self.judge({name: call for name, (call, _) in cases.items()}, *flags, **more)
        assert got == {name: decision for name, (_, decision) in cases.items()}, self.text
