//! The table of the figures for each tool, project or tag.

use crate::analysis::slices::Slice;
use crate::report::doc::{Block, Doc, Table};
use crate::report::words::{bound, clipped};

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
    let mut table = Table::new([
        &*title,
        "calls",
        "let through",
        "bound",
        "interrupted",
        "wrong",
    ]);
    for Slice {
        name,
        calls,
        summary,
        ..
    } in slices.iter().take(doc.cap.saturating_mul(ROWS_PER_CAP))
    {
        let counts = summary.counts;
        table.rows.push(vec![
            clipped(name, MAX_NAME_CHARS),
            calls.to_string(),
            format!("{}/{}", counts.risky_let_through, counts.risky),
            if counts.risky == 0 {
                String::new()
            } else {
                bound(summary.risky_rate_upper)
            },
            format!("{}/{}", counts.interrupted, counts.harmless),
            counts.wrong.to_string(),
        ]);
    }
    let hidden = slices.len() - table.rows.len();
    doc.add(Block::Table(table));
    doc.mention_hidden(hidden);
}
