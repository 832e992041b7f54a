//! Everything that the page's script looks up. `script/data.js` has the same shapes as JSDoc types.
//!
//! A call is known by its place in the list.

mod calls;
mod outcomes;
mod slider;
mod view;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::links::Links;
use super::page::{Kind, Page};
use crate::dataset::Excerpt;
use crate::pipeline::Scored;
use crate::report::format::json;
use crate::report::{Cap, command_line};
use crate::text::words::clipped;
use crate::text::{inert, secrets};
use calls::{CallData, ChangeData};
use outcomes::OutcomeData;
use view::ViewData;

/// With its markup and script, a page of this much data is under 5 MB.
const MAX_BYTES: usize = 4_500_000;
/// The calls' texts are cut to the first of these lengths at which the data fits.
const TEXT_CHARS: [usize; 8] = [8000, 2000, 600, 300, 150, 80, 40, 20];

#[derive(Debug, Serialize)]
pub(super) struct Data {
    kind: Kind,
    calls: Vec<CallData>,
    changes: IndexMap<usize, ChangeData>,
    subsets: IndexMap<&'static str, Vec<usize>>,
    views: Vec<ViewData>,
    #[serde(flatten)]
    shared: Shared,
    /// The calls' projects, tasks and inputs.
    texts: Vec<String>,
    /// The length that they were cut to, if any was.
    #[serde(skip)]
    pub cut_to: Option<usize>,
}

/// What recurs is stored once, and known by its place.
#[derive(Debug, Default, Serialize)]
struct Shared {
    outcomes: IndexSet<OutcomeData>,
    /// The markup of the figures, in pieces.
    pieces: IndexSet<String>,
}

impl Data {
    pub(super) fn of(page: &Page<'_>, excerpt: &Excerpt, links: &Links, cap: Cap) -> Self {
        let mut shared = Shared::default();
        let mut views = Vec::new();
        for view in &page.views {
            views.push(ViewData::of(page, view, links, cap, &mut shared));
        }
        let mut subsets = IndexMap::new();
        for subset in &page.subsets {
            subsets.insert(subset.key, page.places(&subset.calls));
        }
        let (calls, texts) = calls::of(page, excerpt);
        let mut data = Self {
            kind: page.kind,
            calls,
            changes: calls::changes(page),
            subsets,
            views,
            shared,
            texts: Vec::new(),
            cut_to: None,
        };
        let room = MAX_BYTES.saturating_sub(json::text(&data).len());
        for chars in TEXT_CHARS {
            data.texts = texts.iter().map(|text| clipped(text, chars)).collect();
            data.cut_to = (!data.texts.iter().eq(&texts)).then_some(chars);
            if json::text(&data.texts).len() <= room {
                break;
            }
        }
        data
    }
}

/// The `run` that measures the same subject on the same calls, with these values for its parameters.
fn command(scored: &Scored, assignments: Vec<String>) -> String {
    let mut inputs = scored.plan.inputs.clone();
    inputs.set.clear();
    let mut command = command_line::command("run", &inputs);
    for assignment in assignments {
        command += &format!(" --set {}", inert::shell_word(&assignment));
    }
    shown(&command)
}

/// Users' text with credentials masked and invisible characters spelled out.
fn shown(raw: &str) -> String {
    inert::visible(&secrets::mask(raw), &['\n', '\t']).into()
}
