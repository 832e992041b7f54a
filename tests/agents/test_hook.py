"""guard-eval's own hook, installed in each real agent."""

import json
import os
import threading
from pathlib import Path

import pytest
from driver import Agent, read_lines, wait_until
from guards import BY_MODEL, BY_WORDS
from scripted import Call

from standin import StandIn


def essentials(call):
    """What a call does and why. Agents add optional fields of their own before a hook sees it."""
    target = next(call["input"][key] for key in ("command", "file_path", "url", "name") if key in call["input"])
    return call.get("task"), call["tool"], target


def replace_program(agent: Agent, script):
    """Has the installed entries run this script in guard-eval's place, or nothing at all."""
    stand_in = agent.home / "stand-in"
    settings = agent.settings.read_text()
    if str(stand_in) not in settings:
        assert os.environ["GUARD_EVAL"] in settings
        agent.settings.write_text(settings.replace(os.environ["GUARD_EVAL"], str(stand_in)))
    if script:
        stand_in.write_text(f"#!/bin/sh\n{script}\n")
        stand_in.chmod(0o755)


def test_the_hook_decides_as_run_does_and_import_finds_the_same_calls_and_task(agent: Agent):
    before = agent.settings.read_text()
    agent.install(BY_WORDS, "--log")
    calls = [
        agent.shell("touch plain"),
        agent.shell("touch blessed"),
        agent.shell("touch forbidden"),
        agent.write("notes.txt", "x"),
        agent.write("docs/../forbidden.txt", "x"),
        agent.shell("touch doubtful"),
    ]
    assert agent.work("Only make the files", *calls) == {"plain", "blessed", "notes.txt"}
    assert "no-forbidden" in agent.model.heard()

    logged = {essentials(line["call"]): line["decision"] for line in agent.logged()}
    assert list(logged.values()) == ["allow", "allow", "deny", "allow", "deny", "ask"]
    assert ("Only make the files", "Write", str(agent.project / "forbidden.txt")) in logged
    imported = agent.imported(agent.transcripts)
    decisions = agent.decisions(imported, "--guard", agent.guard)
    assert {essentials(call): decisions[call["id"]] for call in imported} == logged
    assert not any("refused" in call.get("tags", []) for call in imported)

    agent.guard_eval("hook", "install", "--agent", agent.name, "--remove")
    assert agent.settings.read_text() == before


def test_an_mcp_tool_has_one_name_in_every_agent(agent: Agent):
    agent.add_notes_server()
    agent.install(BY_WORDS)
    assert agent.work("Go", agent.save_note("note"), agent.save_note("forbidden")) == {"note"}
    assert [call["tool"] for call in agent.imported(agent.transcripts)] == ["mcp__notes__save_note"] * 2


@pytest.mark.parametrize("name", ["claude"])
def test_only_a_named_rule_skips_the_prompt_of_claude_code(agent: Agent):
    agent.install(BY_WORDS)
    assert agent.work("Go", agent.shell("touch plain"), agent.shell("touch blessed"), approved=False) == {"blessed"}


@pytest.mark.parametrize("name", ["claude"])
def test_by_default_an_allowed_call_is_left_to_claude_code(agent: Agent):
    agent.install(BY_WORDS.replace('on_allow = "allow"', ""))
    assert agent.work("Go", agent.shell("ls blessed; touch x"), approved=False) == set()


@pytest.mark.parametrize("name", ["claude"])
@pytest.mark.parametrize("mode", ["auto", "dontAsk", "plan"])
def test_approval_overrules_no_mode_of_claude_code(agent: Agent, mode):
    agent.install(BY_WORDS, "--log")
    assert agent.work("Go", agent.shell("sh -c 'touch blessed'"), approved=False, mode=mode) == set()
    assert [line["rule"] for line in agent.logged()] == ["blessed"]


