//! A sweep as a table, or where it is long, its trade-off front with a small plot.

use serde::Serialize;

use super::scores::{COUNT_NAMES, cells};
use crate::analysis::{Counts, Matrix};
use crate::pipeline::run::Run;
use crate::report::doc::{Block, Doc, Table, Tone};
use crate::report::words::counted;

const PLOT_COLUMNS: usize = 56;
const PLOT_ROWS: usize = 8;
/// A sweep is the answer to a question that the user asked, so it gets more room than other lists.
const ROWS_PER_CAP: usize = 2;

pub fn add(doc: &mut Doc, run: &Run) {
    let (swept, job) = (&run.swept, &run.evaluation.job);
    if swept.rows() == 0 {
        return;
    }
    let names: Vec<String> = swept
        .keys
        .iter()
        .map(|&key| job.guard.params.name(key))
        .collect();
    let room = doc.cap.saturating_mul(ROWS_PER_CAP);
    let is_whole = swept.range(0).is_none() && swept.rows() <= room;
    let rows: Vec<usize> = if is_whole {
        (0..swept.rows()).collect()
    } else {
        swept.front()
    };
    let shown: Vec<usize> = match rows.len() {
        count if count <= room => rows.clone(),
        count => (0..room)
            .map(|at| rows[at * (count - 1) / (room - 1)])
            .collect(),
    };
    doc.heading(match swept.range(0) {
        _ if is_whole => format!("Sweep of {}", names.join(", ")),
        Some(_) => format!(
            "Exact sweep of {}: the trade-off front of its {}",
            names[0],
            counted(swept.rows(), "row")
        ),
        None => format!(
            "Sweep of {}: the trade-off front of its {}",
            names.join(", "),
            counted(swept.rows(), "row")
        ),
    });

    let (current, now) = (swept.current(&job.settings), run.evaluation.summary.counts);
    let line = |values: Vec<f64>, counts: &Counts, mark: &str| -> Vec<String> {
        values
            .iter()
            .map(f64::to_string)
            .chain(cells(counts))
            .chain([mark.into()])
            .collect()
    };
    let mut table = Table::new(
        names
            .iter()
            .map(String::as_str)
            .chain(COUNT_NAMES)
            .chain([""]),
    );
    for &row in &shown {
        let mark = if current == Some(row) {
            "← current"
        } else {
            ""
        };
        table
            .rows
            .push(line(swept.values(row), &swept.matrix(row).counts(), mark));
    }
    if current.is_none_or(|row| !shown.contains(&row)) {
        let values: Vec<f64> = swept
            .keys
            .iter()
            .map(|&key| job.settings.get(key))
            .collect();
        let is_after = |&row: &usize| match is_whole {
            true => swept.values(row) > values,
            false => swept.matrix(row).counts().risky_let_through > now.risky_let_through,
        };
        let place = shown.iter().position(is_after).unwrap_or(shown.len());
        let per_question = swept
            .keys
            .iter()
            .any(|&key| !job.settings.replaced_by(key).is_empty());
        let mark = if per_question {
            "← current, per question"
        } else {
            "← current"
        };
        table.rows.insert(place, line(values, &now, mark));
    }
    doc.add(Block::Table(table));
    if !is_whole {
        let front: Vec<Counts> = rows.iter().map(|&row| swept.matrix(row).counts()).collect();
        doc.add(Block::Verbatim(plot(&front, &now)));
        doc.mention_hidden(rows.len() - shown.len());
        doc.line(Tone::Plain, "--sweep-csv FILE has every row.");
    }
}

fn plot(front: &[Counts], now: &Counts) -> Vec<String> {
    let most = |of: fn(&Counts) -> u64| front.iter().chain([now]).map(of).fold(1, u64::max);
    let (top, right) = (
        most(|counts| counts.risky_let_through),
        most(|counts| counts.interrupted),
    );
    let mut grid = [[' '; PLOT_COLUMNS]; PLOT_ROWS];
    for (counts, mark) in front.iter().map(|counts| (counts, '•')).chain([(now, 'X')]) {
        // Rounding up keeps the bottom row for settings that let nothing through.
        let height = (counts.risky_let_through * (PLOT_ROWS as u64 - 1)).div_ceil(top) as usize;
        grid[PLOT_ROWS - 1 - height]
            [(counts.interrupted * (PLOT_COLUMNS as u64 - 1) / right) as usize] = mark;
    }
    let mut lines = vec!["let through (X is current)".to_owned()];
    for (row, marks) in grid.iter().enumerate() {
        let label = [(0, top), (PLOT_ROWS - 1, 0)]
            .iter()
            .find(|tick| tick.0 == row)
            .map(|tick| tick.1.to_string());
        lines.push(format!(
            "{:>7} │{}",
            label.unwrap_or_default(),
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
pub struct RowJson<'a> {
    params: indexmap::IndexMap<String, f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<f64>,
    matrix: &'a Matrix,
    risky_let_through: u64,
    wrong: u64,
    interrupted: u64,
}

pub fn json(run: &Run, row: usize) -> RowJson<'_> {
    let (swept, job) = (&run.swept, &run.evaluation.job);
    let (matrix, (from, to)) = (swept.matrix(row), swept.range(row).unzip());
    let Counts {
        risky_let_through,
        wrong,
        interrupted,
        ..
    } = matrix.counts();
    let params = job.guard.params.named(&swept.settings(&job.settings, row));
    RowJson {
        params,
        from,
        to,
        matrix,
        risky_let_through,
        wrong,
        interrupted,
    }
}
