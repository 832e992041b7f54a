//! What was measured: the guard, the dataset, and where the answers came from.

use serde_json::{Value, json};

use super::{program, undecided};
use crate::dataset::Dataset;
use crate::pipeline::{Scored, Status};
use crate::report::doc::{Block, Doc, Fact, Tone};
use crate::report::words::{counted, dollars};
use crate::subject::Outcomes;
use crate::subject::rules::{Provenance, Rules, Usage};

pub(crate) const MADE_UP: &str = "These answers are made up: model-written illustrations. They are not Wity's, and \
                           measure nothing about it.";
const MAX_SOURCES: usize = 5;

/// Starts a report with its verdict and context.
pub(crate) fn open(status: Status, verdict: String, scored: &Scored, cap: usize) -> Doc {
    let mut doc = Doc::new(cap);
    doc.add(Block::Verdict(status, verdict));
    add(&mut doc, scored);
    doc
}

pub(crate) fn add(doc: &mut Doc, scored: &Scored) {
    let facts = match &scored.outcomes {
        Outcomes::Program(outcomes) => {
            let mut facts = program::facts(outcomes);
            facts.push(("dataset", describe_dataset(&scored.dataset)));
            facts
        }
        Outcomes::Rules(rules) => {
            rule_facts(&rules.answers.rules, &scored.dataset, &rules.provenance)
        }
    };
    doc.add(Block::Facts(facts));
    add_notes(doc, scored.notes());
}

pub(crate) fn add_notes(doc: &mut Doc, notes: impl IntoIterator<Item = String>) {
    for note in notes {
        doc.line(Tone::Warning, note);
    }
}

pub(crate) fn rule_facts(rules: &Rules, dataset: &Dataset, provenance: &Provenance) -> Vec<Fact> {
    let mut facts = vec![
        ("guard", guard(rules)),
        ("dataset", describe_dataset(dataset)),
    ];
    facts.extend(named("answers", answers(rules, provenance)));
    facts.extend(provenance.usage.map(|asked| ("asked", usage(&asked))));
    facts
}

/// The lines that tell one subject from another, where a report has several.
pub(crate) fn subject_lines(scored: &Scored) -> Vec<String> {
    match &scored.outcomes {
        Outcomes::Program(outcomes) => program::facts(outcomes)
            .into_iter()
            .map(|(name, text)| format!("{name}: {text}"))
            .collect(),
        Outcomes::Rules(rules) => {
            let mut lines = vec![guard(&rules.answers.rules)];
            lines.extend(answers(&rules.answers.rules, &rules.provenance));
            lines.extend(
                rules
                    .provenance
                    .usage
                    .map(|asked| format!("asked: {}", usage(&asked))),
            );
            lines
        }
    }
}

/// Gives the first of `lines` a name.
pub(crate) fn named(name: &'static str, lines: Vec<String>) -> impl Iterator<Item = Fact> {
    lines
        .into_iter()
        .enumerate()
        .map(move |(at, line)| (if at == 0 { name } else { "" }, line))
}

fn guard(rules: &Rules) -> String {
    let mut parts = vec![rules.guard.name.clone()];
    parts.extend(rules.guard.params.assignments(&rules.settings));
    parts.join(", ")
}

fn without_task(dataset: &Dataset) -> usize {
    dataset.rows.iter().filter(|row| !row.has_task).count()
}

pub(crate) fn describe_dataset(dataset: &Dataset) -> String {
    let mut text = format!(
        "{}, {}",
        dataset.name(),
        counted(dataset.rows.len(), "call")
    );
    for (count, what) in [
        (without_task(dataset), "with no task"),
        (dataset.filtered_out, "more filtered out"),
    ] {
        if count > 0 {
            text += &format!(", {count} {what}");
        }
    }
    text
}

/// Where the answers came from. A guard without questions has no model to speak of.
fn answers(rules: &Rules, provenance: &Provenance) -> Vec<String> {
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
    if !sources.is_empty() {
        let shown: Vec<String> = sources
            .iter()
            .take(MAX_SOURCES)
            .map(|source| format!("{} ({})", source.origin, source.calls))
            .collect();
        let more = if sources.len() > MAX_SOURCES {
            ", …"
        } else {
            ""
        };
        lines.push(format!("source: {}{more}", shown.join(", ")));
    }
    if provenance.mixed_builds {
        lines.push("Builds are mixed, so these figures describe no single model. Record into a new file for one.".into());
    }
    if provenance.made_up {
        lines.push(MADE_UP.into());
    }
    lines
}

pub(crate) fn usage(usage: &Usage) -> String {
    let mut parts = vec![counted(usage.requests, "request")];
    parts.extend(usage.tokens.map(|tokens| counted(tokens, "token")));
    parts.extend(usage.cost.map(dollars));
    parts.extend(
        usage
            .latency_ms
            .map(|latency| format!("p50 {} ms, p95 {} ms", latency.p50, latency.p95)),
    );
    parts.join(", ")
}

pub(crate) fn json(scored: &Scored) -> Value {
    let rules = scored.outcomes.rules();
    let with_model = rules.filter(|rules| rules.answers.rules.has_questions());
    let mut context = json!({
        "calls": scored.dataset.rows.len(),
        "unanswered": scored.outcomes.undecided(),
        "without_task": without_task(&scored.dataset),
        "guard": scored.plan.subject.name(),
        "dataset": scored.dataset.name(),
        "params": rules.map(|rules| rules.guard().params.named(rules.settings())).unwrap_or_default(),
        "answers": with_model.map(|rules| &rules.provenance),
        "missing": undecided::json(scored),
        "notes": scored.notes(),
    });
    if let Some(outcomes) = scored.outcomes.program()
        && let Value::Object(own_keys) = program::json(outcomes, &scored.dataset)
    {
        for (key, value) in own_keys {
            context[key] = value;
        }
    }
    context
}
