"""Commands that work from a recording."""

import json
import sys

from harness import BINARY, ROOT, report, run
from inputs import REPLAY, dataset
from timing import OLD_BINARY, Command, print_header, print_row, scaled, side_by_side, times

GRID = ["--sweep", "SURE=0.5:0.99:0.01"]
POLARS = [sys.executable, ROOT / "tools/baseline.py", "polars", "."]


def replay() -> None:
    """`run` with a 50-point sweep, against a Polars script that does the same sweep."""
    old_title = ["JSON Lines, older binary"] if OLD_BINARY else []
    print_header("Calls", "Polars", "JSON Lines", "Faster by", "JSON", "CSV", *old_title)
    for count in map(scaled, (200, 100_000, 1_000_000)):
        folder = dataset(count)
        swept = report(folder, "run", "calls.jsonl", *REPLAY, *GRID)["sweep"]
        if [row["risky_let_through"] for row in swept] != json.loads(run(folder, *POLARS)):
            raise RuntimeError("guard-eval and the Polars script disagree")
        commands: list[Command] = [
            [BINARY, "run", f"calls.{form}", *REPLAY, *GRID] for form in ("jsonl", "json", "csv")
        ]
        if OLD_BINARY:
            commands.append([OLD_BINARY, "run", "calls.jsonl", *REPLAY, *GRID])
        polars, lines, *others = side_by_side(folder, POLARS, *commands)
        print_row(f"{count:,}", polars, lines, times(polars, lines), *others)


def tuning() -> None:
    print_header("Work", "Cost")
    count = scaled(100_000)
    command = [BINARY, "run", "calls.jsonl", *REPLAY]
    grid, exact = side_by_side(dataset(count), [*command, *GRID], [*command, "--sweep", "SURE=0.5:1"])
    print_row(f"exact sweep of {count:,} calls", f"{exact}; {times(exact, grid)} the time of the 50-point grid")
    for count in map(scaled, (10_000, 100_000)):
        tune = ["tune", "calls.jsonl", *REPLAY, "--per-question", "--max-risky-rate", "0.01"]
        commands: list[Command] = [[binary, *tune] for binary in (BINARY, OLD_BINARY) if binary]
        costs = side_by_side(dataset(count), *commands, rounds=3)
        print_row(f"`tune --per-question`, {count:,} calls", "; the older binary ".join(map(str, costs)))


def explain() -> None:
    """One call's explanation, which should cost little more than reading the files."""
    print_header("Calls", "`run`", "`explain --id`", "Of the run's time")
    for count in map(scaled, (100_000, 1_000_000)):
        target = ["calls.jsonl", *REPLAY]
        commands: list[Command] = [[BINARY, "run", *target], [BINARY, "explain", *target, "--id", count // 2]]
        whole, one = side_by_side(dataset(count), *commands, rounds=5)
        print_row(f"{count:,}", whole, one, times(one, whole))
