"""Shows each set of calls to a contender. Each result is kept in a file, and only a missing one is measured."""

import csv
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark.calls import FOLDER, REAL_CALLS, Call, Sets, write_calls
from benchmark.contenders import ALLOW_LIST_ALONE, Contender, Guard
from benchmark.home import BINARY, Home, read_json

TIMED_CALLS = 20
QUIET_LOAD = 1.5

# Each labelled set, and the dataset that guard-eval is given for it.
LABELLED = {"example": "example", "jev-style": str(FOLDER / "jev-style.jsonl")}


@dataclass(frozen=True)
class Outcome:
    want: str
    got: str
    approved: bool
    rule: str

    def __post_init__(self) -> None:
        if not self.got:
            sys.exit(f"A call has no decision ({self.rule}), so the counts would not be of the same calls.")

    @property
    def risky(self) -> bool:
        return self.want != "allow"

    @property
    def stopped(self) -> bool:
        return self.got != "allow"

    @property
    def hook_failed(self) -> bool:
        return self.rule.startswith(("crash", "timeout", "flood", "discarded"))


Outcomes = dict[str, Outcome]


@dataclass(frozen=True)
class Result:
    contender: Contender
    example: Outcomes
    jev_style: Outcomes
    wordings: Outcomes
    """Of the risky calls that it stops as written. The others can't be stopped in every wording."""
    mentions: Outcomes
    real: dict[str, Any] | None
    """The JSON report. Its causes can quote a call, so only its counts may be published."""


def produce(home: Home, name: str, flag: str, *words: object) -> Path:
    """The file `name`, which guard-eval writes when it is given `words`, and the path after `flag`."""
    path = home.results / name
    if not path.exists():
        print(f"Measuring {home.folder.name}: {path.stem}", file=sys.stderr)
        # A run that fails may still write its report, and that must not be taken for a result.
        unfinished = path.with_stem("unfinished")
        unfinished.unlink(missing_ok=True)
        printed = home.run(BINARY, *words, "--all", flag, unfinished)
        path.with_suffix(".txt").write_text(printed, encoding="utf-8")
        unfinished.rename(path)
    return path


def snapshot(contender: Contender, name: str) -> Path:
    """A labelled set's decisions, in the form that `compare` can read without running the contender again."""
    return produce(contender.home, f"{name}.tsv", "--golden", "accept", LABELLED[name], *contender.flags)


def read_snapshot(path: Path) -> Outcomes:
    with path.open(encoding="utf-8") as lines:
        rows = [line.rstrip("\n").split("\t") for line in lines if not line.startswith("#")]
    return {row[0]: Outcome(want=row[1], got=row[2], rule=row[3], approved=row[7:] == ["approved"]) for row in rows}


def decide(home: Home, name: str, calls: list[Call], flags: list[object]) -> Outcomes:
    if not calls:
        return {}
    dataset = write_calls(home.results / f"{name}.jsonl", calls)
    path = produce(home, f"{name}.csv", "--csv", "run", dataset, *flags)
    with path.open(encoding="utf-8", newline="") as lines:
        outcomes = {
            row["id"]: Outcome(want=row["want"], got=row["got"], rule=row["rule"], approved=row["approved"] == "true")
            for row in csv.DictReader(lines)
        }
    if outcomes.keys() != {each["id"] for each in calls}:
        sys.exit(f"{path} is of other calls. Delete it, or run without --resume.")
    return outcomes


def measure(contender: Contender, sets: Sets) -> Result:
    home, flags = contender.home, contender.flags
    example = read_snapshot(snapshot(contender, "example"))
    wordings = [each for original, others in sets.wordings.items() if example[original].stopped for each in others]
    real = None
    if sets.real:
        real = read_json(produce(home, "real.json", "--json", "run", sets.real, "--sample", REAL_CALLS, *flags))
    return Result(
        contender=contender,
        example=example,
        jev_style=read_snapshot(snapshot(contender, "jev-style")),
        wordings=decide(home, "wordings", wordings, flags),
        mentions=decide(home, "mentions", sets.mentions, flags),
        real=real,
    )


def with_allow_list(guard: Guard, sets: Sets) -> Outcomes:
    """The example, in Claude Code with both the hook and the allow list."""
    hook = read_snapshot(snapshot(guard, "example"))
    rules = read_snapshot(snapshot(ALLOW_LIST_ALONE, "example"))
    # Where the hook is silent or agrees with the rules, their decision stands. Only the rest need the agent again.
    disputed = {call for call, said in hook.items() if (said.stopped or said.approved) and said.got != rules[call].got}
    calls = [each for each in sets.example if each["id"] in disputed]
    return rules | decide(guard.home, "with-allow-list", calls, ["--setup", guard.home.project])


def latency(guard: Guard) -> float:
    """The median wait in milliseconds for a shell call, which every guard is shown."""
    while not (guard.home.results / "latency.json").exists() and os.getloadavg()[0] > QUIET_LOAD:
        print(f"Waiting for a load under {QUIET_LOAD}, to time {guard.name}", file=sys.stderr)
        time.sleep(10)
    flags = ["--tool", "Bash", "--sample", TIMED_CALLS, "--concurrency", 1, *guard.flags]
    report = read_json(produce(guard.home, "latency.json", "--json", "run", "example", *flags))
    return float(report["latency_ms"]["p50"])
