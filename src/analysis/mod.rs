//! Everything that is computed from answers. No I/O.

pub mod blame;
pub mod certify;
pub mod compare;
pub mod coverage;
pub mod exact;
pub mod gates;
pub mod made_up;
pub mod probes;
pub mod queue;
pub mod search;
pub mod slices;
pub mod stats;
mod summary;
pub mod sweep;
pub mod tune;

pub use crate::domain::{Counts, Matrix};
pub use crate::guard::eval::{Case, Cases, Judge, Standing};
pub use summary::Summary;
