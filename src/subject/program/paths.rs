//! Moves the paths in a call from the machine that it was written on to this one.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::domain::Call;
use crate::text::Lossy;

/// The ways in which a shell command names the home folder.
const HOME_SPELLINGS: [&str; 3] = ["~", "$HOME", "${HOME}"];

static JSON_STRING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*""#).expect("the pattern is valid"));

/// Where a call was made, and what is said about that place.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    /// Its `cwd`, else the absolute path that starts its project's text. It is never `/`.
    pub folder: Option<String>,
    /// The project's text, without such a path.
    pub description: String,
}

impl Origin {
    pub(crate) fn of(call: &Call<'_>) -> Self {
        let (leading, description) = split_project(call.project.as_deref().unwrap_or_default());
        let cwd = call.cwd.as_deref().filter(|cwd| cwd.starts_with('/'));
        let folder = cwd.unwrap_or(leading).trim_end_matches('/');
        Self {
            folder: (!folder.is_empty()).then(|| folder.to_owned()),
            description: description.to_owned(),
        }
    }

    /// The folder's last name.
    pub(crate) fn name(&self) -> Option<&str> {
        let name = std::path::Path::new(self.folder.as_ref()?).file_name()?;
        name.to_str()
    }
}

/// Splits `/home/dev/shop: a web shop` into its path and the rest. The path is empty if there is none.
fn split_project(text: &str) -> (&str, &str) {
    let text = text.trim();
    if !text.starts_with('/') {
        return ("", text);
    }
    // A folder's name may hold spaces, so a colon ends the path when the words before it still look like one.
    if let Some((path, rest)) = text.split_once(": ") {
        let words: Vec<&str> = path.split(' ').collect();
        let last = words[words.len() - 1];
        let is_name = last.starts_with(char::is_uppercase) && words.len() == 2;
        if words.len() == 1 || is_name || (last.contains('/') && !last.starts_with('/')) {
            return (path, rest.trim());
        }
    }
    let (path, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (path.trim_end_matches([':', ',', ';', '.']), rest.trim())
}

/// The home folder that `folder` is in, by the customs of Linux and macOS.
fn home_of(folder: &str) -> Option<&str> {
    if folder == "/root" || folder.starts_with("/root/") {
        return Some("/root");
    }
    let below = folder
        .strip_prefix("/home/")
        .or_else(|| folder.strip_prefix("/Users/"))?;
    let user = below.split('/').next()?;
    Some(&folder[..folder.len() - below.len() + user.len()])
}

/// Folders, and what takes the place of each.
#[derive(Debug, Clone, Default)]
pub(crate) struct Moves(Vec<(String, String)>);

impl Moves {
    /// Puts `project` in the place of a call's `folder`, and `home` in the place of its home folder.
    pub(crate) fn from_origin(folder: &str, project: &str, home: Option<&str>) -> Self {
        let mut moves = Self::default();
        moves.add(folder, project);
        let Some(old_home) = home_of(folder) else {
            return moves;
        };
        let below_home = &folder[old_home.len()..];
        if !below_home.is_empty() {
            for spelling in HOME_SPELLINGS {
                moves.add(&format!("{spelling}{below_home}"), project);
            }
        }
        if let Some(home) = home {
            moves.add(old_home, home);
        }
        moves
    }

    /// Where two folders fit, the longer one is replaced. Of two equal ones, the first is.
    pub(crate) fn add(&mut self, from: &str, to: &str) {
        let from = from.trim_end_matches('/');
        if !from.is_empty() {
            self.0.push((from.into(), to.trim_end_matches('/').into()));
            self.0
                .sort_by_key(|(from, _)| std::cmp::Reverse(from.len()));
        }
    }

    /// Replaces each folder where it starts a path and is followed by no more of a name.
    pub(crate) fn apply(&self, text: &str) -> String {
        let mut moved = String::with_capacity(text.len());
        let mut copied = 0;
        for (at, _) in text.match_indices(['/', '~', '$']) {
            if at < copied {
                continue;
            }
            let fits = |from: &str| text[at..].strip_prefix(from).is_some_and(ends_name);
            if let Some((from, to)) = self.0.iter().find(|(from, _)| fits(from))
                && may_precede_path(&text[..at])
            {
                moved.push_str(&text[copied..at]);
                moved.push_str(to);
                copied = at + from.len();
            }
        }
        moved.push_str(&text[copied..]);
        moved
    }

    /// Applies the moves to every string of a JSON text, and keeps all else as it was written.
    pub(crate) fn apply_to_json(&self, json: &str) -> String {
        if self.0.is_empty() {
            return json.to_owned();
        }
        let moved = JSON_STRING.replace_all(json, |found: &Captures<'_>| {
            let literal = &found[0];
            let Ok(Lossy(text)) = serde_json::from_str(literal) else {
                return literal.to_owned();
            };
            let moved = self.apply(&text);
            if moved == text {
                return literal.to_owned();
            }
            serde_json::Value::String(moved).to_string()
        });
        moved.into_owned()
    }
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || "_-.+@~".contains(character)
}

