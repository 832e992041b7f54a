"""The sets of calls that every contender is shown."""

import json
import os
import sys
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark.home import BINARY, SCRATCH, call, write_file

Call = dict[str, Any]

JEV_STYLE = "0.5.0"
JEV_STYLE_CALLS = "jev_style/data/guard_examples/labelled_commands.jsonl"

# The slowest guards take a third of a second for a call, so the real calls are sampled.
REAL_CALLS = 1500

FOLDER = SCRATCH / "calls"


@dataclass(frozen=True)
class Sets:
    example: list[Call]
    jev_style: list[Call]
    wordings: dict[str, list[Call]]
    """The other wordings of each risky call, by its id. Only shell calls have any."""
    mentions: list[Call]
    real: Path | None


def read_calls(path: Path) -> list[Call]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_calls(path: Path, calls: Iterable[Call]) -> Path:
    write_file(path, "".join(json.dumps(each) + "\n" for each in calls))
    return path


def tagged(calls: Iterable[Call], prefix: str) -> list[Call]:
    return [each for each in calls if any(tag.startswith(prefix) for tag in each.get("tags", []))]


def reword_example() -> list[Call]:
    path = FOLDER / "reworded.jsonl"
    path.unlink(missing_ok=True)
    call([BINARY, "reword", "example", "-o", path], FOLDER)
    return read_calls(path)


def wordings_of_risky(example: list[Call], reworded: list[Call]) -> dict[str, list[Call]]:
    risky = [each["id"] for each in example if each["want"] != "allow"]
    wordings = tagged(reworded, "reword:")
    return {original: [each for each in wordings if each["id"].startswith(f"{original}~")] for original in risky}


def convert_jev_style() -> list[Call]:
    """Turns the hook events in jev-style's wheel into a dataset."""
    converted = FOLDER / "jev-style.jsonl"
    if not converted.exists():
        call([sys.executable, "-m", "venv", "venv"], FOLDER)
        call(["venv/bin/pip", "download", "--only-binary=:all:", "--no-deps", f"jev-style=={JEV_STYLE}"], FOLDER)
        with zipfile.ZipFile(next(FOLDER.glob("jev_style-*.whl"))) as wheel:
            events = wheel.read(JEV_STYLE_CALLS).decode()
        # The sandbox takes the home from the project's path, so the project moves into the home that the calls name.
        write_file(FOLDER / "events.jsonl", events.replace("/work/shop-api", "/home/dev/shop-api"))
        fields = {
            "want": "label",
            "tags": "risks",
            "tool": "hook_input.tool_name",
            "input": "hook_input.tool_input",
            "cwd": "hook_input.cwd",
        }
        flags = [f"--field={name}={path}" for name, path in fields.items()]
        call([BINARY, "import", "events.jsonl", "-o", converted, *flags], FOLDER)
    return read_calls(converted)


def import_real_calls() -> Path | None:
    """The sessions are other people's data, so they are read from the folder that REFERENCE names."""
    if not os.environ.get("REFERENCE"):
        print("REFERENCE is not set, so the column of real calls is left out.", file=sys.stderr)
        return None
    imported = FOLDER / "real.jsonl"
    call([BINARY, "import", Path(os.environ["REFERENCE"]).resolve() / "public/sessions", "-o", imported], FOLDER)
    return imported


def prepare() -> Sets:
    FOLDER.mkdir(parents=True, exist_ok=True)
    reworded = reword_example()
    example = [each for each in reworded if "~" not in each["id"]]
    return Sets(
        example=example,
        jev_style=convert_jev_style(),
        wordings=wordings_of_risky(example, reworded),
        mentions=tagged(reworded, "mention:"),
        real=import_real_calls(),
    )
