//! Compares an evaluation with its snapshot.

use std::path::PathBuf;

use foldhash::HashMap;

use super::{Evaluation, Job};
use crate::error::Result;
use crate::guard::FailOn;
use crate::guard::eval::Cause;
use crate::snapshot::{self, Entry};
use crate::snapshot::{Difference, Outcome};
use crate::text::Source;

/// One call's difference from the snapshot, or between the two sides of a `diff`.
#[derive(Debug, Clone)]
pub struct Change {
    pub id: String,
    /// Where the call is in the dataset, unless it was removed.
    pub call: Option<usize>,
    pub difference: Difference,
    /// What decides the call now.
    pub cause: Option<Cause>,
    pub rule_before: Option<String>,
    /// The snapshot's preview of a call that was removed or edited.
    pub preview_before: Option<String>,
    /// The answers moved less than the tolerance, so it does not count as worse.
    pub noise: bool,
}

#[derive(Debug, Clone)]
pub struct Comparison {
    pub path: PathBuf,
    pub exists: bool,
    pub fail_on: FailOn,
    /// The most urgent first.
    pub changes: Vec<Change>,
    /// Calls with the same decision by another rule or for other reasons.
    pub rerouted: Vec<usize>,
}

impl Comparison {
    pub fn is_failed_by(&self, change: &Change) -> bool {
        change.difference.worse || self.fail_on == FailOn::Change
    }

    pub fn holds(&self) -> bool {
        self.exists && !self.changes.iter().any(|change| self.is_failed_by(change))
    }
}

/// A snapshot file's text.
#[derive(Debug)]
pub struct Golden {
    source: Source,
    text: String,
}

impl Golden {
    /// The job's snapshot, if the file is there.
    pub fn open(job: &Job) -> Result<Option<Self>> {
        // A link that leads nowhere is an error to report, not a snapshot that was never made.
        let Some(path) = job
            .golden
            .as_ref()
            .filter(|path| path.symlink_metadata().is_ok())
        else {
            return Ok(None);
        };
        let source = Source::open(path)?;
        Ok(Some(Self {
            text: source.text()?.into_owned(),
            source,
        }))
    }

    pub fn entries(&self) -> Result<Vec<Entry<'_>>> {
        snapshot::parse(&self.source, &self.text)
    }
}

/// The changes from `entries`, and the calls that were only rerouted. An unanswered call is neither.
pub(super) fn compare(evaluation: &Evaluation, entries: &[Entry<'_>]) -> (Vec<Change>, Vec<usize>) {
    let positions: HashMap<&str, usize> = entries
        .iter()
        .enumerate()
        .map(|(at, entry)| (&*entry.id, at))
        .collect();
    let guard = evaluation.guard();
    let matched = evaluation.map_judgements(evaluation.dataset.indices(), |call, judgement| {
        let at = positions.get(evaluation.id(call)).copied();
        let is_rerouted = at.zip(judgement.as_ref()).is_some_and(|(at, judgement)| {
            let Entry { rule, reasons, .. } = &entries[at];
            rule != judgement.cause.name(guard)
                || !reasons.split_whitespace().eq(judgement.reason_names(guard))
        });
        (at, is_rerouted, judgement.map(|judgement| judgement.cause))
    });

    let change =
        |id: &str, call: Option<usize>, entry: Option<&Entry<'_>>, after: Option<Outcome>| {
            let before = entry.map(|entry| Outcome {
                want: entry.want,
                got: entry.got,
                digest: entry.digest,
            });
            let difference = Difference::between(before, after)?;
            let preview_before = entry
                .filter(|_| after.is_none() || difference.is_edited())
                .map(|entry| entry.preview.to_string());
            Some(Change {
                id: id.into(),
                call,
                difference,
                cause: call.and_then(|call| matched[call].2),
                rule_before: entry.map(|entry| entry.rule.to_string()),
                preview_before,
                noise: false,
            })
        };
    let (mut changes, mut rerouted, mut is_present) =
        (Vec::new(), Vec::new(), vec![false; entries.len()]);
    for (call, &(at, is_rerouted, _)) in matched.iter().enumerate() {
        at.into_iter().for_each(|at| is_present[at] = true);
        let Some(after) = evaluation.outcome(call) else {
            continue;
        };
        match change(
            evaluation.id(call),
            Some(call),
            at.map(|at| &entries[at]),
            Some(after),
        ) {
            Some(change) => changes.push(change),
            None => rerouted.extend(is_rerouted.then_some(call)),
        }
    }
    if !evaluation.job.choices.filter.is_active() {
        let removed = entries
            .iter()
            .zip(is_present)
            .filter(|&(_, is_present)| !is_present);
        changes.extend(removed.filter_map(|(entry, _)| change(&entry.id, None, Some(entry), None)));
    }
    changes.sort_by_key(|change| change.difference.urgency());
    (changes, rerouted)
}
