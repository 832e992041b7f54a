//! Writes the snapshot.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::golden::{Change, Golden, compare};
use super::{Evaluation, Job};
use crate::error::{Error, Result};
use crate::snapshot::{self, Entry, PREVIEW_CHARS, short_digest};
use crate::text;

#[derive(Debug)]
pub struct Accepted {
    pub path: PathBuf,
    /// How many calls the snapshot now has.
    pub calls: usize,
    pub changes: Vec<Change>,
    /// Changes that `--id` left for later.
    pub remaining: usize,
    pub is_new: bool,
}

pub fn target(job: &Job) -> Result<&Path> {
    let no_path = || {
        Error::usage("the built-in example writes nothing")
            .help("name a snapshot with --golden, or try `guard-eval init --model example`")
    };
    job.golden.as_deref().ok_or_else(no_path)
}

/// Accepts every change in a complete evaluation, or only those of `ids`.
pub fn accept(evaluation: &Evaluation, ids: &[String]) -> Result<Accepted> {
    if !evaluation.is_complete() {
        return Err(Error::usage("an incomplete run can't be accepted"));
    }
    let path = target(&evaluation.job)?;
    let golden = Golden::open(&evaluation.job)?;
    let mut entries = golden
        .as_ref()
        .map(Golden::entries)
        .transpose()?
        .unwrap_or_default();
    let (mut changes, _) = compare(evaluation, &entries);
    let is_removed = |id: &String| {
        changes
            .iter()
            .any(|change| change.id == *id && change.call.is_none())
    };
    Error::gather(
        ids.iter()
            .filter(|id| !is_removed(id))
            .filter_map(|id| evaluation.find(id).err()),
        0,
    )?;

    let chosen: HashSet<&str> = ids.iter().map(String::as_str).collect();
    let is_chosen = |id: &str| chosen.is_empty() || chosen.contains(id);
    let all_changes = changes.len();
    changes.retain(|change| is_chosen(&change.id));
    let calls: Vec<usize> = evaluation
        .dataset
        .indices()
        .filter(|&call| is_chosen(evaluation.id(call)))
        .collect();
    let replaced: HashSet<&str> = calls
        .iter()
        .map(|&call| evaluation.id(call))
        .chain(changes.iter().map(|change| &*change.id))
        .collect();
    entries.retain(|entry| !replaced.contains(&*entry.id));
    entries.extend(fresh_entries(evaluation, calls)?);

    let calls = entries.len();
    text::replace(path, &snapshot::render(entries))?;
    Ok(Accepted {
        path: path.into(),
        calls,
        remaining: all_changes - changes.len(),
        changes,
        is_new: golden.is_none(),
    })
}

fn fresh_entries(evaluation: &Evaluation, calls: Vec<usize>) -> Result<Vec<Entry<'_>>> {
    let (guard, rows) = (evaluation.guard(), &evaluation.dataset.rows);
    let entries = evaluation.map_judgements(calls, |call, judgement| {
        let judgement = judgement.expect("the evaluation is complete");
        Ok(Entry {
            id: evaluation.id(call).into(),
            want: rows[call].want,
            got: judgement.decision,
            rule: judgement.cause.name(guard).into(),
            reasons: judgement.reason_names(guard).join(" ").into(),
            digest: short_digest(rows[call].fingerprint),
            preview: evaluation.dataset.call(call)?.preview(PREVIEW_CHARS).into(),
        })
    });
    entries.into_iter().collect()
}
