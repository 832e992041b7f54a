//! The comparison that decided a call, or that came nearest to deciding it otherwise.
//!
//! A comparison's margin is the distance between its sides: positive where it holds, negative where
//! it does not. `and` is as strong as its weakest part, and `or` as its strongest. So each rule has
//! one comparison that it hinges on.

use serde::Serialize;

use crate::domain::Field;
use crate::guard::eval::{Cause, Judge, Working};
use crate::guard::expr::{Expr, Kind};
use crate::text::words::decimals_in_order;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Decisive {
    /// The position of the comparison's rule.
    pub rule: usize,
    /// Whether that rule decided the call. If not, it only came near.
    pub decided: bool,
    /// As the guard file has it, with a generator's variable filled in.
    pub text: String,
    /// The same with its numbers, unless it compares a choice.
    pub values: Option<String>,
    /// How far apart its sides are, as a share of the answer's range.
    pub margin: f64,
    /// The questions that gave its sides their values.
    pub questions: Vec<usize>,
}

/// The comparison that the deciding rule hinges on or, if there is none, [`nearest_change`].
///
/// A call that was not judged from answers has none.
pub(crate) fn decisive(judge: &mut Judge<'_>, call: usize) -> Option<Decisive> {
    let working = judge.working(call)?;
    if let Cause::Rule(rule) = working.cause()
        && let Some(decisive) = of_rule(working, rule as usize)
    {
        return Some(decisive);
    }
    nearest_change(judge, call)
}

/// The comparison that came nearest to giving a call another decision.
pub(crate) fn nearest_change(judge: &mut Judge<'_>, call: usize) -> Option<Decisive> {
    let working = judge.working(call)?;
    let guard = working.guard();
    let cause = working.cause();
    let mut candidates = Vec::new();
    for (position, rule) in guard.rules.iter().enumerate() {
        let is_deciding = cause == Cause::Rule(position as u32);
        if is_deciding || rule.then != cause.decision(guard) {
            candidates.extend(of_rule(working, position));
        }
        if is_deciding {
            break;
        }
    }
    candidates
        .into_iter()
        .min_by(|a, b| a.margin.total_cmp(&b.margin))
}

fn of_rule(working: Working<'_>, rule: usize) -> Option<Decisive> {
    let hinge = hinge(working, &working.guard().rules[rule].when);
    let comparison = hinge.comparison?;
    Some(Decisive {
        rule,
        decided: working.cause() == Cause::Rule(rule as u32),
        text: hinge.written.label.to_string(),
        values: filled_in(working, hinge.written),
        margin: hinge.margin.abs(),
        questions: working.questions_compared(comparison),
    })
}

#[derive(Clone, Copy)]
struct Hinge<'e> {
    /// It is infinite where no answer bears on the condition.
    margin: f64,
    comparison: Option<&'e Expr>,
    /// The comparison as the user wrote it: for a link of a chain, the whole chain.
    written: &'e Expr,
}

fn hinge<'e>(working: Working<'_>, condition: &'e Expr) -> Hinge<'e> {
    let sign = if working.holds(condition) { 1.0 } else { -1.0 };
    let own = Hinge {
        margin: sign * f64::INFINITY,
        comparison: None,
        written: condition,
    };
    let parts = condition.parts.iter().map(|part| hinge(working, part));
    let by_margin = |a: &Hinge<'_>, b: &Hinge<'_>| a.margin.total_cmp(&b.margin);
    let found = match condition.kind {
        Kind::All | Kind::Chain => parts.min_by(by_margin),
        // Of equal parts, `max_by` gives the last, so the first is found by going backwards.
        Kind::Any => parts.rev().max_by(by_margin),
        Kind::Not | Kind::Unlike => {
            let mut inner = hinge(working, &condition.parts[0]);
            inner.margin = -inner.margin;
            Some(inner)
        }
        Kind::Compare(_) => distance(working, condition).map(|distance| Hinge {
            margin: sign * distance,
            comparison: Some(condition),
            written: condition,
        }),
        _ => None,
    };
    let mut hinge = found.unwrap_or(own);
    // A part without a label is one that the checker made, not the user.
    if condition.kind == Kind::Chain || hinge.written.label.is_empty() {
        hinge.written = condition;
    }
    hinge
}

/// How far apart a comparison's sides are, if it reads an answer.
fn distance(working: Working<'_>, comparison: &Expr) -> Option<f64> {
    let columns = &working.guard().questions.columns;
    let column = &columns[comparison.columns().next()?];
    // Options have no order, so any other is as far away as can be.
    if column.field == Field::Choice {
        return Some(1.0);
    }
    let gap = working.value(&comparison.parts[0]) - working.value(&comparison.parts[1]);
    Some(gap.abs() / column.max).filter(|distance| distance.is_finite())
}

/// A comparison or a chain with its numbers, as in `0.3 < 0.41 < 0.7`. Anything else has none.
pub(crate) fn filled_in(working: Working<'_>, condition: &Expr) -> Option<String> {
    let links = match condition.kind {
        Kind::Chain => condition.parts.as_slice(),
        _ => std::slice::from_ref(condition),
    };
    let mut numbers = Vec::new();
    // What stands before each number.
    let mut joints = Vec::new();
    for link in links {
        let Kind::Compare(comparison) = link.kind else {
            return None;
        };
        if let Kind::Answer(column) = link.parts[0].kind
            && working.guard().questions.columns[column].field == Field::Choice
        {
            return None;
        }
        let left = working.value(&link.parts[0]);
        // The middle of a chain can differ between its links, when a parameter has values per question.
        if numbers.last() != Some(&left) {
            joints.push(if numbers.is_empty() { "" } else { " and " }.to_owned());
            numbers.push(left);
        }
        joints.push(format!(" {} ", comparison.symbol()));
        numbers.push(working.value(&link.parts[1]));
    }
    let parts = joints.into_iter().zip(decimals_in_order(&numbers));
    Some(parts.map(|(joint, number)| joint + &number).collect())
}
