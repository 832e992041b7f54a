//! The calls that got no decision, whatever the subject: why, and what to do about it.

use serde_json::Value;

use super::{missing, program};
use crate::pipeline::Scored;
use crate::report::doc::Doc;
use crate::subject::Outcomes;

pub(crate) fn verdict(scored: &Scored) -> String {
    match &scored.outcomes {
        Outcomes::Rules(rules) => missing::verdict(&scored.dataset, &rules.missing),
        Outcomes::Program(outcomes) => outcomes
            .broken
            .as_ref()
            .map(program::broken_verdict)
            .unwrap_or_default(),
    }
}

/// For a program this also lists its failures, whose decisions are the agent's and not its own.
pub(crate) fn add(doc: &mut Doc, heading: &str, scored: &Scored) {
    match &scored.outcomes {
        Outcomes::Rules(rules) => missing::add(doc, heading, &scored.dataset, &rules.missing),
        Outcomes::Program(outcomes) => program::add(doc, outcomes, &scored.dataset),
    }
}

pub(crate) fn advise(doc: &mut Doc, scored: &Scored) {
    if let Some(rules) = scored.outcomes.rules() {
        missing::advise(doc, &scored.plan, &rules.answers, &rules.missing);
    }
}

/// Each reason for a missing decision, and the calls that it applies to.
pub(crate) fn causes(scored: &Scored) -> Vec<(String, Vec<usize>)> {
    match &scored.outcomes {
        Outcomes::Program(outcomes) => match &outcomes.broken {
            Some(broken) => vec![(broken.to_string(), scored.dataset.indices().collect())],
            None => Vec::new(),
        },
        Outcomes::Rules(rules) => rules
            .missing
            .calls
            .iter()
            .map(|(why, calls)| (missing::cause(why), calls.clone()))
            .collect(),
    }
}

pub(crate) fn json(scored: &Scored) -> Value {
    let causes = causes(scored).into_iter();
    causes
        .map(|(why, calls)| serde_json::json!({"why": why, "ids": scored.dataset.ids(&calls)}))
        .collect()
}
