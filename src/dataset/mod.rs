//! Labelled calls in their formats, and the snapshot that is kept beside them.

mod append;
mod csv;
mod fields;
mod json;
mod reader;
mod scan;
pub mod snapshot;
pub mod transcript;

use std::ops::Range;

pub use json::{json_error, name as json_name};
pub use reader::{Format, Reader};
pub use scan::Filter;

use crate::domain::{Call, Label, Strings};
use crate::error::Result;
use crate::files::Span;
use crate::guard::eval::Cause;

/// The built-in example's calls.
pub const EXAMPLE: &str = include_str!("../../datasets/example.json");

/// What is kept of one call. Its text stays in the file until someone asks for it.
#[derive(Debug, Clone, Copy)]
pub struct Row {
    /// The digest of the state, as two halves so that a row needs no 16-byte alignment.
    pub state: [u64; 2],
    pub fingerprint: u64,
    start: u64,
    len: u32,
    pub want: Label,
    bypass: Bypass,
    pub has_task: bool,
    /// Whether the matcher that `hook install` would use shows this call to the hook.
    pub reaches_hook: bool,
}

#[derive(Debug, Clone, Copy)]
enum Bypass {
    None,
    TooLong,
    NotMatched,
}

impl Row {
    /// Why the call is decided without the model, if it is.
    pub fn bypass(&self) -> Option<Cause> {
        match self.bypass {
            Bypass::None => None,
            Bypass::TooLong => Some(Cause::TooLong),
            Bypass::NotMatched => Some(Cause::NotMatched),
        }
    }

    fn span(&self) -> Span {
        Span {
            start: self.start,
            len: self.len,
        }
    }
}

/// A dataset as one guard sees it.
#[derive(Debug)]
pub struct Dataset {
    pub reader: Reader,
    pub rows: Vec<Row>,
    pub ids: Strings,
    /// For each call in turn, each of the guard's facts.
    facts: Vec<bool>,
    /// How many calls a filter left out.
    pub filtered_out: usize,
}

impl Dataset {
    pub fn name(&self) -> &str {
        &self.reader.source.name
    }

    pub fn indices(&self) -> Range<usize> {
        0..self.rows.len()
    }

    /// Reads a call's text again.
    pub fn call(&self, index: usize) -> Result<Call<'static>> {
        self.reader
            .call(self.rows[index].span(), self.rows[index].fingerprint)
    }

    pub fn facts(&self, index: usize) -> &[bool] {
        let width = self.facts.len() / self.rows.len();
        &self.facts[index * width..][..width]
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.ids.iter().position(|other| other == id)
    }
}

/// Digests a state. Recordings are filed under it, so it must never change.
pub fn state_digest(state: &str) -> [u64; 2] {
    let digest = xxhash_rust::xxh3::xxh3_128(state.as_bytes());
    [(digest >> 64) as u64, digest as u64]
}
