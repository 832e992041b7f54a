//! Goes through a file's JSON objects in order, one after another.

use super::document::Document;
use crate::error::{Error, Result};
use crate::text::{Line, Lines, Source, utf8};

/// Feeds each line that is not blank to `each`. The first error ends it, and gets the line's place.
pub(crate) fn for_each_line(
    source: &Source,
    mut each: impl FnMut(&str) -> Result<()>,
) -> Result<()> {
    let mut lines = Lines::of(source);
    while let Some(line) = lines.next() {
        let outcome = match line? {
            Line::Text(text) => each(&text),
            Line::NotText(bytes) => utf8(&bytes).and_then(&mut each),
            Line::TooLong => Err(Error::input("the line is over the limit of 16 MiB")),
        };
        placed(outcome, || format!("{}:{}", source.name, lines.number()))?;
    }
    Ok(())
}

/// Like [`for_each_line`], for the items of a document's list.
pub(crate) fn for_each_item(
    source: &Source,
    document: &Document,
    mut each: impl FnMut(&str) -> Result<()>,
) -> Result<()> {
    for &span in &document.calls {
        placed(each(&source.text_at(span)?), || source.place(span.start))?;
    }
    Ok(())
}

/// Gives an error that has no place yet this one.
pub(crate) fn placed<T>(outcome: Result<T>, place: impl FnOnce() -> String) -> Result<T> {
    match outcome {
        Err(error) if !error.has_place() => Err(error.at(place())),
        other => other,
    }
}
