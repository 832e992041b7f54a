//! One call in full: how each rule worked out, and the nearest parameter values that decide it otherwise.

use serde::Serialize;

use super::decisive::filled_in;
use super::exact::Line;
use crate::domain::Decision;
use crate::guard::eval::{Cases, Cause, CompiledRules, Judge, Standing, Working};
use crate::guard::expr::{Expr, Kind, ParamKey};
use crate::guard::{Guard, Settings};

#[derive(Debug, Clone, Serialize)]
pub(crate) struct RuleTrace {
    pub name: String,
    pub then: Decision,
    /// It is `None` where that depends on an answer which the call does not take or does not have,
    /// or on text that can't be read.
    pub holds: Option<bool>,
    /// Whether it reads neither an answer nor a parameter.
    #[serde(skip)]
    pub is_text_test: bool,
    pub clauses: Vec<Clause>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Clause {
    pub depth: usize,
    pub text: String,
    /// A comparison with its numbers filled in.
    pub values: Option<String>,
    pub holds: Option<bool>,
}

/// Where the truth of conditions comes from.
enum Evidence<'a> {
    Answer(Working<'a>),
    /// What the call's text alone tells of each condition, by its id.
    Text(Vec<Option<bool>>),
}

impl Evidence<'_> {
    fn holds(&self, condition: &Expr) -> Option<bool> {
        match self {
            Self::Answer(working) if working.is_in_doubt(condition) => None,
            Self::Answer(working) => Some(working.holds(condition)),
            Self::Text(known) => known[condition.id],
        }
    }

    fn values(&self, condition: &Expr) -> Option<String> {
        match self {
            Self::Answer(working) => filled_in(*working, condition),
            Self::Text(_) => None,
        }
    }
}

/// Every rule, on the call's worst answer or else on its text. No rule sees a call outside the matcher.
pub(crate) fn trace_rules(
    cases: &Cases,
    compiled: &CompiledRules<'_>,
    call: usize,
) -> Vec<RuleTrace> {
    let guard = compiled.guard;
    if cases.standing(call) == Standing::Bypassed(Cause::NotMatched) {
        return Vec::new();
    }
    let mut judge = Judge::new(cases, compiled);
    let evidence = match judge.working(call) {
        Some(working) => Evidence::Answer(working),
        None => Evidence::Text(guard.known_from_text(&cases.facts(call))),
    };
    let mut traces = Vec::new();
    for rule in &guard.rules {
        let mut clauses = Vec::new();
        add_clauses(&evidence, &rule.when, 0, &mut clauses);
        traces.push(RuleTrace {
            name: rule.name.clone(),
            then: rule.then,
            holds: evidence.holds(&rule.when),
            is_text_test: !rule.when.walk().any(Expr::is_unknown_from_text),
            clauses,
        });
    }
    traces
}

fn add_clauses(evidence: &Evidence<'_>, expr: &Expr, mut depth: usize, clauses: &mut Vec<Clause>) {
    // A part without a label is one that the checker made, not the user.
    if expr.is_condition() && !expr.label.is_empty() {
        clauses.push(Clause {
            depth,
            text: expr.label.to_string(),
            values: evidence.values(expr),
            holds: evidence.holds(expr),
        });
        depth += 1;
    }
    for part in &expr.parts {
        if expr.kind == Kind::Chain {
            // The chain's own line shows its links already.
            for side in &part.parts {
                add_clauses(evidence, side, depth, clauses);
            }
        } else {
            add_clauses(evidence, part, depth, clauses);
        }
    }
}

/// The nearest values of a parameter that change the decision, looked for from `from` to `to`.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Nearest {
    pub param: String,
    pub value: f64,
    pub from: f64,
    pub to: f64,
    pub exact: bool,
    pub below: Option<Flip>,
    pub above: Option<Flip>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Flip {
    pub value: f64,
    pub decision: Decision,
}

/// The nearest flips for each parameter. Only a call that the rules judge has any.
pub(crate) fn nearest_flips(
    cases: &Cases,
    guard: &Guard,
    settings: &Settings,
    call: usize,
) -> Vec<Nearest> {
    if cases.standing(call) != Standing::Judged {
        return Vec::new();
    }
    let alone = cases.subset(guard, &[call]);
    // Setting every value anew keeps the per-question ones where they are while the bare one moves.
    let settings = settings.with(settings.iter());
    let now = alone.decide(&CompiledRules::new(guard, &settings))[0];
    settings
        .iter()
        .map(|(key, _)| nearest(&alone, guard, &settings, key, now))
        .collect()
}

fn nearest(
    alone: &Cases,
    guard: &Guard,
    settings: &Settings,
    key: ParamKey,
    now: Option<Decision>,
) -> Nearest {
    let value = settings.get(key);
    let (from, to) = guard.plausible_range(key, value);
    let compiled = CompiledRules::with_axes(guard, settings, &[key]);
    let line = Line::exact_or_sampled(&compiled, 0, (from, to));
    let mut below = None;
    let mut above = None;
    for change in line.trace(alone).changes {
        let last_sample = line.samples().iter().rfind(|&&sample| sample < change.at);
        let just_before = last_sample.copied().unwrap_or(change.at.next_down());
        if just_before < value && Some(change.before) != now {
            below = Some(Flip {
                value: just_before,
                decision: change.before,
            });
        }
        if change.at > value && Some(change.after) != now {
            above.get_or_insert(Flip {
                value: change.at,
                decision: change.after,
            });
        }
    }
    Nearest {
        param: guard.params.name(key),
        value,
        from,
        to,
        exact: line.is_exact(),
        below,
        above,
    }
}

/// Each of a judged call's answers, and the decision that it leads to.
pub(crate) fn decide_each_answer(
    cases: &Cases,
    compiled: &CompiledRules<'_>,
    call: usize,
) -> Vec<(Vec<f64>, Decision)> {
    if cases.standing(call) != Standing::Judged {
        return Vec::new();
    }
    let facts = cases.facts(call);
    let mut decided = Vec::new();
    for n in 0..cases.repeats(call) {
        let answer = cases.nth_answers(call, n);
        let cause = compiled.work_out(&facts, &answer, |working| working.cause());
        decided.push((answer, cause.decision(compiled.guard)));
    }
    decided
}
