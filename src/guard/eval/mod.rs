//! The one rule evaluator.
//!
//! Rules compile to a [`Program`] of straight-line steps. A machine runs the steps on 64 calls at
//! once, each in a lane of its own, with conditions as bit masks. Lanes stay inside this folder:
//! what it exports speaks of calls.

mod block;
mod cases;
mod code;
mod compile;
mod flips;
mod judge;
mod lanes;
mod machine;
mod made_up;
mod mutants;
mod program;
mod reasons;
mod runner;
mod spread;
mod sweeps;
#[cfg(test)]
mod tests;
mod text_only;
mod thresholds;
mod what_if;

pub use block::Standing;
pub use cases::Cases;
pub use flips::{Flips, from_ordinal, ordinal};
pub use judge::{Judge, Working};

pub use made_up::MadeUp;
pub use program::{Mutation, Program};
pub use reasons::{Cause, Judgement};
pub use spread::{ASSUMED_NOISE, Spread};
pub use sweeps::{Change, Course, Stops};
pub(super) use text_only::TextProgram;
pub use what_if::{Alteration, Edit};
