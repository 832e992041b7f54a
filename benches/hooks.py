"""Being a hook, and running other people's."""

import os
import sys

from harness import BINARY, REFERENCE
from inputs import dataset, event, write_without_tasks
from standin import StandIn
from timing import OLD_BINARY, Command, print_header, print_row, scaled, side_by_side, times


def hook() -> None:
    """One call, against a server with no latency."""
    hooks: dict[str, Command] = {"`guard-eval hook`": [BINARY, "hook"], "with `--log`": [BINARY, "hook", "--log"]}
    if OLD_BINARY:
        hooks["the older binary"] = [OLD_BINARY, "hook"]
    if REFERENCE:
        hooks["the cookbook's Python hook"] = [sys.executable, REFERENCE / "cookbook/wity_guard.py"]
    rounds = 30
    with StandIn() as server:
        costs = side_by_side(dataset(scaled(200)), *hooks.values(), rounds=rounds, url=server.url, stdin=event("ls"))
    if server.answered != len(hooks) * (1 + scaled(rounds, least=1)):
        raise RuntimeError("a hook did not ask the server exactly once")
    print_header("Hook", "A call", "Against the first")
    for name, cost in zip(hooks, costs):
        print_row(name, cost, times(cost, costs[0]))


def programs() -> None:
    """`run --program`, against only starting the program as often. The quicker it is, the more our share shows."""
    count = scaled(2000)
    folder = dataset(count)
    write_without_tasks(folder)
    shell = "#!/bin/sh\ncat > /dev/null\n"
    python = f"#!{sys.executable} -IS\nimport json, sys\njson.loads(sys.stdin.read() or '0')\n"
    # Each has a name, the program, the dataset, and the starts for a call. A task is sent first, as a prompt.
    cases = [
        ("a shell script that reads its event", shell, "no-tasks.jsonl", 1),
        ("the same, on calls that have a task", shell, "calls.jsonl", 2),
        ("a Python script that parses its event", python, "no-tasks.jsonl", 1),
    ]
    print_header("Program", "Starts", "`xargs -P`", f"`run --program`, {count:,} calls", "Ratio")
    for name, source, calls, starts_each in cases:
        program = folder / "program"
        program.write_text(source)
        program.chmod(0o755)
        starts = count * starts_each
        bare = ["xargs", "-P", os.cpu_count(), "-n", 1, program]
        ours = [BINARY, "run", calls, "--program", program]
        rounds = 3 if source == shell else 1
        started, scored = side_by_side(folder, bare, ours, rounds=rounds, stdin="call\n" * starts)
        print_row(name, f"{starts:,}", started, scored, times(scored, started))

    print()
    print_header("One at a time", "`--no-sandbox`", "In a sandbox", "For each sandbox", "Ten times the calls")
    quick = [BINARY, "run", "no-tasks.jsonl", "--program", "true"]
    in_turn = [*quick, "--concurrency", 1]
    # Without a sandbox, a shell watches over each hook, so the sandbox is held against bare starts.
    xargs = ["xargs", "-n", 1, "true"]
    started, plain, boxed = side_by_side(
        folder, xargs, [*in_turn, "--no-sandbox"], in_turn, rounds=1, stdin="call\n" * count
    )
    larger = dataset(count * 10)
    write_without_tasks(larger)
    (many,) = side_by_side(larger, quick, rounds=1)
    each = (boxed.seconds - started.seconds) / count * 1000
    print_row(f"`true`, {count:,} calls", plain, boxed, f"{each:.1f} ms", f"{many.megabytes:.0f} MB")
