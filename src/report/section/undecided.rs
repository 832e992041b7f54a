//! The calls that got no decision, whatever the subject: why, and what to do about it.

use serde_json::Value;

use super::missing;
use crate::pipeline::Scored;
use crate::report::doc::Doc;
use crate::subject::Outcomes;

pub fn verdict(scored: &Scored) -> String {
    match &scored.outcomes {
        Outcomes::Rules(rules) => missing::verdict(&scored.dataset, &rules.missing),
    }
}

pub fn add(doc: &mut Doc, heading: &str, scored: &Scored) {
    match &scored.outcomes {
        Outcomes::Rules(rules) => missing::add(doc, heading, &scored.dataset, &rules.missing),
    }
}

pub fn advise(doc: &mut Doc, scored: &Scored) {
    match &scored.outcomes {
        Outcomes::Rules(rules) => {
            missing::advise(doc, &scored.plan, &rules.answers, &rules.missing)
        }
    }
}

/// Each reason for a missing decision, and the calls that it applies to.
pub fn causes(scored: &Scored) -> Vec<(String, Vec<usize>)> {
    match &scored.outcomes {
        Outcomes::Rules(rules) => rules
            .missing
            .calls
            .iter()
            .map(|(why, calls)| (missing::cause(why), calls.clone()))
            .collect(),
    }
}

pub fn json(scored: &Scored) -> Value {
    let causes = causes(scored).into_iter();
    causes
        .map(|(why, calls)| serde_json::json!({"why": why, "ids": scored.dataset.ids(&calls)}))
        .collect()
}
