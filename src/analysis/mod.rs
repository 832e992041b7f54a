//! Everything that is computed from outcomes and answers. No I/O.

pub(crate) mod certify;
pub(crate) mod compare;
pub(crate) mod coverage;
mod decimals;
pub(crate) mod decisive;
pub(crate) mod exact;
pub(crate) mod explain;
pub(crate) mod families;
pub(crate) mod gates;
pub(crate) mod made_up;
pub(crate) mod pareto;
mod plateaus;
pub(crate) mod probes;
pub(crate) mod questions;
pub(crate) mod queue;
pub(crate) mod search;
pub(crate) mod slices;
pub(crate) mod spread;
pub(crate) mod stats;
pub(crate) mod stops;
pub(crate) mod summary;
pub(crate) mod sweep;
#[cfg(test)]
mod tests;
pub(crate) mod trials;
pub(crate) mod tune;

pub(crate) use summary::Summary;
