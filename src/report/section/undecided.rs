//! The calls that got no decision, whatever the subject: why, and what to do about it.

use super::calls::ids;
use super::missing;
use crate::dataset::Dataset;
use crate::pipeline::Scored;
use crate::report::doc::{Doc, Entry, Tone};
use crate::subject::{Account, Remark};
use crate::text::words::counted;

pub(crate) fn verdict(scored: &Scored) -> String {
    let trouble = scored.outcomes.account.trouble.clone().unwrap_or_else(|| {
        let calls = counted(scored.dataset.rows.len(), "call");
        format!(
            "No decision for {} of {calls}.",
            scored.outcomes.undecided()
        )
    });
    format!("{trouble} This is not a pass.")
}

/// Lists the reasons under `heading`, unless every call has a decision.
pub(crate) fn add(doc: &mut Doc, heading: &str, scored: &Scored) {
    add_reasons(doc, heading, &scored.dataset, &scored.outcomes.account);
}

pub(crate) fn add_reasons(doc: &mut Doc, heading: &str, dataset: &Dataset, account: &Account) {
    if account.undecided.is_empty() {
        return;
    }
    add_listing(doc, heading, dataset, &account.undecided);
    for sentence in &account.advice {
        doc.line(Tone::Plain, sentence);
    }
}

pub(super) fn add_listing(doc: &mut Doc, heading: &str, dataset: &Dataset, remarks: &[Remark]) {
    let cap = doc.cap;
    doc.section(heading, remarks, |remark| Entry {
        tone: Tone::Bad,
        head: format!("{}: {}", counted(remark.calls.len(), "call"), remark.text),
        details: vec![ids(dataset, &remark.calls, cap)],
    });
}

/// Gives the commands that get a model's missing answers.
pub(crate) fn advise(doc: &mut Doc, scored: &Scored) {
    if let Some(rules) = scored.outcomes.rules() {
        missing::advise(doc, &scored.plan, &rules.answers, &rules.missing);
    }
}
