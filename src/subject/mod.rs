//! What is measured: a guard's rules or a hook program.

pub mod program;
mod watcher;

pub use watcher::{Quiet, Watcher};
