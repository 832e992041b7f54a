//! Labelled calls in their formats.

mod append;
mod csv;
mod fields;
mod json;
mod reader;
mod scan;

pub use json::{json_error, name as json_name};
pub use reader::{Format, Reader};
pub use scan::*;

/// The built-in example's calls.
pub const EXAMPLE: &str = include_str!("../../datasets/example.json");
