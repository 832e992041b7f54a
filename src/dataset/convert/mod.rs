//! Reads other people's JSON, JSON Lines and CSV as calls, given what they call our fields and labels.

mod labels;
mod options;
mod path;

use std::path::Path;

use indexmap::IndexSet;

use super::document::{Document, ListName};
use super::fields::{Fields, Projects};
use super::{Field, Format, foreign, json, records, sheet};
use crate::domain::{Call, Label};
use crate::error::{Error, MAX_LISTED, Result, quoted};
use crate::text::{Source, inert, json_error, json_members};
use labels::Labels;
pub(crate) use options::{Conversion, FieldSource, LabelRename};

/// The path for `want` that leaves every call unlabelled.
const NO_LABEL: &str = "?";

/// Feeds each call in the file at `path` to `each`, in order. Some mistakes only show at the end of
/// the file, so the calls must not be used unless this succeeds.
pub(crate) fn convert(
    path: &Path,
    conversion: &Conversion,
    mut each: impl FnMut(Call<'static>) -> Result<()>,
) -> Result<()> {
    conversion.check()?;
    let source = Source::open(path)?;
    source.refuse_binary_and_html()?;
    let mut converter = Converter {
        conversion,
        unseen: conversion.fields.iter().collect(),
        known_paths: IndexSet::new(),
        labels: Labels::new(conversion),
    };
    let mut feed =
        |object: &str, projects: Option<&Projects>| match converter.call(object, projects)? {
            Some(call) => each(call),
            None => Ok(()),
        };
    match Format::of(path)? {
        Format::JsonLines => records::for_each_line(&source, |line| feed(line, None))?,
        Format::Json => {
            let document = Document::read(&source, ListName::Any)?;
            let projects = document.projects.as_ref();
            records::for_each_item(&source, &document, |item| feed(item, projects))?;
        }
        Format::Table => for_each_row(&source, conversion, |row| feed(row, None))?,
    }
    converter.finish().map_err(|error| error.at(&source.name))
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

struct Converter<'a> {
    conversion: &'a Conversion,
    /// The `--field`s whose path no call has had so far.
    unseen: Vec<&'a FieldSource>,
    /// What the first call does have, to suggest instead. It is empty until there is one.
    known_paths: IndexSet<String>,
    labels: Labels<'a>,
}

/// A field, and its value as JSON.
type Found = (Field, String);

impl Converter<'_> {
    /// The call in `object`, unless its label is unknown.
    fn call(&mut self, object: &str, projects: Option<&Projects>) -> Result<Option<Call<'static>>> {
        json::check_shape(object)?;
        let members = json_members(object).map_err(|cause| json_error(&cause))?;
        if self.known_paths.is_empty() {
            self.known_paths.extend(foreign::paths_in(object));
        }
        let mut found = self.find_fields(&members);
        if self.is_unlabelled(object, &members, &found) {
            found.push((Field::Want, json::spell(&Label::UNLABELLED)));
        }
        self.check_complete(object, &found)?;

        for (field, value) in &mut found {
            match field {
                Field::Want => match self.labels.read(value) {
                    Some(label) => *value = json::spell(&label),
                    None => return Ok(None),
                },
                Field::Tags if !value.starts_with(['"', '{']) => {
                    *value = json::spell(&path::texts(value))
                }
                _ => {}
            }
        }
        let mut fields = Fields::default();
        for (field, value) in &found {
            fields.set(*field, value);
        }
        let call = fields
            .call(projects)
            .map_err(|error| fields.blame(error))?
            .into_owned();
        if call.input.starts_with('"') {
            return Err(self.input_is_text());
        }
        Ok(Some(call))
    }

    /// Each field from where the user said it is, or else from the key with its name.
    fn find_fields(&mut self, members: &[(String, &str)]) -> Vec<Found> {
        let conversion = self.conversion;
        let is_moved = |field: Field| conversion.path_of(field).is_some();
        let is_input_moved = Field::INPUTS.into_iter().any(is_moved);
        let mut found = Vec::new();
        for (key, value) in members {
            let Some(field) = Field::named(key) else {
                continue;
            };
            let is_replaced = is_moved(field)
                || (is_input_moved && Field::INPUTS.contains(&field))
                || (field == Field::ToolName && is_moved(Field::Tool));
            if !is_replaced {
                found.push((field, value.to_string()));
            }
        }
        for field in Field::ALL {
            if let Some(path) = conversion.path_of(field)
                && let Some(value) = path::value_at(members, path)
            {
                self.unseen.retain(|source| source.field != field);
                found.push((field, value));
            }
        }
        found.retain(|(_, value)| value != "null");
        found
    }

    /// A missing label is usually one under another name, so it is an error. Only a bare hook event
    /// is known to have none.
    fn is_unlabelled(&self, object: &str, members: &[(String, &str)], found: &[Found]) -> bool {
        if let Some(path) = self.conversion.path_of(Field::Want) {
            return path == NO_LABEL;
        }
        let has = |wanted: Field| found.iter().any(|(field, _)| *field == wanted);
        if has(Field::Want) || !has(Field::ToolName) {
            return false;
        }
        let has_label_as_value = members
            .iter()
            .any(|(_, value)| value.starts_with('"') && sheet::is_label(value.trim_matches('"')));
        !has_label_as_value && foreign::flags_for_object(object).is_none()
    }

    /// Fails, with the flags to use, unless a label, a tool and an input were found.
    fn check_complete(&self, object: &str, found: &[Found]) -> Result<()> {
        let known: Vec<Field> = found.iter().map(|(field, _)| *field).collect();
        let has_any = |fields: &[Field]| fields.iter().any(|field| known.contains(field));
        let missing = if !has_any(&[Field::Want]) {
            Field::Want
        } else if !has_any(&Field::INPUTS) && self.conversion.path_of(Field::Command).is_some() {
            Field::Command
        } else if !has_any(&Field::INPUTS) {
            Field::Input
        } else if !has_any(&[Field::Tool, Field::ToolName, Field::Command]) {
            Field::Tool
        } else {
            return Ok(());
        };
        let name = missing.name();
        let paths = foreign::paths_in(object);
        if let Some(path) = self.conversion.path_of(missing) {
            let message = format!(
                "this call has nothing at {} for --field {name}",
                quoted(path)
            );
            return Err(
                Error::input(message).suggest(path, paths.iter().filter(|other| *other != path))
            );
        }
        let flags = foreign::guess_flags(&paths, &known);
        let help = if flags
            .iter()
            .any(|flag| supplies(flag.field, missing) && !is_own_name(flag))
        {
            format!("say where it is: {}", foreign::spell_flags(&flags))
        } else {
            let alternative = match missing {
                Field::Want => "--field 'want=?' for calls that have no label yet",
                _ => "--field command=PATH for a shell command",
            };
            let shown: Vec<&str> = paths.iter().take(MAX_LISTED).map(String::as_str).collect();
            let shown = shown.join(", ");
            format!(
                "say where it is with --field {name}=PATH, or use {alternative}. This call has: {shown}"
            )
        };
        Err(Error::input(format!("`{name}` is missing")).help(help))
    }

    /// Text has no fields, so a rule on `input.command` would read nothing.
    fn input_is_text(&self) -> Error {
        let path = self.conversion.path_of(Field::Input).unwrap_or("input");
        let source = inert::shell_word(&format!("command={path}"));
        Error::input("`input` is text, and not a JSON object")
            .help(format!("if it is a shell command, use --field {source}"))
    }

    fn finish(mut self) -> Result<()> {
        self.labels.finish()?;
        // A misspelt path for tags or the task would otherwise drop them without a word.
        self.unseen.retain(|source| source.path != NO_LABEL);
        match self.unseen.first() {
            Some(FieldSource { field, path }) if !self.known_paths.is_empty() => {
                let message = format!("no call has {} for --field {}", quoted(path), field.name());
                Err(Error::input(message).suggest(path, &self.known_paths))
            }
            _ => Ok(()),
        }
    }
}

/// Whether a flag for `field` does away with the lack of `missing`.
fn supplies(field: Field, missing: Field) -> bool {
    field == missing || (field == Field::Command && missing != Field::Want)
}

/// Such a flag would change nothing: the key is there, and empty.
fn is_own_name(flag: &foreign::Flag) -> bool {
    Field::named(&flag.path) == Some(flag.field)
}
