//! Makes a hook's words fit for a snapshot: one short line that is the same in every run, on every machine.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::paths::replace_folder;
use crate::text::words::clipped;
use crate::text::{inert, secrets};

const MAX_CHARS: usize = 200;
/// Masking reads this much, so that the cut at `MAX_CHARS` can't leave half of a credential unrecognised.
const MASKED_CHARS: usize = 8000;

/// A time, a UUID, or a word that may be an id. Masking leaves an id's letters as `x`.
static FLEETING: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"(?<time>\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)";
    let uuid = r"(?<uuid>(?i:[0-9a-fx]{8}(?:-[0-9a-fx]{4}){3}-[0-9a-fx]{12}))";
    Regex::new(&format!("{time}|{uuid}|[0-9A-Za-z]{{8,}}")).expect("the pattern is valid")
});

/// A word with a slash in it, a file's name, or a number.
static PARTICULAR: LazyLock<Regex> = LazyLock::new(|| {
    let path = r#"[^\s'"`()\[\]]*[/\\][^\s'"`()\[\]:,;]*|(?:\b[\w-]+|\B)(?:\.[A-Za-z][\w-]*)+"#;
    Regex::new(&format!(r"(?<path>{path})|\d+(?:\.\d+)*")).expect("the pattern is valid")
});

/// What a tidied reason shares with those that differ from it only in paths, numbers or ids.
pub(crate) fn without_particulars(reason: &str) -> String {
    let general = |found: &Captures<'_>| match found.name("path") {
        Some(_) => "PATH",
        None => "N",
    };
    PARTICULAR.replace_all(reason, general).into_owned()
}

/// The folders that differ between runs or machines, and what to say in their place.
#[derive(Debug)]
pub(crate) struct Tidier {
    home: Option<PathBuf>,
    /// Inner ones come first.
    folders: Vec<(PathBuf, String)>,
}

impl Tidier {
    /// It starts out knowing the home folder, which it calls `~`.
    pub(crate) fn new(home: Option<&Path>) -> Self {
        let resolved = home.and_then(|home| home.canonicalize().ok());
        let spellings = home.into_iter().chain(resolved.as_deref());
        Self {
            folders: spellings.map(|home| (home.into(), "~".into())).collect(),
            home: resolved,
        }
    }

    pub(crate) fn folder(&mut self, path: &Path, instead: &str) {
        self.folders.push((path.into(), instead.into()));
        // Some hooks shorten the home folder themselves.
        if let Some(home) = &self.home
            && let Ok(below) = path.strip_prefix(home)
            && path != home
        {
            let shortened = Path::new("~").join(below);
            self.folders.push((shortened, instead.into()));
        }
        self.folders
            .sort_by_key(|(path, _)| std::cmp::Reverse(path.as_os_str().len()));
    }

    pub(crate) fn tidy(&self, words: &str) -> String {
        let start: String = words.trim().chars().take(MASKED_CHARS).collect();
        let mut text = anstream::adapter::strip_str(&start).to_string();
        for (folder, instead) in &self.folders {
            text = replace_folder(&text, folder, instead);
        }
        let lasting = without_ids(&secrets::mask(&text));
        let one_line = lasting.split_whitespace().collect::<Vec<_>>().join(" ");
        clipped(&inert::visible(&one_line, &[]), MAX_CHARS)
    }
}

/// An id is a UUID, 8 or more hexadecimal digits, or 16 or more letters and digits with both among them.
fn without_ids(text: &str) -> String {
    let lasting = |found: &Captures<'_>| {
        let word = &found[0];
        let is_hexadecimal = word
            .chars()
            .all(|c| c.is_ascii_hexdigit() || "xX".contains(c));
        let is_mixed = word.len() >= 16 && word.contains(|c: char| c.is_ascii_digit());
        if found.name("time").is_some() {
            "TIME".to_owned()
        } else if found.name("uuid").is_some() || is_hexadecimal || is_mixed {
            "ID".to_owned()
        } else {
            word.to_owned()
        }
    };
    FLEETING.replace_all(text, lasting).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reason_is_the_same_whatever_its_random_ids() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut hex = |length| -> String { (0..length).map(|_| random.digit(16)).collect() };
            let uuid = [8, 4, 4, 4, 12].map(&mut hex).join("-");
            let (short, long) = (hex(8), hex(32));
            let reason = format!(
                "Unauthorised (act_{short}, token={long}, {uuid}) at 2026-03-04T05:06:07.891Z"
            );
            assert_eq!(
                Tidier::new(None).tidy(&reason),
                "Unauthorised (act_ID, token=ID, ID) at TIME"
            );
        }
    }

    #[test]
    fn reasons_that_differ_only_in_paths_and_numbers_are_one() {
        for reason in [
            "No writes to '/etc/hosts': risk 0.91. Ask first.",
            "No writes to '~/a/b.txt': risk 12. Ask first.",
            "No writes to '.env.local': risk 1. Ask first.",
            "No writes to 'main.rs': risk 1. Ask first.",
        ] {
            let general = without_particulars(reason);
            assert_eq!(general, "No writes to 'PATH': risk N. Ask first.");
        }
    }
}
