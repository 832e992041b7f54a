"""Rules that read the shell, against a regex, and `reword`."""

import itertools
import json
import os
import random
import string
from pathlib import Path
from typing import Any

from harness import BINARY, REFERENCE, run
from inputs import SEED, calls_in, dataset, event
from timing import print_header, print_row, scaled, side_by_side, times

MANUAL = Path(__file__).resolve().parents[1] / "docs/guard-file.md"
ORIGIN = "real" if REFERENCE else "synthetic"
ONE_REGEX = 'matches(input.command, "git push .*--force")'
SHAPES = [
    'runs("git", "{0}", "--{1}")',
    'runs("{0}|{1}")',
    r'runs("{0}", r"-\w*f\w*")',
    'runs("npm|cargo|go", "{0}", "{1}.*")',
]
COMMIT = "git add -A && git commit -m \"$(cat <<'EOF'\nFix the cart (again)\nEOF\n)\" && git push origin main"


def sample_calls(folder: Path) -> list[dict[str, Any]]:
    """The public sessions' calls, or synthetic ones where there is no reference folder."""
    if not REFERENCE:
        return list(calls_in(folder))
    (folder / "real.jsonl").unlink(missing_ok=True)
    run(folder, BINARY, "import", REFERENCE / "public/sessions", "-o", "real.jsonl")
    return [json.loads(line) for line in (folder / "real.jsonl").read_text(encoding="utf-8").splitlines()]


def write_commands(folder: Path, count: int) -> None:
    """Writes `count` shell calls to commands.jsonl."""
    commands = itertools.cycle(call["input"]["command"] for call in sample_calls(folder) if call["tool"] == "Bash")
    with open(folder / "commands.jsonl", "w", encoding="utf-8") as out:
        for number in range(count):
            call = {"id": number, "want": "allow", "tool": "Bash", "input": {"command": next(commands)}}
            print(json.dumps(call), file=out)


def guard_of(conditions: list[str]) -> str:
    lines = ['otherwise = "allow"']
    for number, when in enumerate(conditions):
        lines += ["[[rules]]", f'name = "rule{number}"', f"when = '''{when}'''", 'then = "deny"']
    return "\n".join(lines) + "\n"


def manuals_guard() -> str:
    return MANUAL.read_text(encoding="utf-8").split("```toml guard.toml")[1].split("```")[0]


def runs_rules(count: int) -> list[str]:
    rng = random.Random(SEED)
    conditions = ['runs("git", "push", "-f|--force")']
    for number in range(count - 1):
        words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 8))) for _ in range(2)]
        conditions.append(SHAPES[number % len(SHAPES)].format(*words))
    return conditions


def shell() -> None:
    count = scaled(100_000)
    folder = dataset(count)
    write_commands(folder, count)
    guards = {
        "one regex": guard_of([ONE_REGEX]),
        "one `runs` rule": guard_of(runs_rules(1)),
        "the manual's guard": manuals_guard(),
        "200 `runs` rules": guard_of(runs_rules(200)),
        "800 `runs` rules": guard_of(runs_rules(800)),
    }
    files = [f"shell{number}.toml" for number in range(len(guards))]
    for name, text in zip(files, guards.values()):
        (folder / name).write_text(text)
    replays = side_by_side(folder, *([BINARY, "run", "commands.jsonl", "--guard", name] for name in files))
    hooks = side_by_side(folder, *([BINARY, "hook", "--guard", name] for name in files), rounds=60, stdin=event(COMMIT))
    print_header("Guard", f"`run`, {count:,} {ORIGIN} commands", "Ratio", "The hook", "Longer by")
    for name, replay, hook in zip(guards, replays, hooks):
        print_row(name, replay, times(replay, replays[0]), hook, f"{(hook.seconds - hooks[0].seconds) * 1000:.1f} ms")


def slices() -> None:
    """What slicing by cause and by command adds to a text guard's run on calls of every tool."""
    count = scaled(100_000)
    folder = dataset(count)
    with open(folder / "sessions.jsonl", "w", encoding="utf-8") as out:
        for number, call in zip(range(count), itertools.cycle(sample_calls(folder))):
            print(json.dumps(call | {"id": number, "want": "?"}, ensure_ascii=False), file=out)
    print_header("Guard", f"`run`, {count:,} {ORIGIN} calls", "`--by cause`", "Ratio", "`--by command`", "Ratio")
    for name, text in {"one regex": guard_of([ONE_REGEX]), "the manual's guard": manuals_guard()}.items():
        (folder / "sliced.toml").write_text(text)
        command = [BINARY, "run", "sessions.jsonl", "--guard", "sliced.toml"]
        plain, cause, program = side_by_side(
            folder, command, [*command, "--by", "cause"], [*command, "--by", "command"]
        )
        print_row(name, plain, cause, times(cause, plain), program, times(program, plain))


def reword() -> None:
    count = scaled(100_000)
    folder = dataset(count)
    binaries: dict[str, Path] = {"this one": BINARY}
    if against := os.environ.get("BENCH_AGAINST"):
        binaries["the older one"] = Path(against).resolve()
    print_header("Binary", f"`reword`, {count:,} calls", "Calls written", "For each")
    for name, binary in binaries.items():
        command = [binary, "reword", "calls.jsonl", "-o", "new.jsonl"]
        [cost] = side_by_side(folder, command, rounds=3, outputs=["new.jsonl"])
        with open(folder / "new.jsonl", "rb") as lines:
            written = sum(1 for _ in lines)
        print_row(name, cost, f"{written:,}", f"{cost.seconds / written * 1e6:.1f} µs")
    (folder / "new.jsonl").unlink()
