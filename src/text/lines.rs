//! Reads a file's lines one after another, for files in which a bad line is skipped and counted.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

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

/// The lines that are not blank, one after another. One that is too long is skipped, not an error.
pub(crate) struct Lines {
    name: String,
    reader: BufReader<Box<dyn Read>>,
    number: usize,
}

impl Lines {
    pub(crate) fn of(source: &Source) -> Self {
        Self::from_reader(&source.name, Box::new(source.stream()))
    }

    /// The lines of a file, which is compressed if its name ends in `.zst`.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let source = Source::open(path)?;
        if path.extension().is_none_or(|extension| extension != "zst") {
            return Ok(Self::of(&source));
        }
        let frames = Frames {
            compressed: BufReader::new(source.stream()),
            decoder: FrameDecoder::new(),
        };
        Ok(Self::from_reader(&source.name, Box::new(frames)))
    }

    fn from_reader(name: &str, reader: Box<dyn Read>) -> Self {
        Self {
            name: name.into(),
            reader: BufReader::with_capacity(64 << 10, reader),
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

/// Decompresses every frame of a Zstandard file. ruzstd's own reader stops after the first.
struct Frames<R> {
    compressed: R,
    decoder: FrameDecoder,
}

impl<R: BufRead> Read for Frames<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let damaged = |_| io::Error::other("it is cut short, or is not compressed with Zstandard");
        while self.decoder.can_collect() == 0 {
            if !self.decoder.is_finished() {
                let one_block = BlockDecodingStrategy::UptoBlocks(1);
                let decoded = self.decoder.decode_blocks(&mut self.compressed, one_block);
                decoded.map_err(damaged)?;
            } else if self.compressed.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.decoder.reset(&mut self.compressed).map_err(damaged)?;
            }
        }
        self.decoder.read(out)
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
            let lines: Vec<Line> = Lines::of(&source).map(Result::unwrap).collect();
            let text = |text: &str| Line::Text(text.into());
            assert_eq!(lines, [text("a"), Line::TooLong, text("b")]);
        }
    }
}
