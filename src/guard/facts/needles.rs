//! Tries many regexes on one text, at little more than the cost of one.
//!
//! A needle is a piece of text that a regex needs: `\brm\s+-rf` can't match without `rm` and `-rf`.
//! One pass finds all needles, and only the regexes that have theirs are compiled and run.

use std::borrow::Cow;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use indexmap::IndexSet;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::Pattern;
use crate::error::{Error, Result};

/// A shorter needle is in nearly every text.
const MIN_NEEDLE_BYTES: usize = 2;

/// The only characters outside ASCII that `(?i)` takes for ASCII letters: the Kelvin sign for `k`,
/// and the long s.
const KELVIN: char = '\u{212a}';
const LONG_S: char = '\u{17f}';

/// What a text must contain for a regex to have a chance.
#[derive(Debug)]
enum Need {
    Needle(usize),
    /// With no parts, nothing is needed.
    All(Vec<Need>),
    Any(Vec<Need>),
}

impl Need {
    fn all(mut parts: Vec<Self>) -> Self {
        match parts.len() {
            1 => parts.remove(0),
            _ => Self::All(parts),
        }
    }

    /// Needles of which a text must have one, if there are any. Longer ones are rarer, and so better.
    fn keys(&self, needles: &IndexSet<String>) -> Option<Vec<usize>> {
        match self {
            Self::Needle(needle) => Some(vec![*needle]),
            Self::All(parts) => {
                let shortest = |keys: &Vec<usize>| keys.iter().map(|&key| needles[key].len()).min();
                parts
                    .iter()
                    .filter_map(|part| part.keys(needles))
                    .max_by_key(shortest)
            }
            Self::Any(parts) => {
                let each: Option<Vec<_>> = parts.iter().map(|part| part.keys(needles)).collect();
                Some(each?.concat())
            }
        }
    }

    fn is_met(&self, found: &[bool]) -> bool {
        match self {
            Self::Needle(needle) => found[*needle],
            Self::All(parts) => parts.iter().all(|part| part.is_met(found)),
            Self::Any(parts) => parts.iter().any(|part| part.is_met(found)),
        }
    }
}

/// Tells which of many tests have a chance on a text. A test needs all of its patterns to match.
#[derive(Debug)]
pub(crate) struct Sieve {
    needs: Vec<Need>,
    needles: AhoCorasick,
    /// For each needle, the tests that have it as a key. The others cost a text nothing.
    tests_by_key: Vec<Vec<usize>>,
    tests_without_key: Vec<usize>,
}

impl Sieve {
    pub(crate) fn new<'a>(tests: impl Iterator<Item = &'a [Arc<Pattern>]>) -> Result<Self> {
        let mut needles = IndexSet::new();
        let mut needs = Vec::new();
        for patterns in tests {
            let each = patterns
                .iter()
                .map(|pattern| need_of(pattern.syntax(), &mut needles));
            needs.push(Need::all(each.collect()));
        }
        let mut tests_by_key = vec![Vec::new(); needles.len()];
        let mut tests_without_key = Vec::new();
        for (test, need) in needs.iter().enumerate() {
            let Some(keys) = need.keys(&needles) else {
                tests_without_key.push(test);
                continue;
            };
            for key in keys {
                tests_by_key[key].push(test);
            }
        }
        let needles = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .build(needles)
            .map_err(|cause| Error::input("the regexes are too large").caused_by(cause))?;
        Ok(Self {
            needs,
            needles,
            tests_by_key,
            tests_without_key,
        })
    }

    /// The positions of the tests whose needles `text` has, in order.
    pub(crate) fn candidates(&self, text: &str) -> Vec<usize> {
        let mut found = vec![false; self.needles.patterns_len()];
        let mut tests = self.tests_without_key.clone();
        for needle in self.needles.find_overlapping_iter(&*fold_text(text)) {
            let needle = needle.pattern().as_usize();
            if !std::mem::replace(&mut found[needle], true) {
                tests.extend(&self.tests_by_key[needle]);
            }
        }
        tests.sort_unstable();
        tests.dedup();
        tests.retain(|&test| self.needs[test].is_met(&found));
        tests
    }
}

/// Needles ignore the case of ASCII letters, so that one serves for all that `(?i)` allows.
fn fold(character: char) -> char {
    match character {
        KELVIN => 'k',
        LONG_S => 's',
        other => other.to_ascii_lowercase(),
    }
}

/// The search itself ignores ASCII case, so most texts need no copy.
fn fold_text(text: &str) -> Cow<'_, str> {
    if !text.is_ascii() && text.contains([KELVIN, LONG_S]) {
        return text.chars().map(fold).collect();
    }
    text.into()
}

