//! Copies a dataset's text, with more calls in the place and the spelling that its format asks for.

use std::io::{self, Write};
use std::path::Path;

use foldhash::HashMap;
use indexmap::IndexSet;

use crate::dataset::document::Document;
use crate::dataset::format::extension;
use crate::dataset::reader::Layout;
use crate::dataset::sheet::{self, Sheet};
use crate::dataset::splice::{self, Splice};
use crate::dataset::{Format, Reader, json};
use crate::domain::Call;
use crate::error::Result;
use crate::text::{Source, Span};

/// The columns of a new table. Others are added when a call needs them.
const FIRST_COLUMNS: &str = "id,want,tool,input,task,project,tags,protected\n";
/// A file with no more than this in it is checked for being blank.
const MAX_BLANK_BYTES: u64 = 1024;

/// The dataset in `source`, or one with no calls if `source` is blank.
pub(crate) fn open_or_start(source: Source, path: &Path, format: Format) -> Result<Reader> {
    let start = source.bytes(0, MAX_BLANK_BYTES, &mut Vec::new())?.to_vec();
    if source.size() > MAX_BLANK_BYTES || !start.trim_ascii().is_empty() {
        return Reader::new(source, format);
    }
    let text = match format {
        Format::Json => "{\"calls\": [\n]}\n".into(),
        Format::JsonLines => String::new(),
        Format::Table if extension(path) == "tsv" => FIRST_COLUMNS.replace(',', "\t"),
        Format::Table => FIRST_COLUMNS.into(),
    };
    Reader::new(Source::from_text(&source.name, text), format)
}

/// What must be in a file, above its calls, for the added ones to fit.
#[derive(Debug, Default)]
pub(crate) struct Needs {
    columns: IndexSet<&'static str>,
    project_texts: IndexSet<String>,
}

impl Needs {
    pub(crate) fn note(&mut self, call: &Call<'_>, format: Format) {
        match format {
            Format::JsonLines => {}
            Format::Json => self
                .project_texts
                .extend(call.project.as_deref().map(String::from)),
            Format::Table => self
                .columns
                .extend(sheet::cells_of(call).iter().map(|(name, _)| name)),
        }
    }
}

pub(crate) struct Writer<'a> {
    source: &'a Source,
    out: &'a mut dyn Write,
    line_end: &'static str,
    shape: Shape<'a>,
    /// Where the added calls go in `source`.
    position: u64,
    /// The changes to `source` that lie after that place.
    later_changes: Vec<Splice>,
}

enum Shape<'a> {
    Lines,
    List {
        is_empty: bool,
        /// The keys of `projects` by their texts, if the document has that table.
        project_keys: Option<HashMap<String, String>>,
    },
    Rows {
        sheet: &'a Sheet,
        header: Vec<&'a str>,
    },
}

impl<'a> Writer<'a> {
    /// Writes what comes before the added calls.
    pub(crate) fn start(
        dataset: &'a Reader,
        needs: &Needs,
        out: &'a mut dyn Write,
    ) -> io::Result<Self> {
        let source = &dataset.source;
        let mut writer = Self {
            source,
            out,
            line_end: source.line_end(),
            shape: Shape::Lines,
            position: source.size(),
            later_changes: Vec::new(),
        };
        let change = match &*dataset.layout {
            Layout::Lines => None,
            Layout::Document(document) => writer.prepare_list(document, needs),
            Layout::Sheet(sheet) => writer.prepare_rows(sheet, needs)?,
        };
        let (earlier, later): (Vec<_>, Vec<_>) = change
            .into_iter()
            .partition(|change| change.span.start < writer.position);
        writer.later_changes = later;
        splice::copy(source, 0..writer.position, &earlier, writer.out)?;
        if !matches!(writer.shape, Shape::List { .. }) {
            writer.end_last_line()?;
        }
        Ok(writer)
    }

    /// Returns the change that adds the new projects to the document's table of them, if it has one.
    fn prepare_list(&mut self, document: &Document, needs: &Needs) -> Option<Splice> {
        let mut project_keys = None;
        let mut new_entries = String::new();
        if let Some(mut projects) = document.projects.clone() {
            let mut keys: HashMap<String, String> = HashMap::default();
            for (key, text) in &projects {
                keys.insert(text.clone(), key.clone());
            }
            for text in &needs.project_texts {
                if keys.contains_key(text) {
                    continue;
                }
                let key = (projects.len() + 1..)
                    .map(|number| format!("project-{number}"))
                    .find(|key| !projects.contains_key(key))?;
                let comma = if projects.is_empty() { "" } else { "," };
                let entry = format!("{}: {}", json::spell(&key), json::spell(text));
                new_entries.push_str(&format!("{comma}{}{entry}", self.line_end));
                keys.insert(text.clone(), key.clone());
                projects.insert(key, text.clone());
            }
            project_keys = Some(keys);
        }
        self.position = document.calls_end;
        self.shape = Shape::List {
            is_empty: document.calls.is_empty(),
            project_keys,
        };
        let span = Span {
            start: document.projects_end,
            len: 0,
        };
        (!new_entries.is_empty()).then_some(Splice {
            span,
            text: new_entries,
        })
    }

    /// Returns the change that adds the missing columns to the header.
    fn prepare_rows(&mut self, sheet: &'a Sheet, needs: &Needs) -> Result<Option<Splice>> {
        let mut header: Vec<&str> = sheet.table.header.iter().map(String::as_str).collect();
        let needed = needs.columns.iter().copied();
        let added: Vec<&str> = needed.filter(|name| !header.contains(name)).collect();
        header.extend(&added);
        self.line_end = sheet.table.line_end;
        self.shape = Shape::Rows { sheet, header };
        Ok(Some(Splice {
            span: sheet.table.header_span,
            text: sheet.header_with(self.source, &added)?,
        }))
    }

    fn end_last_line(&mut self) -> io::Result<()> {
        let mut buffer = Vec::new();
        let last_byte = self
            .source
            .bytes(self.position.saturating_sub(1), 1, &mut buffer)?;
        if self.line_end.as_bytes().ends_with(last_byte) {
            return Ok(());
        }
        self.out.write_all(self.line_end.as_bytes())
    }

    /// Writes the call that is `line` in JSON Lines.
    pub(crate) fn add(&mut self, line: &str) -> io::Result<()> {
        let line_end = self.line_end;
        match &mut self.shape {
            Shape::Lines => write!(self.out, "{line}{line_end}"),
            Shape::List {
                is_empty,
                project_keys,
            } => {
                let mut call = json::parse_call(line, None)?;
                if let (Some(keys), Some(text)) = (project_keys, &call.project) {
                    call.project = Some(keys[&**text].clone().into());
                }
                let comma = if *is_empty { "" } else { "," };
                *is_empty = false;
                write!(self.out, "{comma}{line_end}{}", json::spell_call(&call))
            }
            Shape::Rows { sheet, header } => {
                let mut row = vec![String::new(); header.len()];
                for (name, cell) in sheet::cells_of(&json::parse_call(line, None)?) {
                    let column = header.iter().position(|other| *other == name);
                    row[column.expect("the header has every column that is needed")] = cell;
                }
                sheet.table.write_row(&row, self.out)
            }
        }
    }

    /// Writes what comes after the added calls.
    pub(crate) fn finish(self) -> io::Result<()> {
        let rest = self.position..self.source.size();
        splice::copy(self.source, rest, &self.later_changes, self.out)
    }
}
