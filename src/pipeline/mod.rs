//! Each command's work, with no terminal and no flags.
//!
//! Work goes through four stages: [`Inputs`] is what the user named, a [`Plan`] is the files and values
//! that follow from it, `Loaded` has read them, and [`Scored`] has an outcome for each call.

pub(crate) mod accept;
pub(crate) mod compare;
mod conditions;
pub(crate) mod coverage;
mod dataset_file;
pub(crate) mod diff;
mod discovery;
pub(crate) mod explain;
pub(crate) mod fetch;
pub(crate) mod hook;
pub(crate) mod import;
pub(crate) mod init;
mod inputs;
mod kinships;
pub(crate) mod label;
mod loaded;
mod namesakes;
mod plan;
pub(crate) mod record;
pub(crate) mod reword;
pub(crate) mod run;
mod scored;
mod status;
pub(crate) mod tune;
pub(crate) mod verify;

pub(crate) use dataset_file::DatasetFile;
pub(crate) use discovery::find_guard;
pub use inputs::{Assignment, Hooks, Inputs, ProgramInput};
pub(crate) use loaded::{Loaded, Replayed, load_answers, replay};
pub use plan::Plan;
pub(crate) use scored::Scored;
pub use status::Status;
