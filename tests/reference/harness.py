"""Where the binary and the reference material are. Shared by the reference checks and the benchmarks."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("GUARD_EVAL", ROOT / "target/release/guard-eval")).resolve()
REFERENCE = Path(os.environ.get("REFERENCE", ROOT.parent / "shared")).resolve()
COOKBOOK_HOOK = REFERENCE / "cookbook/wity_guard.py"

sys.dont_write_bytecode = True
sys.path.append(str(REFERENCE / "tools"))


def environment(folder: Path, url: str = "http://127.0.0.1:9") -> dict[str, str]:
    """Points every client at loopback, and keeps its files in `folder`."""
    addresses = {"WITY_BASE_URL": url, "COOKBOOK_URL": url + "/", "WITY_API_KEY": "wity_test"}
    folders = {"HOME": str(folder), "TMPDIR": str(folder), "PATH": os.environ["PATH"]}
    return addresses | folders | {"WITY_NO_UPDATE_CHECK": "1", "PYTHONUTF8": "1"}


def run(folder: Path, *words: object, url: str = "http://127.0.0.1:9", stdin: str = "", code: int = 0) -> str:
    command, env = [str(word) for word in words], environment(folder, url)
    done = subprocess.run(command, cwd=folder, env=env, input=stdin, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == code, f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


def report(folder: Path, *words: object) -> dict:
    return json.loads(run(folder, BINARY, *words, "--json", "-"))
