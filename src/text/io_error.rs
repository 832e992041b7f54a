//! The words for a file that could not be read or written.

use std::fmt::Display;
use std::io;
use std::path::Path;

use crate::error::Error;

/// The error for a failed attempt to `verb` the file at `path`.
pub(crate) fn io_error(verb: &str, path: &Path, cause: impl Cause) -> Error {
    let error = Error::io(format!("cannot {verb} it: {cause}")).at(path.display());
    match cause.into_source() {
        Some(source) => error.caused_by(source),
        None => error,
    }
}

/// Why an attempt failed: the system's error, which is kept as the source, or only words.
pub(crate) trait Cause: Display + Sized {
    fn into_source(self) -> Option<io::Error> {
        None
    }
}

impl Cause for io::Error {
    fn into_source(self) -> Option<io::Error> {
        Some(self)
    }
}

impl Cause for String {}
impl<T: Display + ?Sized> Cause for &T {}
