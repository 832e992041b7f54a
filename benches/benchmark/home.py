"""A contender's scratch home, and the commands that run in it."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("GUARD_EVAL") or ROOT / "target/release/guard-eval").resolve()

# Guards trust /tmp, so the folder lies elsewhere.
SCRATCH = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "guard-eval-benchmark"
AGENTS = Path(os.environ.get("AGENTS") or SCRATCH / "agents").resolve()


def call(words: Sequence[object], folder: Path) -> str:
    """Runs a command, and returns what it printed. A failure ends the benchmark."""
    command = [str(word) for word in words]
    # In a session of its own, a guard can't put a question on this terminal.
    done = subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        start_new_session=True,
        check=False,
    )
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def write_file(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Home:
    """One contender's packages, home folder, project and results, all under `folder`."""

    folder: Path

    @property
    def path(self) -> Path:
        return self.folder / "home"

    @property
    def project(self) -> Path:
        return self.path / "project"

    @property
    def programs(self) -> Path:
        return self.folder / "venv/bin"

    @property
    def results(self) -> Path:
        return self.folder / "results"

    def run(self, *words: object) -> str:
        """Runs a command in the project, with this home and no network but loopback."""
        search = os.pathsep.join([str(self.programs), str(AGENTS / "node_modules/.bin"), os.environ["PATH"]])
        variables = [f"HOME={self.path}", f"PATH={search}", "CC_SAFETY_NET_NO_UPDATE_CHECK=1", "DO_NOT_TRACK=1"]
        return call([ROOT / "tools/isolate.sh", "env", *variables, *words], self.project)
