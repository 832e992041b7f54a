"""Times whole processes, and prints tables of the results."""

import os
import random
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness import CLOSED_PORT, environment

SCALE = float(os.environ.get("BENCH_SCALE", "1"))
OLD_BINARY = Path(os.environ["BENCH_AGAINST"]).resolve() if os.environ.get("BENCH_AGAINST") else None

Command = Sequence[object]


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        digits = 1 if self.seconds < 0.1 else 0
        return f"{self.seconds * 1000:,.{digits}f} ms, {self.megabytes:.0f} MB"


def scaled(count: int, least: int = 20) -> int:
    return max(least, round(count * SCALE))


def times(cost: Cost, base: Cost) -> str:
    """How many times as long as `base` it took."""
    return f"{cost.seconds / base.seconds:.2f}x"


def side_by_side(
    folder: Path,
    *commands: Command,
    rounds: int = 7,
    url: str = CLOSED_PORT,
    stdin: str = "",
    outputs: Sequence[str] = (),
) -> list[Cost]:
    """Each command's median time and peak memory. They take turns, so that noise hits all alike.

    The files named in `outputs` are removed before each run.
    """

    def once(command: Command) -> tuple[float, bytes]:
        for name in outputs:
            (folder / name).unlink(missing_ok=True)
        words = [str(word) for word in command]
        start = time.perf_counter()
        done = subprocess.run(
            words,
            cwd=folder,
            env=environment(folder, url),
            input=stdin.encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=False,
        )
        seconds = time.perf_counter() - start
        # A failed gate is exit 1, and has done all the work.
        if done.returncode not in (0, 1):
            raise RuntimeError(f"{words} exited {done.returncode}: {done.stderr.decode()}")
        return seconds, done.stderr

    # A child of this process would inherit its peak, so GNU time measures. That round is also the warm-up.
    peaks = []
    for command in commands:
        _, printed = once(["time", "-f", "%M", *command])
        peaks.append(int(printed.split()[-1]) / 1024)
    durations: list[list[float]] = [[] for _ in commands]
    turns = list(zip(commands, durations))
    order = random.Random(0)
    for _ in range(scaled(rounds, least=1)):
        # A command is slower right after a large one, so none always follows the same.
        order.shuffle(turns)
        for command, taken in turns:
            taken.append(once(command)[0])
    return [Cost(statistics.median(taken), peak) for taken, peak in zip(durations, peaks)]


def print_header(*titles: str) -> None:
    print_row(*titles)
    print("|---|" + "--:|" * (len(titles) - 1))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
