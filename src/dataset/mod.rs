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
mod recognise;
mod records;
mod row;
mod scan;
mod sheet;
mod splice;
mod tags;
#[cfg(test)]
mod tests;
mod value;

pub use append::{Appender, Duplicates};
pub use convert::{Conversion, FieldSource, LabelRename, convert};
pub use editor::{Editor, Undo};
pub use fields::Field;
pub use filter::Filter;
pub use format::Format;
pub use json::parse_id;
pub use reader::Reader;
pub use recognise::Occupant;
pub use row::{PICKED_TAG, REFUSED_TAG, REWORD_TAG_PREFIX, Row};
pub use scan::{Dataset, Excerpt};

/// The built-in example's calls.
pub const EXAMPLE: &str = include_str!("../../datasets/example.json");
