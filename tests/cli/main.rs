//! The real binary, in scratch folders, against a real server on loopback.

mod approval;
mod asking;
mod bad_input;
mod compare;
mod converting;
mod coverage;
mod diff;
mod discovery;
mod explain;
#[cfg(unix)]
mod field_loop;
mod files_as_saved;
mod formats_v1;
mod gate;
mod guard_file;
#[cfg(unix)]
mod hook;
#[cfg(unix)]
mod hook_agents;
#[cfg(unix)]
mod hook_install;
#[cfg(unix)]
mod hook_log;
mod import;
#[cfg(unix)]
mod label;
mod lost_data;
mod masking;
mod models;
#[cfg(unix)]
mod program;
mod recording;
mod repeats;
mod reports;
#[cfg(unix)]
mod reword;
mod rules_first;
mod run;
#[cfg(unix)]
mod setup;
#[cfg(unix)]
mod shell_against_bash;
mod shell_rules;
mod snapshot_terms;
mod soak;
mod support;
mod tune;
mod unlabelled;
mod unused_flags;
#[cfg(unix)]
mod verify;
