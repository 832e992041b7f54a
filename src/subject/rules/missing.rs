//! The calls that have no usable answer, and why.

use indexmap::IndexMap;
use rayon::prelude::*;

use super::answers::LOOKUPS_PER_TASK;
use super::{Answers, Demand};
use crate::model::{Gap, History};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Why {
    Unrecorded(Gap),
    /// It is labelled `?`, and only `record` sends those.
    Unlabelled,
    Failed(String),
    /// It has answers, but fewer than this.
    FewerThan(usize),
    /// The recorded answer has no such number, and a rule reads it.
    Lacks(String),
}

impl std::fmt::Display for Why {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Unrecorded(gap) => f.write_str(match gap {
                Gap::QuestionsChanged => "the questions changed since the recording",
                Gap::ReasoningChanged => "the guard's `reasoning` changed since the recording",
                Gap::CallChanged => "the call changed (or the state template) since the recording",
                Gap::NeverRecorded => "never recorded",
            }),
            Self::Unlabelled => {
                f.write_str("never recorded, and labelled ?, which only record sends")
            }
            Self::Failed(cause) => f.write_str(cause),
            Self::FewerThan(count) => write!(f, "fewer than {count} answers recorded"),
            Self::Lacks(name) => write!(f, "the recorded answer has no {name}, which a rule reads"),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Missing {
    pub calls: IndexMap<Why, Vec<usize>>,
    /// Why they were not asked for.
    pub stopped: Option<String>,
    /// The other models that the recording has answers from.
    pub other_models: Vec<String>,
}

impl Missing {
    pub(crate) fn count(&self) -> usize {
        self.calls.values().map(Vec::len).sum()
    }

    /// The calls that can't be decided.
    pub(crate) fn of(answers: &Answers) -> Self {
        Self::short_of(answers, Demand::FOR_DECISIONS)
    }

    /// The calls that lack some of the answers in `demand`, whether or not they may be sent.
    pub(crate) fn short_of(answers: &Answers, demand: Demand) -> Self {
        let optional = answers.rules.guard.optional_columns();
        let is_missing = |&call: &usize| {
            demand.shortfall(answers, call) > 0 || lacking(answers, call, &optional).is_some()
        };
        let calls = answers.dataset.indices().into_par_iter();
        let calls: Vec<usize> = calls
            .with_min_len(LOOKUPS_PER_TASK)
            .filter(is_missing)
            .collect();
        let mut missing = Self::default();
        if calls.is_empty() {
            return missing;
        }
        let history = answers.recording.history(&answers.rules.request());
        for call in calls {
            let why = match lacking(answers, call, &optional) {
                Some(column) => Why::Lacks(column.into()),
                None => why_short(answers, call, demand, &history),
            };
            missing.calls.entry(why).or_default().push(call);
        }
        missing.stopped = answers.asked.stopped.clone();
        missing.other_models = answers.recording.other_models().iter().cloned().collect();
        missing
    }
}

/// The name of the first of the `optional` columns that one of the call's answers leaves out.
fn lacking<'a>(answers: &'a Answers, call: usize, optional: &[usize]) -> Option<&'a str> {
    for &column in optional {
        let mut in_use = answers.recording.answers(answers.in_use(call));
        if in_use.any(|answer| answer.values[column].is_nan()) {
            return Some(&answers.rules.guard.questions.columns[column].name);
        }
    }
    None
}

fn why_short(answers: &Answers, call: usize, demand: Demand, history: &History) -> Why {
    let state = answers.digest(call);
    if let Some(cause) = answers.asked.failed.get(&state) {
        return Why::Failed(cause.clone());
    }
    if !answers.found(call).is_empty() {
        return Why::FewerThan(demand.answers_each);
    }
    match history.gap(state, answers.dataset.id(call)) {
        Gap::NeverRecorded if !demand.may_send(answers, call) => Why::Unlabelled,
        gap => Why::Unrecorded(gap),
    }
}
