//! One file for each command's report.

mod accept;
mod coverage;
mod diff;
mod explain;
pub mod hook;
pub mod import;
mod incomplete;
mod init;
pub mod label;
mod record;
pub mod reword;
mod run;
mod run_tests;
mod tune;
mod verify;

pub use accept::Acceptance;
pub use coverage::Coverage;
pub use import::imported;
pub use incomplete::Incomplete;
pub use init::initialised;
pub use record::recorded;
