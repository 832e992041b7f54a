//! A regex that is checked when the guard loads, and compiled only when a call needs it.
//!
//! The hook starts afresh for every call, and compiling `\w{32,100}` takes tens of milliseconds.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use regex_automata::meta::{Config, Regex};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition};

use crate::error::{Error, Result};

/// The `regex` crate's limit on a compiled pattern.
const MAX_COMPILED_BYTES: usize = 10 << 20;
/// A pattern of this [`weight`] compiles to about the limit. Only heavier ones are tried at once.
const NEAR_LIMIT: usize = 150_000;
/// A pattern of this weight takes milliseconds to compile.
const SLOW: usize = 5_000;
/// About how many times compiling for one text's characters is faster than compiling for all.
const ONE_OFF_COMPILES: usize = 50;

#[derive(Debug)]
pub(crate) struct Pattern {
    source: String,
    syntax: Hir,
    is_slow_to_compile: bool,
    for_ascii_text: OnceLock<Regex>,
    for_any_text: OnceLock<Regex>,
    /// How many texts that are not ASCII it has been tried on.
    other_texts: AtomicUsize,
}

impl Pattern {
    pub(crate) fn new(source: &str) -> Result<Self> {
        Self::from_syntax(source, regex_syntax::parse(source).map_err(bad_syntax)?)
    }

    /// A regex that must match all of a word.
    pub(crate) fn of_word(source: &str) -> Result<Self> {
        Self::from_start(source, Hir::look(Look::End))
    }

    /// A regex that must match the first words of a text, whose words are separated by spaces.
    pub(crate) fn of_first_words(source: &str) -> Result<Self> {
        let end_of_word = vec![Hir::look(Look::End), Hir::literal(*b" ")];
        Self::from_start(source, Hir::alternation(end_of_word))
    }

    fn from_start(source: &str, end: Hir) -> Result<Self> {
        let mut parser = ParserBuilder::new().dot_matches_new_line(true).build();
        let syntax = parser.parse(source).map_err(bad_syntax)?;
        Self::from_syntax(
            source,
            Hir::concat(vec![Hir::look(Look::Start), syntax, end]),
        )
    }

    fn from_syntax(source: &str, syntax: Hir) -> Result<Self> {
        let weight = weight(&syntax);
        if weight > NEAR_LIMIT {
            check_size(&syntax)?;
        }
        Ok(Self {
            source: source.into(),
            syntax,
            is_slow_to_compile: weight > SLOW,
            for_ascii_text: OnceLock::new(),
            for_any_text: OnceLock::new(),
            other_texts: AtomicUsize::new(0),
        })
    }

    pub(crate) fn syntax(&self) -> &Hir {
        &self.syntax
    }

    /// Whether it spells out this character, in any of its alternatives.
    pub(crate) fn spells(&self, character: u8) -> bool {
        has_literal(&self.syntax, character)
    }

    /// What makes a pattern slow to compile is the thousands of characters in a class like `\w`.
    /// Those that the text does not have can be left out.
    pub(crate) fn is_match(&self, text: &str) -> bool {
        let for_this_text = || compile(&narrowed(&self.syntax, &alphabet_of(text)));
        if text.is_ascii() {
            return finds(self.for_ascii_text.get_or_init(for_this_text), text);
        }
        if self.is_slow_to_compile
            && self.other_texts.fetch_add(1, Ordering::Relaxed) < ONE_OFF_COMPILES
        {
            return finds(&for_this_text(), text);
        }
        finds(
            self.for_any_text.get_or_init(|| compile(&self.syntax)),
            text,
        )
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl Eq for Pattern {}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.source.hash(hasher);
    }
}

fn bad_syntax(cause: regex_syntax::Error) -> Error {
    // The error's own text repeats the pattern, which the guard's line already shows.
    let problem = match &cause {
        regex_syntax::Error::Parse(error) => error.kind().to_string(),
        regex_syntax::Error::Translate(error) => error.kind().to_string(),
        other => other.to_string(),
    };
    Error::input(format!("bad regex: {problem}")).caused_by(cause)
}

fn has_literal(syntax: &Hir, character: u8) -> bool {
    match syntax.kind() {
        HirKind::Literal(literal) => literal.0.contains(&character),
        other => other.subs().iter().any(|sub| has_literal(sub, character)),
    }
}

fn check_size(syntax: &Hir) -> Result<()> {
    let limited = Config::new().nfa_size_limit(Some(MAX_COMPILED_BYTES));
    match Regex::builder().configure(limited).build_from_hir(syntax) {
        Ok(_) => Ok(()),
        Err(cause) => Err(Error::input("bad regex: it compiles to over 10 MiB")
            .help("repeat fewer times, or write an ASCII class such as [A-Za-z0-9_] for \\w")
            .caused_by(cause)),
    }
}

fn compile(syntax: &Hir) -> Regex {
    Regex::builder()
        .configure(Config::new().nfa_size_limit(None))
        .build_from_hir(syntax)
        .expect("only a limit on its size can keep a parsed regex from compiling")
}

fn finds(regex: &Regex, text: &str) -> bool {
    // Python's `$` also matches before a last newline.
    let shorter = text.strip_suffix('\n');
    regex.is_match(text) || shorter.is_some_and(|shorter| regex.is_match(shorter))
}

/// About how many transitions the compiled pattern has.
fn weight(syntax: &Hir) -> usize {
    // Outside ASCII, even one range of characters takes several sequences of UTF-8 bytes.
    const OUTSIDE_ASCII: usize = 16;
    match syntax.kind() {
        HirKind::Empty | HirKind::Look(_) => 1,
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Bytes(class)) => 1 + class.ranges().len(),
        HirKind::Class(Class::Unicode(class)) if class.is_ascii() => 1 + class.ranges().len(),
        HirKind::Class(Class::Unicode(class)) => OUTSIDE_ASCII + class.ranges().len(),
        HirKind::Capture(capture) => weight(&capture.sub).saturating_add(2),
        HirKind::Repetition(repetition) => {
            let copies = repetition.max.unwrap_or(repetition.min).max(1);
            let one = weight(&repetition.sub).saturating_add(1);
            one.saturating_mul(copies as usize)
        }
        HirKind::Concat(parts) | HirKind::Alternation(parts) => {
            parts.iter().map(weight).fold(0, usize::saturating_add)
        }
    }
}

/// All of ASCII, and the other characters of `text`.
fn alphabet_of(text: &str) -> ClassUnicode {
    let others: BTreeSet<char> = text.chars().filter(|c| !c.is_ascii()).collect();
    let mut ranges = vec![ClassUnicodeRange::new('\0', '\x7f')];
    ranges.extend(others.into_iter().map(|c| ClassUnicodeRange::new(c, c)));
    ClassUnicode::new(ranges)
}

/// A pattern that matches the same texts over `alphabet`, with smaller classes.
fn narrowed(syntax: &Hir, alphabet: &ClassUnicode) -> Hir {
    let each = |parts: &[Hir]| parts.iter().map(|part| narrowed(part, alphabet)).collect();
    match syntax.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            let mut narrow = alphabet.clone();
            narrow.intersect(class);
            // Many scattered characters would make a class such as `.` larger than it was.
            if narrow.ranges().len() > class.ranges().len() {
                return syntax.clone();
            }
            Hir::class(Class::Unicode(narrow))
        }
        HirKind::Capture(capture) => narrowed(&capture.sub, alphabet),
        HirKind::Repetition(repetition) => Hir::repetition(Repetition {
            sub: Box::new(narrowed(&repetition.sub, alphabet)),
            ..*repetition
        }),
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)),
        _ => syntax.clone(),
    }
}
