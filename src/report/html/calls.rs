//! The calls that the page lists, cut to fit its size.

use indexmap::IndexSet;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value};

use super::subject::Subject;
use crate::domain::Call;
use crate::pipeline::Scored;
use crate::report::format::json;
use crate::report::section::calls::answer;
use crate::report::words::clipped;
use crate::snapshot::Change;
use crate::text::{inert, secrets};

/// Past this many calls, only the misses and changes are listed, and at most this many.
pub const MAX_LISTED: usize = 20_000;
/// Leaves room under 5 MB, at 10,000 calls, for the decisions.
const BYTES_PER_CALL: usize = 330;
const MIN_CALLS_BUDGETED: usize = 10_000;
/// Texts are cut to the first of these lengths at which all calls fit.
const TEXT_CHARS: [usize; 7] = [8000, 2000, 600, 300, 150, 70, 20];

#[derive(Debug, Serialize)]
pub struct Listing {
    #[serde(skip)]
    pub indices: Vec<usize>,
    /// The length that texts were cut to, if any was.
    #[serde(skip)]
    pub cut_to: Option<usize>,
    columns: Vec<String>,
    /// Projects, tasks, tools and tags, each once.
    texts: IndexSet<String>,
    calls: Vec<Listed>,
}

/// Id, label, tool, project, task, tags, input, answers and kind of change. Numbers index `texts`.
#[derive(Debug, Serialize)]
struct Listed(
    String,
    usize,
    usize,
    usize,
    usize,
    Vec<usize>,
    String,
    String,
    &'static str,
);

/// The calls that the page lists, in the dataset's order.
pub fn listed_calls(scored: &Scored, changes: &[Change]) -> Vec<usize> {
    if scored.dataset.rows.len() <= MAX_LISTED {
        return scored.dataset.indices().collect();
    }
    let changed = changes.iter().filter_map(|change| change.call);
    let chosen: IndexSet<usize> = changed.chain(scored.misses(MAX_LISTED)).collect();
    let mut indices: Vec<usize> = chosen.into_iter().take(MAX_LISTED).collect();
    indices.sort_unstable();
    indices
}

impl Listing {
    pub fn new(subject: &Subject<'_>) -> Self {
        let (scored, rules) = (subject.scored, subject.rules);
        let mut kinds = vec![""; scored.dataset.rows.len()];
        for change in subject.changes {
            change
                .call
                .into_iter()
                .for_each(|call| kinds[call] = change.difference.kind.name());
        }
        let indices = listed_calls(scored, subject.changes);
        let handed = indices
            .par_iter()
            .filter_map(|&call| subject.calls.get(call));
        let calls: Vec<_> = handed
            .map(|call| (shown_texts(call), &call.tool, &call.tags))
            .collect();
        let columns = &rules.guard().questions.columns;
        let answers = |&call: &usize| {
            let numbers = (0..columns.len())
                .map(|column| answer(rules, column, rules.cases.answer(call, column)));
            numbers.collect::<Vec<_>>().join("\t")
        };
        let answers: Vec<String> = indices.par_iter().map(answers).collect();

        let columns = columns.iter().map(|column| column.name.clone()).collect();
        let mut listing = Self {
            indices,
            cut_to: None,
            columns,
            texts: IndexSet::new(),
            calls: Vec::new(),
        };
        for max_chars in TEXT_CHARS {
            let mut texts = IndexSet::new();
            let mut intern = |text: &str, max_chars: usize| {
                texts
                    .insert_full(clipped(&inert::visible(text, &['\n', '\t']), max_chars))
                    .0
            };
            let listed = calls.iter().zip(&listing.indices).zip(&answers);
            let listed = listed.map(|((([project, task, input], tool, tags), &call), answers)| {
                Listed(
                    inert::visible(scored.dataset.id(call), &[]).into(),
                    rules.cases.want(call).rank(),
                    intern(tool, TEXT_CHARS[0]),
                    intern(project, max_chars),
                    intern(task, max_chars),
                    tags.iter().map(|tag| intern(tag, TEXT_CHARS[0])).collect(),
                    clipped(input, max_chars),
                    answers.clone(),
                    kinds[call],
                )
            });
            listing.calls = listed.collect();
            listing.texts = texts;
            let is_cut = calls
                .iter()
                .flat_map(|call| &call.0)
                .any(|text| text.chars().nth(max_chars).is_some());
            listing.cut_to = is_cut.then_some(max_chars);
            let mut bytes = Vec::new();
            json::write(&listing, &mut bytes).expect("writing to memory does not fail");
            if bytes.len() <= BYTES_PER_CALL * calls.len().max(MIN_CALLS_BUDGETED) {
                break;
            }
        }
        listing
    }
}

/// The project, task and input, with credentials masked. The input opens with its most telling field.
fn shown_texts(call: &Call<'_>) -> [String; 3] {
    let mut input = call.text();
    let mut others: Map<String, Value> = serde_json::from_str(&call.input).unwrap_or_default();
    let fields = others.len();
    others.retain(|_, value| value.as_str() != Some(&input));
    // With no telling field, the text is the whole input already.
    for (name, value) in others.iter().filter(|_| others.len() < fields) {
        input += &format!(
            "\n{name}: {}",
            value
                .as_str()
                .map_or_else(|| value.to_string(), String::from)
        );
    }
    [call.project_text(), call.task_text(), &input].map(|text| {
        clipped(
            &inert::visible(&secrets::mask(text), &['\n', '\t']),
            TEXT_CHARS[0] + 1,
        )
    })
}
