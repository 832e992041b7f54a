//! Where answers come from: a System One server, the recording, and files made elsewhere.

mod asker;
mod backlog;
mod client;
mod endpoint;
mod failure;
mod filer;
pub(crate) mod given;
mod history;
pub(crate) mod http;
mod line;
mod outage;
mod pacer;
mod recorder;
mod recording;
#[cfg(test)]
mod recording_tests;
mod single;
mod survey;
pub(crate) mod wire;

pub use asker::AskOptions;
pub(crate) use asker::{Event, ask_all};
pub(crate) use client::Client;
pub(crate) use endpoint::{Access, Endpoint, Pin, redirecting_variables};
pub(crate) use filer::{Filer, LoggedAnswer};
pub(crate) use history::{Gap, History};
pub(crate) use line::{Answered, Line, Origin};
pub(crate) use recorder::Recorder;
pub(crate) use recording::{Found, Recording, Stored};
pub(crate) use single::ask_one;
pub(crate) use wire::{Request, StateDigest, state_digest};

pub(crate) const WITY: &str = "wity";
/// The name that made-up answers are filed under. No server is ever asked for it.
pub(crate) const EXAMPLE_MODEL: &str = "example";

/// The built-in example's recording. Its answers are made up.
pub(crate) const EXAMPLE: &str = include_str!("../../datasets/example.answers.jsonl");
