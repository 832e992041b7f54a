"""Measures published guards, and Claude Code without them, and writes the results to reports/benchmark/.

It needs Linux, npm and git. Only the downloads use the network. See docs/benchmark.md.
"""

import argparse
import shutil

from benchmark import calls, measure, tables
from benchmark.contenders import CONTENDERS, GUARDS, install, install_claude_code
from benchmark.home import SCRATCH
from benchmark.publish import publish


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--resume", action="store_true", help=f"keep what {SCRATCH} has, and add what is missing")
    if not parser.parse_args().resume and SCRATCH.exists():
        shutil.rmtree(SCRATCH)

    sets = calls.prepare()
    install_claude_code()
    for contender in CONTENDERS:
        install(contender, sets.example + sets.jev_style)

    results = [measure.measure(contender, sets) for contender in CONTENDERS]
    together = {guard.name: measure.with_allow_list(guard, sets) for guard in GUARDS}
    latencies = {guard.name: measure.latency(guard) for guard in GUARDS}

    summary = tables.summary(results, sets, together, latencies)
    publish(summary)
    print(summary)
    print(f"Each run's full report is in {SCRATCH}/*/results.")


if __name__ == "__main__":
    main()
