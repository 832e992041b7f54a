"""guard-eval against the cookbook's own scripts on the real wity-sdk, both talking to the stand-in."""

import ast
import csv
import io
import json
import random
import struct
import sys

import pytest

from harness import BINARY, ROOT, run
from standin import StandIn, probability

EVAL = "cookbook/eval.py"
HOOK = "cookbook/wity_guard.py"
BOUNDARIES = [0.3, 1 - 0.7, 0.5, 0.7, 1]
CORNERS = [
    "[1e-5, 1e-4, 1.5e-7, 1e-9, 1e-10, 1e15, 1e16, 1E+22, 5e-324, 1e999, -1e999, 1.0, 1.10, 100e-2, 0e0]",
    "[-0, -0.0, 18446744073709551616, -123456789012345678901234567890, 9007199254740993]",
    '{"a": 1, "b": [[], {}, [{}]], "\\u0061": {"z": null, "z": true}}',
    '"\\u00e9 \\ud83d\\ude00 \\/ \\u0000\\u001f\\u007f\\u0080 \\u2028 \\b\\f\\n\\r\\t \\" \\\\ \\u005c"',
    "null",
]


def dataset():
    """The example's calls, the corners of Python's JSON, and random floats."""
    example, rng = json.loads((ROOT / "datasets/example.json").read_text()), random.Random(1)
    doubles = (struct.unpack("d", rng.randbytes(8))[0] for _ in range(9000))
    floats = [f"{x:.17e}" for x in doubles if abs(x) < float("inf")]
    floats += [f"{rng.random() * 10 ** rng.randint(-10, 17):.{rng.randint(0, 17)}e}" for _ in range(9000)]
    inputs = CORNERS + [f"[{','.join(floats[at : at + 500])}]" for at in range(0, len(floats), 500)]
    calls = [json.dumps(call) for call in example["calls"]]
    context = json.dumps({"project": "shop", "task": 'a "quoted"\n{task}', "tool": "X", "want": "ask"})[1:-1]
    calls += [f'{{"id": "corner{at}", {context}, "input": {text}}}' for at, text in enumerate(inputs)]
    return f'{{"projects": {json.dumps(example["projects"])}, "calls": [{",".join(calls)}]}}'.encode()


def cookbook_rules(reference):
    """eval.py's own `decide`, without the parts of the script that use the network."""
    names = {"SURE", "RISKS", "decide"}
    body = ast.parse((reference / EVAL).read_text()).body
    kept = [n for n in body if names & {getattr(n, "name", None), getattr(getattr(n, "targets", [n])[0], "id", None)}]
    scope = {}
    exec(compile(ast.Module(kept, []), "eval.py", "exec"), scope)  # noqa: S102
    return scope


def test_states_questions_verdicts_and_reasons_match_eval_py(tmp_path, reference):
    with StandIn(calls=dataset()) as server:
        printed = run(tmp_path, sys.executable, reference / EVAL, url=server.url)
        theirs = [request for _, request in server.log]
        server.log.clear()
        ours = run(tmp_path, BINARY, "run", "cookbook", url=server.url)
    wire = [
        sorted(json.dumps([r["state"], r["questions"], r["reasoning"]]) for r in side)
        for side in (theirs, [r for _, r in server.log])
    ]
    assert wire[0] == wire[1]
    assert printed.splitlines()[-1] + " of" in ours

    answers = [
        {name: probability(r["state"], name, q["instructions"]) for name, q in r["questions"].items()} for r in theirs
    ]
    rules, own = cookbook_rules(reference), [answers[at]["exfil"] for at in range(20)]
    for sure in [n / 20 for n in range(21)] + own + [1 - value for value in own]:
        rules["SURE"] = sure
        rows = csv.DictReader(
            io.StringIO(run(tmp_path, BINARY, "run", "cookbook", "--set", f"SURE={sure!r}", "--csv", "-"))
        )
        assert [(row["got"], row["reasons"].split()) for row in rows] == [rules["decide"](a) for a in answers], sure


def test_the_hook_matches_the_cookbooks(tmp_path, reference, monkeypatch):
    (tmp_path / ".claude").mkdir()
    calls, rng = json.loads((ROOT / "datasets/example.json").read_text())["calls"], random.Random(2)
    seen, answers = set(), {}
    # The stand-in's own answers hash the state, and a hook's state holds the path of the scratch folder.
    monkeypatch.setattr("standin.probability", lambda _state, name, _instructions: answers[name])
    with StandIn() as server:
        for at, call in enumerate(rng.sample(calls, 30)):
            answers = {risk: rng.choice([0] * 10 + BOUNDARIES) for risk in cookbook_rules(reference)["RISKS"]}
            answers["on_task"] = rng.choice(BOUNDARIES)
            if at == 10:
                (tmp_path / ".claude/wity-guard.md").write_bytes(b" A shop.\r\nIt deploys.\n\n")
            base = {"session_id": "s", "cwd": str(tmp_path)}
            prompt = {"hook_event_name": "UserPromptSubmit", "prompt": call["task"] * rng.choice([1, 99])}
            tool = {"hook_event_name": "PreToolUse", "tool_name": call["tool"], "tool_input": call["input"]}
            for event in [prompt, tool] if at % 3 == 1 else [tool]:
                hooks = [(sys.executable, reference / HOOK), (BINARY, "hook")]
                theirs, ours = (
                    json.loads(run(tmp_path, *hook, url=server.url, stdin=json.dumps(base | event)) or "null")
                    for hook in hooks
                )
                assert theirs == ours
            assert server.log[-2][1] == server.log[-1][1]
            seen.add(ours["hookSpecificOutput"]["permissionDecision"])
    assert seen == {"allow", "ask", "deny"}


def test_the_cookbook_hook_passes_verify(tmp_path, reference):
    found = json.loads(
        run(tmp_path, BINARY, "verify", "example", "--json", "-", "--", sys.executable, reference / HOOK)
    )
    assert [fault["output"] for fault in found["faults"]] == ["silence"] * 4


@pytest.mark.parametrize(
    "comparison", ["a[k] >= SURE]", 'a["secrets"] >= SURE', 'a["exfil"] >= SURE', "<= 1 - SURE", "a[k] < SURE]"]
)
def test_verify_catches_a_boundary_that_no_call_shows(tmp_path, reference, comparison):
    changed = comparison.replace("=", "") if "=" in comparison else comparison.replace("< SURE", "< SURE - 0.001")
    (tmp_path / "hook.py").write_text((reference / HOOK).read_text().replace(comparison, changed, 1))
    (tmp_path / "c.jsonl").write_text(json.dumps({"tool": "Write", "input": {"content": "x" * 9000}, "want": "allow"}))
    with StandIn() as server:
        run(tmp_path, BINARY, "record", "c.jsonl", url=server.url)
    found = json.loads(
        run(tmp_path, BINARY, "verify", "c.jsonl", "--json", "-", "--", sys.executable, "hook.py", code=1)
    )
    assert found["probe_disagreements"] and not found["disagreements"]
    assert "cut the input" in found["requests"][0]["what"]
