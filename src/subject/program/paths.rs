//! Puts one folder in the place of another, in text.

use std::path::Path;

use serde_json::Value;

/// Replaces `folder` where it starts a path and is followed by no more of a name.
pub(super) fn replace_folder(text: &str, folder: &Path, instead: &str) -> String {
    let folder = folder.to_string_lossy();
    let folder = folder.trim_end_matches('/');
    if folder.is_empty() {
        return text.to_owned();
    }
    let mut replaced = String::with_capacity(text.len());
    let mut copied = 0;
    for (start, _) in text.match_indices(folder) {
        let end = start + folder.len();
        // A sentence's full stop is no part of a name.
        let goes_on = text[end..].trim_start_matches('.').starts_with(is_in_name);
        if !goes_on && !text[..start].ends_with(is_in_name) {
            replaced.push_str(&text[copied..start]);
            replaced.push_str(instead);
            copied = end;
        }
    }
    replaced + &text[copied..]
}

/// The same for every string in a JSON value.
pub(super) fn replace_folder_in_json(value: &mut Value, folder: &Path, instead: &str) {
    let replace = |inner| replace_folder_in_json(inner, folder, instead);
    match value {
        Value::String(text) => *text = replace_folder(text, folder, instead),
        Value::Array(items) => items.iter_mut().for_each(replace),
        Value::Object(fields) => fields.values_mut().for_each(replace),
        _ => {}
    }
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || "_-.+~".contains(character)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_folder_at_the_start_of_a_path_is_replaced() {
        let replace = |text, folder| replace_folder(text, Path::new(folder), "NEW");
        assert_eq!(
            replace("cd /a/b;ls /a/b/c @/a/b. file:///a/b", "/a/b/"),
            "cd NEW;ls NEW/c @NEW. file://NEW"
        );
        let others = "/a/b2 /a/b.old /a/b-c /x/a/b ./a/b ~/a/b https://x.example/a/b /";
        assert_eq!(replace(others, "/a/b"), others);
        assert_eq!(replace(others, "/"), others);
    }
}
