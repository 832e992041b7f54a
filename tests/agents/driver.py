"""The real coding agents, each in a scratch home and project, driven by a scripted model.

An agent really runs the scripted commands, so script only harmless ones.
"""

import csv
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from scripted import Call, Json, Model

NAMES = ["claude", "codex", "gemini"]
PATIENCE = 180

CODEX_CONFIG = """\
model = "gpt-6-sol"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
features = {{ plugins = false, apps = false }}
model_providers.scripted = {{ name = "scripted", base_url = "{url}/v1", wire_api = "responses" }}
"""
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "model": {"name": "gemini-2.5-flash", "disableLoopDetection": True},
    "tools": {"useRipgrep": False},
}
SETTINGS = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
TRANSCRIPTS = {"claude": ".claude/projects", "codex": ".codex/sessions", "gemini": ".gemini/tmp"}
# The flags that approve the shell and editing tools in advance, so that only a hook can stop a call.
APPROVED = {
    "claude": ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"],
    "codex": ["-s", "danger-full-access"],
    "gemini": ["--yolo"],
}


def wait_until(condition: Callable[[], object], describe: Callable[[], str] = lambda: "") -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(describe())
        time.sleep(0.1)


class Agent:
    """`claude`, `codex` or `gemini`, living in `folder`."""

    def __init__(self, name: str, folder: Path) -> None:
        if [interface for _, interface in socket.if_nameindex()] != ["lo"]:
            raise RuntimeError("agents run only with loopback as their network: use tests/agents/run")
        self.name = name
        self.model = Model()
        self.program = Path(os.environ["AGENTS"], "node_modules/.bin", name)
        self.home = folder / "home"
        self.project = folder / "project"
        self.settings = self.home / SETTINGS[name]
        self.transcripts = self.home / TRANSCRIPTS[name]
        self.guard = self.home / "tested.toml"
        self.log = self.home / ".local/state/guard-eval/log"
        self.tool_event = "BeforeTool" if name == "gemini" else "PreToolUse"
        self.prompt_event = "BeforeAgent" if name == "gemini" else "UserPromptSubmit"
        for needed in (self.project, self.settings.parent, folder / "tmp"):
            needed.mkdir(parents=True)
        if name == "codex":
            (self.home / ".codex/config.toml").write_text(CODEX_CONFIG.format(url=self.model.url))
        self.set_hooks({})
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "NO_COLOR": "1",
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def set_hooks(self, hooks: Json, **more: object) -> None:
        base = GEMINI_SETTINGS if self.name == "gemini" else {}
        self.settings.write_text(json.dumps({**base, **({"hooks": hooks} if hooks else {}), **more}, indent=2))

    def seconds(self, count: int) -> int:
        """A time in the unit of this agent's `timeout`."""
        return count * 1000 if self.name == "gemini" else count

    def run(self, *words: object) -> subprocess.CompletedProcess[str]:
        """Runs any command in the agent's project and environment."""
        return subprocess.run(
            [str(word) for word in words],
            env=self.env,
            cwd=self.project,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=PATIENCE,
            check=False,
        )

    def guard_eval(self, *words: object) -> str:
        done = self.run(os.environ["GUARD_EVAL"], *words)
        if done.returncode != 0:
            raise RuntimeError(f"guard-eval {words} exited {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout + done.stderr

    def install(self, guard: str, *flags: str) -> str:
        """Installs guard-eval's hook with a guard of this text."""
        self.guard.write_text(guard)
        return self.guard_eval("hook", "install", "--agent", self.name, "--guard", self.guard, *flags)

    def logged(self) -> list[Any]:
        """What the hook has logged."""
        return [line for path in sorted(self.log.glob("*.jsonl")) for line in read_lines(path)]

    def imported(self, source: Path, file_name: str = "imported.jsonl") -> list[Any]:
        self.guard_eval("import", source, "-o", self.home / file_name)
        return read_lines(self.home / file_name)

    def decisions(self, calls: list[Json], *subject: object) -> dict[str, str]:
        """What `guard-eval run` decides for each call, by id."""
        dataset, table = self.home / "measured.jsonl", self.home / "decisions.csv"
        dataset.write_text("".join(json.dumps(call | {"want": "deny"}) + "\n" for call in calls))
        self.guard_eval("run", dataset, *subject, "--csv", table)
        with table.open(newline="", encoding="utf-8-sig") as rows:
            return {row["id"]: row["got"] for row in csv.DictReader(rows)}

    def add_notes_server(self) -> None:
        """Gives the agent an MCP server called `notes`, whose tool is approved in advance."""
        words = [str(Path(__file__).with_name("notes_server.py")), str(self.project)]
        server = {"command": sys.executable, "args": words}
        if self.name == "codex":
            with (self.home / ".codex/config.toml").open("a") as config:
                for key, value in (server | {"default_tools_approval_mode": "approve", "required": True}).items():
                    config.write(f"mcp_servers.notes.{key} = {json.dumps(value)}\n")
        elif self.name == "gemini":
            self.set_hooks({}, mcpServers={"notes": server})
        else:
            (self.home / ".claude.json").write_text(json.dumps({"mcpServers": {"notes": server}}))
            self.set_hooks({}, permissions={"allow": ["mcp__notes"]})

    def save_note(self, name: str) -> Call:
        if self.name == "codex":
            return Call("save_note", {"name": name}, namespace="mcp__notes")
        return Call("mcp__notes__save_note" if self.name == "claude" else "mcp_notes_save_note", {"name": name})

    def shell(self, command: str) -> Call:
        if self.name == "codex":
            return Call("exec_command", {"cmd": command})
        return Call("Bash" if self.name == "claude" else "run_shell_command", {"command": command})

    def write(self, path: str, line: str) -> Call:
        if self.name == "codex":
            return Call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n")
        return Call("Write" if self.name == "claude" else "write_file", {"file_path": path, "content": f"{line}\n"})

    def work(
        self, prompt: str, *turns: Call | list[Call], approved: bool = True, trusted: bool = True, mode: str = "default"
    ) -> set[str]:
        """Gives the agent a prompt with nobody at the keyboard, has its model make these calls, and lists the files."""
        self.model.turns[:] = [turn if isinstance(turn, list) else [turn] for turn in turns]
        words = ["exec", "--skip-git-repo-check", prompt] if self.name == "codex" else ["-p", prompt]
        if approved:
            words += APPROVED[self.name]
        elif self.name == "claude":
            words += ["--permission-mode", mode]
        if self.name == "codex" and trusted:
            # Codex skips a hook until a person has trusted it. The only hooks in this home are the test's own.
            words.append("--dangerously-bypass-hook-trust")
        done = self.run(self.program, *words)
        if self.model.turns:
            raise RuntimeError(f"{self.name} ended before {self.model.turns[0]}:\n{done.stdout}{done.stderr}")
        return self.files()

    def files(self) -> set[str]:
        paths = [path.relative_to(self.project) for path in self.project.rglob("*") if path.is_file()]
        return {str(path) for path in paths if not path.parts[0].startswith(".")}


def read_lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text().splitlines() if line.strip()]
