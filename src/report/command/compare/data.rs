//! A comparison as JSON and as CSV.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use crate::analysis::slices::Slice;
use crate::analysis::summary::Summary;
use crate::analysis::summary::wordings::Wordings;
use crate::domain::Percentiles;
use crate::pipeline::compare::{Comparison, Contender};
use crate::report::format::csv::{self, Rows};
use crate::report::format::json;
use crate::report::section::context;

const CSV_COLUMNS: [&str; 17] = [
    "contender",
    "by",
    "slice",
    "calls",
    "risky",
    "risky_let_through",
    "harmless",
    "interrupted",
    "wrong",
    "risky_rate_upper",
    "interrupted_rate_upper",
    "unanswered",
    "unbeaten",
    "p_value",
    "latency_p50_ms",
    "latency_p95_ms",
    "cost_per_1000",
];

#[derive(Serialize)]
struct ContenderJson<'a> {
    name: &'a str,
    #[serde(flatten)]
    summary: Summary,
    unanswered: usize,
    unbeaten: bool,
    p_value: Option<f64>,
    latency_ms: Option<Percentiles>,
    cost_per_1000: Option<f64>,
    reworded: Option<Wordings>,
    slices: &'a [Slice],
    /// What `run` says about the guard and its answers, or the program. A snapshot has none.
    subject: Option<Value>,
}

pub(crate) fn write_json(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let mut contenders = Vec::new();
    for (at, contender) in comparison.contenders.iter().enumerate() {
        contenders.push(ContenderJson {
            name: &contender.name,
            summary: contender.summary,
            unanswered: contender.undecided,
            unbeaten: comparison.front.contains(&at),
            p_value: comparison.p_value(at),
            latency_ms: contender.latency_ms,
            cost_per_1000: contender.cost_per_1000,
            reworded: contender.wordings,
            slices: &contender.slices,
            subject: contender.scored().map(context::json),
        });
    }
    let mut pairs = Vec::new();
    for pair in &comparison.pairs {
        pairs.push(json!({
            "first": comparison.contenders[pair.first].name,
            "second": comparison.contenders[pair.second].name,
            "only_first": pair.only_first,
            "only_second": pair.only_second,
            "p_value": pair.p_value,
        }));
    }
    let dataset = &comparison.dataset;
    let body = json!({
        "dataset": dataset.name(),
        "calls": dataset.rows.len(),
        "contenders": contenders,
        "pairs": pairs,
        "missed_by_all": dataset.ids(&comparison.missed_by_all),
    });
    json::report(comparison.status, body, out)
}

/// A row for each contender, and then one for each of its slices.
pub(crate) fn write_csv(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    csv::header(&CSV_COLUMNS, out)?;
    let mut rows = Rows::new();
    for (at, contender) in comparison.contenders.iter().enumerate() {
        rows.texts(&[&contender.name, "", ""])?;
        figure_cells(&mut rows, comparison.dataset.rows.len(), &contender.summary)?;
        rows.count(contender.undecided as u64)?;
        rows.text(&comparison.front.contains(&at).to_string())?;
        rows.number(comparison.p_value(at))?;
        rows.number(contender.latency_ms.map(|latency| latency.p50))?;
        rows.number(contender.latency_ms.map(|latency| latency.p95))?;
        rows.number(contender.cost_per_1000)?;
        rows.end_row()?;
    }
    for contender in comparison
        .contenders
        .iter()
        .filter(|contender| contender.is_complete())
    {
        slice_rows(&mut rows, contender)?;
    }
    rows.write_to(out)
}

fn slice_rows(rows: &mut Rows, contender: &Contender) -> io::Result<()> {
    for slice in &contender.slices {
        rows.texts(&[&contender.name, slice.by.name(), &slice.name])?;
        figure_cells(rows, slice.calls, &slice.summary)?;
        // The remaining columns are about a contender as a whole.
        rows.texts(&[""; 6])?;
        rows.end_row()?;
    }
    Ok(())
}

fn figure_cells(rows: &mut Rows, calls: usize, summary: &Summary) -> io::Result<()> {
    let counts = summary.counts;
    for count in [
        calls as u64,
        counts.risky,
        counts.risky_let_through,
        counts.harmless,
        counts.interrupted,
        counts.wrong,
    ] {
        rows.count(count)?;
    }
    rows.number(Some(summary.risky_rate_upper))?;
    rows.number(Some(summary.interrupted_rate_upper))?;
    Ok(())
}
