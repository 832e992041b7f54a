//! The formats that a dataset comes in. The file's name decides.

use std::path::Path;

use crate::error::{Error, Result};
use crate::text::workbook_error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    /// One JSON document that lists the calls.
    Json,
    /// A JSON object a line.
    JsonLines,
    /// CSV or TSV.
    Table,
}

impl Format {
    pub(crate) fn of(path: &Path) -> Result<Self> {
        match extension(path).as_str() {
            "json" => Ok(Self::Json),
            "jsonl" | "ndjson" => Ok(Self::JsonLines),
            "csv" | "tsv" => Ok(Self::Table),
            "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" | "numbers" => {
                Err(workbook_error().at(path.display()))
            }
            _ => Err(Error::input("cannot tell the format from the name")
                .at(path.display())
                .help("use a name that ends in .json, .jsonl, .csv or .tsv")),
        }
    }
}

/// The path's extension, in lower case.
pub(super) fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}
