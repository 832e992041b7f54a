//! Changes parts of a text while it is copied, and leaves every other byte alone.

use std::io::{self, Write};
use std::ops::Range;

use crate::text::{Source, Span};

/// `text` in the place of what is at `span`.
#[derive(Debug, Clone)]
pub(crate) struct Splice {
    pub span: Span,
    pub text: String,
}

impl Splice {
    /// Where the text at `span` is after this change. It must lie outside the change, or be all of it.
    pub(crate) fn moved(&self, span: Span) -> Span {
        let mut moved = span;
        if span.start == self.span.start {
            moved.len = self.text.len() as u32;
        } else if span.start > self.span.start {
            moved.start = span.start - u64::from(self.span.len) + self.text.len() as u64;
        }
        moved
    }
}

/// Copies a part of `source` to `out`, with the `changes` in it, which must be in order.
pub(crate) fn copy(
    source: &Source,
    part: Range<u64>,
    changes: &[Splice],
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut position = part.start;
    for change in changes {
        source.copy(position..change.span.start, out)?;
        out.write_all(change.text.as_bytes())?;
        position = change.span.end();
    }
    source.copy(position..part.end, out)
}
