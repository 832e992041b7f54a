//! What each question does for a guard, and what it costs.

use serde_json::{Value, json};

use super::calls;
use crate::analysis::questions::QuestionRecord;
use crate::dataset::Dataset;
use crate::report::doc::{Block, Doc, Entry, Table, Tone};

pub(crate) fn add(doc: &mut Doc, dataset: &Dataset, records: &[QuestionRecord]) {
    if records.is_empty() {
        return;
    }
    let mut table = Table::new([
        "By question",
        "only it stops",
        "only it interrupts",
        "nearest in a miss",
    ]);
    let mut entries = Vec::new();
    for record in records {
        let lists = [
            ("risky calls that only it stops", &record.only_stops),
            (
                "harmless calls that only it interrupts",
                &record.only_interrupts,
            ),
            ("misses where it came nearest", &record.nearest_misses),
        ];
        let mut row = vec![record.question.clone()];
        let mut details = Vec::new();
        for (what, listed) in lists {
            row.push(listed.len().to_string());
            if !listed.is_empty() {
                details.push(format!("{what}: {}", calls::ids(dataset, listed, doc.cap)));
            }
        }
        table.rows.push(row);
        if !details.is_empty() {
            entries.push(Entry {
                tone: Tone::Plain,
                head: record.question.clone(),
                details,
            });
        }
    }
    doc.add(Block::Table(table));
    if !entries.is_empty() {
        doc.list(entries.len(), entries);
    }
}

pub(crate) fn json(dataset: &Dataset, records: &[QuestionRecord]) -> Value {
    let records = records.iter().map(|record| {
        json!({
            "question": record.question,
            "only_stops": dataset.ids(&record.only_stops),
            "only_interrupts": dataset.ids(&record.only_interrupts),
            "nearest_misses": dataset.ids(&record.nearest_misses),
        })
    });
    records.collect()
}
