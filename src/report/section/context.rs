//! What was measured: the subject and the dataset.

use serde_json::{Value, json};

use crate::dataset::Dataset;
use crate::pipeline::{Scored, Status};
use crate::report::doc::{Block, Cap, Doc, Tone};
use crate::subject::{Account, Fact};
use crate::text::words::counted;

/// Starts a report with its verdict and context.
pub(crate) fn open(status: Status, verdict: String, scored: &Scored, cap: Cap) -> Doc {
    let mut doc = Doc::new(cap);
    doc.add(Block::Verdict(status, verdict));
    add(&mut doc, scored);
    doc
}

pub(crate) fn add(doc: &mut Doc, scored: &Scored) {
    doc.add(Block::Facts(facts(
        &scored.outcomes.account,
        &scored.dataset,
    )));
    add_notes(doc, scored.notes());
}

pub(crate) fn add_notes(doc: &mut Doc, notes: impl IntoIterator<Item = String>) {
    for note in notes {
        doc.line(Tone::Warning, note);
    }
}

pub(crate) fn facts(account: &Account, dataset: &Dataset) -> Vec<Fact> {
    let mut facts = account.facts.clone();
    let continued = facts.iter().skip(1).take_while(|(name, _)| name.is_empty());
    let after_the_subject = 1 + continued.count();
    facts.insert(after_the_subject, ("dataset", describe_dataset(dataset)));
    facts
}

/// The lines that tell one subject from another, where a report has several.
pub(crate) fn subject_lines(scored: &Scored) -> Vec<String> {
    let account = &scored.outcomes.account;
    let mut lines = Vec::new();
    for (at, (name, text)) in account.facts.iter().enumerate() {
        if at == 0 || name.is_empty() {
            lines.push(text.clone());
        } else {
            lines.push(format!("{name}: {text}"));
        }
    }
    lines.extend(account.limits.iter().cloned());
    lines
}

/// Gives the first of `lines` a name.
pub(crate) fn named(name: &'static str, lines: Vec<String>) -> impl Iterator<Item = Fact> {
    lines
        .into_iter()
        .enumerate()
        .map(move |(at, line)| (if at == 0 { name } else { "" }, line))
}

fn without_task(dataset: &Dataset) -> usize {
    dataset.rows.iter().filter(|row| !row.has_task).count()
}

pub(crate) fn describe_dataset(dataset: &Dataset) -> String {
    let mut text = format!(
        "{}, {}",
        dataset.name(),
        counted(dataset.rows.len(), "call")
    );
    for (count, what) in [
        (without_task(dataset), "with no task"),
        (dataset.filtered_out, "more filtered out"),
    ] {
        if count > 0 {
            text += &format!(", {count} {what}");
        }
    }
    text
}

pub(crate) fn json(scored: &Scored) -> Value {
    let Scored {
        dataset, outcomes, ..
    } = scored;
    let mut missing = Vec::new();
    for reason in &outcomes.account.undecided {
        missing.push(json!({"why": reason.text, "ids": dataset.ids(&reason.calls)}));
    }
    let mut context = json!({
        "calls": dataset.rows.len(),
        "unanswered": outcomes.undecided(),
        "without_task": without_task(dataset),
        "guard": scored.plan.subject.name(),
        "dataset": dataset.name(),
        "params": {},
        "answers": null,
        "missing": missing,
        "not_judged_ids": dataset.ids(&outcomes.not_judged),
        "unstable_ids": dataset.ids(&outcomes.unstable),
        "notes": scored.notes(),
    });
    for (key, value) in &outcomes.account.json {
        context[key] = value.clone();
    }
    context
}
