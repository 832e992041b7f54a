//! Writes the snapshot.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::{Loaded, Plan, Scored, namesakes};
use crate::error::{Error, Result};
use crate::snapshot::{
    self, Accepted, Change, Differences, PREVIEW_CHARS, Snapshot, Standing, TermChange,
    short_digest,
};
use crate::subject::Watcher;
use crate::text::{self, Access, Replacement, Source};

/// The result of [`accept`].
#[derive(Debug)]
pub struct Acceptance {
    pub(crate) scored: Scored,
    /// Nothing is written unless every call has a decision.
    pub(crate) written: Option<Written>,
}

#[derive(Debug)]
pub(crate) struct Written {
    pub path: PathBuf,
    /// How many calls the snapshot now has.
    pub calls: usize,
    pub changes: Vec<Change>,
    pub changed_terms: Vec<TermChange>,
    /// Changes that `--id` left for later.
    pub remaining: usize,
    pub is_new: bool,
}

impl Acceptance {
    /// Where the snapshot was written. Nothing is written if a call has no decision.
    pub fn path(&self) -> Option<&Path> {
        Some(&self.written.as_ref()?.path)
    }
}

/// Makes the present outcomes the snapshot: those of the calls with `ids`, or with none, all. It asks no model.
pub fn accept(plan: Plan, ids: &[String], watcher: &dyn Watcher) -> Result<Acceptance> {
    let path = plan.snapshot.clone().ok_or_else(|| {
        Error::usage("the built-in example writes nothing")
            .help("name a snapshot with --golden, or try `guard-eval init --model example`")
    })?;
    // Both are checked before the slow work.
    Replacement::prepare(&path)?;
    if let Some(old) = Snapshot::open_if_there(&path)? {
        old.require_replaceable_by(plan.subject.kind())?;
    }

    let scored = Loaded::new(plan)?.score(watcher)?;
    if !scored.is_complete() {
        return Ok(Acceptance {
            scored,
            written: None,
        });
    }
    let written = text::update(&path, Access::Usual, |text| {
        rewrite(text, &scored, &path, ids)
    })?;
    Ok(Acceptance {
        scored,
        written: Some(written),
    })
}

/// Replaces `text`, which is the snapshot as it is now, or is empty if there is none.
fn rewrite(text: &mut String, scored: &Scored, path: &Path, ids: &[String]) -> Result<Written> {
    let dataset = &scored.dataset;
    let source = Source::from_text(&path.display().to_string(), text.as_str());
    let old = (!text.is_empty())
        .then(|| Snapshot::read(source))
        .transpose()?;
    if let Some(old) = &old {
        old.require_replaceable_by(scored.plan.subject.kind())?;
    }
    let mut entries = old
        .as_ref()
        .map(Snapshot::entries)
        .transpose()?
        .unwrap_or_default();
    let mut changes = Differences::between(&entries, dataset, &scored.outcomes).changes;
    let is_removed = |id: &str| {
        changes
            .iter()
            .any(|change| change.id == id && change.call.is_none())
    };
    Error::gather(
        ids.iter()
            .filter(|id| !is_removed(id))
            .filter_map(|id| dataset.find(id).err()),
        0,
    )?;

    let chosen: HashSet<&str> = ids.iter().map(String::as_str).collect();
    let is_chosen = |id: &str| chosen.is_empty() || chosen.contains(id);
    let all_changes = changes.len();
    changes.retain(|change| is_chosen(&change.id));
    let calls: Vec<usize> = dataset
        .indices()
        .filter(|&call| is_chosen(dataset.id(call)))
        .collect();
    let mut replaced: HashSet<&str> = dataset.ids(&calls).into_iter().collect();
    replaced.extend(changes.iter().map(|change| change.id.as_str()));
    let digests_before: Vec<u64> = entries.iter().map(|entry| entry.standing.digest).collect();
    entries.retain(|entry| !replaced.contains(&*entry.id));
    // Lines that stay keep their maker, also where a version 1 file leaves it unknown.
    let maker = match &old {
        Some(old) if !entries.is_empty() => old.maker,
        _ => Some(scored.plan.subject.kind()),
    };
    entries.extend(fresh_entries(scored, calls)?);
    refuse_dropping_a_namesake(&scored.plan, path, digests_before, &entries)?;

    let mut remaining = all_changes - changes.len();
    let mut conditions = scored.conditions();
    let mut changed_terms = Vec::new();
    if let Some(stored) = old.as_ref().and_then(|old| old.conditions.clone()) {
        changed_terms = TermChange::between(&stored.checked, &conditions.checked);
        // Accepting one call must not accept a changed setting along with it.
        if !ids.is_empty() {
            remaining += changed_terms.len();
            changed_terms.clear();
            conditions = stored;
        }
    }

    let calls = entries.len();
    *text = snapshot::render(maker, &conditions, entries);
    Ok(Written {
        path: path.into(),
        calls,
        remaining,
        changed_terms,
        changes,
        is_new: old.is_none(),
    })
}

/// A snapshot that was named is the user's choice. The default one may be another dataset's too.
fn refuse_dropping_a_namesake(
    plan: &Plan,
    path: &Path,
    digests_before: Vec<u64>,
    entries: &[Accepted<'_>],
) -> Result<()> {
    if plan.names_snapshot() {
        return Ok(());
    }
    let mut dropped: HashSet<u64> = digests_before.into_iter().collect();
    for entry in entries {
        dropped.remove(&entry.standing.digest);
    }
    if dropped.is_empty() {
        return Ok(());
    }
    match namesakes::find_with_call(plan, |call| dropped.contains(&short_digest(call)))? {
        Some(namesake) => Err(namesakes::refusal(path, &namesake, "`accept`", "--golden")),
        None => Ok(()),
    }
}

fn fresh_entries(scored: &Scored, calls: Vec<usize>) -> Result<Vec<Accepted<'_>>> {
    let dataset = &scored.dataset;
    let entries = scored.outcomes.map(calls, |call, outcome| {
        let standing = Standing::of(&dataset.rows[call], outcome.as_ref());
        let (cause, reasons) = outcome.map(|it| (it.cause, it.reasons)).unwrap_or_default();
        Ok(Accepted {
            id: dataset.id(call).into(),
            standing,
            cause: cause.into(),
            reasons: reasons.join(" ").into(),
            preview: dataset.call(call)?.preview(PREVIEW_CHARS).into(),
        })
    });
    entries.into_iter().collect()
}
