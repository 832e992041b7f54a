//! Being an agent's hook, installing that hook, and its log.

mod command;
pub(crate) mod context;
mod deadline;
mod inside;
pub(crate) mod install;
mod judge;
pub(crate) mod log;
mod prompts;
mod reason;
mod respond;
mod state;

use std::path::PathBuf;

pub(crate) use respond::{Response, respond, respond_to_failure};

use crate::agent::Agent;
use crate::model::Pin;

/// How the hook runs. Each field is the flag of the same name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct HookOptions {
    /// The guard file. Without one, the hook uses the built-in guard.
    pub guard: Option<PathBuf>,
    /// The agent that the hook serves.
    pub agent: Agent,
    /// The only address that calls may be sent to.
    pub pin: Option<Pin>,
    /// Appends each call to the log.
    pub log: bool,
    /// Appends each call to the log, and tells the agent nothing.
    pub shadow: bool,
}

impl HookOptions {
    pub(crate) fn logs(&self) -> bool {
        self.log || self.shadow
    }
}
