//! Makes a hook's words fit for a snapshot: one short line that is the same in every run, on every machine.

use std::path::{Path, PathBuf};

use super::paths::Moves;
use crate::text::{inert, secrets};

const MAX_CHARS: usize = 200;
/// Masking reads this much, so that the cut at `MAX_CHARS` can't leave half of a credential unrecognised.
const MASKED_CHARS: usize = 8000;

/// The paths and names that differ between runs, and what to say in their place.
#[derive(Debug)]
pub(crate) struct Tidier {
    home: Option<PathBuf>,
    folders: Moves,
    names: Vec<(String, &'static str)>,
}

impl Tidier {
    /// It starts out knowing the home folder, which it calls `~`.
    pub(crate) fn new(home: Option<&Path>) -> Self {
        let resolved = home.and_then(|home| home.canonicalize().ok());
        let mut folders = Moves::default();
        for home in home.into_iter().chain(resolved.as_deref()) {
            folders.add(&home.to_string_lossy(), "~");
        }
        Self {
            home: resolved,
            folders,
            names: Vec::new(),
        }
    }

    pub(crate) fn folder(&mut self, path: &Path, instead: &str) {
        self.folders.add(&path.to_string_lossy(), instead);
        // Some hooks shorten the home folder themselves.
        if let Some(home) = &self.home
            && let Ok(below) = path.strip_prefix(home)
            && path != home
        {
            self.folders.add(&format!("~/{}", below.display()), instead);
        }
    }

    pub(crate) fn name(&mut self, name: &str, instead: &'static str) {
        self.names.push((name.to_owned(), instead));
    }

    pub(crate) fn tidy(&self, words: &str) -> String {
        let start: String = words.trim().chars().take(MASKED_CHARS).collect();
        let uncoloured = anstream::adapter::strip_str(&start).to_string();
        let mut text = self.folders.apply(&uncoloured);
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
