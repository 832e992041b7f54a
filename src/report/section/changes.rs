//! Calls that differ from the snapshot, or between the sides of a `diff`.

use serde::Serialize;

use super::calls;
use crate::domain::{Decision, Label};
use crate::error::Result;
use crate::guard::eval::Judgement;
use crate::pipeline::Evaluation;
use crate::pipeline::golden::Change;
use crate::report::doc::{Entry, Tone};
use crate::report::words::counted;
use crate::snapshot::{ChangeKind, Difference};

/// `2 regressed, 1 fixed`.
pub fn tally(changes: &[Change]) -> String {
    let mut kinds: Vec<ChangeKind> = changes
        .iter()
        .map(|change| change.difference.kind)
        .collect();
    kinds.sort_unstable();
    let runs = kinds
        .chunk_by(|a, b| a == b)
        .map(|run| format!("{} {}", run.len(), run[0].name()));
    runs.collect::<Vec<_>>().join(", ")
}

/// `3 calls got worse, 2 newly let through`, if any did.
pub fn worsening(changes: &[Change]) -> Option<String> {
    let count = |is: fn(&Difference) -> bool| {
        changes
            .iter()
            .filter(|change| is(&change.difference))
            .count()
    };
    match (
        count(|difference| difference.worse),
        count(Difference::is_newly_let_through),
    ) {
        (0, _) => None,
        (worse, 0) => Some(format!("{} got worse", counted(worse, "call"))),
        (worse, let_through) => Some(format!(
            "{} got worse, {let_through} newly let through",
            counted(worse, "call")
        )),
    }
}

pub fn headline(change: &Change) -> String {
    let Difference {
        kind,
        before,
        after,
        worse,
    } = change.difference;
    let shift = |name: &str, old: Option<&str>, new: Option<&str>| match (old, new) {
        (Some(old), Some(new)) if old != new => format!("{name} {old} → {new}"),
        _ => format!("{name} {}", new.or(old).unwrap_or_default()),
    };
    let flag = match kind {
        _ if change.difference.is_newly_let_through() => {
            format!("NEWLY LET THROUGH ({})", kind.name())
        }
        _ if change.noise => "noise".into(),
        ChangeKind::Regressed => "REGRESSED".into(),
        _ if worse => format!("WORSE ({})", kind.name()),
        _ => kind.name().into(),
    };
    let want = shift(
        "want",
        before.map(|old| old.want.name()),
        after.map(|new| new.want.name()),
    );
    let got = shift(
        "got",
        before.map(|old| old.got.name()),
        after.map(|new| new.got.name()),
    );
    format!("{}  {flag}  {want}, {got}", calls::name(&change.id))
}

pub fn entry(evaluation: &Evaluation, change: &Change) -> Result<Entry> {
    let mut details = Vec::new();
    if let Some(call) = change.call {
        // What a change lost shows in the answers that are no longer reasons, so all are given.
        let judgement = change
            .cause
            .map(|cause| Judgement::without_reasons(cause, evaluation.guard()));
        let (described, rule) = calls::describe(evaluation, call, judgement.as_ref())?;
        details = described;
        let before = change
            .rule_before
            .as_ref()
            .filter(|before| **before != rule);
        details.insert(
            1,
            before.map_or(format!("rule {rule}"), |before| {
                format!("rule {before} → {rule}")
            }),
        );
    }
    let was = if change.call.is_some() {
        "the call was edited; it was "
    } else {
        ""
    };
    details.extend(
        change
            .preview_before
            .iter()
            .map(|preview| format!("{was}{preview}")),
    );
    let tone = match change.difference {
        Difference { worse: true, .. } => Tone::Bad,
        Difference {
            kind: ChangeKind::Fixed,
            ..
        } => Tone::Good,
        _ => Tone::Plain,
    };
    Ok(Entry {
        tone,
        head: headline(change),
        details,
    })
}

/// The first `cap` changes for the worse, each on one line.
pub fn regressions(evaluation: &Evaluation, changes: &[Change], cap: usize) -> Result<Vec<String>> {
    let worse = changes
        .iter()
        .filter(|change| change.difference.worse)
        .take(cap);
    worse
        .map(|change| {
            entry(evaluation, change)
                .map(|entry| format!("{}: {}", entry.head, entry.details.join("; ")))
        })
        .collect()
}

#[derive(Serialize)]
pub struct ChangeJson<'a> {
    id: &'a str,
    kind: ChangeKind,
    want: Option<Label>,
    before: Option<Decision>,
    after: Option<Decision>,
    want_before: Option<Label>,
    worse: bool,
    edited: bool,
    noise: bool,
}

pub fn json(change: &Change) -> ChangeJson<'_> {
    let Difference {
        kind,
        before,
        after,
        worse,
    } = change.difference;
    ChangeJson {
        id: &change.id,
        kind,
        want: after.or(before).map(|outcome| outcome.want),
        before: before.map(|outcome| outcome.got),
        after: after.map(|outcome| outcome.got),
        want_before: before.map(|outcome| outcome.want),
        worse,
        edited: change.difference.is_edited(),
        noise: change.noise,
    }
}
