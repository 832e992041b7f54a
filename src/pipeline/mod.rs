//! Each command's work, with no terminal and no flags.
//!
//! Work goes through four stages: [`Inputs`] is what the user named, a [`Plan`] is the files and values
//! that follow from it, `Loaded` has read them, and [`Scored`] has an outcome for each call.

pub mod accept;
pub mod compare;
pub mod coverage;
mod dataset_file;
pub mod diff;
mod discovery;
pub mod explain;
pub mod fetch;
pub mod hook;
pub mod import;
pub mod init;
mod inputs;
mod kinships;
pub mod label;
mod loaded;
mod namesakes;
mod plan;
pub mod record;
pub mod reword;
pub mod run;
mod scored;
mod status;
pub mod tune;
pub mod verify;

pub use dataset_file::DatasetFile;
pub use discovery::find_guard;
pub use inputs::{Assignment, Hooks, Inputs, ProgramInput};
pub use loaded::{Loaded, Replayed, load_answers, replay};
pub use plan::Plan;
pub use scored::Scored;
pub use status::Status;
