//! Reads other people's JSON, JSON Lines and CSV as calls, given what they call our fields and labels.

mod labels;
mod objects;
mod options;
mod path;

use std::path::PathBuf;

use foldhash::HashSet;

use super::fields::{Fields, Projects, is_label};
use super::value::Value;
use super::{Field, foreign, json};
use crate::domain::{Call, Label};
use crate::error::{Error, MAX_LISTED, Result, quoted};
use crate::text::inert;
use labels::Labels;
use objects::{for_each_object, members_of};
pub(crate) use options::{Conversion, FieldSource, LabelRename};

/// Feeds each call in the files at `paths` to `each`, in order. Some mistakes only show at the end of
/// a file, so the calls must not be used unless this succeeds.
pub(crate) fn convert(
    paths: &[PathBuf],
    conversion: &Conversion,
    mut each: impl FnMut(Call<'static>) -> Result<()>,
) -> Result<()> {
    conversion.check()?;
    let mut converter = Converter::new(paths, conversion)?;
    for path in paths {
        for_each_object(path, conversion, |object, projects| {
            match converter.call(object, projects)? {
                Some(call) => each(call),
                None => Ok(()),
            }
        })?;
        let labels = converter.labels.finish();
        labels.map_err(|error| error.at(path.display()))?;
    }
    Ok(())
}

struct Converter<'a> {
    conversion: &'a Conversion,
    /// The label of every call, where `--field want=` gives one in place of a path.
    fixed_label: Option<Label>,
    /// The names that `--field group=` finds.
    groups: HashSet<String>,
    labels: Labels<'a>,
}

/// A field, and its value as JSON.
type Found = (Field, String);

impl<'a> Converter<'a> {
    /// Reads the files once, to learn what each `--field` finds in them.
    fn new(paths: &[PathBuf], conversion: &'a Conversion) -> Result<Self> {
        let mut groups = HashSet::default();
        let mut unseen: Vec<&FieldSource> = conversion.fields.iter().collect();
        let mut first_paths = Vec::new();
        for path in paths {
            for_each_object(path, conversion, |object, _| {
                let members = members_of(object)?;
                if first_paths.is_empty() {
                    first_paths = foreign::paths_in(object);
                }
                unseen.retain(|source| value_of(source, &members).is_none());
                let group = conversion.source_of(Field::Group);
                if let Some(group) = group.and_then(|source| value_of(source, &members)) {
                    groups.extend(Value::Json(&group).name("group").map(String::from));
                }
                Ok(())
            })?;
        }
        let mut fixed_label = None;
        for FieldSource { field, path } in unseen {
            if *field == Field::Want
                && let Ok(label) = path.parse()
            {
                fixed_label = Some(label);
            } else if !first_paths.is_empty() {
                // A misspelt path would otherwise drop its field without a word.
                let message = format!("no call has {} for --field {}", quoted(path), field.name());
                let others = first_paths.iter().filter(|other| *other != path);
                return Err(Error::input(message).suggest(path, others));
            }
        }
        Ok(Self {
            conversion,
            fixed_label,
            groups,
            labels: Labels::new(conversion),
        })
    }

    /// The call in `object`, unless its label is unknown.
    fn call(&mut self, object: &str, projects: Option<&Projects>) -> Result<Option<Call<'static>>> {
        let members = members_of(object)?;
        let mut found = self.find_fields(&members);
        if let Some(label) = self.label_in_absence(object, &members, &found) {
            found.push((Field::Want, json::spell(&label)));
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
        let mut call = fields
            .call(projects)
            .map_err(|error| fields.blame(error))?
            .into_owned();
        if call.input.starts_with('"') {
            return Err(self.input_is_text());
        }
        // Variations often name the call that they were made from, which has no such field itself.
        if call.group.is_none() {
            call.group = call.id.clone().filter(|id| self.groups.contains(&**id));
        }
        Ok(Some(call))
    }

    /// Each field from where the user said it is, or else from the key with its name.
    fn find_fields(&self, members: &[(String, &str)]) -> Vec<Found> {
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
            if let Some(source) = conversion.source_of(field)
                && let Some(value) = value_of(source, members)
            {
                found.push((field, value));
            }
        }
        found.retain(|(_, value)| value != "null");
        found
    }

    /// The label of a call that has none. A missing label is usually one under another name, so it is
    /// an error, unless the user has said where labels are or the call is a bare hook event.
    fn label_in_absence(
        &self,
        object: &str,
        members: &[(String, &str)],
        found: &[Found],
    ) -> Option<Label> {
        let has = |wanted: Field| found.iter().any(|(field, _)| *field == wanted);
        if has(Field::Want) {
            return None;
        }
        if self.conversion.path_of(Field::Want).is_some() {
            return Some(self.fixed_label.unwrap_or(Label::UNLABELLED));
        }
        let has_label_as_value = members
            .iter()
            .any(|(_, value)| value.starts_with('"') && is_label(value.trim_matches('"')));
        let is_bare_event = has(Field::ToolName)
            && !has_label_as_value
            && foreign::flags_for_object(object).is_none();
        is_bare_event.then_some(Label::UNLABELLED)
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
}

/// The value that a `--field` finds. An empty label is none.
fn value_of(source: &FieldSource, members: &[(String, &str)]) -> Option<String> {
    let value = path::value_at(members, &source.path)?;
    let is_empty = value == "null" || value.trim_matches([' ', '"']).is_empty();
    (source.field != Field::Want || !is_empty).then_some(value)
}

/// Whether a flag for `field` does away with the lack of `missing`.
fn supplies(field: Field, missing: Field) -> bool {
    field == missing || (field == Field::Command && missing != Field::Want)
}

/// Such a flag would change nothing: the key is there, and empty.
fn is_own_name(flag: &foreign::Flag) -> bool {
    Field::named(&flag.path) == Some(flag.field)
}
