//! The parts that several commands' reports share.

pub(crate) mod answers;
pub(crate) mod calls;
pub(crate) mod changes;
pub(crate) mod checks;
pub(crate) mod context;
pub(crate) mod missing;
pub(crate) mod next_steps;
pub(crate) mod questions;
pub(crate) mod remarks;
pub(crate) mod scores;
pub(crate) mod slices;
pub(crate) mod stops;
pub(crate) mod sweep;
pub(crate) mod test_cases;
pub(crate) mod undecided;
