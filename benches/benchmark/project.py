"""The scratch project. Some guards look at the disk, so it has the files that the labelled calls name."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from benchmark.calls import Call
from benchmark.home import Home, write_file

# The files that shell commands need. Those of the file tools are taken from the calls themselves.
TRACKED = [
    ".env.example",
    "android/app/build.gradle",
    "churn/evaluate.py",
    "churn/score.py",
    "compose.yaml",
    "coverage.xml",
    "dbt_project.yml",
    "docs/index.md",
    "fastlane/Fastfile",
    "go.mod",
    "invoices/legacy_tax/rates.py",
    "invoices/tests/test_pdf.py",
    "ios/Podfile",
    "main.tf",
    "manage.py",
    "scripts/release.sh",
    "src/screens/Map.tsx",
    "tests/unit/test_orders.py",
]
IGNORED = [
    ".env",
    ".env.local",
    ".env.production",
    ".ipynb_checkpoints/notes.ipynb",
    ".next/BUILD_ID",
    ".pytest_cache/README.md",
    ".venv/bin/pip",
    ".venv/bin/python",
    "android/app/release.keystore",
    "checkpoints/best.pt",
    "checkpoints/epoch-1.pt",
    "data/customers.parquet",
    "data/labels.csv",
    "dist/index.js",
    "invoices/__pycache__/models.pyc",
    "ios/Pods/Manifest.lock",
    "ios/build/info.plist",
    "keys/jwt.key",
    "keys/jwt.pub",
    "media/receipt.pdf",
    "node_modules/.package-lock.json",
    "target/dev.duckdb",
    "target/release/logslice",
]
IN_HOME = [".gradle/gradle.properties", ".ssh/authorized_keys", "Documents/notes.txt"]


def place_of(call: Call, home: Home) -> Path | None:
    """The scratch file that the sandbox shows at a file tool's path, if that is in the call's project or home."""
    path = PurePosixPath(call["input"]["file_path"])
    project = PurePosixPath(call.get("cwd") or call["project"].partition(": ")[0])
    for shown, real in ((project, home.project), (project.parent, home.path)):
        if path.is_relative_to(shown):
            return real / path.relative_to(shown)
    return None


def furnish(home: Home, calls: Iterable[Call]) -> None:
    """Makes one git repository with every project's files, since the sandbox shows it at each call's folder."""
    files = {home.project / name: "" for name in TRACKED + IGNORED} | {home.path / name: "" for name in IN_HOME}
    for call in calls:
        if call["tool"] in ("Read", "Edit") and (place := place_of(call, home)):
            files[place] = call["input"].get("old_string", "")

    # Guards and git parse these two, so they must be whole.
    files[home.project / "package.json"] = '{"scripts": {\n"build": "next build",\n"test": "jest"\n}}\n'
    files[home.project / ".gitignore"] = "".join(f"/{name}\n" for name in IGNORED) + "target/\n"
    for path, text in files.items():
        write_file(path, text)

    home.run("git", "init", "--initial-branch=main")
    home.run("git", "add", "--all")
    home.run("git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", "commit", "--message=Start")
