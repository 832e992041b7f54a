//! The one rule evaluator. Rules compile to a [`Program`], which a [`Machine`] runs on 64 calls at once.

mod cases;
mod compile;
mod flips;
mod machine;
mod program;
mod reasons;
mod thresholds;

pub use cases::{Case, Cases, Judge, Standing};
pub use flips::{Flips, Inexact, from_ordinal, ordinal};
pub use machine::{Block, LANES, Lanes, Machine, Verdicts, set_lanes};
pub use program::{Mutation, Program};
pub use reasons::{Cause, Judgement, Reason};
