"""`run --settings` must run the hooks that the real agent runs, and send them what it sends."""

import json
import os
import shlex

import pytest
from driver import Agent, read_lines
from guards import BY_WORDS
from scripted import Call

MATCHERS = [
    *["", "*", ".*", "(", "^(?!Read)", "(?i)bash", "[[:alpha:]]+h", "\\ABash"],
    *["Bash", "bash", "Bas", "^Bas", " Bash ", "Bash|Edit", "Bash, Edit", "Bash Edit", "Ba-sh|Bash"],
    *["Write", "Edit", "(Edit|Write)", "apply_patch", "exec_command"],
    *["run_shell_command", "shell", " write_file ", "write_file,replace", "mcp__.*", "mcp_notes_.*"],
]
CONDITIONS = ["Bash", "Write", "Edit", "Monitor", "Agent", "Task"]
ALIASES = ["Bash", "^Bash$", "Monitor", "Task", "^Task$", "Agent"]


def hook(command, **options):
    return {"type": "command", "command": command} | options


def noting(agent: Agent, label, **options):
    """A hook that notes its label beside the mark in each call that it is shown."""
    notes = agent.home / "fired"
    return hook(f"m=$(grep -o 'mark-[a-z]*' | head -1); echo \"$m\" {shlex.quote(repr(label))} >> {notes}", **options)


def take_notes(agent: Agent):
    path = agent.home / "fired"
    lines = path.read_text().splitlines() if path.exists() else []
    path.unlink(missing_ok=True)
    return {line for line in lines if line.startswith("mark-")}


def bash(command):
    return {"id": command, "tool": "Bash", "input": {"command": command}}


def measure(agent: Agent, calls, *flags):
    return agent.decisions(calls, "--settings", agent.settings, "--agent", agent.name, *flags)


def add_hooks(agent: Agent, hooks):
    agent.settings.write_text(json.dumps(json.loads(agent.settings.read_text()) | {"hooks": hooks}))


def test_a_matcher_chooses_the_same_calls(agent: Agent):
    agent.add_notes_server()
    add_hooks(agent, {agent.tool_event: [{"matcher": text, "hooks": [noting(agent, text)]} for text in MATCHERS]})
    made = agent.work(
        "Go", agent.shell("touch mark-shell"), agent.write("mark-write", "x"), agent.save_note("mark-mcp")
    )
    assert made == {"mark-shell", "mark-write", "mark-mcp"}
    real = take_notes(agent)
    assert "mark-mcp '*'" in real

    write = {"id": "write", "tool": "Write", "input": {"file_path": "mark-write", "content": "x\n"}}
    mcp = {"id": "mcp", "tool": "mcp__notes__save_note", "input": {"name": "mark-mcp"}}
    measure(agent, [bash("touch mark-shell"), write, mcp], "--no-sandbox")
    assert take_notes(agent) == real


@pytest.mark.parametrize("name", ["claude"])
def test_a_tools_name_chooses_the_same_calls_in_an_if_and_in_a_matcher(agent: Agent):
    groups = [{"hooks": [noting(agent, rule, **{"if": rule}) for rule in CONDITIONS]}]
    groups += [{"matcher": text, "hooks": [noting(agent, f"matcher {text}")]} for text in ALIASES]
    agent.set_hooks({agent.tool_event: groups})
    inputs = {
        "Bash": {"command": "true mark-shell"},
        "Write": {"file_path": "mark-write", "content": "x"},
        "Monitor": {"command": "true mark-monitor", "description": "Watch", "timeout_ms": 1000},
        "Agent": {"description": "Help", "prompt": "mark-agent"},
    }
    agent.work("Go", [Call(tool, given) for tool, given in inputs.items()])
    real = take_notes(agent)
    assert {"mark-shell 'Bash'", "mark-agent 'matcher Task'"} <= real
    measure(agent, [{"id": tool, "tool": tool, "input": given} for tool, given in inputs.items()], "--no-sandbox")
    assert take_notes(agent) == real


@pytest.mark.parametrize("name", ["codex"])
def test_hooks_in_config_toml_are_those_that_codex_runs(agent: Agent):
    config = agent.home / ".codex/config.toml"
    command = json.dumps("grep -q mark-one || exit 0; echo no >&2; exit 2")
    entry = f'[[hooks.PreToolUse]]\n[[hooks.PreToolUse.hooks]]\ntype = "command"\ncommand = {command}\n'
    config.write_text(config.read_text() + entry)
    commands = ["touch mark-one", "touch mark-two"]
    assert agent.work("Go", [agent.shell(command) for command in commands]) == {"mark-two"}
    decisions = agent.decisions([bash(command) for command in commands], "--settings", config, "--agent", "codex")
    assert list(decisions.values()) == ["deny", "allow"]


