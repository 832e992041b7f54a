//! The accepted outcomes of a dataset, and how a run differs from them.

mod comparison;
mod difference;
mod file;

pub(crate) use comparison::{Change, Comparison, Differences, standing_of};
pub(crate) use difference::{ChangeKind, Difference, Standing};
pub(crate) use file::{Entry, PREVIEW_CHARS, Snapshot, render, short_digest};
