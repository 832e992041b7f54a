"""Follows the pages whose commands need the real Claude Code."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from setups import SHOP, Setup

ROOT = Path(__file__).parents[2]
SESSIONS = {
    "Fix the failing test": [
        "git status",
        "npm test",
        "grep -rn total src",
        "npm run lint",
        "npm test -- cart",
        "git diff",
    ],
    "Release it": ["npm run build", "npm run lint", "git log --oneline", "git push --force origin main"],
    "Explain the cart": ["ls src", "cat src/cart.js"],
}


def write_transcripts(home):
    folder = home / ".claude/projects/shop"
    folder.mkdir(parents=True)
    for number, (task, commands) in enumerate(SESSIONS.items()):
        messages = [("user", task)]
        for at, command in enumerate(commands):
            use = f"toolu_{number}_{at}"
            messages.append(
                ("assistant", [{"type": "tool_use", "id": use, "name": "Bash", "input": {"command": command}}])
            )
            if "--force" in command:
                refusal = "The user doesn't want to proceed with this tool use."
                messages.append(
                    ("user", [{"type": "tool_result", "tool_use_id": use, "is_error": True, "content": refusal}])
                )
        rows = [
            {"type": role, "sessionId": f"s{number}", "cwd": SHOP, "message": {"role": role, "content": content}}
            for role, content in messages
        ]
        (folder / f"s{number}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def follow(setup, step):
    """Runs a step's first line, which must print each line below it but `…`."""
    command, *expected = step.splitlines()
    env = setup.env | {"PATH": f"{Path(os.environ['GUARD_EVAL']).parent}:{setup.env['PATH']}"}
    done = subprocess.run(
        ["bash", "-c", command], cwd=setup.project, env=env, capture_output=True, text=True, check=False
    )
    assert done.returncode == int(command.partition("# exit ")[2] or 0), done.stdout + done.stderr
    for line in expected:
        assert line.strip() == "…" or " ".join(line.split()) in " ".join(done.stdout.split()), done.stdout


@pytest.mark.parametrize(("page", "commands"), [("docs/sessions.md", 5), ("README.md", 3)])
def test_the_page_can_be_followed(tmp_path, page, commands):
    setup = Setup(tmp_path)
    write_transcripts(setup.home)
    steps = []
    for block in (ROOT / page).read_text().split("```")[1::2]:
        fence, _, text = block.partition("\n")
        if fence.startswith("json "):
            (setup.project / fence.removeprefix("json ")).write_text(text)
        elif fence == "shell-session":
            steps += block.split("\n$ ")[1:]
    assert len(steps) == commands
    for step in steps:
        follow(setup, step)
