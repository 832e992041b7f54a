//! Plumbing: reading and replacing files, JSON spelling, inert text and masking.

mod encoding;
mod in_order;
pub mod inert;
mod json_text;
mod line_errors;
mod lines;
mod lossy;
mod parallel_lines;
mod python_json;
mod replace;
mod rows;
pub mod secrets;
mod source;
mod strings;
mod table;
mod update;

pub use encoding::utf8;
pub use in_order::map_in_order;
pub use json_text::JsonText;
pub use line_errors::{LineErrors, Tally};
pub use lines::{Line, Lines};
pub use lossy::Lossy;
pub use parallel_lines::RawLine;
pub use python_json::{past_limit, print_next_value, write_python_json};
pub use replace::{Access, Replacement, create, is_same, replace, replace_private};
pub use rows::Row;
pub use source::{CHUNK_BYTES, MAX_LINE_BYTES, Source, Span, workbook_error};
pub use strings::Strings;
pub use table::Table;
pub use update::{Update, Version, update};

use std::path::Path;

use crate::error::Error;

/// How the lines start that git leaves around a merge conflict.
pub const CONFLICT_MARKERS: [&str; 3] = ["<<<<<<<", "=======", ">>>>>>>"];

/// The error for a failed attempt to `verb` the file at `path`.
pub fn io_error(verb: &str, path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::io(format!("cannot {verb} it: {cause}")).at(path.display())
}
