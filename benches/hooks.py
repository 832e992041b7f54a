"""Being a hook, and running other people's."""

import os
import sys

from harness import BINARY, REFERENCE
from inputs import dataset, event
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
    print_header("Program", "`xargs -P`", f"`run --program`, {count:,} calls", "Ratio")
    # Each has the program's name, the line that starts it, and its source.
    sources = [
        ("a shell script that reads its event", "#!/bin/sh", "cat > /dev/null"),
        (
            "a Python script that parses it",
            f"#!{sys.executable} -IS",
            "import json, sys; json.loads(sys.stdin.read() or '0')",
        ),
    ]
    for (name, first_line, source), rounds in zip(sources, (3, 1)):
        program = folder / "program"
        program.write_text(f"{first_line}\n{source}\n")
        program.chmod(0o755)
        bare = ["xargs", "-P", os.cpu_count(), "-n", 1, program]
        ours = [BINARY, "run", "calls.jsonl", "--program", program]
        started, scored = side_by_side(folder, bare, ours, rounds=rounds, stdin="call\n" * count)
        print_row(name, started, scored, times(scored, started))
