//! One view's outcomes for the listed calls, and the answers behind them.

use foldhash::HashMap;
use indexmap::IndexMap;
use serde::Serialize;

use super::outcomes::{Judged, OutcomeData};
use super::slider::Slider;
use super::{Shared, command, shown};
use crate::domain::Field;
use crate::guard::eval::Judge;
use crate::report::Cap;
use crate::report::html::links::Links;
use crate::report::html::page::{Kind, Page};
use crate::report::html::view::{RuleView, View};
use crate::report::section::{calls, scores};
use crate::subject::rules::RuleOutcomes;
use crate::text::inert;

#[derive(Debug, Default, Serialize)]
pub(super) struct ViewData {
    name: String,
    headline: String,
    undecided: usize,
    /// The command that gives its figures.
    command: String,
    judged: Vec<Judged>,
    /// The rest is empty unless the view is of rules.
    has_rules: bool,
    columns: Vec<String>,
    /// For each call, its answer in each column, with tabs between.
    answers: Vec<String>,
    /// How many answers a call has, if it has several.
    repeats: IndexMap<usize, usize>,
    fragile: Vec<usize>,
    sliders: Vec<Slider>,
}

impl ViewData {
    pub(super) fn of(
        page: &Page<'_>,
        view: &View<'_>,
        links: &Links,
        cap: Cap,
        shared: &mut Shared,
    ) -> Self {
        let rules = view.rules.as_ref();
        let set = rules.map(|rules| rules.guard.params.assignments(rules.settings));
        let mut data = Self {
            name: shown(view.name),
            headline: scores::headline(&view.summary),
            undecided: view.undecided(),
            command: command(view.scored, set.unwrap_or_default()),
            judged: judged(page, view, shared),
            ..Self::default()
        };
        if let Some(rules) = &view.rules {
            data.has_rules = true;
            data.add_answers(page, rules);
            if page.kind != Kind::Compare {
                data.fragile = page.places(&rules.fragile(&rules.compiled()));
                for axis in &rules.axes {
                    let slider = Slider::of(page, view, axis, links, cap, shared);
                    data.sliders.push(slider);
                }
            }
        }
        data
    }

    fn add_answers(&mut self, page: &Page<'_>, rules: &RuleView<'_>) {
        let all_columns = &rules.guard.questions.columns;
        let columns = rules.guard.columns_shown();
        for &column in &columns {
            self.columns.push(shown(&all_columns[column].name));
        }
        for (place, &call) in page.listed.iter().enumerate() {
            let mut answers = Vec::new();
            // A call that was not judged from answers has none to show.
            if rules.cases.answers(call).iter().any(|one| !one.is_nan()) {
                let repeats = 0..rules.cases.repeats(call);
                let rows: Vec<_> = repeats.map(|n| rules.cases.nth_answers(call, n)).collect();
                for &column in &columns {
                    answers.push(answer_text(rules.outcomes, column, &rows));
                }
                if rows.len() > 1 {
                    self.repeats.insert(place, rows.len());
                }
            }
            self.answers.push(answers.join("\t"));
        }
    }
}

fn judged(page: &Page<'_>, view: &View<'_>, shared: &mut Shared) -> Vec<Judged> {
    let mut why_not = HashMap::default();
    for reason in &view.scored.outcomes.account.undecided {
        why_not.extend(reason.calls.iter().map(|&call| (call, &*reason.text)));
    }
    let outcomes = view
        .scored
        .outcomes
        .map(page.listed.clone(), |_, found| found);
    let mut judged = Vec::new();
    for (&call, found) in page.listed.iter().zip(outcomes) {
        let standing = view.standing(call, page.dataset.rows[call].want);
        let outcome = match found {
            Some(found) => {
                OutcomeData::new(Some(found.decision), found.approved, standing, found.cause)
            }
            None => OutcomeData::new(None, false, standing, why_not.get(&call).unwrap_or(&"")),
        };
        judged.push((shared.outcome(outcome), String::new()));
    }
    // Rules have more to say, and the view's thresholds need not be those that were run.
    if let Some(rules) = &view.rules {
        let compiled = rules.compiled();
        let mut judge = Judge::new(rules.cases, &compiled);
        for (place, &call) in page.listed.iter().enumerate() {
            if let Some(found) = shared.judged(rules, &mut judge, call) {
                judged[place] = found;
            }
        }
    }
    judged
}

/// One column of a call's answers. Of several numbers, it gives the least and the greatest.
fn answer_text(rules: &RuleOutcomes, column: usize, rows: &[Vec<f64>]) -> String {
    let mut numbers: Vec<f64> = rows.iter().map(|row| row[column]).collect();
    numbers.sort_by(f64::total_cmp);
    let mut texts = Vec::new();
    for number in numbers {
        texts.push(inert::visible(&calls::answer(rules, column, number), &[]).into_owned());
    }
    texts.dedup();
    match texts.as_slice() {
        [least, .., greatest] if rules.guard().questions.columns[column].field != Field::Choice => {
            format!("{least} to {greatest}")
        }
        _ => texts.join(" or "),
    }
}
