//! One call in full.

use serde::Serialize;

use super::{Replayed, Scored};
use crate::analysis::Standing;
use crate::analysis::exact::Line;
use crate::domain::{Call, Decision, Field};
use crate::error::Result;
use crate::guard::eval::{Judgement, Machine, Program, from_ordinal, ordinal};
use crate::guard::expr::{Expr, Kind, ParamKey};
use crate::guard::{Guard, Rule};
use crate::subject::rules::RuleOutcomes;
use std::sync::Arc;

#[derive(Debug)]
pub struct Explanation {
    pub scored: Scored,
    pub outcomes: Arc<RuleOutcomes>,
    pub index: usize,
    pub call: Call<'static>,
    pub state: String,
    /// An unanswered call has none.
    pub judgement: Option<Judgement>,
    pub rules: Vec<RuleTrace>,
    pub nearest: Vec<Nearest>,
}

#[derive(Debug, Clone, Serialize)]
pub struct RuleTrace {
    pub name: String,
    pub then: Decision,
    pub holds: bool,
    pub clauses: Vec<Clause>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Clause {
    pub depth: usize,
    pub text: String,
    /// A comparison with its numbers filled in.
    pub values: Option<String>,
    pub holds: bool,
}

/// The nearest values of a parameter that change the decision, looked for from `from` to `to`.
#[derive(Debug, Clone, Serialize)]
pub struct Nearest {
    pub param: String,
    pub value: f64,
    pub from: f64,
    pub to: f64,
    pub exact: bool,
    pub below: Option<Flip>,
    pub above: Option<Flip>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Flip {
    pub value: f64,
    pub decision: Decision,
}

pub fn explain(
    Replayed {
        scored,
        rules: outcomes,
    }: Replayed,
    id: &str,
) -> Result<Explanation> {
    let index = scored.dataset.find(id)?;
    let (call, state) = (scored.dataset.call(index)?, outcomes.answers.state(index)?);
    let judgement = outcomes.judgement(index);
    let (mut rules, mut nearest) = (Vec::new(), Vec::new());
    if outcomes.cases.standing(index) == Standing::Judged {
        let program = outcomes.program();
        let machine = program.run_one(&call, &outcomes.cases.answers(index));
        rules = outcomes
            .guard()
            .rules
            .iter()
            .map(|rule| trace_rule(outcomes.guard(), rule, &machine))
            .collect();
        nearest = outcomes
            .answers
            .rules
            .settings
            .iter()
            .map(|(key, value)| find_nearest(&outcomes, index, key, value))
            .collect();
    }
    Ok(Explanation {
        scored,
        outcomes,
        index,
        call,
        state,
        judgement,
        rules,
        nearest,
    })
}

fn trace_rule(guard: &Guard, rule: &Rule, machine: &Machine<'_>) -> RuleTrace {
    let mut clauses = Vec::new();
    add_clauses(guard, &rule.when, machine, 0, &mut clauses);
    RuleTrace {
        name: rule.name.clone(),
        then: rule.then,
        holds: machine.holds(&rule.when, 0),
        clauses,
    }
}

fn add_clauses(
    guard: &Guard,
    expr: &Expr,
    machine: &Machine<'_>,
    depth: usize,
    clauses: &mut Vec<Clause>,
) {
    let is_shown = expr.is_condition() && !expr.label.is_empty();
    if is_shown {
        clauses.push(Clause {
            depth,
            text: expr.label.to_string(),
            values: filled_in(guard, expr, machine),
            holds: machine.holds(expr, 0),
        });
    }
    let parts = expr.parts.iter().flat_map(|part| {
        if expr.kind == Kind::Chain {
            &part.parts[..]
        } else {
            std::slice::from_ref(part)
        }
    });
    parts
        .for_each(|part| add_clauses(guard, part, machine, depth + usize::from(is_shown), clauses));
}

fn filled_in(guard: &Guard, expr: &Expr, machine: &Machine<'_>) -> Option<String> {
    let links = if expr.kind == Kind::Chain {
        &expr.parts[..]
    } else {
        std::slice::from_ref(expr)
    };
    let mut text = String::new();
    for link in links {
        let Kind::Compare(comparison) = link.kind else {
            return None;
        };
        let [left, right] = [0, 1].map(|side| machine.value(&link.parts[side], 0).to_string());
        if let Kind::Answer(column) = link.parts[0].kind
            && guard.questions.columns[column].field == Field::Choice
        {
            return None;
        }
        // The middle of a chain can differ between its links, when a parameter has values per question.
        if !text.ends_with(&format!(" {left}")) {
            text += &format!("{} {left}", if text.is_empty() { "" } else { " and" });
        }
        text += &format!(" {} {right}", comparison.symbol());
    }
    Some(text.trim_start().into())
}

fn find_nearest(outcomes: &RuleOutcomes, index: usize, key: ParamKey, value: f64) -> Nearest {
    let (guard, settings) = (outcomes.guard(), &outcomes.answers.rules.settings);
    let (from, to) = guard.plausible_range(key, value);

    // Setting every value anew keeps the per-question ones where they are while the bare one moves.
    let program = Program::with_axes(guard, &settings.with(settings.iter()), &[key]);
    let line = Line::exact_or_sampled(&program, 0, (from, to));
    let changes = line.trace(&outcomes.cases.subset(guard, &[index])).changes;
    let now = outcomes.decisions[index];
    let just_below = |at: f64| {
        line.samples()
            .iter()
            .copied()
            .rfind(|&sample| sample < at)
            .unwrap_or(from_ordinal(ordinal(at) - 1))
    };
    let below = changes.iter().map(|change| Flip {
        value: just_below(change.at),
        decision: change.before,
    });
    let above = changes.iter().map(|change| Flip {
        value: change.at,
        decision: change.after,
    });
    Nearest {
        param: guard.params.name(key),
        value,
        from,
        to,
        exact: line.is_exact(),
        below: below
            .rev()
            .find(|flip| flip.value < value && Some(flip.decision) != now),
        above: above
            .into_iter()
            .find(|flip| flip.value > value && Some(flip.decision) != now),
    }
}
