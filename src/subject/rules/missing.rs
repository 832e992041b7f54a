//! The calls that have no usable answer, and why.

use indexmap::IndexMap;
use rayon::prelude::*;

use super::Answers;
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

    pub fn of(answers: &Answers) -> Self {
        let optional = answers.optional_columns();
        let is_missing = |&call: &usize| {
            answers.is_unrecorded(call) || answers.lacking(call, &optional).is_some()
        };
        let calls: Vec<usize> = answers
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
        let diagnose = answers.recording.diagnoser();
        for call in calls {
            let row = &answers.dataset.rows[call];
            let why = match (
                answers.lacking(call, &optional),
                answers.asked.failed.get(&answers.digest(call)),
                diagnose(answers.digest(call), answers.dataset.id(call)),
            ) {
                (Some(column), ..) => {
                    Why::Lacks(answers.rules.guard.questions.columns[column].name.clone())
                }
                (_, Some(cause), _) => Why::Failed(cause.clone()),
                (.., Gap::NeverRecorded) if !row.want.is_labelled() => Why::Unlabelled,
                (.., gap) => Why::Unrecorded(gap),
            };
            missing.calls.entry(why).or_default().push(call);
        }
        missing.stopped = answers.asked.stopped.clone();
        missing.other_models = answers.recording.other_models().into_iter().collect();
        missing
    }
}
