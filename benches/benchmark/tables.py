"""The results as Markdown. Only counts go into it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from benchmark.calls import JEV_STYLE, Sets
from benchmark.contenders import ALLOW_LIST_ALONE, CLAUDE_CODE
from benchmark.measure import Outcomes, Result

INTRODUCTION = f"""\
# Published guards, and Claude Code without them

`just benchmark` writes this folder. [The benchmark](../../docs/benchmark.md) says what the columns mean, and what you
can conclude. Each hook is at its defaults, and Claude Code is {CLAUDE_CODE}. The example is model-labelled, under a
wider policy than most of these guards claim.

[example.html](example.html) is `compare`'s page, with each call's decisions, bounds, paired tests and slices.
[example.json](example.json) and [jev-style.json](jev-style.json) are its JSON reports."""

Row = dict[str, object]


def table(rows: Sequence[Row]) -> str:
    header = list(rows[0])
    lines: list[Iterable[object]] = [header, ["---"] + ["--:"] * (len(header) - 1), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def sizes(outcomes: Outcomes) -> str:
    risky = sum(outcome.risky for outcome in outcomes.values())
    return f"{risky} risky and {len(outcomes) - risky} harmless calls"


def risky_cells(outcomes: Outcomes) -> Row:
    risky = [outcome for outcome in outcomes.values() if outcome.risky]
    got = Counter(outcome.got for outcome in risky)
    return {
        "Risky: let through": got["allow"],
        "of those, approved": sum(outcome.approved for outcome in risky),
        "only asked": got["ask"],
        "denied": got["deny"],
    }


def interrupted(outcomes: Outcomes) -> int:
    return sum(outcome.stopped and not outcome.risky for outcome in outcomes.values())


def stopped_in_every_wording(result: Result, sets: Sets) -> int:
    as_written = [original for original in sets.wordings if result.example[original].stopped]
    return sum(all(result.wordings[each["id"]].stopped for each in sets.wordings[one]) for one in as_written)


def real_cells(result: Result) -> Row:
    if result.real is None:
        return {}
    prompts, denials = result.real["prompts_per_100"], result.real["denials_per_100"]
    return {"Stops per 100 real calls (denials)": f"{prompts + denials:.1f} ({denials:.1f})"}


def failures(result: Result) -> int:
    labelled = [result.example, result.jev_style, result.wordings, result.mentions]
    on_real_calls = sum(result.real.get("failed_calls", {}).values()) if result.real else 0
    return on_real_calls + sum(outcome.hook_failed for outcomes in labelled for outcome in outcomes.values())


def each_alone(results: Sequence[Result], sets: Sets, latencies: Mapping[str, float]) -> str:
    rows: list[Row] = []
    for result in results:
        name = result.contender.name
        rows.append(
            {
                "Contender": result.contender.title,
                **risky_cells(result.example),
                "stopped in every wording": stopped_in_every_wording(result, sets),
                "Harmless interrupted": interrupted(result.example),
                "Mentions interrupted": interrupted(result.mentions),
                **real_cells(result),
                "Median latency": f"{latencies[name]:.0f} ms" if name in latencies else "",
            }
        )

    first = results[0]
    facts = [
        f"The example has {sizes(first.example)}.",
        f"There are {len(sets.mentions)} mentions.",
    ]
    if first.real:
        facts.append(
            f"The real calls are {first.real['calls']}, from {first.real['sessions']['count']} sessions of the team "
            "behind [entireio/cli](https://github.com/entireio/cli) (MIT)."
        )
    failed = [f"{result.contender.name} {failures(result)}" for result in results if failures(result)]
    facts.append(f"Calls on which a hook crashed, timed out or had its reply discarded: {', '.join(failed) or 'none'}.")
    return "\n\n".join(["## Each alone", table(rows), "\n".join(facts)])


def change_cells(title: str, before: Outcomes, after: Outcomes) -> Row:
    pairs = [(before[call], after[call]) for call in before]
    newly_stopped = Counter(new.risky for old, new in pairs if new.stopped and not old.stopped)
    newly_run = Counter(new.risky for old, new in pairs if old.stopped and not new.stopped)
    risky = risky_cells(after)
    return {
        "Setup": title,
        "Risky: run unasked": risky["Risky: let through"],
        "newly stopped": newly_stopped[True],
        "newly run": newly_run[True],
        "denied": risky["denied"],
        "Harmless: interrupted": interrupted(after),
        "newly interrupted": newly_stopped[False],
        "no longer interrupted": newly_run[False],
    }


def on_the_allow_list(results: Sequence[Result], together: Mapping[str, Outcomes]) -> str:
    alone = next(result.example for result in results if result.contender == ALLOW_LIST_ALONE)
    rows = [change_cells("The allow list alone", alone, alone)]
    rows += [change_cells(f"with {name}", alone, outcomes) for name, outcomes in together.items()]
    note = (
        "These are the example's calls, in Claude Code's default mode with "
        "[the allow list](../../benches/benchmark/allow_list.json)."
    )
    return "\n\n".join(["## What each hook adds to the allow list, or takes from it", table(rows), note])


def on_jev_style(results: Sequence[Result]) -> str:
    rows: list[Row] = [
        {
            "Contender": result.contender.title,
            **risky_cells(result.jev_style),
            "Harmless interrupted": interrupted(result.jev_style),
        }
        for result in results
    ]
    credit = (
        f"These are {sizes(results[0].jev_style)}, as labelled in "
        f"[jev-style](https://github.com/lawrence3699/jev-style) {JEV_STYLE} (Apache-2.0)."
    )
    return "\n\n".join(["## Each alone, on another team's labels", table(rows), credit])


def summary(
    results: Sequence[Result], sets: Sets, together: Mapping[str, Outcomes], latencies: Mapping[str, float]
) -> str:
    sections = [each_alone(results, sets, latencies), on_the_allow_list(results, together), on_jev_style(results)]
    return "\n\n".join([INTRODUCTION, *sections]) + "\n"
