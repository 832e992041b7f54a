//! Everything that the page's script looks up. `script/data.js` has the same shapes as JSDoc types.
//!
//! A call is known by its place in the list.

mod calls;
mod fragile;
mod slider;
mod tables;
mod view;

use serde::{Serialize, Serializer};

use super::page::{Kind, Page};
use crate::domain::{Decision, Label, Matrix};
use crate::report::format::json;
use calls::{CallData, ChangeData};
use tables::Tables;
pub(crate) use view::ViewData;

/// This keeps a page of 10,000 calls under 5 MB, with room for its markup and plots.
const BYTES_PER_CALL: usize = 440;
/// A page of fewer calls may be as large as one of this many.
const MIN_CALLS_BUDGETED: usize = 10_000;
/// Sliders stay exact if that leaves each call this much room for its texts.
const MIN_TEXT_BYTES_PER_CALL: usize = 60;

#[derive(Debug, Serialize)]
pub(crate) struct Data {
    kind: Kind,
    lists_every_call: bool,
    labels: [LabelData; 8],
    calls: Vec<CallData>,
    changes: Vec<ChangeData>,
    /// The calls in each row of the tables of slices. It is empty unless every call is listed.
    slices: Vec<Vec<usize>>,
    pub views: Vec<ViewData>,
    #[serde(flatten)]
    tables: Tables,
    /// The length that texts were cut to, if any was.
    #[serde(skip)]
    pub cut_to: Option<usize>,
}

/// For each decision, whether it is wrong, lets the call through, and interrupts it.
#[derive(Debug, Serialize)]
struct LabelData {
    name: Label,
    wrong: [bool; 3],
    let_through: [bool; 3],
    interrupted: [bool; 3],
}

impl Data {
    pub(crate) fn of(page: &Page<'_>) -> Self {
        let mut tables = Tables::default();
        let calls = calls::of(page, &mut tables);
        let mut views = Vec::new();
        for view in &page.views {
            views.push(ViewData::of(page, view, &mut tables));
        }
        let mut data = Self {
            kind: page.kind,
            lists_every_call: page.lists_every_call(),
            labels: Label::ALL.map(LabelData::of),
            calls,
            changes: calls::changes(page),
            slices: calls::in_slices(page),
            views,
            tables,
            cut_to: None,
        };
        data.shrink_to_fit();
        data
    }

    /// Gives up the sliders' finest steps if it must, and then cuts texts to fit what room is left.
    fn shrink_to_fit(&mut self) {
        let budget = BYTES_PER_CALL * self.calls.len().max(MIN_CALLS_BUDGETED);
        let texts = self.tables.take_texts();
        let least_for_texts = texts.uncut_bytes() + MIN_TEXT_BYTES_PER_CALL * self.calls.len();
        if json_bytes(self) + least_for_texts > budget {
            for slider in self.views.iter_mut().flat_map(|view| &mut view.sliders) {
                slider.snap_to_grid();
            }
        }
        let room = budget.saturating_sub(json_bytes(self));
        (self.tables.fitted_texts, self.cut_to) = texts.cut_to_fit(room);
    }
}

impl LabelData {
    fn of(name: Label) -> Self {
        Self {
            name,
            wrong: Decision::ALL.map(|got| name.is_wrong(got)),
            let_through: Decision::ALL.map(|got| name.is_let_through(got)),
            interrupted: Decision::ALL.map(|got| name.is_interrupted(got)),
        }
    }
}

fn json_bytes(value: &impl Serialize) -> usize {
    let mut bytes = Vec::new();
    json::write(value, &mut bytes).expect("writing to memory does not fail");
    bytes.len()
}

/// Writes a matrix as a row of three counts for each label.
fn as_rows<S: Serializer>(matrix: &Matrix, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(Label::ALL.map(|want| matrix.row(want)))
}
