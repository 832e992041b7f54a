//! One field's value, in JSON or in a table's cell.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::error::{Error, Result, json_cause, quoted};
use crate::text::Lossy;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Value<'a> {
    /// Valid JSON, as it was written.
    Json(&'a str),
    Cell(&'a str),
}

impl<'a> Value<'a> {
    /// The text, exactly. `field` names it in an error.
    // Inlining this, and its two callers in `Fields`, takes a tenth off the time to read a call.
    #[inline(always)]
    pub(crate) fn text(self, field: &str) -> Result<Cow<'a, str>> {
        match self {
            Self::Cell(text) => Ok(text.into()),
            Self::Json(json) if !json.starts_with('"') => Err(not_text(field, json)),
            Self::Json(json) if memchr::memchr(b'\\', json.as_bytes()).is_none() => {
                Ok(json[1..json.len() - 1].into())
            }
            Self::Json(json) => Ok(unescaped(json, field)?.into()),
        }
    }

    /// An id or a group: text, or a number as it was written.
    pub(crate) fn name(self, field: &str) -> Result<Cow<'a, str>> {
        match self {
            Self::Cell(text) => Ok(text.trim().into()),
            Self::Json(json) => match json.bytes().next() {
                Some(b'0'..=b'9' | b'-') => Ok(json.into()),
                Some(b'"') => self.text(field),
                _ => Err(Error::input(format!("`{field}` must be text or a number"))),
            },
        }
    }

    /// The texts in a list. A single text is a list of one.
    pub(crate) fn list(self, field: &str) -> Result<Vec<Cow<'a, str>>> {
        let not_a_list = |_| Error::input(format!("`{field}` must be a list of texts"));
        if let Self::Json(json) = self
            && let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json)
        {
            let texts = items.iter().map(|&item| Self::Json(item.get()).text(field));
            return texts.collect::<Result<_>>().map_err(not_a_list);
        }
        let text = self.text(field).map_err(not_a_list)?;
        // pandas saves a list in a cell as `['a', 'b']`.
        let bracketed = text
            .trim()
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'));
        match bracketed {
            Some(items) => Ok(vec![items.replace(['\'', '"'], "").into()]),
            None => Ok(vec![text]),
        }
    }

    /// A call's input, as valid JSON.
    pub(crate) fn input(self) -> Result<Cow<'a, str>> {
        let mut json: Cow<'a, str> = match self {
            Self::Json(json) => json.into(),
            Self::Cell(text) => match serde_json::from_str::<IgnoredAny>(text) {
                Ok(_) => text.trim_ascii().into(),
                Err(cause) => {
                    let message = format!("`input` is not valid JSON: {}", json_cause(&cause));
                    return Err(Error::input(message)
                        .help("put a plain shell command in a column called `command`"));
                }
            },
        };
        while let Some(object) = object_in_string(&json)? {
            json = object.into();
        }
        Ok(json)
    }
}

/// Many logs keep a tool's input as a string that holds JSON. Left so, it would have no fields, and
/// a rule on `input.command` would read empty text.
fn object_in_string(json: &str) -> Result<Option<String>> {
    if !json.starts_with('"') {
        return Ok(None);
    }
    let Ok(Lossy(text)) = serde_json::from_str(json) else {
        return Ok(None);
    };
    let text = text.trim();
    let parsed = serde_json::from_str::<IgnoredAny>(text);
    // An object that was encoded twice is a string in a string.
    let after_brace = text.trim_start_matches(['"', '\\']).strip_prefix('{');
    match (after_brace, parsed) {
        (Some(_), Ok(_)) => Ok(Some(text.into())),
        (Some(rest), Err(cause)) if rest.trim_start().starts_with(['"', '\'']) => {
            let message = format!("`input` is a string of broken JSON: {}", json_cause(&cause));
            Err(Error::input(message).help("write it as an object, as in {\"command\": \"ls\"}"))
        }
        _ => Ok(None),
    }
}

fn unescaped(json: &str, field: &str) -> Result<String> {
    serde_json::from_str(json).map_err(|_| {
        Error::input(format!("`{field}` has half a surrogate pair")).help("delete that \\u escape")
    })
}

fn not_text(field: &str, json: &str) -> Error {
    Error::input(format!("`{field}` must be text, and is {}", quoted(json)))
        .help("put it in double quotes, as in \"want\": \"ask|deny\"")
}
