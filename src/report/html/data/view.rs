//! One view's outcomes for the listed calls, and the answers and comparisons behind them.

use indexmap::IndexSet;
use serde::Serialize;

use super::as_rows;
use super::slider::Slider;
use super::tables::{Compared, Tables, shown};
use crate::analysis::decisive::decisive;
use crate::analysis::spread::fragile;
use crate::domain::{Decision, Field, Matrix};
use crate::guard::eval::Judge;
use crate::pipeline::Scored;
use crate::report::html::page::{Kind, Page, RuleView, View};
use crate::report::section::calls;
use crate::subject::Remark;
use crate::subject::rules::RuleOutcomes;
use crate::text::inert;

#[derive(Debug, Default, Serialize)]
pub(crate) struct ViewData {
    name: String,
    #[serde(serialize_with = "as_rows")]
    matrix: Matrix,
    undecided: usize,
    /// For each call, its outcome.
    outcomes: Vec<usize>,
    /// The rest is empty unless the view is of rules.
    has_rules: bool,
    /// Each parameter's value, as `--set` takes it.
    settings: Vec<String>,
    columns: Vec<String>,
    /// For each call, a text with its answer in each column.
    answers: Vec<usize>,
    /// The calls that have several answers, and how many.
    repeats: Vec<(usize, usize)>,
    compared: Vec<Option<Compared>>,
    /// For each call, a number that it shares with those that the guard can't tell from it.
    trials: Vec<usize>,
    /// The fragile calls that are listed.
    #[serde(rename = "fragile")]
    listed_fragile: Vec<usize>,
    /// For each of the guard's answer columns, the numbers that it is compared with.
    thresholds: Vec<Vec<f64>>,
    pub sliders: Vec<Slider>,
    /// Every fragile call, by its place in the dataset.
    #[serde(skip)]
    pub fragile: Vec<usize>,
}

impl ViewData {
    pub(crate) fn of(page: &Page<'_>, view: &View<'_>, tables: &mut Tables) -> Self {
        let mut data = Self {
            name: inert::visible(view.name, &[]).into(),
            matrix: view.summary.matrix,
            undecided: view.undecided(),
            outcomes: outcomes(page, view, tables),
            ..Self::default()
        };
        if let Some(scored) = view.scored
            && let Some(rules) = &view.rules
        {
            data.add_answers(page, rules.outcomes, tables);
            data.add_comparisons(page, rules, tables);
            if page.kind != Kind::Compare {
                data.add_sliders(page, scored, rules, tables);
            }
        }
        data
    }

    fn add_answers(&mut self, page: &Page<'_>, rules: &RuleOutcomes, tables: &mut Tables) {
        let all_columns = &rules.guard().questions.columns;
        let read = rules.guard().columns_read();
        let mut columns: Vec<usize> = (0..all_columns.len()).collect();
        columns.retain(|column| all_columns[*column].is_main() || read.contains(column));
        for &column in &columns {
            self.columns.push(shown(&all_columns[column].name));
        }
        for (place, &call) in page.listed.iter().enumerate() {
            let mut answers = Vec::new();
            // A call that was not judged from answers has none to show.
            if rules
                .cases
                .answers(call)
                .iter()
                .any(|number| !number.is_nan())
            {
                let repeats = rules.cases.repeats(call);
                let rows: Vec<_> = (0..repeats)
                    .map(|n| rules.cases.nth_answers(call, n))
                    .collect();
                answers.extend(
                    columns
                        .iter()
                        .map(|&column| answer_text(rules, column, &rows)),
                );
                if repeats > 1 {
                    self.repeats.push((place, repeats));
                }
            }
            self.answers.push(tables.whole(answers.join("\t")));
        }
    }

    fn add_comparisons(&mut self, page: &Page<'_>, rules: &RuleView<'_>, tables: &mut Tables) {
        self.has_rules = true;
        for assignment in rules.guard.params.assignments(rules.settings) {
            self.settings.push(inert::shell_word(&assignment));
        }
        let compiled = rules.compiled();
        let mut judge = Judge::new(rules.cases, &compiled);
        for &call in &page.listed {
            let found = decisive(&mut judge, call);
            self.compared
                .push(found.map(|found| tables.compared(found, rules.guard)));
        }
    }

    fn add_sliders(
        &mut self,
        page: &Page<'_>,
        scored: &Scored,
        rules: &RuleView<'_>,
        tables: &mut Tables,
    ) {
        let compiled = rules.compiled();
        self.thresholds = compiled.thresholds();
        self.fragile = fragile(rules.cases, &compiled, &rules.outcomes.spread);
        self.listed_fragile = self
            .fragile
            .iter()
            .filter_map(|&call| page.place_of(call))
            .collect();
        let mut distinct = IndexSet::new();
        for &call in &page.listed {
            // What the guard saw is the same for any decision.
            let seen = scored.decided(call, Decision::Allow).seen;
            self.trials.push(distinct.insert_full(seen).0);
        }
        let listed = rules.cases.subset(rules.guard, &page.listed);
        for axis in &rules.axes {
            let mut slider = Slider::new(rules, axis, &listed, &self.outcomes, tables);
            if page.lists_every_call() {
                slider.add_fragility(rules, axis);
            } else {
                slider.add_totals(rules, axis);
            }
            self.sliders.push(slider);
        }
    }
}

fn outcomes(page: &Page<'_>, view: &View<'_>, tables: &mut Tables) -> Vec<usize> {
    let mut outcomes = Vec::new();
    let Some(scored) = view.scored else {
        for &call in &page.listed {
            let got = view.decisions[call];
            let cause = if got.is_none() {
                "the snapshot does not have this call"
            } else {
                ""
            };
            outcomes.push(tables.outcome(got, cause));
        }
        return outcomes;
    };
    let no_decision = tables.outcome(None, "");
    if let Some(rules) = &view.rules {
        // The view's thresholds need not be those that `scored` was decided with.
        let compiled = rules.compiled();
        let mut judge = Judge::new(rules.cases, &compiled);
        for &call in &page.listed {
            outcomes.push(match judge.judgement(call) {
                Some(judged) => tables.rule_outcome(judged.cause, rules.guard),
                None => no_decision,
            });
        }
    } else {
        for outcome in scored
            .outcomes
            .map(page.listed.clone(), |_, outcome| outcome)
        {
            outcomes.push(match outcome {
                Some(outcome) => tables.outcome(Some(outcome.decision), outcome.cause),
                None => no_decision,
            });
        }
    }
    for Remark { text: why, calls } in scored.outcomes.account.undecided.clone() {
        let outcome = tables.outcome(None, &why);
        for place in calls.into_iter().filter_map(|call| page.place_of(call)) {
            outcomes[place] = outcome;
        }
    }
    outcomes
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
