//! One file for each command's report.

pub(crate) mod accept;
pub(crate) mod compare;
pub(crate) mod coverage;
mod diff;
mod explain;
pub(crate) mod hook;
pub(crate) mod import;
pub(crate) mod incomplete;
pub(crate) mod init;
pub(crate) mod label;
pub(crate) mod record;
pub(crate) mod reword;
mod run;
mod tune;
mod verify;
