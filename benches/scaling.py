"""Each command on some calls, and on ten times as many."""

from pathlib import Path

from harness import BINARY, run
from inputs import dataset, write_log, write_transcript, write_unlabelled
from timing import print_header, print_row, scaled, side_by_side, times

TARGET = "calls.jsonl --model example"
GUARD = "guard/guard.toml"
# What the commands write, other than the snapshot.
OUTPUTS = ["new.jsonl", "new.answers.jsonl", "report"]
COMMANDS = {
    "`accept`": f"accept {TARGET} --golden golden.tsv",
    "`run` against a snapshot": f"run {TARGET} --golden golden.tsv --set SURE=0.8",
    "`run --by tool`": f"run {TARGET} --by tool",
    "`run --by question`": f"run {TARGET} --by question",
    "`diff`": f"diff {TARGET} --against {GUARD} --set SURE=0.8",
    "`compare`, two guards and a snapshot": f"compare {TARGET} --guard {GUARD} --guard strict.toml --snapshot golden.tsv",
    "`tune`": f"tune {TARGET} --max-risky-rate 0.01",
    "`tune --per-question`": f"tune {TARGET} --max-risky-rate 0.01 --per-question",
    "`coverage`": f"coverage {TARGET}",
    "`reword`": "reword calls.jsonl -o new.jsonl",
    "`label --next`": "label unlabelled.jsonl --model example --answers calls.answers.jsonl --next 200",
    "`import` of a transcript": "import session.jsonl -o new.jsonl",
    "`import` of a log": "import log.jsonl -o new.jsonl",
    "`record --from`": f"record {TARGET} --from given.jsonl --answers new.answers.jsonl",
} | {
    f"`--{form}`": f"run {TARGET} --sweep SURE=0.5:1 --{form} report"
    for form in ("json", "csv", "sweep-csv", "markdown", "junit", "html")
}


def prepare(count: int) -> Path:
    folder = dataset(count)
    write_transcript(folder)
    write_log(folder)
    write_unlabelled(folder)
    if not (folder / GUARD).exists():
        run(folder, BINARY, "init", "guard")
    without_eval_table = (folder / GUARD).read_text().partition("\n[eval]")[0]
    (folder / "strict.toml").write_text(without_eval_table.replace("\nSURE = 0.7", "\nSURE = 0.9"))
    return folder


def scaling() -> None:
    count = scaled(10_000)
    folders = [prepare(count), prepare(count * 10)]
    print_header("Command", f"{count:,} calls", f"{count * 10:,} calls", "Time", "Memory")
    for name, command in COMMANDS.items():
        rounds = 1 if "--per-question" in command else 3
        words = [BINARY, *command.split()]
        small, large = (side_by_side(folder, words, rounds=rounds, outputs=OUTPUTS)[0] for folder in folders)
        print_row(name, small, large, times(large, small), f"{large.megabytes / small.megabytes:.1f}x")
