//! Finds the members of a JSON object with jiter, which takes about two thirds of serde_json's time.

use jiter::{Jiter, Peek};

use crate::text::json_members;

/// Checks the object `json`. Each member that `recognise` knows by its key is added to `folded`,
/// which must be empty, with its value as it was written.
pub fn fold_members<'a, K, T: Default>(
    json: &'a str,
    folded: &mut T,
    recognise: impl Fn(&str) -> Option<K>,
    add: impl Fn(&mut T, K, &'a str),
) -> serde_json::Result<()> {
    if walk(json, &recognise, |key, value| add(folded, key, value)).is_some() {
        return Ok(());
    }
    // serde_json has the last word. It reads what the walk gives up on and Python accepts, such as
    // half a surrogate pair, and it words a real mistake as in every other file.
    *folded = T::default();
    for (key, value) in json_members(json)? {
        if let Some(key) = recognise(&key) {
            add(folded, key, value);
        }
    }
    Ok(())
}

/// Returns `None` at anything unusual. No string is decoded: each is only checked and passed over.
fn walk<'a, K>(
    json: &'a str,
    recognise: impl Fn(&str) -> Option<K>,
    mut add: impl FnMut(K, &'a str),
) -> Option<()> {
    let mut parser = Jiter::new(json.as_bytes());
    let mut next_key = parser.next_object_bytes().ok()?;
    while let Some(key) = next_key {
        let key_start = key.as_ptr().addr() - json.as_ptr().addr();
        let key = &json[key_start..key_start + key.len()];
        let known = recognise(key);
        if known.is_none() && key.contains('\\') {
            return None;
        }
        let kind = parser.peek().ok()?;
        let value_start = parser.current_index();
        if kind == Peek::String {
            parser.known_bytes().ok()?;
        } else {
            parser.known_skip(kind).ok()?;
        }
        if let Some(known) = known {
            add(known, &json[value_start..parser.current_index()]);
        }
        next_key = parser.next_key_bytes().ok()?;
    }
    parser.finish().ok()
}
