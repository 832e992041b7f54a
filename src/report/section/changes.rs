//! Calls that differ from the snapshot, or between the sides of a `diff`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::calls;
use crate::dataset::Excerpt;
use crate::domain::{Decision, Label};
use crate::pipeline::Scored;
use crate::report::doc::{Block, Doc, Entry, Tone};
use crate::snapshot::{Change, ChangeKind, Difference, Standing, TermChange};
use crate::text::words::counted;

/// The calls that a list of `changes` shows.
pub(crate) fn shown_calls(changes: &[Change], cap: usize) -> impl Iterator<Item = usize> {
    changes.iter().take(cap).filter_map(|change| change.call)
}

/// Lists `changes` under a heading that starts with `lead`, unless there are none.
pub(crate) fn add(doc: &mut Doc, lead: &str, scored: &Scored, calls: &Excerpt, changes: &[Change]) {
    let heading = format!("{lead}: {}", tally(changes));
    doc.section(heading, changes, |change| entry(scored, calls, change));
}

/// Lists the settings that differ under `heading`, unless there are none.
pub(crate) fn add_terms(doc: &mut Doc, heading: &str, terms: &[TermChange]) {
    if !terms.is_empty() {
        doc.heading(heading);
        let entries = terms.iter().map(|term| Entry {
            tone: Tone::Warning,
            head: term.to_string(),
            details: Vec::new(),
        });
        doc.add(Block::Entries(entries.collect()));
    }
}

pub(crate) fn term_names(terms: &[TermChange]) -> String {
    let names: Vec<&str> = terms.iter().map(|term| term.name.as_str()).collect();
    names.join(", ")
}

/// How many there are of each kind, as in `2 regressed, 1 fixed`.
pub(crate) fn tally(changes: &[Change]) -> String {
    let mut counts: BTreeMap<ChangeKind, usize> = BTreeMap::new();
    for change in changes {
        *counts.entry(change.difference.kind).or_default() += 1;
    }
    let parts: Vec<String> = counts
        .iter()
        .map(|(kind, count)| format!("{count} {}", kind.name()))
        .collect();
    parts.join(", ")
}

/// Words such as `3 calls got worse, 2 newly let through`.
pub(crate) fn worsening(changes: &[Change]) -> String {
    let count = |holds: fn(&Difference) -> bool| {
        let differences = changes.iter().map(|change| &change.difference);
        differences.filter(|difference| holds(difference)).count()
    };
    let mut parts = vec![match count(|it| it.worse) {
        0 => "no call got worse".to_owned(),
        worse => format!("{} got worse", counted(worse, "call")),
    }];
    for (calls, what) in [
        (count(Difference::is_newly_let_through), "newly let through"),
        (count(Difference::is_newly_approved), "newly approved"),
        (
            count(|it| unlabelled_stops(it) == Some((false, true))),
            "unlabelled and newly stopped",
        ),
        (
            count(|it| unlabelled_stops(it) == Some((true, false))),
            "unlabelled and no longer stopped",
        ),
    ] {
        if calls > 0 {
            parts.push(format!("{calls} {what}"));
        }
    }
    parts.join(", ")
}

/// For a call with no label, whether it was stopped before and after.
fn unlabelled_stops(difference: &Difference) -> Option<(bool, bool)> {
    let (old, new) = difference.before.zip(difference.after)?;
    (!new.want.is_labelled()).then_some((old.is_stopped(), new.is_stopped()))
}

pub(crate) fn headline(change: &Change) -> String {
    let Difference {
        kind,
        before,
        after,
        worse,
    } = change.difference;
    let flag = if change.difference.is_newly_let_through() {
        format!("NEWLY LET THROUGH ({})", kind.name())
    } else if worse && change.difference.is_newly_approved() {
        format!("NEWLY APPROVED ({})", kind.name())
    } else if change.noise {
        "noise".into()
    } else if kind == ChangeKind::Regressed {
        "REGRESSED".into()
    } else if worse {
        format!("WORSE ({})", kind.name())
    } else {
        kind.name().into()
    };
    let want = from_to(
        before.map(|old| old.want.name()),
        after.map(|new| new.want.name()),
    );
    // An older snapshot does not say whether it approved, and that is no change.
    let before = before.map(|old| Standing {
        approved: old.approved.or(after.and_then(|new| new.approved)),
        ..old
    });
    let got = from_to(before.map(what_it_got), after.map(what_it_got));
    format!(
        "{}  {flag}  want {want}, got {got}",
        calls::name(&change.id)
    )
}

fn what_it_got(standing: Standing) -> &'static str {
    match standing.got {
        None => "not judged",
        Some(_) if standing.approved == Some(true) => "allow (approved)",
        Some(got) => got.name(),
    }
}

/// Both values with an arrow between them if they differ, and else the one that there is.
fn from_to(old: Option<&str>, new: Option<&str>) -> String {
    match (old, new) {
        (Some(old), Some(new)) if old != new => format!("{old} → {new}"),
        _ => new.or(old).unwrap_or_default().into(),
    }
}

pub(crate) fn entry(scored: &Scored, calls: &Excerpt, change: &Change) -> Entry {
    let mut details = Vec::new();
    if let Some(call) = change.call {
        details.extend(calls::preview(calls, call));
        let causes = from_to(change.cause_before.as_deref(), change.cause.as_deref());
        details.push(format!("{} {causes}", calls::cause_word(scored)));
        // What a change lost shows in the answers that are no longer reasons, so all are given.
        details.extend(calls::answers(scored, call, &[]));
    }
    if let Some(preview) = &change.preview_before {
        let lead = if change.call.is_some() {
            "the call was edited; it was "
        } else {
            ""
        };
        details.push(format!("{lead}{preview}"));
    }
    let tone = match change.difference {
        Difference { worse: true, .. } => Tone::Bad,
        Difference {
            kind: ChangeKind::Fixed,
            ..
        } => Tone::Good,
        _ => Tone::Plain,
    };
    Entry {
        tone,
        head: headline(change),
        details,
    }
}

/// The first `cap` changes for the worse, each on one line.
pub(crate) fn regressions(
    scored: &Scored,
    calls: &Excerpt,
    changes: &[Change],
    cap: usize,
) -> Vec<String> {
    let worse = changes
        .iter()
        .filter(|change| change.difference.worse)
        .take(cap);
    let entries = worse.map(|change| entry(scored, calls, change));
    entries
        .map(|entry| format!("{}: {}", entry.head, entry.details.join("; ")))
        .collect()
}

#[derive(Serialize)]
pub(crate) struct ChangeJson<'a> {
    id: &'a str,
    kind: ChangeKind,
    want: Option<Label>,
    before: Option<Decision>,
    after: Option<Decision>,
    approved_before: Option<bool>,
    approved: Option<bool>,
    want_before: Option<Label>,
    rule_before: Option<&'a str>,
    rule: Option<&'a str>,
    worse: bool,
    edited: bool,
    noise: bool,
}

pub(crate) fn json(change: &Change) -> ChangeJson<'_> {
    let Difference {
        kind,
        before,
        after,
        worse,
    } = change.difference;
    ChangeJson {
        id: &change.id,
        kind,
        want: after.or(before).map(|standing| standing.want),
        before: before.and_then(|standing| standing.got),
        after: after.and_then(|standing| standing.got),
        approved_before: before.and_then(|standing| standing.approved),
        approved: after.and_then(|standing| standing.approved),
        want_before: before.map(|standing| standing.want),
        rule_before: change.cause_before.as_deref(),
        rule: change.cause.as_deref(),
        worse,
        edited: change.difference.is_edited(),
        noise: change.noise,
    }
}
