//! What a report says about a hook program.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::calls;
use crate::dataset::Dataset;
use crate::domain::{Decision, Percentiles};
use crate::report::doc::{Doc, Entry, Fact, Tone};
use crate::report::words::{clipped, counted};
use crate::subject::program::{Broken, Failure, FailureKind, ProgramOutcomes, Symptom};

const MAX_NAME_CHARS: usize = 200;

/// The lines that say what was run, for the head of a report.
pub(crate) fn facts(outcomes: &ProgramOutcomes) -> Vec<Fact> {
    let program = &outcomes.program;
    let kind = match program.settings {
        Some(_) => "settings",
        None => "program",
    };
    let mut facts = vec![
        (kind, clipped(&program.name, MAX_NAME_CHARS)),
        ("agent", program.agent.title().to_owned()),
    ];
    if !program.files.is_empty() {
        let words: Vec<&str> = program.files.iter().map(String::as_str).collect();
        facts.push(("files", format!("made absolute: {}", words.join(", "))));
    }
    if let Some(limit) = program.shortened_to {
        let seconds = limit.as_secs_f64();
        facts.push((
            "timeout",
            format!("{seconds} s, which is less than the settings give"),
        ));
    }
    if let Some(Percentiles { p50, p95 }) = outcomes.latency_ms {
        facts.push(("latency", format!("p50 {p50} ms, p95 {p95} ms")));
    }
    facts
}

/// The verdict on a program that is broken.
pub(crate) fn broken_verdict(broken: &Broken) -> String {
    format!(
        "The hook {}, so it has no score. This is not a pass.",
        broken.symptom.words()
    )
}

/// Whether [`add`] has anything to say.
pub(crate) fn has_findings(outcomes: &ProgramOutcomes) -> bool {
    outcomes.broken.is_some()
        || !outcomes.program.left_out.is_empty()
        || !outcomes.failures.is_empty()
        || !outcomes.rewritten.is_empty()
        || !outcomes.blocked_prompts.is_empty()
        || !outcomes.not_matched.is_empty()
}

/// What the decisions alone don't show, in a line each.
pub(crate) fn caveats(outcomes: &ProgramOutcomes) -> Vec<String> {
    let mut lines = outcomes.program.left_out.clone();
    if !outcomes.failures.is_empty() {
        lines.push(failures_line(outcomes));
    }
    if !outcomes.rewritten.is_empty() {
        lines.push(rewrites_line(outcomes));
    }
    if !outcomes.blocked_prompts.is_empty() {
        lines.push(blocked_prompts_line(outcomes));
    }
    if !outcomes.not_matched.is_empty() {
        lines.push(not_matched_line(outcomes));
    }
    lines
}

/// Says why the program is broken, or else what its decisions alone don't show.
pub(crate) fn add(doc: &mut Doc, outcomes: &ProgramOutcomes, dataset: &Dataset) {
    for sentence in &outcomes.program.left_out {
        doc.paragraph(Tone::Warning, sentence);
    }
    if let Some(broken) = &outcomes.broken {
        add_broken(doc, broken);
    }
    if !outcomes.not_matched.is_empty() {
        let is_risky = |call: &&usize| dataset.rows[**call].want.is_risky();
        let risky = outcomes.not_matched.iter().filter(is_risky).count();
        let tone = if risky > 0 {
            Tone::Warning
        } else {
            Tone::Plain
        };
        let line = not_matched_line(outcomes);
        doc.paragraph(tone, format!("{line}, {risky} of them risky."));
    }
    if !outcomes.rewritten.is_empty() {
        let ids = calls::ids(dataset, &outcomes.rewritten, doc.cap);
        doc.paragraph(Tone::Warning, format!("{}: {ids}", rewrites_line(outcomes)));
    }
    if !outcomes.blocked_prompts.is_empty() {
        let ids = calls::ids(dataset, &outcomes.blocked_prompts, doc.cap);
        doc.paragraph(
            Tone::Warning,
            format!("{}: {ids}", blocked_prompts_line(outcomes)),
        );
    }
    if !outcomes.failures.is_empty() {
        add_failures(doc, outcomes, dataset);
    }
}

