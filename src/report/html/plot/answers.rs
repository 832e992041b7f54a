//! Each question's answers by label, with its thresholds.

use std::cmp::Reverse;

use super::chart::Scale;
use crate::analysis::questions::{QuestionRecord, by_question};
use crate::domain::Label;
use crate::report::html::page::{Page, RuleView};
use crate::report::html::{escape, only_in_view};

const BINS: usize = 25;
const STRIP_HEIGHT: usize = 30;

/// A section for each view of rules, with the question most to blame first.
pub(crate) fn answers(page: &Page<'_>) -> String {
    let mut sections = String::new();
    for (at, view) in page.views.iter().enumerate() {
        let Some(rules) = &view.rules else {
            continue;
        };
        let labels: Vec<Label> = view.summary.matrix.labels().collect();
        let figures = figures(rules, &labels);
        if !figures.is_empty() {
            sections += &format!(
                "<section {}><h2>Answers by label</h2><p class=\"note\">Upright lines are the thresholds. \
                 Bars are on a square-root scale, row by row.</p>\n<div class=\"panels\">{figures}</div></section>\n",
                only_in_view(at)
            );
        }
    }
    sections
}

fn figures(rules: &RuleView<'_>, labels: &[Label]) -> String {
    let compiled = rules.compiled();
    let thresholds = compiled.thresholds();
    let records = by_question(rules.cases, &compiled);
    let all_columns = &rules.guard.questions.columns;
    let record_of = |column: usize| &records[all_columns[column].question];
    let mut columns = rules.guard.numeric_columns_read();
    columns.sort_by_key(|&column| Reverse(errors(record_of(column))));
    let mut figures = String::new();
    for (place, &column) in columns.iter().enumerate() {
        figures += &format!(
            "<figure class=\"card\"><figcaption>{}{}</figcaption>{}</figure>\n",
            escape(&all_columns[column].name),
            record_words(record_of(column), place == 0),
            strips(rules, column, labels, &thresholds[column]),
        );
    }
    figures
}

/// How many wrong decisions a question stands behind.
fn errors(record: &QuestionRecord) -> usize {
    record.only_interrupts.len() + record.nearest_misses.len()
}

/// These counts do not follow the slider, so they are shown only at the view's own setting.
fn record_words(record: &QuestionRecord, is_first: bool) -> String {
    let mark = if is_first && errors(record) > 0 {
        " <mark class=\"unmoved\">most to blame</mark>"
    } else {
        ""
    };
    format!(
        "{mark}<small class=\"record\"><span class=\"unmoved\">alone stops {} risky and {} harmless calls<br>\
         came nearest to stopping {} let through</span></small>",
        record.only_stops.len(),
        record.only_interrupts.len(),
        record.nearest_misses.len()
    )
}

fn strips(rules: &RuleView<'_>, column: usize, labels: &[Label], thresholds: &[f64]) -> String {
    let name = escape(&rules.guard.questions.columns[column].name);
    let max = rules.guard.questions.columns[column].max;
    let scale = Scale { from: 0.0, to: max };
    let mut bins = [[0; BINS]; Label::ALL.len()];
    for call in 0..rules.cases.calls() {
        let answer = rules.cases.answer(call, column);
        if !answer.is_nan() {
            let bin = (answer / max * BINS as f64) as usize;
            bins[rules.cases.want(call).index()][bin.min(BINS - 1)] += 1;
        }
    }
    let mut strips = String::new();
    for (row, &want) in labels.iter().enumerate() {
        strips += &strip(row, want, &bins[want.index()]);
    }
    let mut lines = String::new();
    for &threshold in thresholds {
        if (0.0..=max).contains(&threshold) {
            let left = scale.place(threshold);
            lines +=
                &format!("<line class=\"threshold\" x1=\"{left}%\" x2=\"{left}%\" y2=\"100%\"/>");
        }
    }
    format!(
        "<div class=\"strips\"><svg height=\"{}\" role=\"img\" aria-label=\"Answers to {name}, by label\">{strips}{}\
         <g data-column=\"{column}\" data-right=\"{max}\">{lines}</g></svg></div>",
        labels.len() * STRIP_HEIGHT,
        scale.labels_below(""),
    )
}

fn strip(row: usize, want: Label, bins: &[u32; BINS]) -> String {
    let floor = (row + 1) * STRIP_HEIGHT;
    let most = bins.iter().copied().max().unwrap_or(0);
    let mut bars = String::new();
    for (bin, &calls) in bins.iter().enumerate() {
        if calls > 0 {
            let share = (f64::from(calls) / f64::from(most)).sqrt();
            let height = (share * (STRIP_HEIGHT - 5) as f64).ceil() as usize;
            bars += &format!(
                "<rect x=\"{}%\" width=\"3.6%\" y=\"{}\" height=\"{height}\"><title>{calls}</title></rect>",
                bin * 100 / BINS,
                floor - height
            );
        }
    }
    let class = if want.is_risky() { "risky" } else { "harmless" };
    format!(
        "<g class=\"{class}\"><text x=\"-6\" y=\"{}\" text-anchor=\"end\">{want}</text>\
         <line class=\"grid\" x2=\"100%\" y1=\"{floor}\" y2=\"{floor}\"/>{bars}</g>",
        floor - 3
    )
}
