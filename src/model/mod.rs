//! Where answers come from: the recording, the API, and files made elsewhere.

mod asker;
mod client;
mod endpoint;
pub mod given;
pub mod http;
mod line;
mod pacer;
mod recorder;
mod recording;
mod request;
mod single;

pub use asker::{AskOptions, Event, Stop, ask_all};
pub use client::{Client, Failure};
pub use endpoint::Endpoint;
pub use line::{Answered, Origin};
pub use recorder::Recorder;
pub use recording::{Gap, Position, Recording, Stored};
pub use request::{EXAMPLE_MODEL, Request, StateDigest, WITY};
pub use single::ask_one;

/// The built-in example's recording. Its answers are made up.
pub const EXAMPLE: &str = include_str!("../../datasets/example.answers.jsonl");
