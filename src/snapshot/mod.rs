//! The accepted outcomes of a dataset, and how a run differs from them.

mod comparison;
mod difference;
mod file;

pub use comparison::{Change, Comparison, Differences, standing_of};
pub use difference::{ChangeKind, Difference, Standing};
pub use file::{Entry, PREVIEW_CHARS, Snapshot, render, short_digest};
