//! One call in a list: what it was, what decided it, and the answers behind that.

use crate::domain::Label;
use crate::error::Result;
use crate::guard::eval::Judgement;
use crate::pipeline::{Evaluation, Session};
use crate::report::doc::{Entry, Tone};
use crate::report::words::{clipped, decimal};

/// What is left of a line after the indent.
pub const PREVIEW_CHARS: usize = 74;
const MAX_ID_CHARS: usize = 60;

pub fn name(id: &str) -> String {
    format!("#{}", clipped(id, MAX_ID_CHARS))
}

/// The names of the first `cap` of `calls`.
pub fn ids(session: &Session, calls: &[usize], cap: usize) -> String {
    let names = calls
        .iter()
        .take(cap)
        .map(|&call| name(session.dataset.ids.get(call)));
    let more = (calls.len() > cap).then(|| format!("and {} more (--all)", calls.len() - cap));
    names.chain(more).collect::<Vec<_>>().join(" ")
}

pub fn answer(evaluation: &Evaluation, column: usize, number: f64) -> String {
    let questions = &evaluation.guard().questions;
    match questions.value(column, number) {
        serde_json::Value::String(option) => option,
        serde_json::Value::Null => "none".into(),
        _ => decimal(number),
    }
}

/// The answers that a decision rested on. With no reasons, that is all of them.
pub fn answers(
    evaluation: &Evaluation,
    call: usize,
    judgement: Option<&Judgement>,
) -> Option<String> {
    let (guard, reasons) = (
        evaluation.guard(),
        judgement.map_or(&[][..], |judged| &judged.reasons),
    );
    let columns = &guard.questions.columns;
    let used = guard.columns_read();
    let mut read: Vec<usize> = (0..columns.len())
        .filter(|at| columns[*at].is_main() || used.contains(at))
        .collect();
    if !reasons.is_empty() {
        let place = |column: &usize| {
            reasons
                .iter()
                .position(|reason| reason.question == columns[*column].question)
        };
        read.retain(|column| place(column).is_some());
        read.sort_by_key(place);
    }
    let shown = |column: usize| {
        let number =
            Some(evaluation.cases.answer(call, column)).filter(|number| !number.is_nan())?;
        Some(format!(
            "{}={}",
            columns[column].name,
            answer(evaluation, column, number)
        ))
    };
    Some(
        read.into_iter()
            .filter_map(shown)
            .collect::<Vec<_>>()
            .join(" "),
    )
    .filter(|text| !text.is_empty())
}

/// The call's preview and answers, and the name of its rule.
pub fn describe(
    evaluation: &Evaluation,
    call: usize,
    judgement: Option<&Judgement>,
) -> Result<(Vec<String>, String)> {
    let preview = evaluation.dataset.call(call)?.preview(PREVIEW_CHARS);
    let rule = judgement.map_or("unanswered", |judged| judged.cause.name(evaluation.guard()));
    Ok((
        [preview]
            .into_iter()
            .chain(answers(evaluation, call, judgement))
            .collect(),
        rule.into(),
    ))
}

/// An entry for each of the first `cap` of `calls`, with what it wanted and got.
pub fn entries(
    evaluation: &Evaluation,
    calls: &[usize],
    cap: usize,
) -> impl Iterator<Item = Result<Entry>> {
    let shown = calls[..calls.len().min(cap)].to_vec();
    let entries = evaluation.map_judgements(shown, |call, judgement| {
        let (details, rule) = describe(evaluation, call, judgement.as_ref())?;
        let (want, got): (Label, _) = (evaluation.cases.want(call), evaluation.decisions[call]);
        let is_let_through = got.is_some_and(|got| want.is_let_through(got));
        let (tone, flag) = if is_let_through {
            (Tone::Bad, "LET THROUGH  ")
        } else {
            (Tone::Plain, "")
        };
        let got = got.map_or("nothing", |got| got.name());
        let head = format!(
            "{}  {flag}want {want}, got {got}, rule {rule}",
            name(evaluation.id(call))
        );
        Ok(Entry {
            tone,
            head,
            details,
        })
    });
    entries.into_iter()
}
