//! Reads a file's lines one after another, for files in which a bad line is skipped and counted.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::source::Stream;
use super::{MAX_LINE_BYTES, Source, io_error};
use crate::error::Result;

/// A line that is not blank.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Line {
    /// The line without its LF or CRLF.
    Text(String),
    /// The bytes of a line that is not UTF-8.
    NotText(Vec<u8>),
    /// A line over the limit of 16 MiB. It was skipped, and never held whole.
    TooLong,
}

/// See [`Source::lines`].
#[derive(Debug)]
pub(crate) struct Lines {
    name: String,
    reader: BufReader<Stream>,
    number: usize,
}

impl Lines {
    pub(super) fn new(source: &Source) -> Self {
        Self {
            name: source.name.clone(),
            reader: BufReader::with_capacity(64 << 10, source.stream()),
            number: 0,
        }
    }

    /// The number of the line that was given last, counted from 1.
    pub(crate) fn number(&self) -> usize {
        self.number
    }

    fn read_line(&mut self) -> io::Result<Option<Line>> {
        let limit = (MAX_LINE_BYTES + "\r\n".len()) as u64;
        loop {
            let mut bytes = Vec::new();
            let mut limited = self.reader.by_ref().take(limit);
            if limited.read_until(b'\n', &mut bytes)? == 0 {
                return Ok(None);
            }
            self.number += 1;
            let is_ended = bytes.pop_if(|byte| *byte == b'\n').is_some();
            bytes.pop_if(|byte| *byte == b'\r');
            if bytes.len() > MAX_LINE_BYTES {
                if !is_ended {
                    self.reader.skip_until(b'\n')?;
                }
                return Ok(Some(Line::TooLong));
            }
            if bytes.trim_ascii_start().is_empty() {
                continue;
            }
            return Ok(Some(match String::from_utf8(bytes) {
                Ok(text) => Line::Text(text),
                Err(bad) => Line::NotText(bad.into_bytes()),
            }));
        }
    }
}

impl Iterator for Lines {
    type Item = Result<Line>;

    fn next(&mut self) -> Option<Result<Line>> {
        self.read_line()
            .map_err(|cause| io_error("read", Path::new(&self.name), cause))
            .transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_past_the_limit_is_skipped_and_its_neighbours_are_read() {
        for excess in [1, 2, 3, 100_000] {
            let long = "x".repeat(MAX_LINE_BYTES + excess);
            let source = Source::from_text("lines", format!("a\r\n\n{long}\nb"));
            let lines: Vec<Line> = source.lines().map(Result::unwrap).collect();
            let text = |text: &str| Line::Text(text.into());
            assert_eq!(lines, [text("a"), Line::TooLong, text("b")]);
        }
    }
}
