//! Plumbing: reading and replacing files, JSON spelling, inert text and masking.

mod in_order;
pub mod inert;
mod json_text;
mod line_errors;
mod lossy;
mod python_json;
mod replace;
mod rows;
pub mod secrets;
mod source;
mod strings;
mod table;

pub use in_order::map_in_order;
pub use json_text::JsonText;
pub use line_errors::{LineErrors, Tally};
pub use lossy::Lossy;
pub use python_json::{past_limit, print_next_value, write_python_json};
pub use replace::{Replacement, replace, replace_private};
pub use rows::Row;
pub use source::{CHUNK_BYTES, MAX_LINE_BYTES, RawLine, Source, Span, utf8};
pub use strings::Strings;
pub use table::Table;

use std::path::Path;

use crate::error::Error;

/// How the lines start that git leaves around a merge conflict.
pub const CONFLICT_MARKERS: [&str; 3] = ["<<<<<<<", "=======", ">>>>>>>"];

/// The error for a failed attempt to `verb` the file at `path`.
pub fn io_error(verb: &str, path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::io(format!("cannot {verb} it: {cause}")).at(path.display())
}

/// Whether two paths lead to one file, which need not exist yet.
pub fn is_same(left: &Path, right: &Path) -> bool {
    let resolve = |path: &Path| {
        let absolute = std::path::absolute(path).ok()?;
        absolute.canonicalize().ok().or_else(|| {
            Some(
                absolute
                    .parent()?
                    .canonicalize()
                    .ok()?
                    .join(absolute.file_name()?),
            )
        })
    };
    left == right || resolve(left).is_some_and(|left| Some(left) == resolve(right))
}

/// Writes `content` to `path` atomically, making the folders on the way.
pub fn create(path: &Path, content: &str) -> crate::error::Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    std::fs::create_dir_all(folder).map_err(|cause| io_error("create", folder, cause))?;
    replace(path, content)
}
