//! A regex that is checked when the guard loads, and compiled only when a call needs it.
//!
//! The hook starts afresh for every call, and compiling `\w{32,100}` takes tens of milliseconds.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use regex_automata::meta::{Config, Regex};
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition};

use crate::error::{Error, Result};

/// The `regex` crate's limit on a compiled pattern.
const MAX_COMPILED_BYTES: usize = 10 << 20;
/// A pattern of this [`weight`] compiles to about the limit. Only heavier ones are tried at once.
const HEAVY: usize = 150_000;

#[derive(Debug)]
pub struct Pattern {
    source: String,
    syntax: Hir,
    /// Without the rest of Unicode in its classes, it compiles about a hundred times faster.
    for_ascii_text: OnceLock<Regex>,
    for_any_text: OnceLock<Regex>,
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self> {
        let syntax = regex_syntax::parse(source).map_err(bad_syntax)?;
        let for_any_text = OnceLock::new();
        if weight(&syntax) > HEAVY {
            let regex = compile(&syntax, Some(MAX_COMPILED_BYTES))?;
            for_any_text.get_or_init(|| regex);
        }
        Ok(Self {
            source: source.into(),
            syntax,
            for_ascii_text: OnceLock::new(),
            for_any_text,
        })
    }

    pub fn syntax(&self) -> &Hir {
        &self.syntax
    }

    pub fn is_match(&self, text: &str) -> bool {
        let without_limit = |syntax: &Hir| {
            compile(syntax, None).expect("only its size can keep a parsed regex from compiling")
        };
        let regex = if text.is_ascii() {
            self.for_ascii_text
                .get_or_init(|| without_limit(&ascii_only(&self.syntax)))
        } else {
            self.for_any_text
                .get_or_init(|| without_limit(&self.syntax))
        };
        if regex.is_match(text) {
            return true;
        }
        // Python's `$` also matches before a last newline.
        text.strip_suffix('\n')
            .is_some_and(|shorter| regex.is_match(shorter))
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

fn compile(syntax: &Hir, max_bytes: Option<usize>) -> Result<Regex> {
    let built = Regex::builder()
        .configure(Config::new().nfa_size_limit(max_bytes))
        .build_from_hir(syntax);
    built.map_err(|cause| {
        Error::input("bad regex: it compiles to over 10 MiB")
            .help("repeat fewer times, or write an ASCII class such as [A-Za-z0-9_] for \\w")
            .caused_by(cause)
    })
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

/// A pattern that matches the same ASCII texts, and whose classes hold nothing else.
fn ascii_only(syntax: &Hir) -> Hir {
    match syntax.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            let mut ascii = ClassUnicode::new([ClassUnicodeRange::new('\0', '\x7f')]);
            ascii.intersect(class);
            Hir::class(Class::Unicode(ascii))
        }
        HirKind::Capture(capture) => ascii_only(&capture.sub),
        HirKind::Repetition(repetition) => Hir::repetition(Repetition {
            sub: Box::new(ascii_only(&repetition.sub)),
            ..*repetition
        }),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(ascii_only).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(ascii_only).collect()),
        _ => syntax.clone(),
    }
}
