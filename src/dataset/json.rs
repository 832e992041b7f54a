//! One call as a JSON object: a line of JSON Lines, or an item of a document's list.

use std::borrow::Cow;

use super::fields::{Field, Fields, Projects, Written};
use super::value::Value;
use super::{foreign, tags};
use crate::domain::{Call, Label};
use crate::error::{Error, Result, quoted};
use crate::text::{
    MAX_LINE_BYTES, Members, PythonPrinter, json_error, json_members, offset_in, read_object,
};

/// Fails unless `json` can be a call.
pub(crate) fn check_shape(json: &str) -> Result<()> {
    if json.len() > MAX_LINE_BYTES {
        return Err(Error::input("the call is over the limit of 16 MiB"));
    }
    if !json.trim_ascii_start().starts_with('{') {
        let found = quoted(json.trim());
        return Err(Error::input(format!(
            "expected a call, which is a JSON object, and found {found}"
        ))
        .help(
            "a .jsonl file has one call on each line, and a list of calls goes in a .json file",
        ));
    }
    Ok(())
}

impl<'a> Members<'a> for Fields<'a> {
    type Key = Field;

    fn recognise(key: &str) -> Option<Field> {
        Field::named(key)
    }

    fn is_printed(field: &Field) -> bool {
        matches!(field, Field::Input | Field::ToolInput)
    }

    fn add(&mut self, field: Field, value: &'a str) {
        self.set(field, value);
    }
}

/// Shows the call in `json`, and its input as a state prints it, to `take`.
pub(crate) fn with_call<T>(
    json: &str,
    projects: Option<&Projects>,
    printer: &mut PythonPrinter,
    take: impl FnOnce(&Call<'_>, &str) -> Result<T>,
) -> Result<T> {
    check_shape(json)?;
    let mut fields = Fields::default();
    let printed = read_object(json, &mut fields, printer).map_err(|cause| json_error(&cause))?;
    // A call is large, so it is borrowed where it is and not moved out with `?`.
    let outcome = fields.call(projects);
    let call = match &outcome {
        Ok(call) => call,
        Err(error) => return Err(with_advice(fields.blame(error.clone()), json)),
    };
    let is_printed = printed.is_some_and(|value| std::ptr::eq(value, &*call.input));
    if !is_printed {
        printer
            .print(&call.input)
            .map_err(|error| fields.blame(error))?;
    }
    take(call, printer.printed())
}

/// The call in `json`.
pub(crate) fn parse_call(json: &str, projects: Option<&Projects>) -> Result<Call<'static>> {
    let own = |call: &Call<'_>, _: &str| Ok(call.clone().into_owned());
    with_call(json, projects, &mut PythonPrinter::default(), own)
}

/// If the object `json` seems to have our fields under other names, says how to convert it.
fn with_advice(error: Error, json: &str) -> Error {
    match foreign::flags_for_object(json) {
        Some(flags) => error.help(foreign::how_to_convert(&flags)),
        None => error,
    }
}

/// An id: text, or a number as it was written in the valid JSON `value`.
pub(crate) fn parse_id(value: &str) -> Result<Cow<'_, str>> {
    Value::Json(value).name("id")
}

/// The call as an object on one line.
pub(crate) fn spell_call(call: &Call<'_>) -> String {
    let mut line = String::with_capacity(call.input.len() + 512);
    for field in Field::ALL {
        let value = match field.written(call) {
            None => continue,
            Some(Written::Text(text)) => spell(&text).into(),
            Some(Written::List(texts)) => spell(&texts).into(),
            Some(Written::Json(json)) => on_one_line(json),
        };
        let separator = if line.is_empty() { "{\"" } else { ",\"" };
        line.extend([separator, field.name(), "\":", &value]);
    }
    line + "}"
}

/// Text, or a list of texts, as JSON.
pub(crate) fn spell(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("text can always be written as JSON")
}

/// JSON has no line break inside a string, so those that it has, and their indentation, mean nothing.
pub(crate) fn on_one_line(json: &str) -> Cow<'_, str> {
    if memchr::memchr2(b'\n', b'\r', json.as_bytes()).is_none() {
        return json.into();
    }
    json.split(['\n', '\r']).map(str::trim_ascii).collect()
}

/// The call `json` with another label, another set of tags, or both. All else stays as it was.
pub(crate) fn relabel(
    json: &str,
    want: Option<Label>,
    new_tags: Option<&[Cow<'_, str>]>,
) -> Result<String> {
    let mut edited = json.to_owned();
    if let Some(want) = want {
        edited = with_member(&edited, Field::Want, &spell(&want))?;
    }
    if let Some(new_tags) = new_tags {
        let mut fields = Fields::default();
        read_object(json, &mut fields, &mut PythonPrinter::default())
            .map_err(|cause| json_error(&cause))?;
        let old = fields.get(Field::Tags);
        let spelled = tags::respell(old, new_tags)?;
        let value = match old {
            Some(Value::Json(old)) if old.starts_with('"') => spell(&spelled.join(",")),
            _ => spell(&spelled),
        };
        edited = with_member(&edited, Field::Tags, &value)?;
    }
    Ok(edited)
}

/// The object `json` with `value` for `field`. A new member goes last, spaced like the one before.
fn with_member(json: &str, field: Field, value: &str) -> Result<String> {
    let members = json_members(json).map_err(|cause| json_error(&cause))?;
    let end_of = |value: &str| offset_in(json, value) + value.len();
    let mut edited = json.to_owned();
    if let Some((_, old)) = members
        .iter()
        .find(|(key, _)| Field::named(key) == Some(field))
    {
        edited.replace_range(offset_in(json, old)..end_of(old), value);
    } else if let [.., (_, second_last), (_, last)] = members[..] {
        // This is the text between two values, such as `, "want": `.
        let between = &json[end_of(second_last)..offset_in(json, last)];
        let before_key = between.split('"').next().unwrap_or(",");
        let after_key = between.rsplit('"').next().unwrap_or(":");
        let member = format!("{before_key}\"{}\"{after_key}{value}", field.name());
        edited.insert_str(end_of(last), &member);
    }
    Ok(edited)
}
