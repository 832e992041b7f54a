//! How much a guard needs its model, and how steady the model's answers are.

use indexmap::IndexMap;

use crate::guard::eval::ASSUMED_NOISE;
use crate::report::doc::{Block, Doc, Table, Tone};
use crate::subject::rules::RuleOutcomes;
use crate::text::words::{counted, decimal, dollars, percent};

/// Says how many calls text rules keep from the model, if they keep any.
pub(crate) fn add_share(doc: &mut Doc, rules: &RuleOutcomes) {
    let share = rules.share();
    if share.spared == 0 || !rules.answers.rules.has_questions() {
        return;
    }
    let rate = percent(share.needs_model as u64, share.calls as u64);
    let cost = share
        .saved_cost
        .map(|cost| format!(" and about {}", dollars(cost)))
        .unwrap_or_default();
    doc.line(
        Tone::Plain,
        format!(
            "calls that need the model: {} of {} ({rate}); text rules save {}{cost}",
            share.needs_model,
            share.calls,
            counted(share.spared, "request")
        ),
    );
}

/// The shift in an answer that makes a call fragile.
pub(crate) fn expected_shift(rules: &RuleOutcomes) -> String {
    let columns = rules.guard().numeric_columns_read();
    if columns
        .into_iter()
        .all(|column| rules.spread.noise(column) == ASSUMED_NOISE)
    {
        ASSUMED_NOISE.to_string()
    } else {
        "by its spread".into()
    }
}

/// Each question's measured spread, by name.
pub(crate) fn spreads(rules: &RuleOutcomes) -> IndexMap<&str, f64> {
    let mut spreads = IndexMap::new();
    for (at, column) in rules.guard().questions.columns.iter().enumerate() {
        if let Some(spread) = rules.spread.measured(at) {
            spreads.insert(column.name.as_str(), spread);
        }
    }
    spreads
}

/// Says what repeated answers show, if there are any.
pub(crate) fn add_stability(doc: &mut Doc, rules: &RuleOutcomes) {
    let repeated = rules.spread.repeated_calls;
    if repeated == 0 {
        return;
    }
    doc.heading(format!(
        "Stability: {} with several answers, each counted by its worst",
        counted(repeated, "call")
    ));
    if rules.unstable.is_empty() {
        doc.line(Tone::Good, "No call's answers decide differently.");
    }
    let mut table = Table::new(["Question", "spread"]);
    for (name, spread) in spreads(rules) {
        table.rows.push(vec![name.into(), decimal(spread)]);
    }
    if !table.rows.is_empty() {
        doc.add(Block::Table(table));
        doc.line(
            Tone::Plain,
            "For 95% of those calls, the highest and the lowest answer are no further apart.",
        );
    }
}
