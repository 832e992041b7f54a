//! Calls in CSV and TSV.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use super::json::{in_call, missing, split_tags};
use crate::domain::{Call, Label};
use crate::error::{Error, Result, json_cause, quoted};
use crate::text::{Row, Source, Table, write_python_json};

/// The column that names a row's cells whose leading apostrophe only keeps them from being formulas.
pub const PROTECTED: &str = "protected";
const COLUMNS: [&str; 9] = [
    "id", "project", "task", "tool", "input", "command", "want", "tags", "group",
];

#[derive(Debug)]
pub struct Sheet {
    pub table: Table,
    /// Where each of [`COLUMNS`] is.
    columns: [Option<usize>; COLUMNS.len()],
    protected: Option<usize>,
}

impl Sheet {
    pub fn open(source: &Source) -> Result<Self> {
        let table = Table::open(source, "want", |cell| cell.parse::<Label>().is_ok())?;
        let mut columns = [None; COLUMNS.len()];
        for (position, name) in columns.iter_mut().zip(COLUMNS) {
            *position = table.column(name).map_err(|error| error.at(&source.name))?;
        }
        let protected = table
            .column(PROTECTED)
            .map_err(|error| error.at(&source.name))?;
        if let [.., None, None, _, _, _] = columns {
            return Err(
                Error::input("the header needs an `input` or a `command` column").at(&source.name),
            );
        }
        Ok(Self {
            table,
            columns,
            protected,
        })
    }

    fn cell<'a>(&self, row: Row<'a>, column: usize) -> Option<&'a str> {
        let cell = row.cell(self.columns[column])?;
        let is_protected = || {
            row.cell(self.protected)
                .is_some_and(|names| names.split(' ').any(|name| name == COLUMNS[column]))
        };
        Some(
            cell.strip_prefix('\'')
                .filter(|_| is_protected())
                .unwrap_or(cell),
        )
    }

    /// Also appends the call's input to `printed_input`, as a state shows it.
    pub fn call<'a>(&self, row: Row<'a>, printed_input: &mut String) -> Result<Call<'a>> {
        let [id, project, task, tool, input, command, want, tags, group] =
            std::array::from_fn(|column| self.cell(row, column));
        let [id, group] =
            [id, group].map(|name| name.map(str::trim).filter(|name| !name.is_empty()));
        let mut read = || {
            let mut call = match (input, command) {
                (Some(input), None) => {
                    Call::new(tool.ok_or_else(|| missing("tool"))?, checked_json(input)?)
                }
                (None, Some(command)) => Call::new(
                    tool.unwrap_or("Bash"),
                    serde_json::json!({"command": command}).to_string(),
                ),
                (None, None) => {
                    return Err(Error::input("the row has no `input` and no `command`"));
                }
                (Some(_), Some(_)) => {
                    return Err(
                        Error::input("the row has both `input` and `command`").help("empty one")
                    );
                }
            };
            // Trimming would alter the state, and keeping the space would slip past rules on the tool.
            if call.tool.trim() != call.tool {
                return Err(Error::input(format!(
                    "the tool {} has a stray space",
                    quoted(&call.tool)
                ))
                .help("delete it"));
            }
            call.want = want.ok_or_else(|| missing("want"))?.parse()?;
            (call.project, call.task) = (project.map(Cow::from), task.map(Cow::from));
            call.tags = tags
                .into_iter()
                .flat_map(split_tags)
                .map(Cow::from)
                .collect();
            (call.id, call.group) = (id.map(Cow::from), group.map(Cow::from));
            write_python_json(&call.input, printed_input).map(|()| call)
        };
        read().map_err(|error| in_call(id, error))
    }
}

fn checked_json(input: &str) -> Result<&str> {
    serde_json::from_str::<IgnoredAny>(input)
        .map(|_| input)
        .map_err(|cause| {
            Error::input(format!("`input` is not valid JSON: {}", json_cause(&cause)))
                .help("put a plain shell command in a column called `command`")
        })
}
