//! One file for each command's report.

pub mod accept;
pub mod compare;
pub mod coverage;
mod diff;
mod explain;
pub mod hook;
pub mod import;
pub mod incomplete;
pub mod init;
pub mod label;
pub mod record;
pub mod reword;
mod run;
mod tune;
mod verify;
