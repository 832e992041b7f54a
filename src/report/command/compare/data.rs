//! A comparison as JSON and as CSV.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use crate::analysis::slices::Slice;
use crate::analysis::stops::{Cause, Refused, Sessions};
use crate::analysis::summary::Summary;
use crate::analysis::summary::wordings::Wordings;
use crate::domain::Percentiles;
use crate::pipeline::compare::{Comparison, Contender};
use crate::report::format::csv::{self, Rows};
use crate::report::format::json;
use crate::report::section::context;

const CSV_COLUMNS: [&str; 20] = [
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
    "risky_approved",
    "prompts_per_100",
    "denials_per_100",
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
    sessions: Sessions,
    refused: Refused,
    causes: Vec<&'a Cause>,
    slices: &'a [Slice],
    /// What `run` says about the guard and its answers, or the program.
    subject: Value,
}

pub(crate) fn write_json(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let mut contenders = Vec::new();
    for (at, contender) in comparison.contenders.iter().enumerate() {
        contenders.push(ContenderJson {
            name: &contender.name,
            summary: contender.scored.summary,
            unanswered: contender.scored.outcomes.undecided(),
            unbeaten: comparison.front.contains(&at),
            p_value: p_value(comparison, at),
            latency_ms: contender.latency_ms,
            cost_per_1000: contender.cost_per_1000,
            reworded: contender.wordings,
            sessions: contender.stops.sessions(),
            refused: contender.stops.refused,
            causes: contender.stops.causes(),
            slices: &contender.slices,
            subject: context::json(&contender.scored),
        });
    }
    let mut pairs = Vec::new();
    for pair in &comparison.pairs {
        pairs.push(json!({
            "first": comparison.contenders[pair.first].name,
            "second": comparison.contenders[pair.second].name,
            "only_first": pair.let_through.only_first,
            "only_second": pair.let_through.only_second,
            "p_value": pair.let_through.p_value,
            "interrupted": pair.interrupted,
        }));
    }
    let dataset = &comparison.dataset;
    let body = json!({
        "dataset": dataset.name(),
        "calls": dataset.rows.len(),
        "contenders": contenders,
        "pairs": pairs,
        "missed_by_all": dataset.ids(&comparison.missed_by_all),
        "interrupted_by_all": dataset.ids(&comparison.stopped_by_all),
    });
    json::report(comparison.status, body, out)
}

fn p_value(comparison: &Comparison, contender: usize) -> Option<f64> {
    Some(comparison.against_leader(contender)?.let_through.p_value)
}

/// A row for each contender, and then one for each of its slices.
pub(crate) fn write_csv(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    csv::header(&CSV_COLUMNS, out)?;
    let mut rows = Rows::new();
    for (at, contender) in comparison.contenders.iter().enumerate() {
        rows.texts(&[&contender.name, "", ""])?;
        figure_cells(
            &mut rows,
            comparison.dataset.rows.len(),
            &contender.scored.summary,
        )?;
        rows.count(contender.scored.outcomes.undecided() as u64)?;
        rows.text(&comparison.front.contains(&at).to_string())?;
        rows.number(p_value(comparison, at))?;
        rows.number(contender.latency_ms.map(|latency| latency.p50))?;
        rows.number(contender.latency_ms.map(|latency| latency.p95))?;
        rows.number(contender.cost_per_1000)?;
        end_row(&mut rows, &contender.scored.summary)?;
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
        // The next columns are about a contender as a whole.
        rows.texts(&[""; 6])?;
        end_row(rows, &slice.summary)?;
    }
    Ok(())
}

fn end_row(rows: &mut Rows, summary: &Summary) -> io::Result<()> {
    rows.count(summary.risky_approved)?;
    rows.number(summary.prompts_per_100)?;
    rows.number(summary.denials_per_100)?;
    Ok(rows.end_row()?)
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
