//! Cuts CSV text into rows a batch at a time, so that a large table is never held whole.

use std::sync::Mutex;

use csv_core::ReadRecordResult;

use super::encoding::not_text;
use super::{CHUNK_BYTES, MAX_LINE_BYTES, Source, Span, utf8};
use crate::error::{Error, Result};

#[derive(Debug)]
pub struct Splitter {
    source: Source,
    /// Shared, since building one costs more than reading a row.
    parser: Mutex<csv_core::Reader>,
}

/// Whole rows that follow each other in the file.
#[derive(Debug, Default)]
pub struct Batch {
    start: u64,
    raw: Vec<u8>,
    /// Every cell, unquoted, with nothing between them.
    cells: Vec<u8>,
    /// Where each cell ends, counted from its row's first.
    cell_ends: Vec<usize>,
    row_ends: Vec<Position>,
}

/// A place in each of a [`Batch`]'s lists.
#[derive(Debug, Clone, Copy, Default)]
struct Position {
    raw: usize,
    cells: usize,
    cell_ends: usize,
}

#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    raw: &'a [u8],
    text: &'a str,
    ends: &'a [usize],
}

impl Splitter {
    pub fn new(source: &Source, delimiter: u8) -> Self {
        let parser = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
        Self {
            source: source.clone(),
            parser: Mutex::new(parser),
        }
    }

    /// Up to `most` whole rows in the `len` bytes from `start`, which is the start of a row.
    pub fn batch(&self, start: u64, len: u64, most: usize) -> Result<Batch> {
        let raw = self.source.bytes(start, len, &mut Vec::new())?.to_vec();
        let ends_the_file = start + len >= self.source.size();
        let mut batch = Batch {
            start,
            cells: vec![0; raw.len() + 1],
            raw,
            ..Batch::default()
        };
        let (mut at, mut ends) = (Position::default(), [0; 32]);
        let mut parser = self.parser.lock().expect("parsing does not panic");
        parser.reset();
        // A parser drops a byte-order mark from the first bytes that it sees, and here that is a cell's text.
        parser.read_record(b"\n", &mut batch.cells, &mut ends);
        // It takes no bytes at all for the end of the file.
        while batch.row_ends.len() < most && (at.raw < batch.raw.len() || ends_the_file) {
            let (outcome, read, written, ended) = parser.read_record(
                &batch.raw[at.raw..],
                &mut batch.cells[at.cells..],
                &mut ends,
            );
            batch.cell_ends.extend(&ends[..ended]);
            at = Position {
                raw: at.raw + read,
                cells: at.cells + written,
                cell_ends: batch.cell_ends.len(),
            };
            match outcome {
                ReadRecordResult::Record => batch.row_ends.push(at),
                ReadRecordResult::End => break,
                _ => {}
            }
        }
        Ok(batch)
    }

    /// The whole file, in order. It ends after an error.
    pub fn batches(&self) -> impl Iterator<Item = Result<Batch>> {
        let mut start = Some(0);
        std::iter::from_fn(move || {
            let batch = self.next_batch(start.take()?);
            start = batch
                .as_ref()
                .ok()
                .and_then(|batch| Some(batch.start + batch.row_ends.last()?.raw as u64));
            Some(batch)
        })
    }

    /// At least one row, unless the file has no more.
    fn next_batch(&self, start: u64) -> Result<Batch> {
        let is_enough = |batch: &Batch| {
            !batch.row_ends.is_empty() || start + batch.raw.len() as u64 >= self.source.size()
        };
        let mut batch = self.batch(start, CHUNK_BYTES, usize::MAX)?;
        if !is_enough(&batch) {
            batch = self.batch(start, MAX_LINE_BYTES as u64 + 2, usize::MAX)?;
        }
        if is_enough(&batch) {
            return Ok(batch);
        }
        Err(Error::input("the row is over the limit of 16 MiB")
            .at(self.source.place(start + leading_breaks(&batch.raw) as u64))
            .help("see if a double quote was left open"))
    }
}

/// The parser counts blank lines, and the end of a CRLF, to the row after them.
fn leading_breaks(raw: &[u8]) -> usize {
    raw.iter()
        .take_while(|byte| matches!(byte, b'\r' | b'\n'))
        .count()
}

impl Batch {
    /// Each row, unless it is not UTF-8, and its place in the file.
    pub fn rows(&self) -> impl Iterator<Item = (Span, Result<Row<'_>>)> {
        let starts = [Position::default()]
            .into_iter()
            .chain(self.row_ends.iter().copied());
        starts.zip(&self.row_ends).map(|(from, to)| {
            let raw = &self.raw[from.raw..to.raw];
            let raw = &raw[leading_breaks(raw)..];
            let ends = &self.cell_ends[from.cell_ends..to.cell_ends];
            let row = utf8(&self.cells[from.cells..to.cells]).and_then(|text| {
                let is_text = ends.iter().all(|&end| text.is_char_boundary(end));
                if is_text {
                    Ok(Row { raw, text, ends })
                } else {
                    Err(not_text("UTF-8"))
                }
            });
            (
                Span {
                    start: self.start + (to.raw - raw.len()) as u64,
                    len: raw.len() as u32,
                },
                row,
            )
        })
    }
}

impl<'a> Row<'a> {
    pub fn cells(self) -> impl ExactSizeIterator<Item = &'a str> {
        (0..self.ends.len()).map(move |column| self.text_of(column))
    }

    /// A cell as it was written, unless it is empty or its column is absent.
    pub fn cell(self, column: Option<usize>) -> Option<&'a str> {
        Some(self.text_of(column.filter(|&column| column < self.ends.len())?))
            .filter(|cell| !cell.is_empty())
    }

    fn text_of(self, column: usize) -> &'a str {
        &self.text[column.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[column]]
    }

    /// The parser reads on past a misplaced quote, which would alter a command or swallow rows.
    pub(super) fn check_quotes(self) -> Result<()> {
        let mut at = 0;
        for cell in self.cells() {
            if self.raw.get(at) == Some(&b'"') {
                at += 1 + memchr::memchr_iter(b'"', cell.as_bytes()).count();
                if self.raw.get(at + cell.len()) != Some(&b'"') {
                    return Err(Error::input("a cell starts with a double quote and does not end with one").help(
                        "quote the whole cell and double the quotes inside it, or see if the file was cut short",
                    ));
                }
                at += 1;
            }
            at += cell.len() + 1;
        }
        Ok(())
    }
}
