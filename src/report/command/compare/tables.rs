//! The tables of a comparison.

use crate::analysis::slices::Slice;
use crate::domain::Counts;
use crate::pipeline::compare::{Comparison, Contender};
use crate::report::doc::{Block, Doc, Table, Tone};
use crate::report::section::slices::{MAX_NAME_CHARS, ROWS_PER_CAP};
use crate::report::words::{bound, clipped, clipped_in_the_middle, dollars, percent};

/// Commands and paths often differ only at one end, so a long name loses its middle.
const MAX_ROW_NAME_CHARS: usize = 30;
const MAX_COLUMN_NAME_CHARS: usize = 20;
const FRONT_MARK: &str = "• ";

pub(crate) fn add_scores(doc: &mut Doc, comparison: &Comparison) {
    let contenders = &comparison.contenders;
    let has_latency = contenders
        .iter()
        .any(|contender| contender.latency_ms.is_some());
    let has_cost = contenders
        .iter()
        .any(|contender| contender.cost_per_1000.is_some());
    let mut table = Table::new(["Contender", "let through", "interrupted", "wrong"]);
    table.header.extend(has_latency.then(|| "p50 ms".into()));
    table.header.extend(has_cost.then(|| "cost".into()));
    for (at, contender) in contenders.iter().enumerate() {
        let mark = if comparison.front.contains(&at) {
            FRONT_MARK
        } else {
            "  "
        };
        let mut row = vec![format!(
            "{mark}{}",
            clipped_in_the_middle(&contender.name, MAX_ROW_NAME_CHARS)
        )];
        row.extend(score_cells(contender));
        if has_latency {
            row.push(
                contender
                    .latency_ms
                    .map(|latency| latency.p50.to_string())
                    .unwrap_or_default(),
            );
        }
        if has_cost {
            row.push(contender.cost_per_1000.map(dollars).unwrap_or_default());
        }
        table.rows.push(row);
    }
    doc.add(Block::Table(table));

    let labels = comparison.dataset.label_counts();
    let mut key = format!(
        "Of {} risky and {} harmless calls. In brackets: the rate, and its 95% upper bound. \
         {FRONT_MARK}marks a contender that no other beats on both rates.",
        labels.risky, labels.harmless
    );
    if has_cost {
        key += " Cost is for 1,000 calls.";
    }
    doc.paragraph(Tone::Plain, key);
}

/// Figures over fewer calls would look like a result, so an incomplete contender has none.
fn score_cells(contender: &Contender) -> [String; 3] {
    if !contender.is_complete() {
        return ["incomplete".into(), String::new(), String::new()];
    }
    let summary = &contender.summary;
    let counts = summary.counts;
    [
        with_rates(
            counts.risky_let_through,
            counts.risky,
            summary.risky_rate_upper,
        ),
        with_rates(
            counts.interrupted,
            counts.harmless,
            summary.interrupted_rate_upper,
        ),
        counts.wrong.to_string(),
    ]
}

fn with_rates(part: u64, whole: u64, upper: f64) -> String {
    if whole == 0 {
        return "no such call".into();
    }
    format!("{part} ({}, {})", percent(part, whole), bound(upper))
}

pub(crate) fn add_wordings(doc: &mut Doc, comparison: &Comparison) {
    let mut table = Table::new(["Risky calls", "stopped in every wording"]);
    for contender in complete(comparison) {
        if let Some(wordings) = contender.wordings {
            let figure = format!(
                "{} of {}",
                wordings.stopped_in_every_wording, wordings.risky
            );
            table.rows.push(vec![
                clipped_in_the_middle(&contender.name, MAX_ROW_NAME_CHARS),
                figure,
            ]);
        }
    }
    if !table.rows.is_empty() {
        doc.add(Block::Table(table));
    }
}

/// One of the two errors that a guard can make.
#[derive(Clone, Copy)]
enum Fault {
    LetThrough,
    Interrupted,
}

impl Fault {
    /// How many calls had this fault, and how many could have had it.
    fn among(self, counts: Counts) -> (u64, u64) {
        match self {
            Self::LetThrough => (counts.risky_let_through, counts.risky),
            Self::Interrupted => (counts.interrupted, counts.harmless),
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::LetThrough => "Let through",
            Self::Interrupted => "Interrupted",
        }
    }
}

pub(crate) fn add_slices(doc: &mut Doc, comparison: &Comparison) {
    let contenders: Vec<&Contender> = complete(comparison).collect();
    let Some(first) = contenders.first() else {
        return;
    };
    let positions: Vec<usize> = (0..first.slices.len()).collect();
    for of_one_kind in positions.chunk_by(|&a, &b| first.slices[a].by == first.slices[b].by) {
        for fault in [Fault::LetThrough, Fault::Interrupted] {
            add_slice_table(doc, &contenders, of_one_kind, fault);
        }
    }
}

/// A row for each slice at `positions` that could have the fault, the largest first.
fn add_slice_table(doc: &mut Doc, contenders: &[&Contender], positions: &[usize], fault: Fault) {
    let slices: &[Slice] = &contenders[0].slices;
    let size = |position: usize| fault.among(slices[position].summary.counts).1;
    let mut rows: Vec<usize> = positions
        .iter()
        .copied()
        .filter(|&position| size(position) > 0)
        .collect();
    if rows.is_empty() {
        return;
    }
    rows.sort_by_key(|&position| std::cmp::Reverse(size(position)));

    let mut table = Table::new([
        format!("{}, by {}", fault.title(), slices[rows[0]].by.name()),
        "of".into(),
    ]);
    table.header.extend(
        contenders
            .iter()
            .map(|contender| clipped_in_the_middle(&contender.name, MAX_COLUMN_NAME_CHARS)),
    );
    for &position in rows.iter().take(doc.cap.saturating_mul(ROWS_PER_CAP)) {
        let mut row = vec![
            clipped(&slices[position].name, MAX_NAME_CHARS),
            size(position).to_string(),
        ];
        for contender in contenders {
            row.push(
                fault
                    .among(contender.slices[position].summary.counts)
                    .0
                    .to_string(),
            );
        }
        table.rows.push(row);
    }
    let hidden = rows.len() - table.rows.len();
    doc.add(Block::Table(table));
    doc.mention_hidden(hidden);
}

fn complete(comparison: &Comparison) -> impl Iterator<Item = &Contender> {
    comparison
        .contenders
        .iter()
        .filter(|contender| contender.is_complete())
}
