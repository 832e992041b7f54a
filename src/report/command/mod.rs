//! One file for each command's report.

mod accept;
mod coverage;
mod diff;
mod explain;
mod import;
mod incomplete;
mod init;
mod record;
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
