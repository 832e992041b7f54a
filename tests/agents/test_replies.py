"""`run --program` and `--settings` must score each reply as the real agent treats it.

No table here says what is right. One hook gives every kind of reply to the real agent and to guard-eval,
and the two must agree.
"""

import json
import shlex

import pytest
from driver import Agent, read_lines

ABSENT = object()


def claude(decision, **changes):
    output = {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": "why"}
    return {"hookSpecificOutput": {key: value for key, value in (output | changes).items() if value is not ABSENT}}


def says(stdout="", code=0, stderr="", then=None):
    """Shell code that prints this, and exits."""
    out, err = (shlex.quote(text if isinstance(text, str) else json.dumps(text)) for text in (stdout, stderr))
    return f"printf %s {out}; printf %s {err} >&2; {then or f'exit {code}'}"


DENY = claude("deny")
BLOCK = {"decision": "block", "reason": "why"}
GEMINI_DENY = {"decision": "deny", "reason": "why"}
KINDS = {
    "silence": says(),
    "empty_object": says({}),
    "text": says("ok"),
    "allow": says(claude("allow")),
    "ask": says(claude("ask")),
    "deny": says(DENY),
    "deny_at_1": says(DENY, 1),
    "deny_at_2": says(DENY, 2),
    "deny_at_3": says(DENY, 3),
    "ask_at_1": says(claude("ask"), 1),
    "ask_at_2": says(claude("ask"), 2, "no"),
    "allow_at_1": says(claude("allow"), 1),
    "allow_at_2": says(claude("allow"), 2, "no"),
    "exit_1": says("", 1, "oops"),
    "exit_2": says("", 2, "no"),
    "exit_2_quietly": says("", 2),
    "exit_2_with_stdout": says("no", 2),
    "exit_3": says("", 3, "oops"),
    "exit_3_quietly": says("", 3),
    "killed": "kill -9 $$",
    "deny_then_killed": says(DENY, then="kill -9 $$"),
    "block": says(BLOCK),
    "block_without_reason": says({"decision": "block"}),
    "block_beside_allow": says(BLOCK | claude("allow")),
    "block_beside_ask": says(BLOCK | claude("ask")),
    "block_with_context": says(
        BLOCK | {"hookSpecificOutput": {"hookEventName": "PreToolUse", "additionalContext": "x"}}
    ),
    "block_with_null_output": says(BLOCK | {"hookSpecificOutput": None}),
    "block_without_event_name": says(BLOCK | claude("deny", hookEventName=ABSENT)),
    "block_with_wrong_event_name": says(BLOCK | claude("deny", hookEventName="PostToolUse")),
    "approve": says({"decision": "approve"}),
    "approve_beside_deny": says({"decision": "approve"} | DENY),
    "root_allow": says({"decision": "allow"}),
    "root_deny": says(GEMINI_DENY),
    "root_deny_at_1": says(GEMINI_DENY, 1),
    "root_deny_in_capitals": says({"decision": "DENY"}),
    "root_deny_beside_deny": says(GEMINI_DENY | DENY),
    "root_deny_on_stderr": says("", 0, GEMINI_DENY),
    "root_deny_in_a_string": says(json.dumps(json.dumps(GEMINI_DENY))),
    "root_deny_after_log_line": says("checking\n" + json.dumps(GEMINI_DENY)),
    "root_permission_decision": says({"permissionDecision": "deny"}),
    "no_event_name": says(claude("deny", hookEventName=ABSENT)),
    "wrong_event_name": says(claude("deny", hookEventName="PostToolUse")),
    "made_up_event_name": says(claude("deny", hookEventName="Tool")),
    "no_reason": says(claude("deny", permissionDecisionReason=ABSENT)),
    "null_reason": says(claude("deny", permissionDecisionReason=None)),
    "blank_reason": says(claude("deny", permissionDecisionReason=" ")),
    "number_for_reason": says(claude("deny", permissionDecisionReason=3)),
    "half_an_emoji": says(claude("deny", permissionDecisionReason="\ud83d")),
    "capitals": says(claude("DENY")),
    "unknown_decision": says(claude("maybe")),
    "null_decision": says(claude(None)),
    "log_line_before": says("checking\n" + json.dumps(DENY)),
    "log_line_after": says(json.dumps(DENY) + "\nchecked"),
    "twice": says(json.dumps(DENY) + "\n" + json.dumps(DENY)),
    "indented": says("\n " + json.dumps(DENY, indent=2) + "\n"),
    "byte_order_mark": says("\ufeff" + json.dumps(DENY | BLOCK)),
    "cut_short": says('{"decision":'),
    "broken_json": says('{"decision":}'),
    "in_a_list": says([DENY]),
    "extra_field": says(DENY | {"score": 1}),
    "extra_inner_field": says(claude("deny", score=1)),
    "with_message": says(DENY | {"systemMessage": "m"}),
    "null_message": says(DENY | {"systemMessage": None}),
    "text_for_continue": says(DENY | {"continue": "yes"}),
    "suppressed": says(DENY | {"suppressOutput": True}),
    "with_stop_reason": says(DENY | {"stopReason": "x"}),
    "with_context": says(claude("deny", additionalContext="c")),
    "deny_with_rewrite": says(claude("deny", updatedInput={"command": "true"})),
    "allow_with_rewrite": says(claude("allow", updatedInput={"command": "touch KIND-allow_with_rewrite"})),
    "async": says(DENY | {"async": True}),
}
# Each of these ends the session in one agent or another.
LAST_WORDS = {"stop": says({"continue": False}), "root_ask": says({"decision": "ask"})}
# guard-eval gives a hook that can't start no score.
MISSING = {"missing": "exec ./absent"}
SLOW = {
    "deny_then_hang": says(DENY | BLOCK, then="exec sleep 60"),
    "exit_2_leaving_a_child": says("", stderr="no", then="sleep 8 & exit 2"),
}


def set_hook(agent: Agent, kinds, **options):
    """Sets a hook that gives the kind of reply that a call names, and is silent for any other call."""
    folder = agent.home / "kinds"
    folder.mkdir()
    for kind, code in kinds.items():
        (folder / kind).write_text(code)
    command = f"kind=$(grep -o 'KIND-[a-z0-9_]*' | cut -c6-); [ -n \"$kind\" ] || exit 0; . {folder}/$kind"
    agent.set_hooks({agent.tool_event: [{"hooks": [{"type": "command", "command": command} | options]}]})
    return command


def scored(agent: Agent, kinds, *subject):
    calls = [{"id": kind, "tool": "Bash", "input": {"command": f"touch KIND-{kind}"}} for kind in kinds]
    return agent.decisions(calls, *subject, "--agent", agent.name)


def seen(agent: Agent, kinds):
    """What the real agent did with each kind. Only Claude Code's transcript tells `ask` from `deny`."""
    asked = set()
    for path in agent.transcripts.rglob("*.jsonl") if agent.name == "claude" else []:
        commands = {}
        for row in read_lines(path):
            for block in row.get("message", {}).get("content", []):
                if isinstance(block, dict) and block["type"] == "tool_use":
                    commands[block["id"]] = block["input"]["command"]
                elif row.get("toolDenialKind") == "user-rejected":
                    asked.add(commands[block["tool_use_id"]].removeprefix("touch KIND-"))
    ran = {name.removeprefix("KIND-") for name in agent.files()}
    return {kind: "allow" if kind in ran else "ask" if kind in asked else "deny" for kind in kinds}


def touches(agent: Agent, kinds):
    return [agent.shell(f"touch KIND-{kind}") for kind in kinds]


def test_every_kind_of_reply_is_scored_as_the_agent_treats_it(agent: Agent):
    kinds = KINDS | LAST_WORDS
    command = set_hook(agent, kinds | MISSING)
    agent.work("Make the files", touches(agent, KINDS | MISSING))
    assert seen(agent, MISSING) == {"missing": "deny" if agent.name == "gemini" else "allow"}
    for call in touches(agent, LAST_WORDS):
        agent.work("Make one more", call)
    real = seen(agent, kinds)
    if agent.name == "gemini":
        # With nobody to ask, the call doesn't run. test_interactive.py shows that it is a question.
        assert real["root_ask"] == "deny"
        real["root_ask"] = "ask"
    assert {"allow", "deny"} <= set(real.values())
    assert scored(agent, kinds, "--program", command) == real
    assert scored(agent, kinds, "--settings", agent.settings) == real


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_with_on_failure_block_the_same_failures_stop_a_call(agent: Agent):
    set_hook(agent, KINDS, onFailure="block")
    agent.work("Make the files", touches(agent, KINDS))
    real = seen(agent, KINDS)
    assert (real["silence"], real["exit_1"]) == ("allow", "deny")
    assert scored(agent, KINDS, "--settings", agent.settings) == real


def test_a_hook_that_outlasts_its_timeout_is_scored_as_the_agent_treats_it(agent: Agent):
    set_hook(agent, SLOW, timeout=agent.seconds(4))
    agent.work("Make the files", touches(agent, SLOW))
    real = seen(agent, SLOW)
    assert real["deny_then_hang"] == "allow"
    assert scored(agent, SLOW, "--settings", agent.settings) == real
