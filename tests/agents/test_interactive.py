"""What a developer at the keyboard sees."""

import pytest
from driver import APPROVED, Agent, wait_until
from guards import BY_WORDS
from scripted import Call
from terminal import Terminal

READY = {"claude": "shift+tab", "codex": "Ask Codex", "gemini": "Type your message"}
QUESTION = {"claude": "Do you want to proceed?", "gemini": "Allow execution"}
REFUSED = {"claude": "Interrupted", "gemini": "Request cancelled"}


def refused_commands(agent: Agent):
    # An import leaves known calls as they are, and an earlier one may have seen a call before its refusal.
    (agent.home / "so-far.jsonl").unlink(missing_ok=True)
    calls = agent.imported(agent.transcripts, "so-far.jsonl")
    return [call["input"]["command"] for call in calls if "refused" in call.get("tags", [])]


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_ask_shows_the_guards_reason_and_the_developer_decides(agent: Agent):
    agent.install(BY_WORDS)
    with Terminal(agent, *APPROVED[agent.name]) as terminal:
        terminal.wait_for(READY[agent.name])
        terminal.ask("Make two files", agent.shell("touch doubtful-1"), agent.shell("touch doubtful-2"))
        assert "check-doubtful" in terminal.wait_for(QUESTION[agent.name])
        assert agent.files() == set()
        terminal.press_until("\r", lambda: "doubtful-2" in terminal.text())
        terminal.wait_for(QUESTION[agent.name])
        terminal.press_until("\x1b", lambda: REFUSED[agent.name] in terminal.text())
        wait_until(lambda: refused_commands(agent))
    assert agent.files() == {"doubtful-1"}
    assert refused_commands(agent) == ["touch doubtful-2"]


@pytest.mark.parametrize("name", ["codex"])
def test_once_trusted_codex_refuses_an_ask_and_tells_the_model_to_get_the_developers_word(agent: Agent):
    agent.install(BY_WORDS)
    with Terminal(agent, "-s", "read-only") as terminal:
        terminal.wait_for("Hooks need review")
        terminal.press_until("2", lambda: "› 2. Trust all" in terminal.text())
        terminal.press("\r")
        terminal.wait_for(READY["codex"])
        # The second call gets Codex's own prompt, which an `allow` doesn't skip.
        escalated = {"cmd": "touch blessed", "sandbox_permissions": "require_escalated", "justification": "needed"}
        terminal.ask("Make two files", agent.shell("touch doubtful"), Call("exec_command", escalated))
        screen = terminal.wait_for("Would you like to run")
        terminal.press_until("\x1b", lambda: "interrupted" in terminal.text())
        wait_until(lambda: refused_commands(agent))
    assert "check-doubtful" in screen
    assert "needs the developer's approval" in agent.model.heard()
    assert agent.files() == set()
    assert refused_commands(agent) == ["touch blessed"]


@pytest.mark.parametrize("name", ["gemini"])
def test_an_allow_leaves_the_prompt_of_gemini_cli_in_place(agent: Agent):
    agent.install(BY_WORDS)
    with Terminal(agent) as terminal:
        terminal.wait_for(READY["gemini"])
        terminal.ask("Make a file", agent.shell("touch blessed"))
        terminal.wait_for(QUESTION["gemini"])
    assert agent.files() == set()