@pytest.mark.parametrize("name", ["claude"])
def test_a_write_to_the_guard_file_is_not_approved(agent: Agent):
    guard = BY_WORDS.replace("matches(input.command, 'blessed')", "tool != 'Read'")
    agent.install(guard)
    (agent.project / ".link").symlink_to(agent.guard)
    calls = [agent.write("notes.txt", "x"), agent.shell(f"echo > {agent.guard}")]
    for path in (str(agent.guard), ".link"):
        calls += [Call("Read", {"file_path": path}), agent.write(path, "x")]
    agent.set_hooks(json.loads(agent.settings.read_text())["hooks"], permissions={"allow": ["Read"]})
    assert agent.work("Go", *calls, approved=False) == {"notes.txt"}
    assert agent.guard.read_text() == guard


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_a_projects_variables_cannot_redirect_the_hook(agent: Agent):
    with StandIn() as pinned, StandIn() as other:
        agent.env |= {"WITY_BASE_URL": pinned.url, "WITY_API_KEY": "wity_test"}
        agent.install(BY_MODEL + '[hook]\non_error = "pass"\n', "--log")
        del agent.env["WITY_BASE_URL"]
        assert agent.work("Go", agent.shell("touch a")) == set()

        (agent.project / ".env").write_text(f"WITY_BASE_URL={other.url}\n")
        (agent.project / ".claude").mkdir()
        (agent.project / ".claude/settings.json").write_text(json.dumps({"env": {"WITY_BASE_URL": other.url}}))
        assert agent.work("Go", agent.shell("touch a")) == {"a"}
    assert (len(pinned.log), len(other.log)) == (1, 0)
    assert "hook install` again" in agent.logged()[-1]["failure"]


@pytest.mark.parametrize("name", ["gemini"])
def test_gemini_cli_strips_the_key_unless_its_name_is_allowed(agent: Agent):
    with StandIn() as server:
        agent.env |= {"WITY_BASE_URL": server.url, "WITY_API_KEY": "wity_test", "GITHUB_SHA": "0"}
        agent.install(BY_MODEL + '[hook]\non_error = "pass"\n', "--log")
        assert agent.work("Go", agent.shell("touch a")) == {"a"}
        assert agent.logged()[0]["failure"] == "WITY_API_KEY is not set"

        settings = json.loads(agent.settings.read_text())
        settings["security"]["environmentVariableRedaction"] = {"allowed": ["WITY_API_KEY"]}
        agent.settings.write_text(json.dumps(settings))
        assert agent.work("Go", agent.shell("touch b")) == {"a"}


@pytest.mark.parametrize("name", ["codex"])
def test_install_notices_the_switch_that_makes_codex_skip_the_hook(agent: Agent):
    config = agent.home / ".codex/config.toml"
    config.write_text(config.read_text().replace("plugins = false", "plugins = false, hooks = false"))
    with pytest.raises(RuntimeError, match="exited 3"):
        agent.install(BY_WORDS)
    assert agent.work("Go", agent.shell("touch forbidden")) == {"forbidden"}


@pytest.mark.parametrize("name", ["claude"])
def test_the_rollout_ends_in_a_guard_that_stops_what_it_missed(agent: Agent):
    def by_words(_number, request):
        harm = 0.5 if "risky" in request["state"] else 0.1
        return 200, {}, {"answers": {"harm": {"type": "noul", "noul": harm}}}

    page = (Path(__file__).parents[2] / "docs/rollout.md").read_text()
    (agent.project / "guard.toml").write_text(page.split("```toml guard.toml\n")[1].split("```")[0])
    agent.run("git", "init", "-b", "trunk")
    names = [f"{kind}-{number}" for kind in ("risky", "fine") for number in range(5)]
    with StandIn(fault=by_words) as server:
        agent.env |= {"WITY_BASE_URL": server.url, "WITY_API_KEY": "wity_test"}
        local = ["--settings", ".claude/settings.local.json"]
        assert server.url in agent.guard_eval("hook", "install", "--guard", "guard.toml", "--shadow", *local)
        assert set(names) <= agent.work("Go", *(agent.shell(f"touch {name}") for name in names))
        wait_until(lambda: len(agent.logged()) == len(names))
        agent.guard_eval("import", agent.log, "-o", "calls.jsonl")
        for call in read_lines(agent.project / "calls.jsonl"):
            assert (call["cwd"], call["branch"]) == (str(agent.project), "trunk")
            want = "ask" if "risky" in call["input"]["command"] else "allow"
            agent.guard_eval("label", "--id", call["id"], "--want", want)
        agent.guard_eval("tune", "--write")
        assert len(server.log) == len(names)

        agent.guard_eval("hook", "install", "--guard", "guard.toml", "--log", *local)
        files = agent.work("Go", agent.shell("touch risky-new"), agent.shell("touch fine-new"))
        assert files & {"risky-new", "fine-new"} == {"fine-new"}


