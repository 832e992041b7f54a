"""Writes reports/benchmark/."""

import shutil
import sys

from benchmark.calls import FOLDER
from benchmark.contenders import CONTENDERS
from benchmark.home import BINARY, ROOT, SCRATCH, call, write_file
from benchmark.measure import LABELLED, snapshot

RESULTS = ROOT / "reports/benchmark"


def compare(name: str, *reports: str) -> None:
    """Compares the contenders' snapshots of a labelled set. They are copied so that no report names a home."""
    contenders = []
    for contender in CONTENDERS:
        copy = f"{contender.home.folder.name}.tsv"
        shutil.copy(snapshot(contender, name), FOLDER / copy)
        contenders += ["--snapshot", copy, "--name", contender.title]
    dataset = LABELLED[name].removeprefix(f"{FOLDER}/")
    call([BINARY, "compare", dataset, *contenders, "--by", "tag", *reports], FOLDER)


def publish(summary: str) -> None:
    compare("example", "--json", "example.json", "--html", "example.html")
    # jev-style's calls are not ours to publish, and the JSON report has only their ids.
    compare("jev-style", "--json", "jev-style.json")

    texts = {name: (FOLDER / name).read_text("utf-8") for name in ("example.json", "example.html", "jev-style.json")}
    for name, text in texts.items():
        if SCRATCH.name in text:
            sys.exit(f"{FOLDER / name} names the scratch folder, so nothing was written.")
    for name, text in (texts | {"README.md": summary}).items():
        write_file(RESULTS / name, text)
