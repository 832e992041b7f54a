//! Takes tokens off the front of an expression. A method that finds no token takes nothing.

use super::mistake::Mistake;
use crate::error::{Error, quoted};

pub(crate) const KEYWORDS: [&str; 7] = ["and", "or", "not", "in", "for", "if", "else"];

/// Operators that people bring from other languages, and what they are here.
const FOREIGN: [(&str, &str); 12] = [
    ("=>", ">="),
    ("=<", "<="),
    ("<>", "!="),
    ("===", "=="),
    ("&&", "and"),
    ("||", "or"),
    ("&", "and"),
    ("|", "or"),
    ("≥", ">="),
    ("≤", "<="),
    ("AND", "and"),
    ("OR", "or"),
];

/// These also start `==` and `!=`, so they are mistakes only where nothing else fits.
const HALVES: [(&str, &str); 2] = [("=", "=="), ("!", "not")];

pub(crate) fn is_word_char(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Scanner<'a> {
    text: &'a str,
    /// Where the last token ended.
    pub end: usize,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, end: 0 }
    }

    /// Where the next token starts.
    pub(crate) fn start(&self) -> usize {
        self.text.len() - self.rest().len()
    }

    pub(crate) fn is_at_end(&self) -> bool {
        self.rest().is_empty()
    }

    pub(crate) fn is_at_foreign_operator(&self) -> bool {
        let rest = self.rest();
        FOREIGN.iter().any(|(typed, _)| rest.starts_with(typed))
    }

    pub(crate) fn symbol(&mut self, symbol: &str) -> bool {
        let is_next = self.rest().starts_with(symbol);
        if is_next {
            self.take(symbol.len());
        }
        is_next
    }

    pub(crate) fn keyword(&mut self, keyword: &str) -> bool {
        self.next_word() == keyword && self.symbol(keyword)
    }

    pub(crate) fn name(&mut self) -> Result<String, Mistake> {
        let word = self.next_word();
        if word.is_empty() || word.starts_with(char::is_numeric) || KEYWORDS.contains(&word) {
            return Err(self.expected("a name, a number or text"));
        }
        self.take(word.len());
        Ok(word.into())
    }

    pub(crate) fn close(&mut self, bracket: &str) -> Result<(), Mistake> {
        if self.symbol(bracket) {
            return Ok(());
        }
        Err(self.expected(&format!("`{bracket}`")))
    }

    pub(crate) fn number(&mut self) -> Option<f64> {
        let rest = self.rest();
        let mut after = after_digits(rest);
        if let Some(decimals) = after.strip_prefix('.') {
            after = after_digits(decimals);
        }
        if let Some(exponent) = after.strip_prefix(['e', 'E']) {
            let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
            if after_digits(digits) != digits {
                after = after_digits(digits);
            }
        }
        let length = rest.len() - after.len();
        let number = rest[..length].parse().ok()?;
        self.take(length);
        Some(number)
    }

    /// A string literal's text. As in Python, an unknown escape keeps its backslash.
    pub(crate) fn string(&mut self) -> Result<Option<String>, Mistake> {
        let start = self.start();
        let is_raw = self.rest().starts_with(['r', 'R']);
        let mut characters = self.text[start + usize::from(is_raw)..].chars();
        let Some(quote @ ('"' | '\'')) = characters.next() else {
            return Ok(None);
        };
        let mut text = String::new();
        while let Some(character) = characters.next() {
            self.end = self.text.len() - characters.as_str().len();
            if character == quote {
                return Ok(Some(text));
            }
            if character != '\\' {
                text.push(character);
                continue;
            }
            match characters.next() {
                None => break,
                Some(escaped) if is_raw => text.extend(['\\', escaped]),
                Some(escaped) => self.unescape(escaped, &mut text)?,
            }
        }
        let span = start..self.text.len();
        Err(Mistake::saying(&span, "this text has no closing quote"))
    }

    /// Adds what a backslash and `escaped` stand for. The backslash has just been taken.
    fn unescape(&self, escaped: char, text: &mut String) -> Result<(), Mistake> {
        match escaped {
            '\\' | '\'' | '"' => text.push(escaped),
            'n' => text.push('\n'),
            'r' => text.push('\r'),
            't' => text.push('\t'),
            // `\b` is a backspace to Python, so a regex with it would silently never match.
            'a' | 'b' | 'f' | 'v' | 'x' | 'u' | 'U' | 'N' | '0'..='7' => {
                let message = format!("Python would read `\\{escaped}` as a special character");
                let error = Error::input(message).help("for a regex, write a raw string: r'…'");
                return Err(Mistake::new(&(self.end - 1..self.end + 1), error));
            }
            _ => text.extend(['\\', escaped]),
        }
        Ok(())
    }

    /// The mistake that the next token is not `what`.
    pub(crate) fn expected(&self, what: &str) -> Mistake {
        let rest = self.rest();
        let mut slips = FOREIGN.into_iter().chain(HALVES);
        let slip = slips.find(|(typed, _)| rest.starts_with(typed));
        let found = match (slip, self.next_word()) {
            (Some((typed, _)), _) => typed,
            (None, "") => &rest[..rest.ceil_char_boundary(1)],
            (None, word) => word,
        };
        let mut error = match found {
            "" => Error::input(format!("expected {what}, found the end")),
            _ => Error::input(format!("expected {what}, found {}", quoted(found))),
        };
        if let Some((_, meant)) = slip {
            error = error.help(format!("did you mean `{meant}`?"));
        }
        Mistake::new(&(self.start()..self.start() + found.len()), error)
    }

    /// What is left after any blanks and comments.
    fn rest(&self) -> &'a str {
        let mut rest = self.text[self.end..].trim_start();
        while rest.starts_with('#') {
            rest = rest.trim_start_matches(|c| c != '\n').trim_start();
        }
        rest
    }

    fn next_word(&self) -> &'a str {
        let rest = self.rest();
        let after = rest.trim_start_matches(is_word_char);
        &rest[..rest.len() - after.len()]
    }

    fn take(&mut self, bytes: usize) {
        self.end = self.start() + bytes;
    }
}

fn after_digits(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_ascii_digit())
}
