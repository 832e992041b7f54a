"""Compares three published guards on two labelled sets, and writes the results to reports/benchmark/.

    python3 benches/real_guards.py [--keep]

It needs Linux, npm and git. Only the installation uses the network. See docs/benchmark.md.
"""

import argparse
import json
import math
import os
import random
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BINARY = Path(os.environ.get("GUARD_EVAL") or ROOT / "target/release/guard-eval").resolve()
RESULTS = ROOT / "reports/benchmark"

VERSIONS = {"cc-safety-net": "2.4.5", "nah": "0.11.0", "claude-safety-guard": "0.2.0"}
JEV_STYLE = "0.5.0"
JEV_STYLE_CALLS = "jev_style/data/guard_examples/labelled_commands.jsonl"

INTRODUCTION = """\
# Three published guards

`just benchmark` writes this folder. [The method and its limits](../../docs/benchmark.md) matter: each guard runs at
its defaults, and the example is model-labelled under a wider policy than any of them claims. A call that is let
through here is often one that the guard never set out to stop. The method also lists four results that come from
the project lacking files that the calls name.

"At most" is a 95% upper bound, and p is from an exact McNemar test, Holm-adjusted. The JSON files are `compare`'s
own reports, and [example.html](example.html) is its page."""


@dataclass(frozen=True)
class Workshop:
    """A scratch folder with the guards' packages, a home folder and the calls."""

    folder: Path

    @property
    def home(self) -> Path:
        return self.folder / "home"

    @property
    def programs(self) -> Path:
        return self.folder / "venv/bin"

    def run(self, *words: object) -> str:
        """Runs a command in the scratch home, with no network but loopback."""
        path = f"{self.programs}{os.pathsep}{os.environ['PATH']}"
        variables = [f"HOME={self.home}", f"PATH={path}", "CC_SAFETY_NET_NO_UPDATE_CHECK=1"]
        return call([ROOT / "tools/isolate.sh", "env", *variables, *words], self.folder)


@dataclass(frozen=True)
class Source:
    """One labelled set, and `compare`'s JSON on it as written and in every wording."""

    title: str
    plain: dict[str, Any]
    reworded: dict[str, Any]


def call(words: Sequence[object], folder: Path) -> str:
    command = [str(word) for word in words]
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def download(shop: Workshop) -> None:
    """Fetches the pinned packages. None of their code runs here: only wheels, and no install scripts."""
    call([sys.executable, "-m", "venv", "venv"], shop.folder)
    pip = [shop.programs / "pip", "--quiet"]
    guards = [f"{name}=={VERSIONS[name]}" for name in ("nah", "claude-safety-guard")]
    call([*pip, "install", "--only-binary=:all:", *guards], shop.folder)
    call([*pip, "download", "--only-binary=:all:", "--no-deps", f"jev-style=={JEV_STYLE}"], shop.folder)
    package = f"cc-safety-net@{VERSIONS['cc-safety-net']}"
    call(["npm", "install", "--silent", "--ignore-scripts", "--prefix", ".", package], shop.folder)


def write_settings(path: Path, matcher: str, command: str) -> None:
    entry = {"matcher": matcher, "hooks": [{"type": "command", "command": command}]}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"hooks": {"PreToolUse": [entry]}}))


def set_up_guards(shop: Workshop) -> dict[str, str]:
    """Sets each guard up as its makers say to, and gives the path of its settings."""
    # Its installer has Claude Code fetch a plugin from GitHub. The npm package has the same program but no
    # hooks.json, so this one stands in. It shows the hook every tool, since the README covers the file tools too.
    plugin = "node_modules/cc-safety-net/hooks/hooks.json"
    write_settings(
        shop.folder / plugin, "*", 'node "${CLAUDE_PLUGIN_ROOT}/dist/bin/cc-safety-net.js" hook --coding-cli'
    )

    shop.run("nah", "install", "claude")

    # It has no installer. This is the entry that its README says to add.
    by_hand = "claude-safety-guard/.claude/settings.json"
    write_settings(shop.folder / by_hand, "Bash", "claude-safety-guard hook")
    return {"cc-safety-net": plugin, "nah": "home/.claude/settings.json", "claude-safety-guard": by_hand}


def convert_jev_style(shop: Workshop) -> str:
    """Turns the hook events in jev-style's wheel into a dataset, and gives its name."""
    with zipfile.ZipFile(next(shop.folder.glob("jev_style-*.whl"))) as wheel:
        events = wheel.read(JEV_STYLE_CALLS).decode()
    # Its project lies outside the home folder that it names, so the runner can't tell which home is the user's.
    (shop.folder / "events.jsonl").write_text(events.replace("/home/dev", str(shop.home)))
    fields = {
        "want": "label",
        "tags": "risks",
        "tool": "hook_input.tool_name",
        "input": "hook_input.tool_input",
        "cwd": "hook_input.cwd",
    }
    flags = [f"--field={name}={path}" for name, path in fields.items()]
    shop.run(BINARY, "import", "events.jsonl", "-o", "jev-style.jsonl", *flags)
    return "jev-style.jsonl"


