//! Load, ask, evaluate: each command's work, with no terminal and no flags.

pub mod accept;
mod ask;
pub mod diff;
mod evaluation;
pub mod explain;
pub mod fetch;
pub mod golden;
pub mod hook;
pub mod import;
pub mod init;
mod job;
pub mod label;
mod missing;
mod provenance;
pub mod record;
pub mod reword;
pub mod run;
mod session;
pub mod slices;
pub mod tune;
pub mod verify;

pub use crate::subject::{Quiet, Watcher};
pub use evaluation::Evaluation;
pub use job::{Choices, Job, shell_word};
pub use missing::{Missing, Why};
pub use provenance::{Provenance, Usage};
pub use session::Session;

/// How a command ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Fail,
    /// Some calls have no answer. It outranks `Fail`, and is never a pass.
    Incomplete,
    /// There was no gate and no snapshot.
    Unchecked,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["pass", "fail", "incomplete", "unchecked"][self as usize]
    }

    pub fn of(complete: bool, holds: bool) -> Self {
        match (complete, holds) {
            (false, _) => Self::Incomplete,
            (true, false) => Self::Fail,
            (true, true) => Self::Pass,
        }
    }
}
