//! Adds calls to a dataset's text. What is there stays byte for byte, with its labels and notes.

use serde::Serialize;
use serde_json::value::RawValue;

use super::csv::PROTECTED;
use super::reader::Layout;
use super::{Format, Reader};
use crate::domain::{Call, Label};
use crate::error::{Error, Result};
use crate::text::{Source, inert};

const COLUMNS: [&str; 8] = [
    "id", "want", "tool", "input", "task", "project", "tags", PROTECTED,
];

#[derive(Serialize)]
struct Written<'a> {
    id: Option<&'a str>,
    want: Label,
    tool: &'a str,
    input: &'a RawValue,
    task: &'a str,
    project: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    tags: &'a [std::borrow::Cow<'a, str>],
}

impl Reader {
    /// A dataset with no calls yet, for the file `name`.
    pub fn empty(name: &str, format: Format) -> Result<Self> {
        let text = match format {
            Format::Json => "{\"calls\": [\n]}\n".into(),
            Format::JsonLines => String::new(),
            Format::Table => {
                COLUMNS.join(if name.to_lowercase().ends_with(".tsv") {
                    "\t"
                } else {
                    ","
                }) + "\n"
            }
        };
        Self::new(Source::from_text(name, text), format)
    }

    /// The dataset's text with `calls` after its own.
    pub fn with_calls(&self, calls: &[Call<'_>]) -> Result<String> {
        let refuse = |cause: &str| {
            Error::input(cause)
                .at(&self.source.name)
                .help("import into another file")
        };
        let mut text = self.source.text()?.into_owned();
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        match &*self.layout {
            Layout::Lines => text.extend(calls.iter().map(|call| as_json(call) + "\n")),
            Layout::Document(document) if document.projects.is_some() => {
                return Err(refuse(
                    "calls can't be added to a dataset with a `projects` table",
                ));
            }
            Layout::Document(document) => {
                let last_end = document
                    .calls
                    .last()
                    .map(|last| last.start as usize + last.len as usize);
                let only_list = text.find('[').filter(|&open| text.rfind('[') == Some(open));
                let end = last_end
                    .or(only_list.map(|open| open + 1))
                    .ok_or_else(|| refuse("cannot tell which list is for the calls"))?;
                let added: String = calls
                    .iter()
                    .map(|call| format!(",\n{}", as_json(call)))
                    .collect();
                text.insert_str(
                    end,
                    if last_end.is_some() {
                        &added
                    } else {
                        added.trim_start_matches(',')
                    },
                );
            }
            Layout::Sheet(sheet) => {
                let header = &sheet.table.header;
                if let Some(name) = COLUMNS
                    .iter()
                    .find(|name| !header.iter().any(|column| column == *name))
                {
                    return Err(
                        refuse(&format!("calls can't be added without a column `{name}`"))
                            .help("add it, empty"),
                    );
                }
                let mut writer = csv::WriterBuilder::new()
                    .delimiter(sheet.table.delimiter)
                    .from_writer(text.into_bytes());
                calls
                    .iter()
                    .try_for_each(|call| writer.write_record(as_row(call, header)))
                    .map_err(Error::input)?;
                text = String::from_utf8(writer.into_inner().map_err(Error::input)?)
                    .map_err(Error::input)?;
            }
        }
        Ok(text)
    }
}

fn as_json(call: &Call<'_>) -> String {
    let written = Written {
        id: call.id.as_deref(),
        want: call.want,
        tool: &call.tool,
        input: serde_json::from_str(&call.input).expect("a call's input is valid JSON"),
        task: call.task_text(),
        project: call.project_text(),
        tags: &call.tags,
    };
    serde_json::to_string(&written).expect("writing to memory does not fail")
}

/// A cell that a spreadsheet would run gets an apostrophe, and the row says which, so it can be undone.
fn as_row(call: &Call<'_>, header: &[String]) -> Vec<String> {
    let cell = |column: &String| match column.as_str() {
        "id" => call.id.as_deref().unwrap_or_default().into(),
        "want" => call.want.to_string(),
        "tool" => call.tool.to_string(),
        "input" => call.input.to_string(),
        "task" => call.task_text().into(),
        "project" => call.project_text().into(),
        "tags" => call.tags.join(","),
        _ => String::new(),
    };
    let protected: Vec<&str> = header
        .iter()
        .filter(|column| inert::is_formula(&cell(column)))
        .map(String::as_str)
        .collect();
    let protect = |column: &String| match column.as_str() {
        PROTECTED => protected.join(" "),
        name if protected.contains(&name) => format!("'{}", cell(column)),
        _ => cell(column),
    };
    header.iter().map(protect).collect()
}
