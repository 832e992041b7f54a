//! What a subject's decisions alone don't show.

use super::calls::ids;
use super::undecided::add_listing;
use crate::dataset::Dataset;
use crate::report::doc::{Doc, Tone};
use crate::subject::Outcomes;
use crate::text::words::counted;

const LISTED_IN_BRIEF: usize = 3;
const NOT_JUDGED: &str = "calls that the agent did not judge, which are in no rate";
const UNSTABLE: &str = "unstable calls, whose repeats decide differently";

/// Each remark's words and calls.
fn remarks(outcomes: &Outcomes) -> Vec<(&str, &[usize])> {
    let mut remarks = vec![
        (NOT_JUDGED, &outcomes.not_judged[..]),
        (UNSTABLE, &outcomes.unstable[..]),
    ];
    for remark in &outcomes.account.remarks {
        remarks.push((&remark.text, &remark.calls));
    }
    remarks.retain(|(_, calls)| !calls.is_empty());
    remarks
}

/// A short line on each thing that [`add`] would say.
pub(crate) fn in_brief(outcomes: &Outcomes) -> Vec<String> {
    let mut lines = Vec::new();
    for (text, calls) in remarks(outcomes) {
        lines.push(format!("{text}: {}", calls.len()));
    }
    for listing in &outcomes.account.listings {
        lines.push(listing.heading.clone());
        for remark in listing.remarks.iter().take(LISTED_IN_BRIEF) {
            lines.push(format!(
                "  {}: {}",
                counted(remark.calls.len(), "call"),
                remark.text
            ));
        }
    }
    lines
}

pub(crate) fn add(doc: &mut Doc, dataset: &Dataset, outcomes: &Outcomes) {
    for (text, calls) in remarks(outcomes) {
        warn(doc, dataset, text, calls);
    }
    for listing in &outcomes.account.listings {
        add_listing(doc, &listing.heading, dataset, &listing.remarks);
    }
}

/// Counts and names `calls` on one line, if there are any.
pub(crate) fn warn(doc: &mut Doc, dataset: &Dataset, text: &str, calls: &[usize]) {
    if !calls.is_empty() {
        let ids = ids(dataset, calls, doc.cap);
        doc.line(Tone::Warning, format!("{text}: {} ({ids})", calls.len()));
    }
}
