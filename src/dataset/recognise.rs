//! Tells a dataset from a report, so that no report is written over one.

use std::path::Path;

use super::Field;
use super::sheet::{has_column, has_input_column};
use crate::error::Result;
use crate::text::{Source, Table};

/// How much of a JSON file is looked at.
const HEAD_BYTES: u64 = 256 << 10;

/// Whether the file at `path` seems to hold calls, whatever its name, even with mistakes in it.
/// Only its start is read.
pub fn looks_like_dataset(path: &Path) -> bool {
    path.is_file() && holds_calls(path).unwrap_or(false)
}

fn holds_calls(path: &Path) -> Result<bool> {
    let source = Source::open(path)?;
    let mut head = source
        .bytes(0, HEAD_BYTES, &mut Vec::new())?
        .to_ascii_lowercase();
    head.retain(|byte| !byte.is_ascii_whitespace());
    let head = String::from_utf8_lossy(&head);
    if head.starts_with(['{', '[']) {
        return Ok(has_keys_of_calls(&head) && !is_json_report(&head));
    }
    let is_header = |names: &[String]| {
        let has_label = has_column(names, Field::Want) || names.iter().any(|name| name == "label");
        let has_tool = has_column(names, Field::Tool) || has_column(names, Field::ToolName);
        has_input_column(names) && (has_label || has_tool)
    };
    Ok(Table::find(&source, is_header, |_| false)?.is_some())
}

/// `head` is in lower case and has no white space.
fn has_keys_of_calls(head: &str) -> bool {
    let inputs = Field::INPUTS.map(Field::name);
    let mut keys = inputs
        .into_iter()
        .chain([Field::Want.name(), "calls", "projects"]);
    keys.any(|key| head.contains(&format!("\"{key}\":")))
}

/// Every JSON report starts with its version and its status.
fn is_json_report(head: &str) -> bool {
    let Some(rest) = head.strip_prefix("{\"version\":") else {
        return false;
    };
    rest.trim_start_matches(|character: char| character.is_ascii_digit())
        .starts_with(",\"status\":")
}
