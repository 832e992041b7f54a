//! Follows a dotted path into JSON.

use serde_json::value::RawValue;

use crate::text::{Lossy, json_members, plain_name};

/// The value at `path` among an object's `members`, as it was written. A key that has dots in it, as
/// in a table that was flattened, counts too.
pub(crate) fn value_at(members: &[(String, &str)], path: &str) -> Option<String> {
    if let Some(value) = member(members, path) {
        return Some(value.into());
    }
    for (dot, _) in path.match_indices('.') {
        if let Some(parent) = member(members, &path[..dot]) {
            return value_inside(parent, &path[dot + 1..]);
        }
    }
    None
}

fn value_inside(json: &str, path: &str) -> Option<String> {
    match json.trim_ascii_start().bytes().next()? {
        b'{' => value_at(&json_members(json).ok()?, path),
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
            let numbered = items.iter().enumerate();
            let members: Vec<_> = numbered
                .map(|(index, item)| (index.to_string(), item.get()))
                .collect();
            value_at(&members, path)
        }
        // A table's cell can only hold JSON as text.
        b'"' => {
            let Lossy(text) = serde_json::from_str(json).ok()?;
            value_inside(&text, path)
        }
        _ => None,
    }
}

/// The member called exactly `name`, or else so in another letter case.
fn member<'a>(members: &[(String, &'a str)], name: &str) -> Option<&'a str> {
    if let Some((_, value)) = members.iter().find(|(key, _)| key == name) {
        return Some(value);
    }
    let name = plain_name(name);
    let (_, value) = members.iter().find(|(key, _)| plain_name(key) == name)?;
    Some(value)
}

/// The JSON `value`, or each item if it is a list, as text. `true` and `1` are spelled so.
pub(crate) fn texts(value: &str) -> Vec<String> {
    let text = |json: &str| serde_json::from_str(json).unwrap_or_else(|_| json.to_owned());
    match serde_json::from_str::<Vec<&RawValue>>(value) {
        Ok(items) => items.iter().map(|item| text(item.get())).collect(),
        Err(_) => vec![text(value)],
    }
}
