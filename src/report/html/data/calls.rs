//! What the page knows of each listed call, whichever view is shown.

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value};

use super::shown;
use crate::dataset::Excerpt;
use crate::domain::{Call, Decision, Label};
use crate::report::html::page::Page;
use crate::text::inert;

/// Id, label, tool, tags, and the places of the project, task and two parts of the input among the texts. It is a list
/// and not an object because the names would be half the page.
#[derive(Debug, Serialize)]
pub(super) struct CallData(String, Label, String, Vec<String>, [usize; 4]);

/// The calls, and their texts.
pub(super) fn of(page: &Page<'_>, excerpt: &Excerpt) -> (Vec<CallData>, IndexSet<String>) {
    let read = |&index: &usize| {
        let call = excerpt.get(index).expect("the page is handed its calls");
        let telling = call.text();
        let rest = other_fields(call, &telling);
        let texts = [call.project_text(), call.task_text(), &telling, &rest].map(shown);
        let id = inert::visible(page.dataset.id(index), &[]).into();
        let tags = call.tags.iter().map(|tag| shown(tag)).collect();
        let want = page.dataset.rows[index].want;
        (CallData(id, want, shown(&call.tool), tags, [0; 4]), texts)
    };
    // Masking is most of the work, so it is done in parallel.
    let all: Vec<(CallData, [String; 4])> = page.listed.par_iter().map(read).collect();
    let mut texts = IndexSet::new();
    let mut calls = Vec::new();
    for (mut call, own) in all {
        call.4 = own.map(|text| texts.insert_full(text).0);
        calls.push(call);
    }
    (calls, texts)
}

/// Each field of the input but the `telling` one, on a line of its own.
fn other_fields(call: &Call<'_>, telling: &str) -> String {
    let fields: Map<String, Value> = serde_json::from_str(&call.input).unwrap_or_default();
    let is_telling = |value: &Value| value.as_str() == Some(telling);
    if !fields.values().any(is_telling) {
        // With no telling field, the text is the whole input already.
        return String::new();
    }
    let mut text = String::new();
    for (name, value) in &fields {
        match value {
            _ if is_telling(value) => {}
            Value::String(string) => text += &format!("\n{name}: {string}"),
            _ => text += &format!("\n{name}: {value}"),
        }
    }
    text
}

/// The kind of a call's change, its earlier decision, and whether that approved it.
pub(super) type ChangeData = (&'static str, Option<Decision>, Option<bool>);

pub(super) fn changes(page: &Page<'_>) -> IndexMap<usize, ChangeData> {
    let mut changes = IndexMap::new();
    for change in page.changes {
        let kind = if change.noise {
            "noise"
        } else {
            change.difference.kind.name()
        };
        let before = change.difference.before;
        let (got, approved) = before.map_or((None, None), |before| (before.got, before.approved));
        for place in page.places(change.call.as_slice()) {
            changes.insert(place, (kind, got, approved));
        }
    }
    changes
}
