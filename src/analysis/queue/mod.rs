//! The orders in which `label` shows calls.

mod likeness;
mod review;
#[cfg(test)]
mod tests;
mod worth;

use xxhash_rust::xxh3::xxh3_64_with_seed;

pub(crate) use likeness::Likeness;
pub(crate) use review::for_review;
pub(crate) use worth::most_worth_a_label;

use crate::domain::{Decision, Label};

/// What the orders know of one call. They name calls by their position in a list of these.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Candidate {
    pub want: Label,
    /// A call that lacks an answer has no decision.
    pub got: Option<Decision>,
    /// How far one answer must move to change the decision. There is none if no answer decided.
    pub margin: Option<f64>,
    /// Whether the developer refused the call when the agent made it.
    pub refused: bool,
    pub likeness: Likeness,
}

/// A random order of all calls. Two calls keep their order when others are added or labelled, so a
/// sample can be carried on later.
pub(crate) fn at_random<'a>(ids: impl Iterator<Item = &'a str>, seed: u64) -> Vec<usize> {
    let draws = ids.map(|id| xxh3_64_with_seed(id.as_bytes(), seed));
    let mut order: Vec<(u64, usize)> = draws.zip(0..).collect();
    order.sort_unstable();
    order.into_iter().map(|(_, call)| call).collect()
}
