//! The calls with no answer: why, and what to run.

use serde_json::{Value, json};

use super::calls::ids;
use crate::error::Result;
use crate::model::Gap;
use crate::pipeline::{Evaluation, Missing, Session, Why};
use crate::report::doc::{Doc, Entry, Tone};
use crate::report::words::counted;

pub fn verdict(session: &Session, missing: &Missing) -> String {
    let calls = counted(session.dataset.rows.len(), "call");
    format!(
        "No answer for {} of {calls}. This is not a pass.",
        missing.count()
    )
}

pub fn cause(why: &Why) -> String {
    match why {
        Why::Unrecorded(Gap::QuestionsChanged) => {
            "the questions changed since the recording".into()
        }
        Why::Unrecorded(Gap::CallChanged) => {
            "the call changed (or the state template) since the recording".into()
        }
        Why::Unrecorded(Gap::NeverRecorded) => "never recorded".into(),
        Why::Unlabelled => "never recorded, and labelled ?, which only record sends".into(),
        Why::Failed(cause) => cause.clone(),
        Why::Lacks(name) => format!("the recorded answer has no {name}, which a rule reads"),
    }
}

/// Lists the causes.
pub fn add(doc: &mut Doc, heading: &str, session: &Session, missing: &Missing) -> Result<()> {
    if missing.calls.is_empty() {
        return Ok(());
    }
    doc.heading(heading);
    let cap = doc.cap;
    let entry = |(why, calls): (&Why, &Vec<usize>)| {
        let head = format!("{}: {}", counted(calls.len(), "call"), cause(why));
        Ok(Entry {
            tone: Tone::Bad,
            head,
            details: vec![ids(session, calls, cap)],
        })
    };
    doc.list(missing.calls.len(), missing.calls.iter().map(entry))?;
    missing
        .stopped
        .iter()
        .for_each(|why| doc.line(Tone::Bad, why));
    if !missing.other_models.is_empty() {
        let models = missing.other_models.join(", ");
        doc.line(
            Tone::Plain,
            format!("The recording also has answers from --model {models}."),
        );
    }
    Ok(())
}

/// Says what gets the missing answers.
pub fn advise(doc: &mut Doc, session: &Session, missing: &Missing) {
    if missing.calls.is_empty() {
        return;
    }
    let job = &session.job;
    let questions_changed = missing
        .calls
        .contains_key(&Why::Unrecorded(Gap::QuestionsChanged));
    // The snapshot holds the decisions of the model in use, and one that is only being tried must not replace them.
    let is_trial = job.choices.model.is_some()
        && !questions_changed
        && !missing.other_models.is_empty()
        && session
            .dataset
            .indices()
            .all(|call| session.answer(call).is_none());
    if job.dataset.is_none() {
        let lead = "The example has answers to the built-in guard's questions only. To ask others, start from:";
        doc.commands(lead, ["guard-eval init".into()]);
    } else if missing.calls.keys().all(|why| matches!(why, Why::Lacks(_))) {
        let lead = "Record whole answers into a new file, or drop what the rule reads:";
        doc.commands(lead, ["guard-eval record --answers NEW_FILE".into()]);
    } else if questions_changed
        || (!is_trial && job.golden.as_ref().is_some_and(|path| path.exists()))
    {
        let lead = "Someone with a key runs record, then accept, and commits both the recording and the snapshot:";
        doc.commands(lead, [job.command("record"), job.command("accept")]);
    } else {
        doc.commands(
            "With the model's key or address set, this asks only for what is missing:",
            [job.command("record")],
        );
    }
}

pub fn json(evaluation: &Evaluation) -> Value {
    let group = |(why, calls): (&Why, &Vec<usize>)| json!({"why": cause(why), "ids": evaluation.ids(calls)});
    evaluation.missing.calls.iter().map(group).collect()
}
