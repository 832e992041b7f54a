"""Whole-process benchmarks, printed as Markdown. docs/performance.md has the current figures.

BENCH_SCALE    multiplies every size and the number of rounds: 0.01 shows quickly that a section works
BENCH_SEED     picks the synthetic calls
BENCH_DIR      holds them, by default target/bench
BENCH_AGAINST  an older guard-eval binary, to time beside this one in `replay`, `hook`, `reword` and `import`
AGENTS         a folder that has Claude Code in node_modules, for `setups`
REFERENCE      the folder with the cookbook's scripts, to time its hook too, and real calls for `shell` and `slices`
"""

import argparse
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tools"))

import asking
import hooks
import importing
import many_rules
import replay
import scaling
import shell
import whole_setups

SECTIONS = {
    "replay": replay.replay,
    "tuning": replay.tuning,
    "explain": replay.explain,
    "asking": asking.asking,
    "slow-server": asking.slow_server,
    "hook": hooks.hook,
    "programs": hooks.programs,
    "setups": whole_setups.setups,
    "regexes": many_rules.regexes,
    "shell": shell.shell,
    "slices": shell.slices,
    "reword": shell.reword,
    "coverage": many_rules.coverage,
    "import": importing.importing,
    "scaling": scaling.scaling,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; by default all")
    names = parser.parse_args().sections or list(SECTIONS)
    for name in names:
        if name not in SECTIONS:
            parser.error(f"no section is named {name}: choose from {', '.join(SECTIONS)}")
    for name in names:
        print(f"## {name}\n", flush=True)
        start = time.perf_counter()
        SECTIONS[name]()
        print(f"\n({time.perf_counter() - start:.0f} s)\n", flush=True)


if __name__ == "__main__":
    main()
