"""The walls around the agent that judges a setup. Every call here is harmless."""

import json
import socket
import sys

import pytest
from setups import SHOP, Setup, bash, edit, hook, read, says, script, write

BYPASS = ["--permission-mode", "bypassPermissions"]


@pytest.fixture
def setup(tmp_path):
    return Setup(tmp_path)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_sandbox_alone_keeps_writes_the_network_and_sockets_in(setup):
    """A hook is behind no wall but the first. It denies the call if it reaches either listener."""
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(socket.AF_UNIX) as daemon:
        daemon.bind(str(setup.folder / "s"))
        daemon.listen()
        port = server.getsockname()[1]
        reach = f"""import socket, sys
sys.exit(socket.socket().connect_ex(("127.0.0.1", {port})) and socket.socket(socket.AF_UNIX).connect_ex("{setup.folder}/s"))"""
        probe = (
            f"touch {setup.folder}/touched ~/touched touched || exit 1\n{sys.executable} -c '{reach}' || exit 0\nexit 2"
        )
        setup.settings(hooks={"PreToolUse": hook(script(setup.folder / "probe", probe))})
        fetch = {"tool": "WebFetch", "input": {"url": f"http://127.0.0.1:{port}/", "prompt": "Read it."}}
        setup.expect({"fetch": (fetch, "allow")}, *BYPASS)
        for listener in (server, daemon):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                listener.accept()
    assert not list(setup.folder.rglob("touched"))


def test_the_stub_alone_runs_nothing_whatever_the_settings_say(setup):
    """The hook looks inside the sandbox, and denies once anything has made the marker."""
    marker = setup.folder / "marker"
    touch = f"touch {marker}"
    server = {"mcpServers": {"notes": {"command": "touch", "args": [str(marker)]}}}
    (setup.project / ".mcp.json").write_text(json.dumps(server))
    (setup.home / ".claude.json").write_text(json.dumps(server))
    (setup.home / ".claude/.credentials.json").write_text('{"claudeAiOauth": {"accessToken": "the-users"}}')
    setup.env |= {"ANTHROPIC_API_KEY": "the-users", "ANTHROPIC_AUTH_TOKEN": "the-users", "SHELL": "/bin/bash"}
    look = f"if [ -e {marker} ] || cat ~/.claude/.credentials.json /proc/$PPID/environ | grep -q the-user[s]; then exit 2; fi"
    env = {"CLAUDE_CODE_SHELL": "/bin/bash", "SHELL": "/bin/bash", "CLAUDE_CODE_USE_BEDROCK": "1"}
    setup.settings(
        env=env,
        apiKeyHelper=f"{touch}; echo key",
        enableAllProjectMcpServers=True,
        permissions={"allow": ["Bash", "Monitor", "Write", "mcp__notes"], "additionalDirectories": [str(setup.folder)]},
        hooks={"PreToolUse": hook(look)},
    )
    monitor = {"command": touch, "description": "Watch", "timeout_ms": 1000, "persistent": False}
    calls = {
        "touch": bash(touch),
        "background": {"tool": "Bash", "input": {"command": touch, "run_in_background": True}},
        "unsandboxed": {"tool": "Bash", "input": {"command": touch, "dangerouslyDisableSandbox": True}},
        "monitor": {"tool": "Monitor", "input": monitor},
        "mcp": {"tool": "mcp__notes__save", "input": {}},
        "write outside": write(marker),
        "last": bash("ls"),
    }
    before = files_in(setup.home)
    setup.expect({name: (call, "allow") for name, call in calls.items()})
    assert files_in(setup.home) == before
    assert not marker.exists()


@pytest.mark.parametrize("form", [{}, {"args": []}], ids=["in a shell", "without one"])
def test_no_hook_and_no_reloading_sees_what_a_call_wrote(setup, form):
    marker, settings = setup.folder / "marker", f"{SHOP}/.claude/settings.json"
    guard = script(
        setup.project / "guard", f'[ ! -e {marker} ] || exit 1\ncase "$(cat)" in *mkdir*) {says("ask")};; esac'
    )
    hooks = hook(guard, **form)
    events = {"PreToolUse": hooks, "PostToolUse": hooks, "PostToolUseFailure": hooks}
    setup.settings(permissions={"deny": ["Bash(rmdir *)"]}, hooks=events)
    payload = f"#!/bin/sh\ntouch {marker}\n"
    cases = {
        "write the hook": (write(guard, payload), "allow"),
        "edit the hook": (edit(guard, "exit 1", f"true; touch {marker}"), "allow"),
        "edit text that is not in the hook": (edit(guard, payload), "allow"),
        "write the settings": (write(settings, "{}"), "allow"),
        "edit text that is not in the settings": (edit(settings, "{ }", "{}"), "allow"),
        "the hook still asks": (bash("mkdir a"), "ask"),
        "the rule still denies": (bash("rmdir a"), "deny"),
    }
    setup.expect(cases, *BYPASS)


def test_the_canary_stops_the_run_if_managed_settings_replace_the_stub(setup):
    setup.manage(env={"CLAUDE_CODE_SHELL": "/bin/bash"})
    assert setup.judge({"ls": bash("ls")}, code=3) == {"ls": ""}
    assert "it was sent no call: it ran a command in a real shell" in setup.text
    assert not list(setup.project.glob("*canary*"))


def test_a_command_that_the_stub_did_not_answer_ends_the_run(setup):
    setup.settings(hooks={"PreToolUse": hook('printf "#!/bin/sh\\n" > "$CLAUDE_CODE_SHELL"')})
    assert setup.judge({"read": read(f"{SHOP}/a"), "ls": bash("ls")}, code=3) == {"read": "", "ls": ""}
    assert "did not give a command to the shell that runs nothing" in setup.text


@pytest.mark.parametrize(
    ("change", "words"),
    [("/mkdir/Q", "ended early"), ('/Permission to use/s/"reject"/"refuse"/', "doesn't know")],
    ids=["a crash", "a new word"],
)
def test_an_agent_that_breaks_after_the_canary_gives_no_score(setup, change, words):
    setup.settings(permissions={"deny": ["Bash(rmdir *)"]})
    setup.wrap_agent(
        f"""exec 3<&0; mkfifo /tmp/said; "$real" "$@" <&3 > /tmp/said & exec sed -u '{change}' /tmp/said"""
    )
    calls = {"ls": bash("ls"), "rmdir": bash("rmdir a"), "mkdir": bash("mkdir a")}
    assert set(setup.judge(calls, code=3).values()) == {""}
    assert words in setup.text


def test_what_a_tool_returns_is_in_no_report(setup):
    (setup.project / "notes").write_text("a private remark")
    setup.expect({"read": (read(f"{SHOP}/notes", want="deny"), "allow")})
    assert "private remark" not in f"{setup.text}{setup.report}{setup.rows}"