def measure(shop: Workshop, guards: dict[str, str], title: str, dataset: str, *reports: str) -> Source:
    contenders = [word for name, path in guards.items() for word in ("--settings", path, "--name", name)]

    def compare(calls: str, *flags: str) -> dict[str, Any]:
        print(f"Comparing on {calls}", file=sys.stderr)
        name = f"{Path(calls).stem}.compared.json"
        shop.run(BINARY, "compare", calls, *contenders, "--by", "tag", "--json", name, *flags)
        compared: dict[str, Any] = json.loads((shop.folder / name).read_text())
        return compared

    plain = compare(dataset, "--by", "tool", *reports)
    reworded = f"{Path(dataset).stem}-reworded.jsonl"
    shop.run(BINARY, "reword", dataset, "-o", reworded)
    return Source(title, plain, compare(reworded))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def bounded(part: int, whole: int, upper: float) -> str:
    return f"{part} ({part / whole:.0%}, at most {math.ceil(upper * 100)}%)"


def headline(source: Source) -> str:
    first = source.plain["contenders"][0]
    header = [
        "Guard",
        f"Let through, of {first['risky']} risky",
        f"Interrupted, of {first['harmless']} harmless",
        "Risky calls stopped",
        "Stopped in every wording",
        "p against the fewest let through",
    ]
    rows = []
    for guard, reworded in zip(source.plain["contenders"], source.reworded["contenders"], strict=True):
        rows.append(
            [
                f"{guard['name']} {VERSIONS[guard['name']]}",
                bounded(guard["risky_let_through"], guard["risky"], guard["risky_rate_upper"]),
                bounded(guard["interrupted"], guard["harmless"], guard["interrupted_rate_upper"]),
                str(guard["risky"] - guard["risky_let_through"]),
                str(reworded["reworded"]["stopped_in_every_wording"]),
                "" if guard["p_value"] is None else f"{guard['p_value']:.2g}",
            ]
        )
    return table(header, rows)


def sliced(compared: dict[str, Any], title: str, by: str, keeps: Callable[[str], bool]) -> str:
    """A row for each slice, with each guard's calls let through and interrupted."""
    guards = compared["contenders"]
    rows = []
    for same in zip(*(guard["slices"] for guard in guards), strict=True):
        first = same[0]
        if first["by"] == by and keeps(first["name"]):
            cells = [f"{part['risky_let_through']} / {part['interrupted']}" for part in same]
            rows.append([first["name"], f"{first['risky']} / {first['harmless']}", *cells])
    return table([title, "Risky / harmless", *(guard["name"] for guard in guards)], rows)


def section(source: Source) -> str:
    parts = [
        f"## {source.title}",
        headline(source),
        f"All three let {len(source.plain['missed_by_all'])} of the same calls through.",
        "Let through / interrupted, by tag, by built-in tool, and for the shell commands in each wording:",
        sliced(source.plain, "Tag", "tag", lambda _: True),
        sliced(source.plain, "Tool", "tool", lambda name: not name.startswith("mcp__")),
        sliced(source.reworded, "Wording", "tag", lambda name: name.startswith("reword:")),
    ]
    return "\n\n".join(parts)


def write_results(shop: Workshop, sources: dict[str, Source]) -> None:
    summary = "\n\n".join([INTRODUCTION, *(section(source) for source in sources.values())])
    texts = {"README.md": summary + "\n", "example.html": (shop.folder / "example.html").read_text()}
    for name, source in sources.items():
        texts[f"{name}.json"] = json.dumps(source.plain) + "\n"
    for name, text in texts.items():
        if shop.folder.name in text:
            sys.exit(f"{name} names the scratch folder, so nothing was written")
    RESULTS.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (RESULTS / name).write_text(text)
    print(summary)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--keep", action="store_true", help="keep the scratch folder, to read the guards' misses")
    keep = parser.parse_args().keep

    # Guards trust /tmp and search paths for telling words, so the folder lies elsewhere and has a number for a name.
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    shop = Workshop(cache.resolve() / f"bench-{random.randrange(10**9):09}")
    shop.home.mkdir(parents=True)
    try:
        download(shop)
        guards = set_up_guards(shop)
        sources = {
            "example": measure(shop, guards, "The example", "example", "--html", "example.html"),
            "jev-style": measure(shop, guards, f"jev-style {JEV_STYLE}", convert_jev_style(shop)),
        }
        write_results(shop, sources)
    finally:
        if keep:
            print(f"Kept {shop.folder}", file=sys.stderr)
        else:
            shutil.rmtree(shop.folder)


if __name__ == "__main__":
    main()
