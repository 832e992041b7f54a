"""Runs the binary for the Python checks and the benchmarks, with every client pointed at loopback."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BINARY = Path(os.environ.get("GUARD_EVAL", ROOT / "target/release/guard-eval")).resolve()
# Other people's scripts and data, which are not part of this repository.
REFERENCE = Path(os.environ["REFERENCE"]).resolve() if os.environ.get("REFERENCE") else None
CLOSED_PORT = "http://127.0.0.1:9"


def environment(folder: Path, url: str = CLOSED_PORT) -> dict[str, str]:
    """Points every client at `url`, and keeps its files in `folder`."""
    addresses = {"WITY_BASE_URL": url, "COOKBOOK_URL": url + "/", "WITY_API_KEY": "wity_test"}
    folders = {"HOME": str(folder), "TMPDIR": str(folder), "PATH": os.environ["PATH"]}
    return addresses | folders | {"WITY_NO_UPDATE_CHECK": "1", "PYTHONUTF8": "1"}


def run(
    folder: Path,
    *words: object,
    url: str = CLOSED_PORT,
    stdin: str = "",
    code: int = 0,
    env: dict[str, str] | None = None,
) -> str:
    """Runs a command in `folder`, checks its exit code, and returns what it printed."""
    command = [str(word) for word in words]
    variables = environment(folder, url) | (env or {})
    done = subprocess.run(
        command, cwd=folder, env=variables, input=stdin, capture_output=True, encoding="utf-8", check=False
    )
    if done.returncode != code:
        raise RuntimeError(f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def report(folder: Path, *words: object) -> Any:
    """The JSON report of a guard-eval command."""
    return json.loads(run(folder, BINARY, *words, "--json", "-"))
