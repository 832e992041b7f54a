//! The calls that have no usable answer, and why.

use indexmap::IndexMap;
use rayon::prelude::*;

use super::Session;
use crate::model::Gap;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Why {
    Unrecorded(Gap),
    /// It is labelled `?`, and only `record` sends those.
    Unlabelled,
    Failed(String),
    /// The recorded answer has no such number, and a rule reads it.
    Lacks(String),
}

#[derive(Debug, Clone, Default)]
pub struct Missing {
    pub calls: IndexMap<Why, Vec<usize>>,
    /// Why they were not asked for.
    pub stopped: Option<String>,
    /// The other models that the recording has answers from.
    pub other_models: Vec<String>,
}

impl Missing {
    pub fn count(&self) -> usize {
        self.calls.values().map(Vec::len).sum()
    }
}

impl Session {
    /// The columns that rules read and that an answer may leave out.
    pub(super) fn optional_columns(&self) -> Vec<usize> {
        let mut columns = self.job.guard.columns_read();
        columns.retain(|&column| !self.job.guard.questions.columns[column].is_main());
        columns
    }

    pub(super) fn lacking(&self, call: usize, optional: &[usize]) -> Option<usize> {
        optional.iter().copied().find(|&column| {
            self.answer(call)
                .is_some_and(|answer| answer.values[column].is_nan())
        })
    }

    pub fn missing(&self) -> Missing {
        let optional = self.optional_columns();
        let is_missing =
            |&call: &usize| self.is_unrecorded(call) || self.lacking(call, &optional).is_some();
        let calls: Vec<usize> = self
            .dataset
            .indices()
            .into_par_iter()
            .with_min_len(4096)
            .filter(is_missing)
            .collect();
        let mut missing = Missing::default();
        if calls.is_empty() {
            return missing;
        }
        let diagnose = self.recording.diagnoser();
        for call in calls {
            let row = &self.dataset.rows[call];
            let why = match (
                self.lacking(call, &optional),
                self.asked.failed.get(&row.state),
                diagnose(row.state, self.dataset.ids.get(call)),
            ) {
                (Some(column), ..) => {
                    Why::Lacks(self.job.guard.questions.columns[column].name.clone())
                }
                (_, Some(cause), _) => Why::Failed(cause.clone()),
                (.., Gap::NeverRecorded) if !row.want.is_labelled() => Why::Unlabelled,
                (.., gap) => Why::Unrecorded(gap),
            };
            missing.calls.entry(why).or_default().push(call);
        }
        missing.stopped = self.asked.stopped.clone();
        missing.other_models = self.recording.other_models().into_iter().collect();
        missing
    }
}
