//! The figures and the outcomes along one parameter of one view.

use indexmap::IndexMap;
use maud::Markup;
use rayon::prelude::*;
use serde::Serialize;

use super::outcomes::Judged;
use super::{Shared, command};
use crate::analysis::exact::{Line, shortest_decimal, spread};
use crate::domain::{Decision, Label};
use crate::guard::eval::{Cases, Judge, Standing};
use crate::report::Cap;
use crate::report::html::figures::Figures;
use crate::report::html::links::Links;
use crate::report::html::page::Page;
use crate::report::html::view::{Axis, RuleView, View};
use crate::report::html::{finished, plot};
use crate::report::section::scores;

/// A slider stops at this many round values, and wherever a figure changes, unless that is too often.
const ROUND_STEPS: u32 = 50;
const MAX_CHANGES: usize = 1000;

#[derive(Debug, Serialize)]
pub(super) struct Slider {
    name: String,
    range: (f64, f64),
    /// The view's own value.
    value: f64,
    /// The command that gives the figures, but for this parameter's value at its end.
    command: String,
    /// Setting this parameter drops the file's per-question values, so no position is the view's own.
    replaces_values: bool,
    /// Whether a stop's figures hold up to the next. If not, the slider snaps to the stops.
    is_exact: bool,
    stops: Vec<Stop>,
    /// Each call's stretches. A call that always has the view's own outcome has none.
    stretches: Vec<Vec<Stretch>>,
}

#[derive(Debug, Serialize)]
struct Stop {
    value: f64,
    headline: String,
    fragile: Vec<usize>,
    /// The pieces that make up each slot's markup.
    slots: IndexMap<String, Vec<usize>>,
}

/// From this value on, a call has an outcome. That comes with the value at which its comparison was
/// worked out, unless it is the view's own.
#[derive(Debug, Serialize)]
struct Stretch(f64, Option<(f64, Judged)>);

impl Slider {
    pub(super) fn of(
        page: &Page<'_>,
        view: &View<'_>,
        axis: &Axis,
        links: &Links,
        cap: Cap,
        shared: &mut Shared,
    ) -> Self {
        let rules = view.rules.as_ref().expect("only rules have parameters");
        let along = rules.compiled_along(axis);
        let line = Line::exact_or_sampled(&along, 0, axis.range);
        let mut values = line.samples().to_vec();
        let mut is_exact = false;
        if line.is_exact() {
            values = spread(axis.range.0, axis.range.1, ROUND_STEPS);
            if let Some(changes) = changes(rules, &line) {
                is_exact = true;
                values.extend(changes);
            }
            values.push(axis.value);
            values.sort_by(f64::total_cmp);
            values.dedup();
        }
        let plots = plot::SliderPlots::new(page, view, axis);
        let draw = |&value: &f64| {
            let moved = rules.compiled_at(axis, value);
            let figures = Figures::of(page, view, Some(&moved), links, cap);
            let mut slots = plot::threshold_slots(rules, &moved);
            slots.extend([
                ("cursor".into(), plots.cursor(value)),
                ("dot".into(), plots.dot(&figures.summary.counts)),
                ("decisions".into(), figures.decisions),
                ("fragile".into(), figures.fragile_line),
                ("slices".into(), figures.slices),
            ]);
            (figures.summary, page.places(&figures.fragile), slots)
        };
        let drawn: Vec<_> = values.par_iter().map(draw).collect();
        let mut stops = Vec::new();
        for (value, (summary, fragile, slots)) in values.into_iter().zip(drawn) {
            let in_pieces = |(name, markup)| (name, shared.pieces_of(markup));
            stops.push(Stop {
                value,
                headline: scores::headline(&summary),
                fragile,
                slots: slots.into_iter().map(in_pieces).collect(),
            });
        }
        let mut others = Vec::new();
        for (key, value) in rules.settings.with([(axis.key, axis.value)]).iter() {
            if key != axis.key {
                others.push(format!("{}={value}", rules.guard.params.name(key)));
            }
        }
        Self {
            name: axis.name.clone(),
            range: axis.range,
            value: axis.value,
            command: format!("{} --set {}=", command(rules.scored, others), axis.name),
            replaces_values: !rules.settings.replaced_by(axis.key).is_empty(),
            is_exact,
            stops,
            stretches: stretches(page, rules, axis, &line, shared),
        }
    }
}

