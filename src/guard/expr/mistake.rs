//! Errors in an expression, and their places in the guard file.

use std::ops::Range;

use crate::error::{Error, Place};

/// Bytes of an expression's text.
pub(crate) type Span = Range<usize>;

/// How deep brackets and operators may nest. Parsing recurses, so this protects the stack.
pub(crate) const MAX_DEPTH: usize = 64;

/// An error in a part of an expression.
#[derive(Debug)]
pub(crate) struct Mistake {
    span: Span,
    error: Error,
}

impl Mistake {
    pub(crate) fn new(span: &Span, error: Error) -> Self {
        Self {
            span: span.clone(),
            error,
        }
    }

    pub(crate) fn saying(span: &Span, message: impl std::fmt::Display) -> Self {
        Self::new(span, Error::input(message))
    }

    pub(crate) fn too_deep(span: &Span) -> Self {
        let message = format!("the expression nests deeper than the limit of {MAX_DEPTH}");
        Self::saying(span, message)
    }
}

/// An expression and where its TOML string stands in the guard file.
#[derive(Debug)]
pub(crate) struct Written {
    pub text: String,
    pub place: Place,
}

impl Written {
    /// Points into the file. If escapes make the string differ from its text, all of it is marked.
    pub(super) fn locate(&self, mistake: Mistake) -> Error {
        // A mistake inside a define already points there.
        if mistake.error.has_place() {
            return mistake.error;
        }
        let mut place = self.place.clone();
        if let Place::Span { text, range, .. } = &mut place {
            let after_quote = range.start + 1;
            if let Some(offset) = text[after_quote..range.end].find(&self.text) {
                let start = after_quote + offset;
                *range = start + mistake.span.start..start + mistake.span.end;
            }
        }
        mistake.error.placed(place)
    }
}
