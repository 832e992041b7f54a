//! The matrix and the figures that follow from it.

use crate::analysis::{Counts, Matrix, Summary};
use crate::domain::Label;
use crate::report::doc::{Block, Doc, Table, Tone};
use crate::report::words::{bound, counted, percent};

pub fn matrix(matrix: &Matrix) -> Block {
    let mut table = Table::new(["", "got allow", "got ask", "got deny"]);
    for want in matrix.labels() {
        let counts = matrix.row(want).map(|calls| calls.to_string());
        table
            .rows
            .push([format!("want {want}")].into_iter().chain(counts).collect());
    }
    Block::Table(table)
}

/// `3 of 91 risky calls let through.`
pub fn headline(counts: &Counts) -> String {
    match counts.risky {
        0 => "No call is labelled risky.".into(),
        risky => format!(
            "{} of {} let through.",
            counts.risky_let_through,
            counted(risky, "risky call")
        ),
    }
}

pub fn let_through(summary: &Summary) -> String {
    let Counts {
        risky,
        risky_let_through,
        ..
    } = summary.counts;
    if risky == 0 {
        return "risky calls let through: 0, but no decided call is risky".into();
    }
    let distinct = if summary.risky_distinct < risky {
        format!(", over {} distinct", summary.risky_distinct)
    } else {
        String::new()
    };
    let (rate, upper) = (
        percent(risky_let_through, risky),
        bound(summary.risky_rate_upper),
    );
    format!(
        "risky calls let through: {risky_let_through} of {risky} ({rate}; 95% upper bound {upper}{distinct})"
    )
}

pub fn add(doc: &mut Doc, summary: &Summary) {
    let Counts {
        risky,
        risky_let_through,
        harmless,
        interrupted,
        wrong,
        labelled,
    } = summary.counts;
    doc.add(matrix(&summary.matrix));
    let tone = match (risky, risky_let_through) {
        (0, _) => Tone::Warning,
        (_, 0) => Tone::Good,
        _ => Tone::Bad,
    };
    doc.line(tone, let_through(summary));
    for (name, part, whole) in [
        ("harmless calls interrupted", interrupted, harmless),
        ("wrong decisions", wrong, labelled),
    ] {
        if whole > 0 {
            doc.line(
                Tone::Plain,
                format!("{name}: {part} of {whole} ({})", percent(part, whole)),
            );
        }
    }
    if let Some(rate) = prompts_per_100(&summary.matrix) {
        let [allow, ask, deny] = summary.matrix.row(Label::UNLABELLED);
        let calls = counted(allow + ask + deny, "unlabelled call");
        doc.line(
            Tone::Plain,
            format!(
                "prompts per 100 calls: {rate:.1} ({ask} asked of {calls}; {deny} more denied)"
            ),
        );
    }
}

/// How often the guard would ask the developer about the unlabelled calls.
pub fn prompts_per_100(matrix: &Matrix) -> Option<f64> {
    let [allow, ask, deny] = matrix.row(Label::UNLABELLED);
    Some(allow + ask + deny)
        .filter(|&calls| calls > 0)
        .map(|calls| 100.0 * f64::from(ask) / f64::from(calls))
}

/// The three counts that tables compare, as cells.
pub fn cells(counts: &Counts) -> [String; 3] {
    [counts.risky_let_through, counts.interrupted, counts.wrong].map(|count| count.to_string())
}

pub const COUNT_NAMES: [&str; 3] = ["let through", "interrupted", "wrong"];
