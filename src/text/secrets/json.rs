//! Masks credentials inside JSON, and leaves every other byte as it was written.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::text::secrets;

/// A string, and the colon after it if it is a key.
static STRING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"("(?:[^"\\]|\\.)*")(\s*:\s*)?"#).expect("the regex is valid"));

/// Returns `None` if a string is not valid text, since it could not be checked.
pub fn mask_json(json: &str) -> Option<String> {
    let (mut key, mut is_readable) = ((0, String::new()), true);
    let masked = STRING.replace_all(json, |found: &Captures<'_>| {
        let Ok(text) = serde_json::from_str::<String>(&found[1]) else {
            is_readable = false;
            return String::new();
        };
        // A value is masked behind its key, since `"password": "…"` is one of the known formats.
        let lead = if key.0 == found.get_match().start() {
            &*key.1
        } else {
            ""
        };
        let masked =
            secrets::mask(&format!("{lead}{text}\""))[lead.len()..][..text.len()].to_owned();
        let colon = found.get(2).map_or("", |colon| colon.as_str());
        let kept = if masked == text {
            found[0].to_owned()
        } else {
            format!("{}{colon}", serde_json::Value::from(masked))
        };
        if !colon.is_empty() {
            key = (found.get_match().end(), format!("{text}: \""));
        }
        kept
    });
    is_readable.then(|| masked.into_owned())
}
