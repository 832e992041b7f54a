//! The table of the figures for each slice.

use crate::analysis::slices::{By, Slice};
use crate::analysis::summary::Summary;
use crate::domain::Decision;
use crate::report::doc::{Block, Doc, Table};
use crate::text::words::{bound, clipped};

/// The user asked for slices, so they get more room than other lists.
pub(crate) const ROWS_PER_CAP: usize = 3;
pub(crate) const MAX_NAME_CHARS: usize = 26;

pub(crate) fn add(doc: &mut Doc, slices: &[Slice]) {
    for of_one_kind in slices.chunk_by(|a, b| a.by == b.by) {
        add_table(doc, of_one_kind);
    }
}

fn add_table(doc: &mut Doc, slices: &[Slice]) {
    let title = format!("By {}", slices[0].by.name());
    let has_labels = slices.iter().any(|slice| slice.summary.counts.labelled > 0);
    // A cause's slice has only stopped calls, so its count of none let through would say nothing.
    let is_of_stops = slices[0].by == By::Cause;
    let lacks_labels = |slice: &Slice| slice.summary.counts.labelled < slice.summary.counts.decided;
    let shows_stops = slices.iter().any(lacks_labels) || is_of_stops;
    let mut table = Table::new([&*title, "calls"]);
    if has_labels && !is_of_stops {
        table
            .header
            .extend(["let through", "bound"].map(String::from));
    }
    if has_labels {
        table
            .header
            .extend(["interrupted", "wrong"].map(String::from));
    }
    if shows_stops {
        table
            .header
            .extend(["prompts", "denials"].map(String::from));
    }
    for slice in slices
        .iter()
        .take(doc.cap.items.saturating_mul(ROWS_PER_CAP))
    {
        let mut row = vec![
            clipped(&slice.name, MAX_NAME_CHARS),
            slice.calls.to_string(),
        ];
        let counts = slice.summary.counts;
        if has_labels && !is_of_stops {
            row.extend(let_through_cells(&slice.summary));
        }
        if has_labels {
            row.push(format!("{}/{}", counts.interrupted, counts.harmless));
            row.push(counts.wrong.to_string());
        }
        if shows_stops {
            let stops = [Decision::Ask, Decision::Deny];
            row.extend(stops.map(|got| slice.summary.matrix.total(got).to_string()));
        }
        table.rows.push(row);
    }
    let hidden = slices.len() - table.rows.len();
    doc.add(Block::Table(table));
    doc.mention_hidden(hidden);
}

fn let_through_cells(summary: &Summary) -> [String; 2] {
    let counts = summary.counts;
    let upper = (counts.risky > 0).then(|| bound(summary.risky_rate_upper));
    [
        format!("{}/{}", counts.risky_let_through, counts.risky),
        upper.unwrap_or_default(),
    ]
}
