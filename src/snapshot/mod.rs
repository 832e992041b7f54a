//! The accepted outcomes of a dataset, and how a run differs from them.

mod difference;
mod file;

pub use difference::*;
pub use file::*;
