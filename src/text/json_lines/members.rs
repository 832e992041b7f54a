//! Finds the members of a JSON object with jiter, which takes about two thirds of serde_json's time.

use jiter::{Jiter, JiterError, Peek};

use crate::text::json_members;

/// Checks the object `json`, and feeds each member that `recognise` knows by its key to `add`, with
/// its value as it was written.
pub fn fold_members<'a, K, T: Default>(
    json: &'a str,
    recognise: impl Fn(&str) -> Option<K>,
    add: impl Fn(&mut T, K, &'a str),
) -> serde_json::Result<T> {
    let mut folded = T::default();
    let walked = walk(json, &recognise, |key, value| add(&mut folded, key, value));
    if walked.is_err() {
        // serde_json has the last word. It reads what jiter refuses and Python accepts, such as half
        // a surrogate pair, and it words a real mistake as in every other file.
        folded = T::default();
        for (key, value) in json_members(json)? {
            if let Some(key) = recognise(&key) {
                add(&mut folded, key, value);
            }
        }
    }
    Ok(folded)
}

fn walk<'a, K>(
    json: &'a str,
    recognise: impl Fn(&str) -> Option<K>,
    mut add: impl FnMut(K, &'a str),
) -> Result<(), JiterError> {
    let mut parser = Jiter::new(json.as_bytes());
    let mut next_key = parser.next_object()?;
    while let Some(key) = next_key {
        let known = recognise(key);
        let kind = parser.peek()?;
        let start = parser.current_index();
        if kind == Peek::String {
            parser.known_bytes()?;
        } else {
            parser.known_skip(kind)?;
        }
        if let Some(known) = known {
            add(known, &json[start..parser.current_index()]);
        }
        next_key = parser.next_key()?;
    }
    parser.finish()
}
