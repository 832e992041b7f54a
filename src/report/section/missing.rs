//! The calls with no answer: why, and what to run.

use super::calls::ids;
use crate::dataset::Dataset;
use crate::model::Gap;
use crate::pipeline::{DatasetFile, Plan};
use crate::report::command_line::command;
use crate::report::doc::{Doc, Entry, Tone};
use crate::report::words::counted;
use crate::subject::rules::{Answers, Missing, Why};

pub(crate) const ASK_FOR_THE_REST: &str =
    "With the model's key or address set, this asks only for what is missing:";

pub(crate) fn verdict(dataset: &Dataset, missing: &Missing) -> String {
    let calls = counted(dataset.rows.len(), "call");
    format!(
        "No answer for {} of {calls}. This is not a pass.",
        missing.count()
    )
}

pub(crate) fn cause(why: &Why) -> String {
    match why {
        Why::Unrecorded(Gap::QuestionsChanged) => {
            "the questions changed since the recording".into()
        }
        Why::Unrecorded(Gap::ReasoningChanged) => {
            "the guard's `reasoning` changed since the recording".into()
        }
        Why::Unrecorded(Gap::CallChanged) => {
            "the call changed (or the state template) since the recording".into()
        }
        Why::Unrecorded(Gap::NeverRecorded) => "never recorded".into(),
        Why::Unlabelled => "never recorded, and labelled ?, which only record sends".into(),
        Why::Failed(cause) => cause.clone(),
        Why::FewerThan(count) => format!("fewer than {count} answers recorded"),
        Why::Lacks(name) => format!("the recorded answer has no {name}, which a rule reads"),
    }
}

/// Lists the causes.
pub(crate) fn add(doc: &mut Doc, heading: &str, dataset: &Dataset, missing: &Missing) {
    if missing.calls.is_empty() {
        return;
    }
    doc.heading(heading);
    let cap = doc.cap;
    let entry = |(why, calls): (&Why, &Vec<usize>)| {
        let head = format!("{}: {}", counted(calls.len(), "call"), cause(why));
        Entry {
            tone: Tone::Bad,
            head,
            details: vec![ids(dataset, calls, cap)],
        }
    };
    doc.list(missing.calls.len(), missing.calls.iter().map(entry));
    if let Some(why) = &missing.stopped {
        doc.line(Tone::Bad, why);
    }
    if !missing.other_models.is_empty() {
        let models = missing.other_models.join(", ");
        doc.line(
            Tone::Plain,
            format!("The recording also has answers from --model {models}."),
        );
    }
}

/// Says what gets the missing answers.
pub(crate) fn advise(doc: &mut Doc, plan: &Plan, answers: &Answers, missing: &Missing) {
    if missing.calls.is_empty() {
        return;
    }
    let has_gap = |gap: Gap| missing.calls.contains_key(&Why::Unrecorded(gap));
    let request_changed = has_gap(Gap::QuestionsChanged) || has_gap(Gap::ReasoningChanged);
    let has_snapshot = plan.snapshot.as_ref().is_some_and(|path| path.exists());
    if plan.dataset == DatasetFile::Example {
        let lead = "The example has answers to the built-in guard's questions only. To ask others, start from:";
        doc.commands(lead, ["guard-eval init".into()]);
    } else if missing.calls.keys().all(|why| matches!(why, Why::Lacks(_))) {
        let lead = "Record whole answers into a new file, or drop what the rule reads:";
        doc.commands(lead, ["guard-eval record --answers NEW_FILE".into()]);
    } else if request_changed || (has_snapshot && !is_trial(plan, answers, missing)) {
        let lead = "Someone with a key runs record, then accept, and commits both the recording and the snapshot:";
        doc.commands(
            lead,
            [
                command("record", &plan.inputs),
                command("accept", &plan.inputs),
            ],
        );
    } else {
        doc.commands(ASK_FOR_THE_REST, [command("record", &plan.inputs)]);
    }
}

/// Whether another model is only being tried. Its decisions must not replace those in the snapshot.
fn is_trial(plan: &Plan, answers: &Answers, missing: &Missing) -> bool {
    let mut calls = answers.dataset.indices();
    plan.inputs.model.is_some()
        && !missing.other_models.is_empty()
        && calls.all(|call| answers.in_use(call).is_empty())
}
