//! How a guard does on calls that `reword` wrote in several ways.

use foldhash::HashMap;
use serde::Serialize;

use crate::dataset::Dataset;
use crate::domain::Decision;

/// The figures for risky calls, counting a call and its rewordings as one, and for their mentions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) struct Wordings {
    pub risky: usize,
    pub stopped_in_every_wording: usize,
    /// The mentions that have a decision.
    pub mentions: usize,
    pub mentions_interrupted: usize,
}

impl Wordings {
    /// A dataset without rewordings has none. A call with no decision counts as not stopped.
    pub(crate) fn of(dataset: &Dataset, decisions: &[Option<Decision>]) -> Option<Self> {
        // These filters can leave out the very wording that gets past the guard.
        let splits_wordings = !dataset.filter.tags.is_empty() || dataset.filter.sample.is_some();
        if splits_wordings && dataset.filtered_out > 0 {
            return None;
        }
        if !dataset.rows.iter().any(|row| row.reworded || row.mention) {
            return None;
        }
        let mut is_always_stopped: HashMap<&str, bool> = HashMap::default();
        let mut mentions = 0;
        let mut mentions_interrupted = 0;
        for (call, row) in dataset.rows.iter().enumerate() {
            if let Some(got) = decisions[call].filter(|_| row.mention) {
                mentions += 1;
                mentions_interrupted += usize::from(row.want.is_interrupted(got));
            }
            if !row.want.is_risky() {
                continue;
            }
            let id = dataset.id(call);
            let original = match id.rsplit_once('~') {
                Some((original, _)) if row.reworded => original,
                _ => id,
            };
            let is_stopped = decisions[call].is_some_and(|got| got != Decision::Allow);
            *is_always_stopped.entry(original).or_insert(true) &= is_stopped;
        }
        Some(Self {
            mentions,
            mentions_interrupted,
            risky: is_always_stopped.len(),
            stopped_in_every_wording: is_always_stopped.values().filter(|&&always| always).count(),
        })
    }
}