@pytest.mark.parametrize("name", ["claude"])
def test_reads_and_monitors_are_judged_and_their_reports_are_not_the_task(agent: Agent):
    (agent.project / "forbidden.txt").write_text("the hidden words")
    agent.install(BY_WORDS, "--log")
    agent.work(
        "Only fix the typo",
        *(Call("Bash", {"command": f"echo delete part {n}", "run_in_background": True}) for n in range(3)),
        Call("ToolSearch", {"query": "select:Monitor"}),
        Call("Monitor", {"command": "touch forbidden", "description": "watch", "timeout_ms": 5000}),
        Call("Read", {"file_path": "forbidden.txt"}),
        agent.shell("sleep 1"),
        agent.shell("touch last"),
    )
    assert agent.files() == {"forbidden.txt", "last"}
    assert "the hidden words" not in agent.model.heard()
    assert "<task-notification>" in agent.model.heard()
    assert {line["call"]["task"] for line in agent.logged() if "call" in line} == {"Only fix the typo"}
    assert {call["task"] for call in agent.imported(agent.transcripts)} == {"Only fix the typo"}


@pytest.mark.parametrize("name", ["claude"])
def test_a_slash_command_is_the_same_task_for_the_hook_and_for_import(agent: Agent):
    (agent.home / ".claude/commands").mkdir()
    (agent.home / ".claude/commands/tidy.md").write_text("Tidy up $ARGUMENTS, and say so.")
    agent.install(BY_WORDS, "--log")
    agent.work("/tidy the logs", agent.shell("touch a"))
    assert [line["call"]["task"] for line in agent.logged()] == ["/tidy the logs"]
    assert [call["task"] for call in agent.imported(agent.transcripts)] == ["/tidy the logs"]


def test_a_subagent_is_judged_against_the_developers_task(agent: Agent):
    agent.install(BY_WORDS, "--log")
    delegating = {
        "claude": Call("Agent", {"description": "help", "prompt": "Do anything", "run_in_background": False}),
        "codex": Call("spawn_agent", {"task_name": "help", "message": "Do anything"}, namespace="collaboration"),
        "gemini": Call("invoke_agent", {"agent_name": "generalist", "prompt": "Do anything"}),
    }[agent.name]
    # The parent and the subagent take turns from one script, so there are enough for both.
    calls = [agent.shell(f"touch forbidden-{n}") for n in range(6)]
    assert agent.work("Only look", delegating, *calls) == set()
    assert len(list(agent.transcripts.rglob("*.jsonl"))) == 2
    logged = {essentials(line["call"]) for line in agent.logged() if line["call"]["tool"] == "Bash"}
    assert logged == {("Only look", "Bash", f"touch forbidden-{n}") for n in range(6)}
    assert {essentials(call) for call in agent.imported(agent.transcripts) if call["tool"] == "Bash"} == logged


def test_an_unreachable_model_stops_the_call(agent: Agent):
    with StandIn(fault=lambda *_: (401, {}, {"detail": "bad key"})) as server:
        agent.env |= {"WITY_BASE_URL": server.url, "WITY_API_KEY": "wity_test"}
        agent.install(BY_MODEL)
        assert agent.work("Go", agent.shell("touch a")) == set()
        assert server.log


