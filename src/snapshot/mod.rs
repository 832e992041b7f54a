//! The accepted outcomes of a dataset, and how a run differs from them.

mod comparison;
mod difference;
mod file;
mod terms;

pub(crate) use comparison::{Change, Comparison, Differences};
pub(crate) use difference::{ChangeKind, Difference, Standing, short_digest};
pub(crate) use file::{Accepted, PREVIEW_CHARS, Snapshot, render};
pub(crate) use terms::{Conditions, TermChange, Terms};
