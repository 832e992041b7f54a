//! The parts that several commands' reports share.

pub mod answers;
pub mod calls;
pub mod changes;
pub mod checks;
pub mod context;
pub mod missing;
pub mod program;
pub mod questions;
pub mod scores;
pub mod slices;
pub mod sweep;
pub mod test_cases;
pub mod undecided;
