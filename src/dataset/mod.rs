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
mod sample;
mod scan;
mod sheet;
mod splice;
mod tags;
#[cfg(test)]
mod tests;
mod value;

use crate::error::Result;
use crate::text::Source;
pub(crate) use append::{Appender, Content, Known, Spelled, Trace};
pub(crate) use convert::{Conversion, FieldSource, LabelRename, convert};
pub(crate) use editor::{Editor, Undo};
pub(crate) use fields::Field;
pub use filter::Filter;
pub(crate) use format::Format;
pub(crate) use json::parse_id;
pub(crate) use reader::Reader;
pub(crate) use row::{MENTION_TAG_PREFIX, PICKED_TAG, REFUSED_TAG, REWORD_TAG_PREFIX, Row};
pub(crate) use scan::{Dataset, Excerpt};

/// The built-in example's calls.
pub(crate) const EXAMPLE: &str = include_str!("../../datasets/example.json");

/// The same calls as JSON Lines.
pub(crate) fn example_as_lines() -> Result<String> {
    let mut lines = String::new();
    let example = Reader::new(Source::from_text("example", EXAMPLE), Format::Json)?;
    example.for_each(|call| {
        lines += &json::spell_call(&call);
        lines.push('\n');
        Ok(())
    })?;
    Ok(lines)
}
