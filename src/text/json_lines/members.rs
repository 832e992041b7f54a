//! Takes a JSON object apart in one pass with jiter, in about 60% of the time that serde_json needs.

use jiter::{Jiter, JiterError, Peek};

use crate::text::{PythonPrinter, json_members};

/// Gathers the members of an object that it knows by their keys.
pub(crate) trait Members<'a>: Default {
    type Key;

    fn recognise(key: &str) -> Option<Self::Key>;

    /// Whether this member will be needed as Python prints it.
    fn is_printed(key: &Self::Key) -> bool;

    /// Takes a member's value, as it was written.
    fn add(&mut self, key: Self::Key, value: &'a str);
}

/// Checks the object `json`, and fills the empty `members` from it.
///
/// A member that is to be printed may be printed on the way, which saves parsing it again. If so,
/// its value is returned, and `printer` holds the print.
pub(crate) fn read_object<'a, M: Members<'a>>(
    json: &'a str,
    members: &mut M,
    printer: &mut PythonPrinter,
) -> serde_json::Result<Option<&'a str>> {
    if let Ok(printed) = walk(json, members, printer) {
        return Ok(printed);
    }
    // serde_json has the last word. It reads what jiter refuses and Python accepts, such as
    // half a surrogate pair, and it words a real mistake as in every other file.
    *members = M::default();
    for (key, value) in json_members(json)? {
        if let Some(key) = M::recognise(&key) {
            members.add(key, value);
        }
    }
    Ok(None)
}

/// No value is decoded here: each is only checked and passed over.
fn walk<'a, M: Members<'a>>(
    json: &'a str,
    members: &mut M,
    printer: &mut PythonPrinter,
) -> Result<Option<&'a str>, JiterError> {
    let mut parser = Jiter::new(json.as_bytes());
    let mut printed = None;
    let mut next_key = parser.next_object()?;
    while let Some(key) = next_key {
        let key = M::recognise(key);
        let kind = parser.peek()?;
        let start = parser.current_index();
        if key.as_ref().is_some_and(M::is_printed) {
            printer.print_next(json, &mut parser)?;
            printed = Some(&json[start..parser.current_index()]);
        } else if kind == Peek::String {
            parser.known_bytes()?;
        } else {
            parser.known_skip(kind)?;
        }
        if let Some(key) = key {
            members.add(key, &json[start..parser.current_index()]);
        }
        next_key = parser.next_key()?;
    }
    parser.finish()?;
    Ok(printed)
}
