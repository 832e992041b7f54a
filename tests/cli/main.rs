//! The real binary, in scratch folders, against a real server on loopback.

mod asking;
mod bad_input;
mod diff;
mod files_as_saved;
mod formats_v1;
mod gate;
mod guard_file;
#[cfg(unix)]
mod hook;
#[cfg(unix)]
mod hook_install;
mod import;
mod recording;
mod reports;
mod run;
mod soak;
mod support;
mod tune;
#[cfg(unix)]
mod verify;
