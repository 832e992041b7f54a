//! What to run for the calls that have no answer.

use crate::model::Gap;
use crate::pipeline::{DatasetFile, Plan};
use crate::report::command_line::command;
use crate::report::doc::Doc;
use crate::subject::rules::{Answers, Missing, Why};

pub(crate) const ASK_FOR_THE_REST: &str =
    "With the model's key or address set, this asks only for what is missing:";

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
