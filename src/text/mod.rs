//! Plumbing: reading and replacing files, JSON spelling, inert text and masking.

mod encoding;
mod in_order;
pub mod inert;
mod io_error;
mod json;
mod json_lines;
mod line_errors;
mod lines;
mod lossy;
mod python_json;
mod replace;
pub mod secrets;
#[cfg(test)]
mod seeded;
mod source;
mod strings;
mod table;
mod update;

pub use encoding::utf8;
pub use in_order::map_in_order;
pub use io_error::io_error;
pub use json::{json_error, json_members, offset_in};
pub use json_lines::{Members, RawLine, read_object};
pub use line_errors::{LineErrors, Tally};
pub use lines::{Line, Lines};
pub use lossy::Lossy;
pub use python_json::{PythonPrinter, write_python_json};
pub use replace::{Access, Replacement, create, is_same, replace_private};
#[cfg(test)]
pub use seeded::seeded;
pub use source::{CHUNK_BYTES, MAX_LINE_BYTES, Source, Span, workbook_error};
pub use strings::Strings;
pub use table::{Row, Table, plain_name};
pub use update::{Update, Version, update};

/// How the lines start that git leaves around a merge conflict.
pub const CONFLICT_MARKERS: [&str; 3] = ["<<<<<<<", "=======", ">>>>>>>"];
