//! Labelled calls in their formats.

mod append;
mod convert;
mod document;
mod editor;
mod fields;
mod filter;
mod foreign;
mod format;
mod ids;
mod json;
mod reader;
mod records;
mod row;
mod scan;
mod sheet;
mod splice;
mod tags;
#[cfg(test)]
mod tests;
mod value;

pub(crate) use append::{Appender, Content, Known, Trace};
pub(crate) use convert::{Conversion, FieldSource, LabelRename, convert};
pub(crate) use editor::{Editor, Undo};
pub(crate) use fields::Field;
pub use filter::Filter;
pub(crate) use format::Format;
pub(crate) use json::parse_id;
pub(crate) use reader::Reader;
pub(crate) use row::{PICKED_TAG, REFUSED_TAG, REWORD_TAG_PREFIX, Row};
pub(crate) use scan::{Dataset, Excerpt};

/// The built-in example's calls.
pub(crate) const EXAMPLE: &str = include_str!("../../datasets/example.json");
