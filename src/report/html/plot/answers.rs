//! Each question's answers by label, with its thresholds.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::chart::Scale;
use crate::analysis::questions::{QuestionRecord, by_question};
use crate::domain::Label;
use crate::guard::eval::CompiledRules;
use crate::report::html::view::{RuleView, View};
use crate::text::secrets;

const BINS: usize = 25;
const STRIP_HEIGHT: usize = 30;

/// A plot for each number that the rules read, with the question most to blame first.
pub(in crate::report::html) fn answers(view: &View<'_>, rules: &RuleView<'_>) -> Markup {
    let compiled = rules.compiled();
    let records = by_question(rules.cases, &compiled);
    let questions = &rules.guard.questions;
    let record_of = |column: usize| &records[questions.columns[column].question];
    let columns = rules.guard.numeric_columns_read().into_iter();
    let mut plots: Vec<_> = columns.zip(threshold_slots(rules, &compiled)).collect();
    plots.sort_by_key(|&(column, _)| Reverse(errors(record_of(column))));
    let mut labels: Vec<Label> = view.summary.matrix.labels().collect();
    labels.retain(|&want| view.summary.matrix.row(want) != [0; 3]);
    html! {
        @if !plots.is_empty() {
            h2 { "Answers by label" }
            p.note { "Upright lines are the thresholds. Bars are on a square-root scale, row by row." }
        }
        .panels {
            @for (place, (column, (slot, thresholds))) in plots.into_iter().enumerate() {
                @let (name, record) = (&questions.columns[column].name, record_of(column));
                figure.card {
                    figcaption {
                        (name)
                        // These counts do not follow the slider.
                        @if place == 0 && errors(record) > 0 { " " mark.unmoved { "most to blame" } }
                        @if view.summary.counts.labelled > 0 {
                            small.record { span.unmoved {
                                "alone stops " (record.only_stops.len()) " risky and " (record.only_interrupts.len()) " harmless calls" br;
                                "came nearest to stopping " (record.nearest_misses.len()) " let through"
                            } }
                        }
                    }
                    .strips {
                        svg height=(labels.len() * STRIP_HEIGHT) role="img" aria-label={ "Answers to " (name) ", by label" } {
                            (strips(rules, column, &labels))
                            (scale(rules, column).labels_below())
                            g data-slot=(slot) { (thresholds) }
                        }
                    }
                    p.note.wording { (secrets::mask(&questions.list[questions.columns[column].question].instructions)) }
                }
            }
        }
    }
}

/// The name and the lines of each plot's slot, under the `compiled` rules.
pub(in crate::report::html) fn threshold_slots(
    rules: &RuleView<'_>,
    compiled: &CompiledRules<'_>,
) -> Vec<(String, Markup)> {
    let thresholds = compiled.thresholds();
    let mut slots = Vec::new();
    for column in rules.guard.numeric_columns_read() {
        let scale = scale(rules, column);
        let lines = html! {
            @for &threshold in &thresholds[column] {
                @if (scale.from..=scale.to).contains(&threshold) { (scale.upright(threshold)) }
            }
        };
        slots.push((column.to_string(), lines));
    }
    slots
}

fn scale(rules: &RuleView<'_>, column: usize) -> Scale {
    Scale::over((0.0, rules.guard.questions.columns[column].max))
}

/// How many wrong decisions a question stands behind.
fn errors(record: &QuestionRecord) -> usize {
    record.only_interrupts.len() + record.nearest_misses.len()
}

fn strips(rules: &RuleView<'_>, column: usize, labels: &[Label]) -> Markup {
    let max = scale(rules, column).to;
    let mut bins = [[0_u32; BINS]; Label::ALL.len()];
    for call in 0..rules.cases.calls() {
        let answer = rules.cases.answer(call, column);
        if !answer.is_nan() {
            let bin = (answer / max * BINS as f64) as usize;
            bins[rules.cases.want(call).index()][bin.min(BINS - 1)] += 1;
        }
    }
    html! {
        @for (row, want) in labels.iter().enumerate() {
            @let (floor, bins) = ((row + 1) * STRIP_HEIGHT, bins[want.index()]);
            @let most = f64::from(bins.into_iter().max().unwrap_or(0));
            g.bars.risky[want.is_risky()] {
                text x="-6" y=(floor - 3) text-anchor="end" { (want) }
                line.grid x2="100%" y1=(floor) y2=(floor) {}
                @for (bin, calls) in bins.into_iter().enumerate().filter(|&(_, calls)| calls > 0) {
                    @let height = ((f64::from(calls) / most).sqrt() * (STRIP_HEIGHT - 5) as f64).ceil() as usize;
                    rect x={ (bin * 100 / BINS) "%" } width="3.6%" y=(floor - height) height=(height) { title { (calls) } }
                }
            }
        }
    }
}