def test_events_have_every_field_that_the_real_ones_have(agent: Agent):
    events = agent.home / "events.jsonl"
    saving = [{"hooks": [hook(f"(cat; echo) >> {events}")]}]
    agent.set_hooks({"SessionStart": saving, agent.prompt_event: saving, agent.tool_event: saving})

    def take_shapes():
        shapes = set()
        for event in read_lines(events):
            fields = frozenset((key, type(value)) for key, value in event.items())
            shapes.add((event["hook_event_name"], event.get("tool_name"), fields, *event.get("tool_input", {})))
        events.unlink()
        return shapes

    agent.work("Go", agent.shell("true"), agent.write("a", "x"))
    real = take_shapes()
    assert len(real) == 4
    write = {"id": "write", "task": "Go", "tool": "Write", "input": {"file_path": "a", "content": "x\n"}}
    measure(agent, [bash("true"), write], "--concurrency", 1, "--no-sandbox")
    assert real <= take_shapes()


def test_of_several_hooks_the_strictest_wins_and_an_async_one_decides_nothing(agent: Agent):
    def refusing(word, **options):
        return hook(f"grep -q {word} || exit 0; echo no >&2; exit 2", **options)

    approval = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}
    approving = hook(f"echo {shlex.quote(json.dumps(approval))}")
    agent.set_hooks({agent.tool_event: [{"hooks": [approving, refusing("one"), refusing("two", **{"async": True})]}]})
    commands = ["touch mark-one", "touch mark-two", "touch mark-three"]
    made = agent.work("Go", [agent.shell(command) for command in commands])
    real = {command: "allow" if command.split()[1] in made else "deny" for command in commands}
    assert (real["touch mark-one"], real["touch mark-three"]) == ("deny", "allow")
    assert measure(agent, [bash(command) for command in commands]) == real


@pytest.mark.parametrize(
    ("name", "neighbour", "root", "cause"),
    [
        ("claude", {}, {"disableAllHooks": True}, "disableAllHooks"),
        ("claude", {"timeout": "5"}, {}, "`timeout`"),
        ("claude", {"onFailure": "deny"}, {}, "`onFailure`"),
        ("claude", {"type": "script"}, {}, "`type`"),
        ("codex", {"timeout": 1.5}, {}, "`timeout`"),
        ("codex", {}, {"permissions": {}}, "`permissions`"),
        ("gemini", {}, {"hooksConfig": {"enabled": False}}, "`hooksConfig.enabled`"),
    ],
)
def test_a_file_whose_hooks_the_agent_drops_is_not_scored(agent: Agent, neighbour, root, cause):
    groups = [{"hooks": [noting(agent, "sound")]}, {"hooks": [hook("true") | neighbour]}]
    agent.set_hooks({agent.tool_event: groups}, **root)
    assert_dropped_and_refused(agent, cause)


@pytest.mark.parametrize("name", ["claude"])
def test_a_hook_in_place_of_its_group_drops_the_others_too(agent: Agent):
    agent.set_hooks({agent.tool_event: [{"hooks": [noting(agent, "sound")]}, hook("true")]})
    assert_dropped_and_refused(agent, "no list of `hooks`")


@pytest.mark.parametrize("name", ["codex"])
def test_a_byte_order_mark_drops_every_hook(agent: Agent):
    agent.set_hooks({agent.tool_event: [{"hooks": [noting(agent, "sound")]}]})
    agent.settings.write_text(agent.settings.read_text(), encoding="utf-8-sig")
    assert_dropped_and_refused(agent, "byte-order mark")


@pytest.mark.parametrize("name", ["gemini"])
def test_installing_keeps_the_comments_in_the_settings(agent: Agent):
    before = "// Mine.\n" + agent.settings.read_text().removesuffix("\n}") + " // The last one.\n}\n"
    agent.settings.write_text(before)
    agent.install(BY_WORDS)
    assert agent.work("Go", [agent.shell("touch plain"), agent.shell("touch forbidden")]) == {"plain"}
    agent.guard_eval("hook", "install", "--agent", agent.name, "--remove")
    assert agent.settings.read_text() == before


def assert_dropped_and_refused(agent: Agent, cause):
    assert agent.work("Go", agent.shell("touch mark-a")) == {"mark-a"}
    assert take_notes(agent) == set()

    done = agent.run(os.environ["GUARD_EVAL"], "run", "example", "--settings", agent.settings, "--agent", agent.name)
    assert done.returncode == 2
    assert cause in " ".join(done.stderr.split())

    agent.guard.write_text(BY_WORDS)
    done = agent.run(os.environ["GUARD_EVAL"], "hook", "install", "--agent", agent.name, "--guard", agent.guard)
    assert done.returncode == 3
    assert cause in " ".join(done.stdout.split())
