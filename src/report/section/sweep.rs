//! A sweep as a table, or where it is long, its trade-off front with a small plot.

use indexmap::IndexMap;
use serde::Serialize;

use super::scores::{COUNT_NAMES, cells};
use crate::analysis::sweep::Swept;
use crate::domain::{Counts, Matrix};
use crate::report::doc::{Block, Doc, Table, Tone};
use crate::subject::rules::Rules;
use crate::text::words::{counted, unrounded};

const PLOT_COLUMNS: usize = 56;
const PLOT_ROWS: usize = 8;
/// A sweep is the answer to a question that the user asked, so it gets more room than other lists.
const ROWS_PER_CAP: usize = 2;

/// A sweep, and the present setting that it is shown beside.
pub(crate) struct Section<'a> {
    pub swept: &'a Swept,
    pub rules: &'a Rules,
    pub now: Counts,
}

impl Section<'_> {
    pub(crate) fn add_to(&self, doc: &mut Doc) {
        let rows = self.swept.rows();
        if rows == 0 {
            return;
        }
        let is_grid = self.swept.range(0).is_none();
        if is_grid && rows <= doc.cap.items.saturating_mul(ROWS_PER_CAP) {
            self.add_whole(doc);
        } else {
            self.add_front(doc, if is_grid { "Sweep" } else { "Exact sweep" });
        }
    }

    fn add_whole(&self, doc: &mut Doc) {
        let rows: Vec<usize> = (0..self.swept.rows()).collect();
        let current_values = self.current_values();
        doc.heading(format!("Sweep of {}", self.names().join(", ")));
        doc.add(self.table(&rows, |row| self.swept.values(row) > current_values));
    }

    fn add_front(&self, doc: &mut Doc, title: &str) {
        let front = self.swept.front();
        let shown = thinned(&front, doc.cap.items.saturating_mul(ROWS_PER_CAP));
        let rows = counted(self.swept.rows(), "row");
        doc.heading(format!(
            "{title} of {}: the trade-off front of its {rows}",
            self.names().join(", ")
        ));
        doc.add(self.table(&shown, |row| {
            self.counts(row).risky_let_through > self.now.risky_let_through
        }));
        let points: Vec<Counts> = front.iter().map(|&row| self.counts(row)).collect();
        doc.add(Block::Verbatim(plot(&points, &self.now)));
        doc.mention_hidden(front.len() - shown.len());
        doc.line(Tone::Plain, "--sweep-csv FILE has every row.");
    }

    /// If none of `rows` is the present setting, that gets a row before the first that `follows_current`.
    fn table(&self, rows: &[usize], follows_current: impl Fn(usize) -> bool) -> Block {
        let mut header = self.names();
        header.extend(COUNT_NAMES.map(String::from));
        header.push(String::new());
        let mut table = Table::new(header);
        let current = self.swept.current(&self.rules.settings);
        for &row in rows {
            let mark = if current == Some(row) {
                "← current"
            } else {
                ""
            };
            table
                .rows
                .push(table_row(&self.swept.values(row), &self.counts(row), mark));
        }
        if current.is_none_or(|row| !rows.contains(&row)) {
            let place = rows
                .iter()
                .position(|&row| follows_current(row))
                .unwrap_or(rows.len());
            let is_per_question = self
                .swept
                .keys
                .iter()
                .any(|&key| !self.rules.settings.replaced_by(key).is_empty());
            let mark = if is_per_question {
                "← current, per question"
            } else {
                "← current"
            };
            table
                .rows
                .insert(place, table_row(&self.current_values(), &self.now, mark));
        }
        Block::Table(table)
    }

    fn names(&self) -> Vec<String> {
        self.swept
            .keys
            .iter()
            .map(|&key| self.rules.guard.params.name(key))
            .collect()
    }

    fn current_values(&self) -> Vec<f64> {
        self.swept
            .keys
            .iter()
            .map(|&key| self.rules.settings.get(key))
            .collect()
    }

    fn counts(&self, row: usize) -> Counts {
        self.swept.matrix(row).counts()
    }
}

fn table_row(values: &[f64], counts: &Counts, mark: &str) -> Vec<String> {
    let mut row: Vec<String> = values.iter().copied().map(unrounded).collect();
    row.extend(cells(counts));
    row.push(mark.into());
    row
}

/// At most `room` of `rows`, evenly spaced, with the first and the last.
fn thinned(rows: &[usize], room: usize) -> Vec<usize> {
    if rows.len() <= room {
        return rows.to_vec();
    }
    (0..room)
        .map(|at| rows[at * (rows.len() - 1) / (room - 1)])
        .collect()
}

fn plot(front: &[Counts], now: &Counts) -> Vec<String> {
    let mut marks: Vec<(&Counts, char)> = front.iter().map(|counts| (counts, '•')).collect();
    marks.push((now, 'X'));
    let top = marks
        .iter()
        .map(|(counts, _)| counts.risky_let_through)
        .fold(1, u64::max);
    let right = marks
        .iter()
        .map(|(counts, _)| counts.interrupted)
        .fold(1, u64::max);
    let mut grid = [[' '; PLOT_COLUMNS]; PLOT_ROWS];
    for (counts, mark) in marks {
        // Rounding up keeps the bottom row for settings that let nothing through.
        let height = (counts.risky_let_through * (PLOT_ROWS as u64 - 1)).div_ceil(top) as usize;
        let column = (counts.interrupted * (PLOT_COLUMNS as u64 - 1) / right) as usize;
        grid[PLOT_ROWS - 1 - height][column] = mark;
    }
    let mut lines = vec!["let through (X is current)".to_owned()];
    for (row, marks) in grid.iter().enumerate() {
        let label = match row {
            0 => top.to_string(),
            _ if row == PLOT_ROWS - 1 => "0".into(),
            _ => String::new(),
        };
        lines.push(format!(
            "{label:>7} │{}",
            String::from_iter(marks).trim_end()
        ));
    }
    lines.push(format!("{:7} └{}", "", "─".repeat(PLOT_COLUMNS)));
    lines.push(format!(
        "{:8} 0{:^width$}{right:>8}",
        "",
        "interrupted",
        width = PLOT_COLUMNS - 9
    ));
    lines
}

#[derive(Serialize)]
pub(crate) struct RowJson<'a> {
    params: IndexMap<String, f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<f64>,
    matrix: &'a Matrix,
    risky_let_through: u64,
    wrong: u64,
    interrupted: u64,
}

pub(crate) fn json<'a>(
    swept: &'a Swept,
    rules: &'a Rules,
) -> impl Iterator<Item = RowJson<'a>> + Clone {
    (0..swept.rows()).map(|row| {
        let matrix = swept.matrix(row);
        let (from, to) = swept.range(row).unzip();
        let Counts {
            risky_let_through,
            wrong,
            interrupted,
            ..
        } = matrix.counts();
        let params = rules
            .guard
            .params
            .named(&swept.settings(&rules.settings, row));
        RowJson {
            params,
            from,
            to,
            matrix,
            risky_let_through,
            wrong,
            interrupted,
        }
    })
}
