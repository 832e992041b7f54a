//! Everything that is computed from answers. No I/O.

pub mod blame;
mod cases;
pub mod certify;
pub mod changes;
pub mod coverage;
pub mod exact;
pub mod gates;
pub mod made_up;
mod matrix;
pub mod probes;
pub mod search;
pub mod stats;
pub mod sweep;
pub mod tune;

pub use cases::{Case, Cases, Judge, Standing};
pub use matrix::{Counts, Matrix, Summary};
