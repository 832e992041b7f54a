//! What reports say about a guard file: its values, where its answers came from, and which are missing.

use serde_json::json;

use super::{Answers, Missing, Provenance, Rules, Usage};
use crate::subject::{Account, Remark};
use crate::text::words::{counted, dollars};

pub(crate) const MADE_UP: &str = "These answers are made up: model-written illustrations. They are not Wity's, and \
                           measure nothing about it.";
const MAX_SOURCES: usize = 5;

pub(crate) fn account(answers: &Answers, provenance: &Provenance, missing: &Missing) -> Account {
    let rules = &answers.rules;
    let mut values = vec![rules.guard.name.clone()];
    values.extend(rules.guard.params.assignments(&rules.settings));
    let mut account = Account {
        facts: vec![("guard", values.join(", "))],
        notes: answers.notes(),
        ..Account::default()
    };
    for (at, line) in origins(rules, provenance).into_iter().enumerate() {
        let name = if at == 0 { "answers" } else { "" };
        account.facts.push((name, line));
    }
    if let Some(usage) = provenance.usage {
        account.facts.push(("asked", usage.to_string()));
    }
    account.add_json(json!({
        "params": rules.guard.params.named(&rules.settings),
        "answers": rules.has_questions().then_some(provenance),
    }));

    for (why, calls) in &missing.calls {
        let remark = Remark::new(why.to_string(), calls.clone());
        account.undecided.push(remark);
    }
    if missing.count() > 0 {
        let calls = counted(answers.dataset.rows.len(), "call");
        account.trouble = Some(format!("No answer for {} of {calls}.", missing.count()));
    }
    account.advice.extend(missing.stopped.clone());
    if !missing.other_models.is_empty() {
        let models = missing.other_models.join(", ");
        let hint = format!("The recording also has answers from --model {models}.");
        account.advice.push(hint);
    }
    account
}

/// Where the answers came from. A guard without questions has no model to speak of.
fn origins(rules: &Rules, provenance: &Provenance) -> Vec<String> {
    if !rules.has_questions() {
        return Vec::new();
    }
    let Provenance {
        model,
        recording,
        live,
        replayed,
        sources,
        ..
    } = provenance;
    let mut lines = vec![match (live, replayed) {
        (0, 0) => format!("model {model}, none in use ({recording})"),
        (0, _) => format!("model {model}, {replayed} replayed ({recording})"),
        _ => format!("model {model}, {live} live and {replayed} replayed ({recording})"),
    }];
    if !sources.is_empty() && !provenance.made_up {
        let mut shown: Vec<String> = sources
            .iter()
            .take(MAX_SOURCES)
            .map(|source| format!("{} ({})", source.origin, source.calls))
            .collect();
        if sources.len() > MAX_SOURCES {
            shown.push("…".into());
        }
        lines.push(format!("source: {}", shown.join(", ")));
    }
    if provenance.mixed_builds {
        lines.push("Builds are mixed, so these figures describe no single model. Record into a new file for one.".into());
    }
    if provenance.made_up {
        lines.push(MADE_UP.into());
    }
    lines
}

impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut parts = vec![counted(self.requests, "request")];
        parts.extend(self.tokens.map(|tokens| counted(tokens, "token")));
        parts.extend(self.cost.map(dollars));
        if let Some(latency) = self.latency_ms {
            parts.push(format!("p50 {} ms, p95 {} ms", latency.p50, latency.p95));
        }
        f.write_str(&parts.join(", "))
    }
}
