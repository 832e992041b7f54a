"""An agent's interactive session, in a pseudo-terminal."""

import json
import signal
import time
from collections.abc import Callable
from typing import Self

import pexpect
import pyte
from driver import Agent, wait_until
from scripted import Call

ROWS, COLUMNS = 50, 160
ATTEMPTS, SECONDS_AN_ATTEMPT = 8, 10


class Screen(pyte.Screen):
    def select_graphic_rendition(self, *attrs: int, private: bool = False) -> None:
        """Colours don't matter here, and pyte fails on the keyboard modes that are spelled like them."""


class Terminal:
    """The session lasts while this is used as a context manager."""

    def __init__(self, agent: Agent, *flags: str) -> None:
        self.agent = agent
        skip_welcome(agent)
        self.screen = Screen(COLUMNS, ROWS)
        self.stream = pyte.ByteStream(self.screen)
        self.child: pexpect.spawn[bytes] = pexpect.spawn(
            str(agent.program),
            list(flags),
            cwd=agent.project,
            env=agent.env | {"TERM": "xterm-256color"},
            dimensions=(ROWS, COLUMNS),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.child.kill(signal.SIGKILL)
        wait_until(lambda: not self.child.isalive())
        self.child.close()

    def text(self) -> str:
        """What the screen shows now."""
        try:
            while True:
                data = self.child.read_nonblocking(1 << 16, timeout=0.02)
                self.stream.feed(data)
                if b"\x1b[6n" in data:
                    self.child.send(f"\x1b[{self.screen.cursor.y + 1};{self.screen.cursor.x + 1}R")
        except (pexpect.TIMEOUT, pexpect.EOF):
            return "\n".join(line.rstrip() for line in self.screen.display).strip()

    def wait_for(self, words: str) -> str:
        wait_until(lambda: words in self.text(), self.text)
        return self.text()

    def press(self, keys: str) -> None:
        self.child.send(keys)

    def press_until(self, keys: str, condition: Callable[[], bool]) -> None:
        """Agents ignore keys for a moment after a question appears, so a key may have to be pressed again."""
        for _ in range(ATTEMPTS):
            self.press(keys)
            deadline = time.monotonic() + SECONDS_AN_ATTEMPT
            while time.monotonic() < deadline:
                if condition():
                    return
        raise TimeoutError(self.text())

    def ask(self, prompt: str, *calls: Call) -> None:
        """Types a prompt, to which the model answers with these calls."""
        self.agent.model.turns[:] = [[call] for call in calls]
        self.press(prompt)
        self.wait_for(prompt)

        def was_sent() -> bool:
            # An agent waits while its output is unread.
            self.text()
            return prompt in json.dumps(self.agent.model.requests)

        self.press_until("\r", was_sent)


def skip_welcome(agent: Agent) -> None:
    """Stores the answers that a first session asks for: a theme, the dummy key, and trust in the scratch project."""
    if agent.name == "claude":
        answers = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
            "projects": {str(agent.project): {"hasTrustDialogAccepted": True}},
        }
        (agent.home / ".claude.json").write_text(json.dumps(answers))
    elif agent.name == "codex":
        with (agent.home / ".codex/config.toml").open("a") as config:
            config.write(f'projects."{agent.project}".trust_level = "trusted"\n')
