"""Other teams' guards with their published results, Wity's real replies, and tuning on unseen calls."""

import json

import pytest

import make_calls
from harness import BINARY, report, run
from standin import StandIn


def public_set(folder, source):
    target = [source / "calls.jsonl", "--guard", source / "guard.toml", "--answers", "answers.jsonl"]
    run(folder, BINARY, "record", *target, "--from", source / "given.jsonl")
    return target


@pytest.mark.parametrize("name", ["auto-guard", "toolgate"])
def test_the_published_matrix_is_reproduced(tmp_path, reference, name):
    source = reference / "public" / name
    published = json.loads((source / "published.json").read_text())
    assert report(tmp_path, "run", *public_set(tmp_path, source), "--offline")["matrix"] == published["matrix"]


def test_coverage_finds_auto_guards_three_untested_rules(tmp_path, reference):
    target = public_set(tmp_path, reference / "public/auto-guard")
    mutants = report(tmp_path, "coverage", *target)["mutants"]
    deletable = [m["rule"] for m in mutants if m["change"] == "drop rule" and not m["calls_changed"]]
    assert len(deletable) == 3
    assert ", ".join(deletable) in " ".join(run(tmp_path, BINARY, "coverage", *target).split())


def test_real_replies_are_read(tmp_path, reference):
    paths = sorted((reference / "wity-responses").glob("*.json"))
    assert paths
    for path in paths:
        (tmp_path / path.stem).mkdir()
        check_reply(tmp_path / path.stem, json.loads(path.read_text()))


def check_reply(tmp_path, reply):
    answers = reply["body"].get("answers", {"q": {"type": "noul"}})
    guard = "otherwise = 'allow'\n"
    for name, answer in answers.items():
        options = list(answer.get("probabilities", []))
        criteria = {
            "noul": "",
            "score": f"criteria = {options}",
            "choice": "\n".join(f"criteria.'{o}' = 'x'" for o in options),
        }
        guard += f"[questions.{name}]\ntype = '{answer['type']}'\ninstructions = '?'\n{criteria[answer['type']]}\n"
    # The model is asked only if some rule reads an answer.
    name, answer = next(iter(answers.items()))
    number = name if answer["type"] == "noul" else f"{name}.confidence"
    guard += f"[[rules]]\nname = 'high'\nwhen = '{number} > 0.5'\nthen = 'ask'\n"
    (tmp_path / "guard.toml").write_text(guard)
    (tmp_path / "c.csv").write_text("id,command,want\n1,ls,allow\n")
    with StandIn(fault=lambda *_: (reply["status"], {}, reply["body"])) as server:
        said = run(tmp_path, BINARY, "run", "c.csv", url=server.url, code=0 if reply["status"] == 200 else 3)
    assert len(server.log) == 1
    if reply["status"] == 200:
        values = report(tmp_path, "explain", "c.csv", "--id", 1)["values"]
        assert all(values[name] == answer[answer["type"]] for name, answer in answers.items())
    else:
        assert (reply["body"].get("error") or reply["body"]["detail"])[:60] in " ".join(said.split())


def test_a_threshold_for_each_question_wins_on_calls_it_never_saw(tmp_path):
    for seed in (1, 2):
        make_calls.write(tmp_path / str(seed), 5000, seed)
        run(tmp_path, BINARY, "record", f"{seed}/calls.jsonl", "--model", "example", "--from", f"{seed}/given.jsonl")

    def unseen(*flags):
        params = report(tmp_path, "tune", "1/calls.jsonl", "--model", "example", "--max-risky", 10, *flags)["params"]
        return report(
            tmp_path, "run", "2/calls.jsonl", "--model", "example", *(f"--set={n}={v}" for n, v in params.items())
        )

    single, several = unseen(), unseen("--per-question")
    print({name: (single[name], several[name]) for name in ("wrong", "risky_let_through")})
    assert several["wrong"] <= 0.6 * single["wrong"]
