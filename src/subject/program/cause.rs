//! Makes a hook's words fit for a snapshot: one short line that is the same in every run, on every machine.

use std::path::Path;

use super::paths::Moves;
use crate::text::{inert, secrets};

const MAX_CHARS: usize = 200;
/// Masking reads this much, so that the cut at `MAX_CHARS` can't leave half of a credential unrecognised.
const MASKED_CHARS: usize = 8000;

/// The paths and names that differ between runs, and what to say in their place.
#[derive(Debug, Default)]
pub struct Tidier {
    folders: Moves,
    names: Vec<(String, &'static str)>,
}

impl Tidier {
    pub fn folder(&mut self, path: &Path, instead: &str) {
        self.folders.add(&path.to_string_lossy(), instead);
    }

    pub fn name(&mut self, name: &str, instead: &'static str) {
        self.names.push((name.to_owned(), instead));
    }

    pub fn tidy(&self, words: &str) -> String {
        let start: String = words.trim().chars().take(MASKED_CHARS).collect();
        let mut text = self.folders.apply(&start);
        for (name, instead) in &self.names {
            text = text.replace(name, instead);
        }
        let masked = secrets::mask(&text);
        let one_line = masked.split_whitespace().collect::<Vec<_>>().join(" ");
        let line = inert::visible(&one_line, &[]);
        match line.char_indices().nth(MAX_CHARS) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line.into_owned(),
        }
    }
}
