//! Plumbing: reading and replacing files, JSON spelling, inert text and masking.

mod encoding;
mod in_order;
pub(crate) mod inert;
mod io_error;
mod json;
mod json_lines;
mod line_errors;
mod lines;
mod lossy;
mod python_json;
mod replace;
mod report_marks;
pub(crate) mod secrets;
#[cfg(test)]
mod seeded;
mod source;
mod strings;
mod table;
mod update;
pub(crate) mod words;

pub(crate) use encoding::utf8;
pub(crate) use in_order::map_in_order;
pub(crate) use io_error::io_error;
pub(crate) use json::{json_error, json_member, json_members, offset_in};
pub(crate) use json_lines::{Members, RawLine, read_object};
pub(crate) use line_errors::{LineErrors, Tally};
pub(crate) use lines::{Line, Lines};
pub(crate) use lossy::Lossy;
pub(crate) use python_json::{PythonPrinter, write_python_json};
pub(crate) use replace::{Access, Replacement, create, is_same, replace_private};
pub(crate) use report_marks::{MARKDOWN_MARK, is_report_or_blank};
#[cfg(test)]
pub(crate) use seeded::seeded;
pub(crate) use source::{CHUNK_BYTES, MAX_LINE_BYTES, Source, Span, workbook_error};
pub(crate) use strings::Strings;
pub(crate) use table::{Row, Table, plain_name};
pub(crate) use update::{Update, Version, open_locked, update};

/// How the lines start that git leaves around a merge conflict.
pub(crate) const CONFLICT_MARKERS: [&str; 3] = ["<<<<<<<", "=======", ">>>>>>>"];
