//! The one rule evaluator.
//!
//! Rules compile to straight-line steps. A machine runs the steps on 64 calls at
//! once, each in a lane of its own, with conditions as bit masks. Lanes stay inside this folder:
//! what it exports speaks of calls.

mod block;
mod cases;
mod cause;
mod code;
mod compile;
mod compiled;
mod effect;
mod evaluator;
mod flips;
mod judge;
mod lanes;
mod machine;
mod made_up;
mod mutants;
mod spread;
mod sweeps;
#[cfg(test)]
mod tests;
mod text_only;
mod thresholds;
mod what_if;
mod working;

pub(crate) use block::Standing;
pub(crate) use cases::Cases;
pub(crate) use cause::Cause;
pub(crate) use compile::Mutation;
pub(crate) use compiled::CompiledRules;
pub(crate) use flips::{Flips, from_ordinal, ordinal};
pub(crate) use judge::Judge;
pub(crate) use made_up::MadeUp;
pub(crate) use spread::{ASSUMED_NOISE, Spread};
pub(crate) use sweeps::{Change, Line, Stops};
pub(super) use text_only::TextRules;
pub(crate) use what_if::{Alteration, Edit};
pub(crate) use working::{Judgement, Working};