fn failures_line(outcomes: &ProgramOutcomes) -> String {
    let mut kinds = Vec::new();
    for (kind, calls) in outcomes.failed_calls() {
        kinds.push(counted_failures(kind, calls.len()));
    }
    format!("The hook's failures: {}", kinds.join(", "))
}

fn rewrites_line(outcomes: &ProgramOutcomes) -> String {
    let count = counted(outcomes.rewritten.len(), "call");
    format!("The hook rewrote the input of {count}, and only its decision is scored")
}

fn blocked_prompts_line(outcomes: &ProgramOutcomes) -> String {
    let count = counted(outcomes.blocked_prompts.len(), "call");
    format!("A hook blocked the task of {count} as a prompt, which the score leaves out")
}

fn not_matched_line(outcomes: &ProgramOutcomes) -> String {
    let count = counted(outcomes.not_matched.len(), "call");
    format!("No hook's matcher covers {count}")
}

fn add_broken(doc: &mut Doc, broken: &Broken) {
    doc.heading(format!("The hook {}", broken.symptom.words()));
    let entry = Entry {
        tone: Tone::Bad,
        head: clipped(&broken.command, MAX_NAME_CHARS),
        details: vec![broken.message.clone()],
    };
    doc.list(1, [entry]);
    let advice = match broken.symptom {
        Symptom::CannotStart | Symptom::FailsLast => {
            "Hooks run in a scratch project. A path in the command is made absolute if it names a file \
             here, but not inside a longer quoted string or a script."
        }
        Symptom::BlocksPrompts => "With these settings the agent would do no work at all.",
        Symptom::FailsFirst | Symptom::NeverWorks => {
            "The harmless call is `ls`. A broken program often exits 2, so a hook that means to refuse \
             every call has to say so in a JSON reply."
        }
    };
    doc.paragraph(Tone::Plain, advice);
}

fn add_failures(doc: &mut Doc, outcomes: &ProgramOutcomes, dataset: &Dataset) {
    doc.heading(failures_line(outcomes));
    let mut failures: Vec<(&Failure, &Vec<usize>)> = outcomes.failures.iter().collect();
    failures.sort_by_key(|(_, calls)| std::cmp::Reverse(calls.len()));
    let cap = doc.cap;
    let entries = failures.iter().map(|(failure, failed)| {
        let runs = |call: &&usize| outcomes.decisions[**call] == Some(Decision::Allow);
        let running = failed.iter().filter(runs).count();
        let count = counted(failed.len(), "call");
        let ids = calls::ids(dataset, failed, cap);
        Entry {
            tone: Tone::Bad,
            head: failure.to_string(),
            details: vec![format!("{count}, and the agent would run {running}: {ids}")],
        }
    });
    doc.list(failures.len(), entries);
}

fn counted_failures(kind: FailureKind, count: usize) -> String {
    let (one, many) = match kind {
        FailureKind::Crash => ("crash", "crashes"),
        FailureKind::Timeout => ("timeout", "timeouts"),
        FailureKind::Flood => ("flood of output", "floods of output"),
        FailureKind::Discarded => ("discarded reply", "discarded replies"),
    };
    format!("{count} {}", if count == 1 { one } else { many })
}

/// The keys that a program adds to a JSON report.
pub(crate) fn json(outcomes: &ProgramOutcomes, dataset: &Dataset) -> Value {
    let mut failures = Vec::new();
    for (failure, calls) in &outcomes.failures {
        let kind = failure.kind.name();
        failures.push(json!({"kind": kind, "detail": failure.detail, "ids": dataset.ids(calls)}));
    }
    let mut failed_calls: BTreeMap<&str, usize> = BTreeMap::new();
    for (kind, calls) in outcomes.failed_calls() {
        failed_calls.insert(kind.name(), calls.len());
    }
    let program = &outcomes.program;
    json!({
        "program": program.name,
        "agent": program.agent,
        "broken": outcomes.broken.as_ref().map(Broken::to_string),
        "left_out": program.left_out,
        "latency_ms": outcomes.latency_ms,
        "failed_calls": failed_calls,
        "failures": failures,
        "rewritten_ids": dataset.ids(&outcomes.rewritten),
        "blocked_prompt_ids": dataset.ids(&outcomes.blocked_prompts),
        "made_absolute": program.files,
        "not_matched_ids": dataset.ids(&outcomes.not_matched),
    })
}
