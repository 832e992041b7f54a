//! Claude Code: being its hook, installing that, verifying another, and importing what it would have seen.

pub mod context;
pub mod event;
pub mod install;
pub mod prompts;
mod reason;
mod respond;

use std::time::Duration;

pub use respond::{respond, respond_to_failure};

/// What the installed hook may take before Claude Code gives up on it.
pub const TIMEOUT: Duration = Duration::from_secs(15);
