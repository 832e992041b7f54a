//! Where answers come from: a System One server, the recording, and files made elsewhere.

mod asker;
mod backlog;
mod client;
mod endpoint;
mod failure;
mod filer;
pub mod given;
mod history;
pub mod http;
mod line;
mod outage;
mod pacer;
mod recorder;
mod recording;
#[cfg(test)]
mod recording_tests;
mod single;
mod survey;
pub mod wire;

pub use asker::{AskOptions, Event, Stop, ask_all};
pub use client::Client;
pub use endpoint::{Access, Endpoint, redirecting_variables};
pub use filer::{Filer, LoggedAnswer};
pub use history::{Gap, History};
pub use line::{Answered, Line, Origin};
pub use recorder::Recorder;
pub use recording::{Found, Recording, Stored};
pub use single::ask_one;
pub use wire::{Request, StateDigest, state_digest};

pub const WITY: &str = "wity";
/// The name that made-up answers are filed under. No server is ever asked for it.
pub const EXAMPLE_MODEL: &str = "example";

/// The built-in example's recording. Its answers are made up.
pub const EXAMPLE: &str = include_str!("../../datasets/example.answers.jsonl");
