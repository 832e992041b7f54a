//! What was evaluated: the guard, the dataset, and where the answers came from.

use serde_json::{Value, json};

use crate::pipeline::{Evaluation, Provenance, Session, Status, Usage};
use crate::report::doc::{Block, Doc, Tone};
use crate::report::words::{counted, dollars};

pub const MADE_UP: &str = "These answers are made up: model-written illustrations. They are not Wity's, and \
                           measure nothing about it.";

/// Starts a report with its verdict and context.
pub fn open(status: Status, verdict: String, evaluation: &Evaluation, cap: usize) -> Doc {
    let mut doc = Doc::new(cap);
    doc.add(Block::Verdict(status, verdict));
    add(&mut doc, evaluation, &evaluation.provenance);
    doc
}

pub fn add(doc: &mut Doc, session: &Session, provenance: &Provenance) {
    let mut facts = vec![("guard", guard(session)), ("dataset", dataset(session))];
    facts.extend(named("answers", answers(provenance)));
    facts.extend(provenance.usage.map(|asked| ("asked", usage(&asked))));
    doc.add(Block::Facts(facts));
    session
        .notes()
        .into_iter()
        .for_each(|note| doc.line(Tone::Warning, note));
}

/// Gives the first of `lines` a name.
pub fn named(
    name: &'static str,
    lines: Vec<String>,
) -> impl Iterator<Item = (&'static str, String)> {
    [name].into_iter().chain(std::iter::repeat("")).zip(lines)
}

pub fn guard(session: &Session) -> String {
    let job = &session.job;
    [job.guard.name.clone()]
        .into_iter()
        .chain(job.guard.params.assignments(&job.settings))
        .collect::<Vec<_>>()
        .join(", ")
}

pub fn dataset(session: &Session) -> String {
    let dataset = &session.dataset;
    let mut text = format!(
        "{}, {}",
        dataset.name(),
        counted(dataset.rows.len(), "call")
    );
    let without_task = dataset.rows.iter().filter(|row| !row.has_task).count();
    for (count, what) in [
        (without_task, "with no task"),
        (dataset.filtered_out, "more filtered out"),
    ] {
        if count > 0 {
            text += &format!(", {count} {what}");
        }
    }
    text
}

pub fn answers(provenance: &Provenance) -> Vec<String> {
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
    let shown = sources
        .iter()
        .take(5)
        .map(|source| format!("{} ({})", source.origin, source.calls));
    let shown: Vec<String> = shown
        .chain((sources.len() > 5).then(|| "…".into()))
        .collect();
    lines.extend((!shown.is_empty()).then(|| format!("source: {}", shown.join(", "))));
    lines.extend(provenance.mixed_builds.then(|| {
        "Builds are mixed, so these figures describe no single model. Record into a new file for one.".into()
    }));
    lines.extend(provenance.made_up.then(|| MADE_UP.into()));
    lines
}

pub fn usage(usage: &Usage) -> String {
    let parts = [
        Some(counted(usage.requests, "request")),
        usage.tokens.map(|tokens| counted(tokens, "token")),
        usage.cost.map(dollars),
        usage
            .latency_ms
            .map(|latency| format!("p50 {} ms, p95 {} ms", latency.p50, latency.p95)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub fn json(evaluation: &Evaluation) -> Value {
    let (job, rows) = (&evaluation.job, &evaluation.dataset.rows);
    json!({
        "calls": rows.len(),
        "unanswered": evaluation.missing.count(),
        "without_task": rows.iter().filter(|row| !row.has_task).count(),
        "guard": job.guard.name,
        "dataset": evaluation.dataset.name(),
        "params": job.guard.params.named(&job.settings),
        "answers": evaluation.provenance,
        "missing": super::missing::json(evaluation),
        "notes": evaluation.notes(),
    })
}