fn need_of(syntax: &Hir, needles: &mut IndexSet<String>) -> Need {
    let mut collector = Collector {
        needles,
        needs: Vec::new(),
        run: String::new(),
    };
    collector.add(syntax);
    collector.end_run();
    Need::all(collector.needs)
}

/// Walks a regex from left to right.
struct Collector<'a> {
    needles: &'a mut IndexSet<String>,
    needs: Vec<Need>,
    /// The characters that every match has in a row, up to here.
    run: String,
}

impl Collector<'_> {
    fn add(&mut self, syntax: &Hir) {
        match syntax.kind() {
            // These take up no characters, so the run goes on.
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => match str::from_utf8(&literal.0) {
                Ok(text) => self.run.extend(text.chars().map(fold)),
                Err(_) => self.end_run(),
            },
            HirKind::Class(class) => match sole_character(class) {
                Some(character) => self.run.push(character),
                None => self.end_run(),
            },
            HirKind::Capture(capture) => self.add(&capture.sub),
            HirKind::Concat(parts) => {
                for part in parts {
                    self.add(part);
                }
            }
            HirKind::Repetition(repetition) => {
                self.end_run();
                if repetition.min > 0 {
                    self.add(&repetition.sub);
                    self.end_run();
                }
            }
            HirKind::Alternation(options) => {
                self.end_run();
                let needs = options.iter().map(|option| need_of(option, self.needles));
                self.needs.push(Need::Any(needs.collect()));
            }
        }
    }

    fn end_run(&mut self) {
        let run = std::mem::take(&mut self.run);
        if run.len() >= MIN_NEEDLE_BYTES {
            let (needle, _) = self.needles.insert_full(run);
            self.needs.push(Need::Needle(needle));
        }
    }
}

/// The one character that all of a class folds to, as with the `[Rr]` that `(?i)r` stands for.
fn sole_character(class: &Class) -> Option<char> {
    let Class::Unicode(class) = class else {
        return None;
    };
    let mut characters = class
        .iter()
        .flat_map(|range| range.start()..=range.end())
        .map(fold);
    let first = characters.next()?;
    characters.all(|other| other == first).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATTERN_PIECES: [&str; 35] = [
        r"\w{1,7}",
        "ab",
        "k",
        "S",
        "sk",
        "É",
        "é",
        "ſ",
        "-",
        " ",
        "(?i)",
        "(?-i)",
        "(?m)",
        "(ab|sk)",
        "(k|)",
        "(?:aB)",
        "(a(bk|s)+)",
        "|",
        "?",
        "*",
        "+",
        "{2}",
        "{0,2}",
        "[kK]",
        "[ab]",
        "[^a]",
        "[é-ü]",
        ".",
        r"\w",
        r"\W",
        r"\s",
        r"\b",
        "^",
        "$",
        r"(?-u:\w)",
    ];
    const TEXT_PIECES: [&str; 14] = [
        "ab", "AB", "a", "b", "k", "K", "\u{212a}", "s", "S", "ſ", "é", "É", " ", "\n",
    ];

    fn soup(pieces: &[&str], most: usize, rng: &mut fastrand::Rng) -> String {
        (0..rng.usize(..=most))
            .map(|_| pieces[rng.usize(..pieces.len())])
            .collect()
    }

    #[test]
    fn a_set_finds_just_what_the_regex_crate_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut plain = Vec::new();
        let mut patterns = Vec::new();
        while plain.len() < 400 {
            let flags = if rng.bool() { "(?i)" } else { "" };
            let source = flags.to_owned() + &soup(&PATTERN_PIECES, 5, &mut rng);
            match (regex::Regex::new(&source), Pattern::new(&source)) {
                (Ok(regex), Ok(pattern)) => {
                    plain.push(regex);
                    patterns.push(Arc::new(pattern));
                }
                (regex, pattern) => assert_eq!(regex.is_ok(), pattern.is_ok(), "{source}"),
            }
        }
        let sieve = Sieve::new(patterns.chunks(1)).unwrap();
        for _ in 0..300 {
            let text = soup(&TEXT_PIECES, 6, &mut rng);
            let mut found = sieve.candidates(&text);
            found.retain(|&position| patterns[position].is_match(&text));
            let shorter = text.strip_suffix('\n').unwrap_or(&text);
            for (position, regex) in plain.iter().enumerate() {
                let expected = regex.is_match(&text) || regex.is_match(shorter);
                assert_eq!(found.contains(&position), expected, "{regex} on {text:?}");
            }
        }
    }
}
