//! JSON as it was written, read by serde_json, and the words for its mistakes.

use std::fmt;

use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;

use super::Lossy;
use super::table::plain_name;
use crate::error::{Error, Result, json_cause};

/// The keys of the object `json`, each with its value as a slice of `json`. A key may repeat.
pub(crate) fn json_members(json: &str) -> serde_json::Result<Vec<(String, &str)>> {
    let mut parser = serde_json::Deserializer::from_str(json);
    let members = parser.deserialize_map(Members)?;
    parser.end()?;
    Ok(members)
}

/// The value of the key `name`, in any letter case.
pub(crate) fn json_member<'a>(
    members: &[(String, &'a str)],
    name: &str,
) -> Result<Option<&'a str>> {
    let mut found = members.iter().filter(|(key, _)| plain_name(key) == name);
    let first = found.next();
    if found.next().is_some() {
        return Err(Error::input(format!("`{name}` is given twice")).help("delete one"));
    }
    Ok(first.map(|(_, value)| *value))
}

struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(String, &'a str)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((Lossy(key), value)) = object.next_entry::<Lossy, &RawValue>()? {
            members.push((key, value.get()));
        }
        Ok(members)
    }
}

/// Where `part`, which must be a slice of `whole`, starts in it.
pub(crate) fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// The error for a mistake in JSON. The caller adds the file and the line.
pub(crate) fn json_error(cause: &serde_json::Error) -> Error {
    let complaint = json_cause(cause);
    let column = cause.column();
    match cause.classify() {
        Category::Eof => Error::input("the JSON ends too early")
            .help("the file may have been cut short, or a call may span lines"),
        Category::Data => Error::input(format!("{complaint}, at column {column}")),
        // serde_json tells this mistake from the others only in words.
        _ if complaint == "trailing characters" => Error::input(format!(
            "not valid JSON at column {column}: more follows the value"
        ))
        .help("several objects need a .jsonl file with one on each line, ending in LF or CRLF"),
        _ => Error::input(format!("not valid JSON at column {column}: {complaint}")),
    }
}