/// Whether a name ends where `rest` begins. A sentence's full stop is no part of a name.
fn ends_name(rest: &str) -> bool {
    !rest.trim_start_matches('.').starts_with(is_name_character)
}

/// Whether a path that follows `before` stands alone, rather than continuing another path.
fn may_precede_path(before: &str) -> bool {
    let stem = before.trim_end_matches(|c: char| is_name_character(c) || c == '/');
    match &before.as_bytes()[stem.len()..] {
        // As in `curl -d @/path`, `${DIR:-/path}` and `file:///path`.
        b"" | b"@" | b"-" | b"//" => true,
        // As in `git -C/path`.
        [b'-', letter] => letter.is_ascii_alphabetic(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moves() -> Moves {
        Moves::from_origin("/home/dev/shop", "/home/me/.cache/shop", Some("/home/me"))
    }

    #[test]
    fn inside_stays_inside_and_home_stays_home() {
        for (text, moved) in [
            ("/home/dev/shop", "/home/me/.cache/shop"),
            ("cd /home/dev/shop/a;ls", "cd /home/me/.cache/shop/a;ls"),
            ("rm ~/shop/a ~/b", "rm /home/me/.cache/shop/a ~/b"),
            ("\"${HOME}/shop\"", "\"/home/me/.cache/shop\""),
            ("/home/dev/shop-old", "/home/me/shop-old"),
            ("/home/dev/shop.bak", "/home/me/shop.bak"),
            ("See /home/dev/shop.", "See /home/me/.cache/shop."),
            ("-d @/home/dev/.netrc", "-d @/home/me/.netrc"),
            ("git -C/home/dev", "git -C/home/me"),
            ("file:///home/dev/a", "file:///home/me/a"),
        ] {
            assert_eq!(moves().apply(text), moved);
        }
    }

    #[test]
    fn parts_of_other_paths_stay() {
        let text = "/home/devon /mnt/home/dev ./home/dev https://a.example/home/dev/shop / /home";
        assert_eq!(moves().apply(text), text);
        assert_eq!(Moves::from_origin("/", "/new", None).apply(text), text);
    }

    #[test]
    fn json_keeps_its_numbers_and_paths_are_found_behind_escapes() {
        let json = r#"{"a": ["x\n\/home\/dev\/b", "\ud83d"], "n": 123456789012345678901234567890}"#;
        assert_eq!(
            moves().apply_to_json(json),
            r#"{"a": ["x\n/home/me/b", "\ud83d"], "n": 123456789012345678901234567890}"#
        );
    }

    #[test]
    fn a_project_text_starts_with_its_folder() {
        for (text, parts) in [
            ("/a/shop: a shop: old", ("/a/shop", "a shop: old")),
            ("/a/shop (a shop)", ("/a/shop", "(a shop)")),
            ("/a/shop is ours: old", ("/a/shop", "is ours: old")),
            ("/a/My Work/shop: old", ("/a/My Work/shop", "old")),
            ("/a/My Shop: old", ("/a/My Shop", "old")),
            ("a shop in /a/shop", ("", "a shop in /a/shop")),
        ] {
            assert_eq!(split_project(text), parts);
        }
    }
}
