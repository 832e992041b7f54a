"""Whole-process benchmarks. Usage: bench.py [SECTION...]. docs/performance.md has the current figures."""

import csv
import functools
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/reference"))
from harness import BINARY, COOKBOOK_HOOK, REFERENCE, ROOT, environment, run

# isort: split
import make_calls
from standin import StandIn

WORK = Path(os.environ.get("BENCH_DIR", ROOT / "target/bench"))
SEED = int(os.environ.get("BENCH_SEED", "12"))
REPLAY = ["--model", "example", "--offline"]
GRID = ["--sweep", "SURE=0.5:0.99:0.01"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:.1f} ms, {self.megabytes:.0f} MB"


def side_by_side(folder: Path, *commands: list, rounds: int = 7, url: str = "", stdin: str = "") -> list[Cost]:
    """Each command's median time and peak memory. They take turns, so that noise hits all alike."""

    def once(command: list) -> tuple[float, bytes]:
        words, env, start = [str(word) for word in command], environment(folder, url), time.perf_counter()
        done = subprocess.run(
            words,
            cwd=folder,
            env=env,
            input=stdin.encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=False,
        )
        assert done.returncode in (0, 1), done.stderr
        return time.perf_counter() - start, done.stderr

    # A child of this process would inherit its peak, so GNU time measures. That round is also the warm-up.
    peaks = [int(once(["time", "-f", "%M", *command])[1].split()[-1]) / 1024 for command in commands]
    times = [[once(command)[0] for command in commands] for _ in range(rounds)]
    return [Cost(statistics.median(taken), peak) for taken, peak in zip(zip(*times), peaks)]


@functools.cache
def data(count: int) -> Path:
    """Synthetic calls as JSON Lines, JSON and CSV, with their answers recorded."""
    folder = WORK / f"{count}-{SEED}"
    if not (folder / "calls.answers.jsonl").exists():
        make_calls.write(folder, count, SEED)
        with (
            open(folder / "calls.jsonl", encoding="utf-8") as lines,
            open(folder / "calls.csv", "w", encoding="utf-8", newline="") as table,
        ):
            writer = csv.DictWriter(table, ["id", "project", "task", "tool", "input", "want"])
            writer.writeheader()
            writer.writerows(
                call | {"input": json.dumps(call["input"], ensure_ascii=False)} for call in map(json.loads, lines)
            )
        run(folder, BINARY, "record", "calls.jsonl", "--model", "example", "--from", "given.jsonl")
    return folder


def replay() -> None:
    for count in (200, 100_000, 1_000_000):
        ours = [[BINARY, "run", f"calls.{form}", *REPLAY, *GRID] for form in ("jsonl", "json", "csv")]
        baseline = [sys.executable, REFERENCE / "tools/baseline.py", "polars", "."]
        swept = json.loads(run(data(count), *ours[0], "--json", "-"))["sweep"]
        assert [row["risky_let_through"] for row in swept] == json.loads(run(data(count), *baseline))
        polars, lines, whole, table = side_by_side(data(count), baseline, *ours)
        print(
            f"{count} calls: Polars {polars}; JSON Lines {lines} ({polars.seconds / lines.seconds:.1f}x); JSON {whole}; CSV {table}"
        )


def tuning() -> None:
    command = [BINARY, "run", "calls.jsonl", *REPLAY]
    grid, exact = side_by_side(data(100_000), [*command, *GRID], [*command, "--sweep", "SURE=0.5:1"])
    print(f"100000 calls: grid {grid}; exact {exact} ({exact.seconds / grid.seconds:.2f}x)")
    tune = [BINARY, "tune", "calls.jsonl", *REPLAY, "--per-question", "--max-risky", 20]
    print(f"10000 calls: tune --per-question {side_by_side(data(10_000), tune, rounds=3)[0]}")


def asking() -> None:
    cases = [
        (2000, [], None, 160),
        (2000, ["--concurrency", 64], None, 640),
        (600, ["--rate", 50], None, 50),
        (400, [], 5, 50),
    ]
    for count, flags, limit, bound in cases:
        (data(count) / "live.jsonl").unlink(missing_ok=True)
        with StandIn(0.1, limit) as server:
            start = time.perf_counter()
            run(data(count), BINARY, "run", "calls.jsonl", "--answers", "live.jsonl", *flags, url=server.url)
            rate = count / (time.perf_counter() - start)
        arrivals = [at for at, _ in server.log]
        busiest = max(sum(0 <= later - at < 1 for later in arrivals) for at in arrivals)
        print(
            f"{count} calls {flags}, server limit {limit}: {rate:.1f}/s, {rate / bound:.0%} of the bound; "
            f"peak {server.peak} in flight, {busiest} in a second; {server.refused} of {len(arrivals)} refused"
        )


def hook() -> None:
    event = {
        "hook_event_name": "PreToolUse",
        "session_id": "s",
        "cwd": "/",
        "tool_name": "Bash",
        "tool_input": {"command": "ls"},
    }
    with StandIn() as server:
        hooks = [sys.executable, COOKBOOK_HOOK], [BINARY, "hook"]
        theirs, ours = side_by_side(data(200), *hooks, rounds=30, url=server.url, stdin=json.dumps(event))
    assert server.answered == 62
    print(f"cookbook hook {theirs}; guard-eval hook {ours} ({theirs.seconds / ours.seconds:.0f}x)")


def write_transcript(folder: Path) -> None:
    with open(folder / "calls.jsonl", encoding="utf-8") as lines, open(folder / "session.jsonl", "w") as out:
        for call in map(json.loads, lines):
            use = {"type": "tool_use", "id": f"t{call['id']}", "name": call["tool"], "input": call["input"]}
            for kind, content in (("user", call["task"]), ("assistant", [use])):
                print(
                    json.dumps({"type": kind, "sessionId": "s", "cwd": "/p", "message": {"content": content}}), file=out
                )


def scaling() -> None:
    target = "calls.jsonl --model example"
    commands = [
        f"accept {target} --golden golden.tsv",
        f"run {target} --golden golden.tsv --set SURE=0.8",
        f"diff {target} --against guard/guard.toml --set SURE=0.8",
        f"tune {target} --max-risky-rate 0.01",
        f"tune {target} --max-risky-rate 0.01 --per-question",
        f"coverage {target}",
        "import session.jsonl -o imported.jsonl",
        f"record {target} --from given.jsonl --answers imported.jsonl",
        f"run {target} --by tool",
        *(
            f"run {target} --sweep SURE=0.5:1 --{form} report"
            for form in ("json", "csv", "sweep-csv", "markdown", "junit", "html")
        ),
    ]
    folders = [data(10_000), data(100_000)]
    for folder in folders:
        write_transcript(folder)
        run(folder, BINARY, "init", "guard")
    for command in commands:
        script = ["sh", "-c", f"rm -f imported.jsonl report; exec {BINARY} {command}"]
        small, large = (
            side_by_side(folder, script, rounds=1 if "per-question" in command else 5)[0] for folder in folders
        )
        growth = f"{large.seconds / small.seconds:.1f}x the time, {large.megabytes / small.megabytes:.1f}x the memory"
        print(f"{command.replace(' ' + target, '')}: {small}; {large} ({growth})")


if __name__ == "__main__":
    for section in (replay, tuning, asking, hook, scaling):
        if section.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            print(f"# {section.__name__}", flush=True)
            section()
