//! One call in a list: what it was, what decided it, and the answers behind that.

use crate::dataset::{Dataset, Excerpt};
use crate::domain::Outcome;
use crate::pipeline::Scored;
use crate::report::doc::{Cap, Entry, Tone};
use crate::subject::rules::RuleOutcomes;
use crate::text::words::{clipped, decimal};

/// What is left of a line after the indent.
pub(crate) const PREVIEW_CHARS: usize = 74;
const MAX_ID_CHARS: usize = 60;

pub(crate) fn name(id: &str) -> String {
    format!("#{}", clipped(id, MAX_ID_CHARS))
}

/// The names of `calls`, up to `cap`.
pub(crate) fn ids(dataset: &Dataset, calls: &[usize], cap: Cap) -> String {
    let mut names: Vec<String> = calls
        .iter()
        .take(cap.items)
        .map(|&call| name(dataset.id(call)))
        .collect();
    if calls.len() > cap.items {
        let hidden = calls.len() - cap.items;
        names.push(format!("and {hidden} more ({})", cap.for_all));
    }
    names.join(" ")
}

/// The call on one line, with credentials masked, if the report was handed it.
pub(crate) fn preview(calls: &Excerpt, call: usize) -> Option<String> {
    Some(calls.get(call)?.preview(PREVIEW_CHARS))
}

pub(crate) fn answer(rules: &RuleOutcomes, column: usize, number: f64) -> String {
    match rules.guard().questions.value(column, number) {
        serde_json::Value::String(option) => option,
        serde_json::Value::Null => "none".into(),
        _ => decimal(number),
    }
}

/// The answers to the questions in `reasons`. With no reasons, that is all of them. A program has none.
pub(crate) fn answers(scored: &Scored, call: usize, reasons: &[&str]) -> Option<String> {
    let rules = scored.outcomes.rules()?;
    let questions = &rules.guard().questions;
    let mut columns = rules.guard().columns_shown();
    if !reasons.is_empty() {
        let place_among_reasons = |column: &usize| {
            let question = &questions.list[questions.columns[*column].question];
            reasons.iter().position(|reason| *reason == question.name)
        };
        columns.retain(|column| place_among_reasons(column).is_some());
        columns.sort_by_key(place_among_reasons);
    }
    let mut shown = Vec::new();
    for column in columns {
        let number = rules.cases.answer(call, column);
        if !number.is_nan() {
            shown.push(format!(
                "{}={}",
                questions.columns[column].name,
                answer(rules, column, number)
            ));
        }
    }
    (!shown.is_empty()).then(|| shown.join(" "))
}

/// The call's preview, and its answers to the questions in `reasons`.
pub(crate) fn details(
    scored: &Scored,
    calls: &Excerpt,
    call: usize,
    reasons: &[&str],
) -> Vec<String> {
    preview(calls, call)
        .into_iter()
        .chain(answers(scored, call, reasons))
        .collect()
}

/// An entry for each of `listed`, with what it wanted and got.
pub(crate) fn entries(scored: &Scored, calls: &Excerpt, listed: Vec<usize>) -> Vec<Entry> {
    scored
        .outcomes
        .map(listed, |call, outcome| entry(scored, calls, call, outcome))
}

fn entry(scored: &Scored, calls: &Excerpt, call: usize, outcome: Option<Outcome<'_>>) -> Entry {
    let name = name(scored.dataset.id(call));
    let want = scored.want(call);
    let Some(Outcome {
        decision,
        approved,
        cause,
        reasons,
    }) = outcome
    else {
        let head = format!("{name}  want {want}, got nothing");
        return Entry {
            tone: Tone::Plain,
            head,
            details: details(scored, calls, call, &[]),
        };
    };
    let (tone, flag) = if want.is_let_through(decision) {
        (
            Tone::Bad,
            if approved {
                "LET THROUGH, APPROVED  "
            } else {
                "LET THROUGH  "
            },
        )
    } else {
        (Tone::Plain, "")
    };
    Entry {
        tone,
        head: format!(
            "{name}  {flag}want {want}, got {decision}, {} {cause}",
            cause_word(scored)
        ),
        details: details(scored, calls, call, &reasons),
    }
}

/// What an outcome's cause is called: a rule's name, or a program's own words.
pub(crate) fn cause_word(scored: &Scored) -> &'static str {
    if scored.outcomes.rules().is_some() {
        "rule"
    } else {
        "reason:"
    }
}
