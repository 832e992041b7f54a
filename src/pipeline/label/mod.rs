//! Chooses the calls to label, and saves their labels. No model is ever asked.

mod queue;
mod sample;
mod session;

pub(crate) use queue::{Order, Queue};
pub(crate) use sample::{CERTIFICATE, Sample};
pub(crate) use session::{Given, Session};

use super::Plan;
use crate::dataset::{Editor, PICKED_TAG};
use crate::domain::Label;
use crate::error::{Error, Result};

/// One label that was set by its call's id.
#[derive(Debug, serde::Serialize)]
pub(crate) struct LabelSet {
    pub id: String,
    pub want: Label,
    pub was: Label,
}

/// Sets one call's label. Its tags stay as they are, unless it is to be tagged as `picked`.
pub(crate) fn set_label(plan: &Plan, id: &str, want: Label, picked: bool) -> Result<LabelSet> {
    let mut editor = open_editor(plan)?;
    let mut call = editor.call(id)?;
    if picked {
        call.add_tags(PICKED_TAG);
    }
    editor.set(id, want, &call.tags)?;
    Ok(LabelSet {
        id: id.into(),
        want,
        was: call.want,
    })
}

fn open_editor(plan: &Plan) -> Result<Editor> {
    let Some(path) = plan.dataset.path() else {
        return Err(Error::usage("the built-in example can't be changed")
            .help("`guard-eval init DIR` writes its calls to a file"));
    };
    Editor::open(path)
}
