"""Asking a stand-in server on loopback, against the fastest that the server or the flags allow."""

import bisect
import time

from harness import BINARY, run
from inputs import dataset
from standin import StandIn
from timing import print_header, print_row, scaled

LATENCY = 0.1


def seconds_to_ask(server: StandIn, count: int, flags: str) -> float:
    """Fails unless every call is answered."""
    folder = dataset(count)
    (folder / "live.jsonl").unlink(missing_ok=True)
    with server:
        start = time.perf_counter()
        run(folder, BINARY, "run", "calls.jsonl", "--answers", "live.jsonl", *flags.split(), url=server.url)
        return time.perf_counter() - start


def most_in_a_second(server: StandIn) -> int:
    arrivals = [at for at, _ in server.log]
    return max(bisect.bisect_left(arrivals, at + 1) - first for first, at in enumerate(arrivals))


def asking() -> None:
    print_header("Setting", "Calls", "Calls a second", "Of the bound", "Most in flight", "Most in a second", "Refused")
    # Each has the calls, the flags, how many the server takes at once, and the bound in calls a second.
    cases = [
        (2000, "--concurrency 16", None, 16 / LATENCY),
        (400, "--concurrency 16", None, 16 / LATENCY),
        (2000, "--concurrency 64", None, 64 / LATENCY),
        (600, "--rate 50", None, 50),
        (400, "", 5, 5 / LATENCY),
    ]
    for full_count, flags, limit, bound in cases:
        count = scaled(full_count)
        server = StandIn(LATENCY, limit)
        rate = count / seconds_to_ask(server, count, flags)
        setting = f"the server refuses more than {limit} at once" if limit else f"`{flags}`"
        busiest = most_in_a_second(server)
        print_row(setting, f"{count:,}", f"{rate:.1f}", f"{rate / bound:.0%}", server.peak, busiest, server.refused)


def slow_server() -> None:
    """A model on one CPU. 0.4 s a request with `--timeout 2` is 24 s a request under the default timeout."""
    count = scaled(60)
    server = StandIn(0.4, one_at_a_time=True)
    seconds = seconds_to_ask(server, count, "--timeout 2")
    print_header("Server", "Calls", "Requests", "Time", "Of the best time")
    ratio = seconds / (count * server.latency)
    print_row("one request at a time, 0.4 s each", count, len(server.log), f"{seconds:.1f} s", f"{ratio:.2f}x")
