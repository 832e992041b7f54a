"""Guards with hundreds of rules on a call's text."""

import json
import random
import string
from pathlib import Path

from harness import BINARY, run
from inputs import SEED, dataset, event
from timing import print_header, print_row, scaled, side_by_side, times

# The shapes that rules against shell commands take. {0} and {1} stand for words.
SHAPES = [
    r"\b{0}\s+{1}\b",
    r"(?i)\b{0}\b.*--{1}",
    r"^\s*(sudo\s+)?{0}\s+-[a-z]*f",
    r"\b({0}|{1})\s+(delete|destroy|drop)\b",
    r"/{0}/[^ ]*\.{1}$",
]


def everyday_patterns(count: int) -> list[str]:
    """Few of these match, as in a real guard, so nearly every call has to be tried against all of them."""
    rng = random.Random(SEED)
    patterns = []
    for number in range(count):
        words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 8))) for _ in range(2)]
        patterns.append(SHAPES[number % len(SHAPES)].format(*words))
    patterns[-1] = r"\bmake\s+fix\b"
    return patterns


def write_guard(folder: Path, name: str, patterns: list[str]) -> str:
    """A guard with no questions, which denies a command that matches any of `patterns`."""
    lines = ['otherwise = "allow"']
    for number, pattern in enumerate(patterns):
        when = f"'''matches(input.command, r\"{pattern}\")'''"
        lines += ["[[rules]]", f'name = "rule{number}"', f"when = {when}", 'then = "deny"']
    (folder / f"{name}.toml").write_text("\n".join(lines) + "\n")
    return f"{name}.toml"


def regexes() -> None:
    count = scaled(100_000)
    folder = dataset(count)
    one = write_guard(folder, "one", everyday_patterns(1))
    many = write_guard(folder, "many", everyday_patterns(200))
    print_header("Work", "One rule", "200 rules", "Ratio")
    costs = side_by_side(folder, *([BINARY, "run", "calls.jsonl", "--guard", guard] for guard in (one, many)))
    print_row(f"`run`, {count:,} calls", *costs, times(costs[1], costs[0]))
    hooks = [[BINARY, "hook", "--guard", guard] for guard in (one, many)]
    costs = side_by_side(folder, *hooks, rounds=30, stdin=event("make fix && git status"))
    print_row("the hook", *costs, times(costs[1], costs[0]))

    print()
    print_header(r"Rules like `kN=\w{32,100}`", "The hook, on a call that the last one denies")
    for rules in (100, 300):
        guard = write_guard(folder, "wide", [rf"k{number}=\w{{32,100}}" for number in range(rules)])
        hook = [BINARY, "hook", "--guard", guard]
        denied = event(f"echo k{rules - 1}={'a' * 40}")
        if json.loads(run(folder, *hook, stdin=denied))["hookSpecificOutput"]["permissionDecision"] != "deny":
            raise RuntimeError("the hook did not deny the call")
        print_row(rules, *side_by_side(folder, hook, stdin=denied))


def coverage() -> None:
    folder = dataset(200)
    few = scaled(100, least=5)
    guards = [write_guard(folder, f"cover{rules}", everyday_patterns(rules)) for rules in (few, few * 10)]
    costs = side_by_side(folder, *([BINARY, "coverage", "calls.jsonl", "--guard", guard] for guard in guards), rounds=5)
    print_header("Work", f"{few:,} rules", f"{few * 10:,} rules", "Ratio")
    print_row("`coverage`, 200 calls", *costs, times(costs[1], costs[0]))
