//! Which calls are alike, by three hashes of their text.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::domain::Call;
use crate::shell;

/// Only this much of a call is compared, which is enough to tell it from others.
const COMPARED_BYTES: usize = 2000;

/// Three ever narrower sets that a call belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Likeness {
    /// Calls of one tool and, in a shell, of one program, such as `git`.
    pub kind: u64,
    /// Of those, calls of one subcommand, such as `git push`, or on one sort of file in one folder.
    pub family: u64,
    /// Of those, near-duplicates: calls that differ only in numbers, hashes, punctuation or description.
    pub shape: u64,
}

impl Likeness {
    pub(crate) fn of(call: &Call<'_>) -> Self {
        let tool = xxh3_64(call.tool.as_bytes());
        let command = call.input_field(&["command"]);
        if command.is_empty() {
            let family = hash_words(&sort_of_file(&call.input_field(&["file_path"])), tool);
            return Self {
                kind: tool,
                family,
                shape: hash_words(&call.input, family),
            };
        }
        let script = shell::read(&command);
        // Agents often go to a folder first, which says nothing about the call.
        let main = script.commands.iter().find(|it| it.program() != "cd");
        let word = |at: usize| {
            main.and_then(|it| it.words.get(at))
                .map_or("", |word| &word.text)
        };
        let kind = hash_words(word(0), tool);
        let family = hash_words(&sort_of_file(word(1)), kind);
        Self {
            kind,
            family,
            shape: hash_words(&command, family),
        }
    }
}

/// A path without its file's own name, as `src rs` for `src/main.rs`. A plain word stays as it is.
fn sort_of_file(path: &str) -> String {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let extension = name.rsplit('.').next().unwrap_or(name);
    format!("{folder} {extension}")
}

/// Hashes the words of `text`, less their numbers.
fn hash_words(text: &str, seed: u64) -> u64 {
    let text = &text[..text.floor_char_boundary(COMPARED_BYTES)];
    let mut hash = seed;
    for word in text.split(|character: char| !character.is_alphanumeric()) {
        // `case17` is like `case18`, and one commit's hash is like another's.
        let stem = word.trim_end_matches(|character: char| character.is_ascii_digit());
        let is_hash = word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !stem.is_empty() && !is_hash && !stem.bytes().any(|byte| byte.is_ascii_digit()) {
            hash = xxh3_64_with_seed(stem.as_bytes(), hash);
        }
    }
    hash
}
