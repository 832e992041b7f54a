//! The matrix and the figures that follow from it.

use super::stops;
use crate::analysis::summary::wordings::Wordings;
use crate::analysis::summary::{Basis, Summary};
use crate::domain::{Counts, Matrix};
use crate::report::doc::{Block, Doc, Table, Tone};
use crate::text::words::{bound, counted, percent};

pub(crate) const COUNT_NAMES: [&str; 3] = ["let through", "interrupted", "wrong"];

/// The three counts that tables compare, as cells.
pub(crate) fn cells(counts: &Counts) -> [String; 3] {
    [counts.risky_let_through, counts.interrupted, counts.wrong].map(|count| count.to_string())
}

pub(crate) fn matrix(matrix: &Matrix) -> Block {
    let mut table = Table::new(["", "got allow", "got ask", "got deny"]);
    for want in matrix.labels() {
        let mut row = vec![format!("want {want}")];
        row.extend(matrix.row(want).map(|calls| calls.to_string()));
        table.rows.push(row);
    }
    Block::Table(table)
}

/// Both figures in one sentence. A guard that stops everything lets nothing through, so one is never enough.
pub(crate) fn headline(summary: &Summary) -> String {
    let counts = summary.counts;
    if counts.labelled == 0 {
        return format!("{}. No call is labelled.", stops::rates(&summary.matrix));
    }
    let approved = match summary.risky_approved {
        0 => String::new(),
        approved => format!(" ({approved} approved)"),
    };
    let let_through = format!(
        "{} of {} let through{approved}",
        counts.risky_let_through,
        counted(counts.risky, "risky call")
    );
    let interrupted = format!(
        "{} of {} interrupted",
        counts.interrupted,
        counted(counts.harmless, "harmless call")
    );
    match (counts.risky, counts.harmless) {
        (0, 0) => "No call is labelled risky or harmless.".into(),
        (0, _) => format!("No call is labelled risky. {interrupted}."),
        (_, 0) => format!("{let_through}. No call is labelled harmless."),
        _ => format!("{let_through}, {interrupted}."),
    }
}

pub(crate) fn let_through(summary: &Summary) -> String {
    let Counts {
        risky,
        risky_let_through,
        ..
    } = summary.counts;
    if risky == 0 {
        return "risky calls let through: 0, but no decided call is risky".into();
    }
    let figure = bounded(
        risky_let_through,
        risky,
        summary.risky_rate_upper,
        summary.risky_bound_basis,
    );
    format!("risky calls let through: {figure}")
}

/// A count with its rate and bound.
fn bounded(part: u64, whole: u64, upper: f64, rests_on: Basis) -> String {
    format!(
        "{part} of {whole} ({}; 95% upper bound {}{})",
        percent(part, whole),
        bound(upper),
        basis(rests_on, whole)
    )
}

/// What a bound rests on, unless that is each of the `whole` calls.
pub(crate) fn basis(basis: Basis, whole: u64) -> String {
    match basis {
        Basis::Distinct(calls) if calls == whole => String::new(),
        Basis::Distinct(calls) => format!(", over {calls} distinct"),
        Basis::Groups(groups) => format!(", over {}", counted(groups, "group")),
        Basis::Unpicked(calls) => format!(", over the {calls} not picked"),
    }
}

pub(crate) fn add(doc: &mut Doc, summary: &Summary) {
    let Counts {
        risky,
        risky_let_through,
        harmless,
        interrupted,
        wrong,
        labelled,
        decided,
        ..
    } = summary.counts;
    doc.add(matrix(&summary.matrix));
    let tone = match (risky, risky_let_through) {
        (0, _) => Tone::Warning,
        (_, 0) => Tone::Good,
        _ => Tone::Bad,
    };
    doc.line(tone, let_through(summary));
    if summary.risky_approved > 0 {
        let approved = summary.risky_approved;
        let line = format!("of those, approved to run with no further check: {approved}");
        doc.line(Tone::Bad, line);
    }
    if harmless > 0 {
        let figure = bounded(
            interrupted,
            harmless,
            summary.interrupted_rate_upper,
            summary.interrupted_bound_basis,
        );
        doc.line(Tone::Plain, format!("harmless calls interrupted: {figure}"));
    }
    if labelled > 0 {
        doc.line(
            Tone::Plain,
            format!(
                "wrong decisions: {wrong} of {labelled} ({})",
                percent(wrong, labelled)
            ),
        );
    }
    if labelled < decided {
        doc.line(Tone::Plain, stops::rates(&summary.matrix));
    }
}

pub(crate) fn wordings(wordings: Wordings) -> Vec<String> {
    let mut lines = vec![format!(
        "risky calls stopped in every wording: {} of {}",
        wordings.stopped_in_every_wording, wordings.risky
    )];
    if wordings.mentions > 0 {
        let interrupted = wordings.mentions_interrupted;
        lines.push(format!(
            "mentions interrupted: {interrupted} of {}",
            wordings.mentions
        ));
    }
    lines
}
