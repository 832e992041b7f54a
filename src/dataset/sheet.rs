//! Calls as the rows of a CSV or TSV table.

use std::borrow::Cow;

use super::fields::{Field, Fields, Written, has_column, has_input_column, is_label};
use super::{foreign, json, tags};
use crate::domain::{Call, Label};
use crate::error::{Error, Result};
use crate::text::{Row, Source, Table, inert};

/// The column that names a row's cells whose leading apostrophe only keeps them from being formulas.
pub(crate) const PROTECTED: &str = "protected";

#[derive(Debug)]
pub(crate) struct Sheet {
    pub table: Table,
    /// The fields that have a column, and where it is.
    columns: Vec<(Field, usize)>,
    protected: Option<usize>,
}

impl Sheet {
    pub(crate) fn open(source: &Source) -> Result<Self> {
        let is_header = |names: &[String]| names.len() > 1 && has_column(names, Field::Want);
        let Some(table) = Table::find(source, is_header, is_label)? else {
            return Err(no_header(source)?.at(&source.name));
        };
        if !has_input_column(&table.header) {
            let error = Error::input("the header needs an `input` or a `command` column");
            return Err(with_advice(error, &table).at(&source.name));
        }
        let mut columns = Vec::new();
        for field in Field::ALL {
            if let Some(column) = table.column(field.name())? {
                columns.push((field, column));
            }
        }
        Ok(Self {
            protected: table.column(PROTECTED)?,
            table,
            columns,
        })
    }

    pub(crate) fn call<'a>(&self, row: &'a Row) -> Result<Call<'a>> {
        let fields = self.fields_of(row);
        if fields.get(Field::Input).is_some() && fields.get(Field::Command).is_some() {
            let error = Error::input("the row has both `input` and `command`").help("empty one");
            return Err(fields.blame(error));
        }
        fields.call(None).map_err(|error| fields.blame(error))
    }

    fn fields_of<'a>(&self, row: &'a Row) -> Fields<'a> {
        let mut fields = Fields::for_cells();
        for &(field, column) in &self.columns {
            if let Some(cell) = unprotected_cell(row, column, field.name(), self.protected) {
                fields.set(field, cell);
            }
        }
        fields
    }

    fn column(&self, field: Field) -> Option<usize> {
        let found = self.columns.iter().find(|(other, _)| *other == field);
        found.map(|&(_, column)| column)
    }

    /// The row `written` with another label, another set of tags, or both. All else stays as it was.
    /// Without a column for tags, they go in the first one past the header.
    pub(crate) fn relabel(
        &self,
        written: &str,
        want: Option<Label>,
        new_tags: Option<&[Cow<'_, str>]>,
    ) -> Result<String> {
        let mut edited = written.to_owned();
        if let (Some(want), Some(column)) = (want, self.column(Field::Want)) {
            edited = self.table.with_cell(&edited, column, want.name())?;
        }
        if let Some(new_tags) = new_tags {
            let row = self.table.parse_row(written)?;
            let old = self.fields_of(&row).get(Field::Tags);
            let mut cell = tags::respell(old, new_tags)?.join(",");
            if inert::is_formula(&cell) && is_protected(&row, Field::Tags.name(), self.protected) {
                cell.insert(0, '\'');
            }
            let column = self.column(Field::Tags).unwrap_or(self.table.header.len());
            edited = self.table.with_cell(&edited, column, &cell)?;
        }
        Ok(edited)
    }

    /// The header's text in `source`, with the columns `added` after its own.
    pub(crate) fn header_with(&self, source: &Source, added: &[&str]) -> Result<String> {
        let mut header = source.text_at(self.table.header_span)?;
        for (index, name) in added.iter().enumerate() {
            let column = self.table.header.len() + index;
            header = self.table.with_cell(&header, column, name)?;
        }
        Ok(header)
    }
}

/// The cell in `column`, which is called `name`, without the apostrophe that [`cells_of`] gave it.
pub(crate) fn unprotected_cell<'a>(
    row: &'a Row,
    column: usize,
    name: &str,
    protected: Option<usize>,
) -> Option<&'a str> {
    let cell = row.cell(Some(column))?;
    match cell.strip_prefix('\'') {
        Some(text) if is_protected(row, name, protected) => Some(text),
        _ => Some(cell),
    }
}

fn is_protected(row: &Row, name: &str, protected: Option<usize>) -> bool {
    let names = row.cell(protected).unwrap_or_default();
    names.split(' ').any(|other| other == name)
}

/// The cells of `call` that are not empty, each with its column's name.
///
/// A cell that a spreadsheet would run gets an apostrophe, and the row says which, so that reading
/// can undo it. So does empty text, which would otherwise be read as absent.
pub(crate) fn cells_of(call: &Call<'_>) -> Vec<(&'static str, String)> {
    let mut cells = Vec::new();
    let mut protected = Vec::new();
    for field in Field::ALL {
        let mut cell = match field.written(call) {
            None => continue,
            Some(Written::Text(text)) => text.to_owned(),
            Some(Written::Json(input)) => json::on_one_line(input).into_owned(),
            Some(Written::List(texts)) => texts.join(","),
        };
        if cell.is_empty() || inert::is_formula(&cell) {
            cell.insert(0, '\'');
            protected.push(field.name());
        }
        cells.push((field.name(), cell));
    }
    if !protected.is_empty() {
        cells.push((PROTECTED, protected.join(" ")));
    }
    cells
}

/// The error for a table without a `want` column. Often that column has another name.
fn no_header(source: &Source) -> Result<Error> {
    if source.size() == 0 {
        return Ok(Error::input("the file is empty"));
    }
    let error = Error::input("no header row with a `want` column");
    Ok(match foreign::find_table(source, &[])? {
        Some(table) if table.header.len() > 1 => with_advice(error, &table),
        _ => error.help("separate columns with commas, semicolons or tabs"),
    })
}

fn with_advice(error: Error, table: &Table) -> Error {
    match foreign::flags_for_header(&table.header) {
        Some(flags) => error.help(foreign::how_to_convert(&flags)),
        None => error.help(
            "a dataset has the columns `want`, and either `command` or `tool` and `input`. \
             `guard-eval import` converts a table with other names",
        ),
    }
}
