//! Claude Code: being its hook, installing that, verifying another, and importing what it would have seen.

mod context;
mod event;
pub mod import;
pub mod install;
mod mask;
mod prompts;
mod reason;
mod respond;
pub mod verify;

use std::time::Duration;

pub use respond::{respond, respond_to_failure};

/// What the installed hook may take before Claude Code gives up on it.
pub const TIMEOUT: Duration = Duration::from_secs(15);
