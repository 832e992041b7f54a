//! Reads the lines of a large file on all cores. Each core takes the lines that start in one chunk.

use crate::error::{Error, Result};
use crate::text::encoding::not_text;
use crate::text::{
    CHUNK_BYTES, LineErrors, MAX_LINE_BYTES, Source, Span, Tally, map_in_order, utf8,
};

/// How much is read at a time in search of a line's end.
const SEARCH_BYTES: u64 = 4096;

/// A line's text, or its bytes if they are not UTF-8.
pub(crate) type RawLine<'a> = Result<&'a str, &'a [u8]>;

impl Source {
    /// Feeds each line that is not blank to `each`, in parallel. `take` gets each chunk's `T`, in order.
    pub(crate) fn fold_lines<T: Default + Send>(
        &self,
        each: impl Fn(&mut T, Span, RawLine<'_>) + Sync,
        take: impl FnMut(T) + Send,
    ) -> Result<()> {
        let fold_chunk = |buffer: &mut Vec<u8>, chunk_start: u64| {
            let (offset, bytes) = lines_starting_in(self, chunk_start, buffer)?;
            // One check of a chunk is much faster than a check of each line.
            let chunk_text = utf8(bytes).ok();
            let mut folded = T::default();
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', bytes).chain([bytes.len()]) {
                let line = &bytes[start..end];
                if !line.trim_ascii_start().is_empty() {
                    let span = Span {
                        start: offset + start as u64,
                        len: line.len() as u32,
                    };
                    let checked = match chunk_text {
                        Some(text) => Ok(&text[start..end]),
                        None => utf8(line).map_err(|_| line),
                    };
                    each(&mut folded, span, checked);
                }
                start = end + 1;
            }
            Ok(folded)
        };
        let chunk_starts = (0..self.size()).step_by(CHUNK_BYTES as usize);
        map_in_order(chunk_starts, fold_chunk, take)
    }

    /// Like [`Self::fold_lines`], for a file in which a bad line is an error.
    pub(crate) fn try_fold_lines<T: Default + Send>(
        &self,
        each: impl Fn(&mut T, Span, &str) -> Result<()> + Sync,
        mut take: impl FnMut(T) + Send,
    ) -> Result<LineErrors> {
        let attempt = |tally: &mut Tally<T>, span: Span, line: RawLine<'_>| {
            tally.attempt(span.start, |folded| match line {
                Ok(text) => each(folded, span, text),
                Err(_) => Err(not_text("UTF-8")),
            });
        };
        let mut errors = LineErrors::default();
        self.fold_lines(attempt, |tally| take(tally.settle(&mut errors)))?;
        Ok(errors)
    }
}

/// Where the first line that starts in a chunk does so, and all of those lines, whole.
fn lines_starting_in<'a>(
    source: &'a Source,
    chunk_start: u64,
    buffer: &'a mut Vec<u8>,
) -> Result<(u64, &'a [u8])> {
    let chunk_end = source.size().min(chunk_start + CHUNK_BYTES);
    let start = next_line_start(source, chunk_start, CHUNK_BYTES, buffer)?;
    if start >= chunk_end {
        return Ok((start, &[]));
    }
    let end = next_line_start(source, chunk_end, MAX_LINE_BYTES as u64 + 1, buffer)?;
    let bytes = source.bytes(start, end - start, buffer)?;

    // Only the last line can reach past the chunk, so only that one can be too long.
    let before_last_byte = &bytes[..(chunk_end - start) as usize - 1];
    let last_start = memchr::memrchr(b'\n', before_last_byte).map_or(0, |newline| newline + 1);
    if bytes.len() - last_start > MAX_LINE_BYTES + 1 {
        let place = source.place(start + last_start as u64);
        return Err(Error::input("the line is over the limit of 16 MiB").at(place));
    }
    Ok((start, bytes))
}

/// The first start of a line from `offset` on. If there is none within `reach` bytes, a place past those.
fn next_line_start(source: &Source, offset: u64, reach: u64, buffer: &mut Vec<u8>) -> Result<u64> {
    if offset == 0 {
        return Ok(0);
    }
    let mut position = offset - 1;
    while position < source.size().min(offset + reach) {
        let bytes = source.bytes(position, SEARCH_BYTES, buffer)?;
        if let Some(newline) = memchr::memchr(b'\n', bytes) {
            return Ok(position + newline as u64 + 1);
        }
        position += SEARCH_BYTES;
    }
    Ok(position.min(source.size()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::text::{offset_in, seeded};

    /// Each line is a number of chunks long, give or take a few bytes.
    fn check_lines(lengths: &[(usize, usize)], last_end: &str) {
        let mut lines = Vec::new();
        for &(chunks, extra) in lengths {
            lines.push("x".repeat((chunks * CHUNK_BYTES as usize + extra).saturating_sub(2)));
        }
        let text = lines.join("\n") + last_end;
        let mut expected = Vec::new();
        for line in text.split('\n').filter(|line| !line.is_empty()) {
            expected.push((offset_in(&text, line) as u64, line.len()));
        }
        let mut read = Vec::new();
        let note = |batch: &mut Vec<_>, span: Span, line: RawLine<'_>| {
            batch.push((span.start, line.unwrap().len()));
        };
        Source::from_text("lines", &*text)
            .fold_lines(note, |batch| read.extend(batch))
            .unwrap();
        assert_eq!(read, expected);
    }

    proptest! {
        #![proptest_config(seeded(40))]

        #[test]
        fn every_line_is_read_once_wherever_the_chunks_end(
            lengths in proptest::collection::vec((0..3_usize, 0..4_usize), 1..6),
            last_end in "\n?",
        ) {
            check_lines(&lengths, &last_end);
        }
    }
}
