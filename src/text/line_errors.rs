//! The errors in a file's lines or rows, gathered so that they are reported together.

use super::Source;
use crate::error::{Error, MAX_LISTED, Result};

/// Errors by byte offset. Line numbers cost a pass over the file, so only listed errors get one.
#[derive(Debug, Default)]
pub(crate) struct LineErrors {
    listed: Vec<(u64, Error)>,
    unlisted: usize,
}

impl LineErrors {
    pub(crate) fn add(&mut self, offset: u64, error: Error) {
        self.add_with(offset, || error);
    }

    /// Like [`Self::add`], for an error that is slow to word.
    pub(crate) fn add_with(&mut self, offset: u64, error: impl FnOnce() -> Error) {
        if self.listed.len() < MAX_LISTED {
            self.listed.push((offset, error()));
        } else {
            self.unlisted += 1;
        }
    }

    /// Fails with all of the errors, each at its line of `source`, if there are any.
    pub(crate) fn check(mut self, source: &Source) -> Result<()> {
        self.listed.sort_by_key(|(offset, _)| *offset);
        let placed = self
            .listed
            .into_iter()
            .map(|(offset, error)| error.at(source.place(offset)));
        Error::gather(placed, self.unlisted)
    }
}

/// What was made of one batch of lines, and its errors.
#[derive(Debug, Default)]
pub(crate) struct Tally<T> {
    value: T,
    errors: LineErrors,
}

impl<T> Tally<T> {
    /// Runs `add` for the line at `offset`, and keeps its error.
    pub(crate) fn attempt(&mut self, offset: u64, add: impl FnOnce(&mut T) -> Result<()>) {
        if let Err(error) = add(&mut self.value) {
            self.errors.add(offset, error);
        }
    }

    /// Moves the batch's errors to the file's, and returns what was made.
    pub(crate) fn settle(self, errors: &mut LineErrors) -> T {
        errors.unlisted += self.errors.unlisted;
        for (offset, error) in self.errors.listed {
            errors.add(offset, error);
        }
        self.value
    }
}
