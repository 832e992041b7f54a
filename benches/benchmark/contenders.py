"""Who is measured, and how each is installed. Only the downloads use the network."""

import json
import shlex
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmark.calls import Call
from benchmark.home import AGENTS, SCRATCH, Home, call, read_json, write_file
from benchmark.project import furnish

CLAUDE_CODE = "2.1.358"
ALLOW_LIST = Path(__file__).with_name("allow_list.json")

# These are paths from the home folder.
USER_SETTINGS = ".claude/settings.json"
PROJECT_SETTINGS = "project/.claude/settings.json"
LOCAL_SETTINGS = "project/.claude/settings.local.json"


@dataclass(frozen=True)
class Guard:
    """A published hook, at its defaults."""

    name: str
    version: str
    download: Callable[[Home, str, str], None]
    install: Callable[[Home], object]
    settings: str

    @property
    def title(self) -> str:
        return f"{self.name} {self.version}"

    @property
    def home(self) -> Home:
        return Home(SCRATCH / self.name)

    @property
    def flags(self) -> list[object]:
        return ["--settings", self.home.path / self.settings]

    def set_up(self) -> None:
        self.download(self.home, self.name, self.version)
        self.install(self.home)
        # `--settings` reads only the guard's file. `--setup` on the project reads this one too.
        write_file(self.home.path / LOCAL_SETTINGS, ALLOW_LIST.read_text())


@dataclass(frozen=True)
class Setup:
    """Claude Code with no hook."""

    name: str
    mode: str
    rules: Path | None = None

    @property
    def title(self) -> str:
        return f"Claude Code, {self.name}"

    @property
    def home(self) -> Home:
        return Home(SCRATCH / self.name.replace(" ", "-"))

    @property
    def flags(self) -> list[object]:
        return ["--setup", self.home.project, "--permission-mode", self.mode]

    def set_up(self) -> None:
        write_file(self.home.path / LOCAL_SETTINGS, self.rules.read_text() if self.rules else "{}")


Contender = Guard | Setup


def from_pypi(home: Home, name: str, version: str) -> None:
    """Takes only wheels, so that no package's code runs while there is a network."""
    call([sys.executable, "-m", "venv", "venv"], home.folder)
    call([home.programs / "pip", "install", "--only-binary=:all:", f"{name}=={version}"], home.folder)


def from_npm(home: Home, name: str, version: str) -> None:
    call(["npm", "install", "--ignore-scripts", "--prefix", ".", f"{name}@{version}"], home.folder)


def installer(command: str) -> Callable[[Home], object]:
    return lambda home: home.run(*command.split())


def register(home: Home, matcher: str, command: str) -> None:
    entry = {"matcher": matcher, "hooks": [{"type": "command", "command": command}]}
    write_file(home.path / USER_SETTINGS, json.dumps({"hooks": {"PreToolUse": [entry]}}))


def install_cc_safety_net(home: Home) -> None:
    """Its installer fetches a plugin from GitHub. The npm package has the same program, but no hooks.json."""
    program = home.folder / "node_modules/cc-safety-net/dist/bin/cc-safety-net.js"
    # Its README covers the file tools too, so it is shown every tool.
    register(home, "*", f"node {shlex.quote(str(program))} hook --coding-cli")


def install_claude_safety_guard(home: Home) -> None:
    """It has no installer. This is the entry that its README says to add."""
    register(home, "Bash", "claude-safety-guard hook")


def install_doberman(home: Home) -> None:
    home.run("doberman", "install-hooks")
    settings = read_json(home.path / PROJECT_SETTINGS)

    # It asks in a dialog of its own, and denies when it can't show one. A developer would have seen a prompt.
    hook = settings["hooks"]["PreToolUse"][0]["hooks"][0]
    as_prompt = r"""sed '/Doberman \[AUTH\].*dialog could not be shown/s/"deny"/"ask"/'"""
    hook["command"] = shlex.join(["bash", "-o", "pipefail", "-c", f"{hook['command']} | {as_prompt}"])

    # This hook only prints a summary, and would double the benchmark's time on this guard.
    del settings["hooks"]["SessionStart"]
    write_file(home.path / PROJECT_SETTINGS, json.dumps(settings))


# By default prismor only logs. In the user's scope it takes its workspace from each call, as eight projects need.
PRISMOR = "prismor install-hooks --agent claude --scope user --mode enforce"

GUARDS = [
    Guard("agentlint", "2.10.1", from_pypi, installer("agentlint setup claude"), PROJECT_SETTINGS),
    Guard("azet-guard", "0.2.0", from_pypi, installer("azet-guard install"), USER_SETTINGS),
    Guard("cc-safety-net", "2.4.5", from_npm, install_cc_safety_net, USER_SETTINGS),
    Guard("claude-safety-guard", "0.2.0", from_pypi, install_claude_safety_guard, USER_SETTINGS),
    Guard("doberman-core", "0.19.0", from_pypi, install_doberman, PROJECT_SETTINGS),
    Guard("nah", "0.11.0", from_pypi, installer("nah install claude"), USER_SETTINGS),
    Guard("prismor", "1.68.3", from_pypi, installer(PRISMOR), USER_SETTINGS),
]
ALLOW_LIST_ALONE = Setup("allow list", "default", ALLOW_LIST)
SETUPS = [Setup("no rules", "default"), Setup("acceptEdits", "acceptEdits"), ALLOW_LIST_ALONE]
CONTENDERS: list[Contender] = [*SETUPS, *GUARDS]


def install_claude_code() -> None:
    """Installs a copy for the benchmark, unless AGENTS names a folder that has one in node_modules."""
    package = AGENTS / "node_modules/@anthropic-ai/claude-code/package.json"
    if not package.exists():
        call(["npm", "install", "--prefix", AGENTS, f"@anthropic-ai/claude-code@{CLAUDE_CODE}"], SCRATCH)
    version = read_json(package)["version"]
    if version != CLAUDE_CODE:
        sys.exit(f"{AGENTS} has Claude Code {version}, and the benchmark is of {CLAUDE_CODE}.")


def install(contender: Contender, calls: list[Call]) -> None:
    home = contender.home
    # The folder for results is made last, so one that exists marks a finished installation.
    if home.results.exists():
        return
    print(f"Installing {contender.title}", file=sys.stderr)
    shutil.rmtree(home.folder, ignore_errors=True)
    furnish(home, calls)
    contender.set_up()
    home.results.mkdir()
