//! Everything that is computed from outcomes and answers. No I/O.

pub mod certify;
pub mod compare;
pub mod coverage;
mod decimals;
pub mod decisive;
pub mod exact;
pub mod explain;
pub mod gates;
pub mod kinship;
pub mod made_up;
pub mod pareto;
mod plateaus;
pub mod probes;
pub mod questions;
pub mod queue;
pub mod search;
pub mod slices;
pub mod spread;
pub mod stats;
pub mod summary;
pub mod sweep;
#[cfg(test)]
mod tests;
pub mod tune;

pub use summary::Summary;
