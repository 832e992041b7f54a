//! What the page knows of each listed call, whichever view is shown.

use std::num::NonZeroU64;

use indexmap::IndexSet;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value};

use super::tables::{Tables, shown};
use crate::domain::{Call, Decision};
use crate::report::html::LIST_CAP;
use crate::report::html::page::Page;
use crate::report::section::slices::ROWS_PER_CAP;
use crate::text::inert;

/// Id, label, tool, project, task, input, tags, group and whether it was picked. The group is 0
/// where there is none. It is a list and not an object because the names would be half the page.
#[derive(Debug, Serialize)]
pub(crate) struct CallData(
    String,
    usize,
    usize,
    usize,
    usize,
    usize,
    Vec<usize>,
    usize,
    u8,
);

/// A call, the kind of its change, and its earlier decision.
#[derive(Debug, Serialize)]
pub(crate) struct ChangeData(usize, &'static str, Option<Decision>);

pub(crate) fn of(page: &Page<'_>, tables: &mut Tables) -> Vec<CallData> {
    let handed = |index: usize| {
        page.calls
            .get(index)
            .expect("the page is handed its listed calls")
    };
    // Masking is most of the work, so it is done in parallel.
    let texts: Vec<[String; 3]> = page
        .listed
        .par_iter()
        .map(|&index| {
            let call = handed(index);
            [call.project_text(), call.task_text(), &input_text(call)].map(shown)
        })
        .collect();
    let mut groups: IndexSet<Option<NonZeroU64>> = IndexSet::from([None]);
    let mut calls = Vec::new();
    for (&index, [project, task, input]) in page.listed.iter().zip(texts) {
        let call = handed(index);
        let row = &page.dataset.rows[index];
        calls.push(CallData(
            inert::visible(page.dataset.id(index), &[]).into(),
            row.want.rank(),
            tables.whole(shown(&call.tool)),
            tables.long(project),
            tables.long(task),
            tables.long(input),
            call.tags
                .iter()
                .map(|tag| tables.whole(shown(tag)))
                .collect(),
            groups.insert_full(row.group).0,
            u8::from(row.picked),
        ));
    }
    calls
}

/// The input's most telling field, and then each other field on a line of its own.
fn input_text(call: &Call<'_>) -> String {
    let telling = call.text();
    let fields: Map<String, Value> = serde_json::from_str(&call.input).unwrap_or_default();
    let is_telling = |value: &Value| value.as_str() == Some(&telling);
    if !fields.values().any(is_telling) {
        // With no telling field, the text is the whole input already.
        return telling;
    }
    let mut text = telling.clone();
    for (name, value) in &fields {
        match value {
            _ if is_telling(value) => {}
            Value::String(string) => text += &format!("\n{name}: {string}"),
            _ => text += &format!("\n{name}: {value}"),
        }
    }
    text
}

pub(crate) fn changes(page: &Page<'_>) -> Vec<ChangeData> {
    let mut changes = Vec::new();
    for change in page.changes {
        if let Some(place) = change.call.and_then(|call| page.place_of(call)) {
            let difference = change.difference;
            let kind = if change.noise {
                "noise"
            } else {
                difference.kind.name()
            };
            changes.push(ChangeData(
                place,
                kind,
                difference.before.and_then(|before| before.got),
            ));
        }
    }
    changes
}

/// The calls of each slice that has a row in its table.
pub(crate) fn in_slices(page: &Page<'_>) -> Vec<Vec<usize>> {
    let mut members = Vec::new();
    if page.lists_every_call() {
        for of_one_kind in page.slices.chunk_by(|a, b| a.by == b.by) {
            for slice in of_one_kind.iter().take(LIST_CAP * ROWS_PER_CAP) {
                members.push(slice.members.clone());
            }
        }
    }
    members
}