impl Shared {
    /// Stops differ in a few elements, so each element is stored once.
    fn pieces_of(&mut self, markup: Markup) -> Vec<usize> {
        let text = finished(markup).0;
        let pieces = text.split_inclusive("</");
        pieces
            .map(|piece| self.pieces.insert_full(piece.into()).0)
            .collect()
    }
}

/// Every value at which a decision changes or a call starts or stops being fragile, unless they are too many.
fn changes(rules: &RuleView<'_>, line: &Line<'_>) -> Option<Vec<f64>> {
    let mut changes = line.trace(rules.cases).changes;
    changes.dedup_by_key(|change| change.at);
    for column in rules.guard.numeric_columns_read() {
        let noise = rules.outcomes.spread.noise(column);
        for shift in [-noise, noise] {
            if changes.len() > MAX_CHANGES {
                return None;
            }
            let mut shifted = line.trace(&risky_shifted(rules, column, shift)).changes;
            shifted.retain(|change| [change.before, change.after].contains(&Decision::Allow));
            changes.extend(shifted);
            changes.sort_by(|a, b| a.at.total_cmp(&b.at));
            changes.dedup_by_key(|change| change.at);
        }
    }
    (changes.len() <= MAX_CHANGES).then(|| changes.iter().map(|change| change.at).collect())
}

/// The risky calls, with one number of each of their answers moved.
fn risky_shifted(rules: &RuleView<'_>, column: usize, shift: f64) -> Cases {
    let cases = &rules.risky;
    let max = rules.guard.questions.columns[column].max;
    let mut calls = Vec::new();
    for call in 0..cases.calls() {
        if cases.standing(call) == Standing::Judged {
            let mut answers = Vec::new();
            for n in 0..cases.repeats(call) {
                let mut answer = cases.nth_answers(call, n);
                answer[column] = (answer[column] + shift).clamp(0.0, max);
                answers.extend(answer);
            }
            calls.push((answers, cases.facts(call)));
        }
    }
    // Any risky label will do: with each, a call is allowed if one of its answers gets it allowed.
    Cases::made_up(rules.guard, Label::only(Decision::Deny), &calls)
}

fn stretches(
    page: &Page<'_>,
    rules: &RuleView<'_>,
    axis: &Axis,
    line: &Line<'_>,
    shared: &mut Shared,
) -> Vec<Vec<Stretch>> {
    let has_own_value = rules.settings.replaced_by(axis.key).is_empty() && line.is_exact();
    let histories = line.causes(&rules.cases.subset(rules.guard, &page.listed));
    let mut stretches: Vec<Vec<Stretch>> = histories.iter().map(|_| Vec::new()).collect();
    let mut wanted: Vec<(f64, f64, usize)> = Vec::new();
    for (place, history) in histories.iter().enumerate() {
        if history.len() == 1 && has_own_value {
            continue;
        }
        for (step, &(from, _)) in history.iter().enumerate() {
            let next = history.get(step + 1);
            let to = next.map_or(axis.range.1, |next| next.0.next_down());
            // Between the values of a grid, the outcome is not known.
            let to = if line.is_exact() { to } else { from };
            if has_own_value && (from..=to).contains(&axis.value) {
                stretches[place].push(Stretch(from, None));
            } else {
                wanted.push((shortest_decimal(from, to), from, place));
            }
        }
    }
    // Short decimals repeat, so the rules are compiled far less often than once a stretch.
    wanted.sort_by(|a, b| a.0.total_cmp(&b.0));
    for at_one_value in wanted.chunk_by(|a, b| a.0 == b.0) {
        let moved = rules.compiled_at(axis, at_one_value[0].0);
        let mut judge = Judge::new(rules.cases, &moved);
        for &(value, from, place) in at_one_value {
            let judged = shared.judged(rules, &mut judge, page.listed[place]);
            stretches[place].extend(judged.map(|judged| Stretch(from, Some((value, judged)))));
        }
    }
    for of_call in &mut stretches {
        of_call.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
    stretches
}
