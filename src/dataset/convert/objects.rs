//! Reads a set's calls as JSON objects, whatever its format.

use std::path::Path;

use super::options::Conversion;
use crate::dataset::document::{Document, ListName};
use crate::dataset::fields::Projects;
use crate::dataset::{Field, Format, foreign, json, records, sheet};
use crate::error::{Error, Result};
use crate::text::{Source, json_error, json_members};

pub(super) fn for_each_object(
    path: &Path,
    conversion: &Conversion,
    mut each: impl FnMut(&str, Option<&Projects>) -> Result<()>,
) -> Result<()> {
    let source = Source::open(path)?;
    source.refuse_binary_and_html()?;
    match Format::of(path)? {
        Format::JsonLines => records::for_each_line(&source, |line| each(line, None)),
        Format::Json => {
            let document = Document::read(&source, ListName::Any)?;
            let projects = document.projects.as_ref();
            records::for_each_item(&source, &document, |item| each(item, projects))
        }
        Format::Table => for_each_row(&source, conversion, |row| each(row, None)),
    }
}

pub(super) fn members_of(object: &str) -> Result<Vec<(String, &str)>> {
    json::check_shape(object)?;
    json_members(object).map_err(|cause| json_error(&cause))
}

/// Feeds each row to `each` as a JSON object of texts, so that one converter serves all formats.
fn for_each_row(
    source: &Source,
    conversion: &Conversion,
    mut each: impl FnMut(&str) -> Result<()>,
) -> Result<()> {
    let paths: Vec<&str> = conversion
        .fields
        .iter()
        .map(|source| &*source.path)
        .collect();
    let Some(table) = foreign::find_table(source, &paths)? else {
        return Err(Error::input("the table has no header row")
            .at(&source.name)
            .help("separate columns with commas, semicolons or tabs"));
    };
    // This fails if two columns have a name that is asked for.
    for name in paths.into_iter().chain(Field::ALL.map(Field::name)) {
        table.column(name)?;
    }
    let protected = table.column(sheet::PROTECTED)?;
    table.for_each_row(|span, row| {
        let mut object = serde_json::Map::new();
        for (column, name) in table.header.iter().enumerate() {
            let cell = sheet::unprotected_cell(row, column, name, protected);
            object.insert(name.clone(), cell.into());
        }
        records::placed(each(&json::spell(&object)), || source.place(span.start))
    })
}
