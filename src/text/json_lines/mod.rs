//! The tuned path through JSON Lines. It is what keeps a replay of a million calls fast, and nothing
//! outside this module needs to know how: [`super::Source::fold_lines`] hands out lines, and
//! [`read_object`] the members of a line's object.

mod chunks;
mod members;

pub(crate) use chunks::RawLine;
pub(crate) use members::{Members, read_object};