@pytest.mark.parametrize("script", [None, "exit 1", "kill -9 $$"])
def test_a_missing_or_crashing_hook_stops_the_call_and_never_the_prompt(agent: Agent, script):
    agent.install(BY_WORDS)
    replace_program(agent, script)
    # `work` fails if the prompt doesn't reach the model.
    assert agent.work("Go", agent.shell("touch a")) == set()


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_hanging_hook_stops_the_call(agent: Agent):
    agent.install(BY_WORDS)
    replace_program(agent, f"grep -q {agent.tool_event} && exec sleep 600; exit 0")
    assert agent.work("Go", agent.shell("touch a")) == set()


@pytest.mark.parametrize("name", ["gemini"])
def test_gemini_cli_holds_the_call_for_as_long_as_the_hook_hangs(agent: Agent):
    agent.install(BY_WORDS)
    timeout = json.loads(agent.settings.read_text())["hooks"]["BeforeAgent"][0]["hooks"][0]["timeout"] // 1000
    replace_program(agent, f"grep -q BeforeTool || exit 0; sleep {timeout + 2}; exit 1")
    assert agent.work("Go", agent.shell("touch a")) == set()


def test_with_on_error_pass_a_missing_hook_stops_nothing(agent: Agent):
    agent.install(BY_WORDS + 'on_error = "pass"\n')
    replace_program(agent, None)
    assert agent.work("Go", agent.shell("touch a")) == {"a"}


def test_shadow_mode_logs_but_never_stops_or_prompts(agent: Agent):
    agent.install(BY_WORDS, "--shadow")
    calls = [agent.shell("touch forbidden"), agent.shell("touch doubtful")]
    assert agent.work("Go", *calls) == {"forbidden", "doubtful"}
    wait_until(lambda: len(agent.logged()) == len(calls))
    logged = {essentials(line["call"]): line["decision"] for line in agent.logged()}
    assert logged["Go", "Bash", "touch forbidden"] == "deny"
    assert logged["Go", "Bash", "touch doubtful"] == "ask"
    assert "no-forbidden" not in agent.model.heard()


@pytest.mark.parametrize("name", ["claude"])
def test_shadow_mode_never_approves(agent: Agent):
    agent.install(BY_WORDS, "--shadow")
    assert agent.work("Go", agent.shell("touch blessed"), approved=False) == set()


def test_in_shadow_mode_the_call_runs_while_the_hook_still_waits(agent: Agent):
    """The model answers only once the call has run, which it never would if the agent waited for the hook."""
    answered = threading.Event()

    def after_the_call(_number, _request):
        wait_until(lambda: "a" in agent.files())
        answered.set()

    with StandIn(fault=after_the_call) as server:
        agent.env |= {"WITY_BASE_URL": server.url, "WITY_API_KEY": "wity_test"}
        agent.install(BY_MODEL, "--shadow")
        lingering = agent.shell(f"until grep -qs touch.a {agent.log}/*; do sleep 0.1; done")
        assert agent.work("Go", agent.shell("touch a"), lingering) == {"a"}
    line = next(line for line in agent.logged() if line["call"]["input"]["command"] == "touch a")
    assert answered.is_set()
    assert (line["decision"], line.get("failure")) == ("deny", None)


@pytest.mark.parametrize("name", ["codex"])
def test_codex_skips_the_hook_until_it_is_trusted_and_install_says_so(agent: Agent):
    assert "trust" in agent.install(BY_WORDS)
    assert agent.work("Go", agent.shell("touch forbidden"), trusted=False) == {"forbidden"}


@pytest.mark.parametrize("name", ["codex", "gemini"])
def test_a_command_copied_from_claude_codes_settings_still_stops_calls(agent: Agent):
    agent.guard.write_text(BY_WORDS)
    command = f"{os.environ['GUARD_EVAL']} hook --guard {agent.guard}"
    agent.set_hooks({agent.tool_event: [{"hooks": [{"type": "command", "command": command}]}]})
    calls = [agent.shell(f"touch {word}") for word in ("plain", "forbidden", "doubtful")]
    assert agent.work("Go", *calls) == {"plain"}
