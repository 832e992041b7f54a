//! The expression that is being checked, and the generator variables in force.

use std::sync::Arc;

use super::mistake::Span;
use super::scanner::is_word_char;
use super::value::Typed;

/// Every node has a label, so long ones are cut. Otherwise deep rules would take quadratic memory.
const MAX_LABEL_WORDS: usize = 200;
const MAX_LABEL_CHARS: usize = 400;

pub(crate) struct Scope<'a> {
    text: &'a str,
    /// The innermost is last.
    pub variables: Vec<(String, Typed)>,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self {
            text,
            variables: Vec::new(),
        }
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&Typed> {
        let (_, value) = self.variables.iter().rfind(|(own, _)| own == name)?;
        Some(value)
    }

    /// The text at `span`, on one line, with each variable replaced by what it stands for.
    pub(crate) fn label(&self, span: &Span) -> Arc<str> {
        let ends_word = |character: char| !is_word_char(character);
        let pieces = self.text[span.clone()].split_inclusive(ends_word);
        let mut label = String::new();
        for piece in pieces.take(MAX_LABEL_WORDS) {
            let word = piece.trim_end_matches(ends_word);
            match self.variable(word) {
                Some(value) => label += &value.label,
                None => label += word,
            }
            label += &piece[word.len()..];
        }
        if let Some((cut, _)) = label.char_indices().nth(MAX_LABEL_CHARS) {
            label.truncate(cut);
        }
        let words: Vec<&str> = label.split_whitespace().collect();
        words.join(" ").into()
    }
}
