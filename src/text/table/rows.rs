//! The rows of a CSV file, read by the `csv` crate, each with its place in the file.

use std::io::{self, Cursor, Read, SeekFrom, Take};
use std::ops::Range;
use std::path::Path;

use csv::{ByteRecord, StringRecord};

use crate::error::{Error, Result};
use crate::text::encoding::{UTF8_MARK, not_text};
use crate::text::source::Stream;
use crate::text::{CHUNK_BYTES, MAX_LINE_BYTES, Source, Span, io_error};

/// The cells of one row.
#[derive(Debug, Clone)]
pub(crate) struct Row(StringRecord);

impl Row {
    pub(super) fn new(record: ByteRecord) -> Result<Self> {
        let cells = StringRecord::from_byte_record(record).map_err(|_| not_text("UTF-8"))?;
        Ok(Self(cells))
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = &str> {
        self.0.iter()
    }

    /// How many cells the row has, empty ones included.
    pub(crate) fn width(&self) -> usize {
        self.0.len()
    }

    /// A cell as it was written, unless it is empty or its column is absent.
    pub(crate) fn cell(&self, column: Option<usize>) -> Option<&str> {
        self.0.get(column?).filter(|cell| !cell.is_empty())
    }

    pub(super) fn spans_lines(&self) -> bool {
        self.0.as_slice().contains(['\r', '\n'])
    }

    /// Whether a space follows each delimiter, as in `1, ls, allow`.
    pub(super) fn is_spaced(&self) -> bool {
        let mut later_cells = self.cells().skip(1);
        later_cells.all(|cell| cell.is_empty() || cell.starts_with(' '))
    }

    /// Like [`Self::is_spaced`], but for the cells that are quoted in `written`, the row's text. No
    /// space may stand before a quote.
    pub(super) fn is_spaced_where_bare(&self, written: &[u8]) -> Result<bool> {
        let mut has_space = false;
        for (cell, range) in self.cells().zip(self.cell_ranges(written)?).skip(1) {
            if cell.starts_with(' ') {
                has_space = true;
            } else if !cell.is_empty() && written.get(range.start) != Some(&b'"') {
                return Ok(false);
            }
        }
        Ok(has_space)
    }

    /// The row without the space after each delimiter, which would hide a command from a rule like `^rm`.
    pub(super) fn without_spacing(self) -> Result<Self> {
        let mut cells = StringRecord::new();
        for (column, cell) in self.cells().enumerate() {
            if column == 0 {
                cells.push_field(cell);
            } else if cell.starts_with(" \"") {
                return Err(Error::input("a space stands before a cell's opening quote")
                    .help("delete the spaces after the delimiters"));
            } else {
                cells.push_field(cell.strip_prefix(' ').unwrap_or(cell));
            }
        }
        Ok(Self(cells))
    }

    /// The row with LF for each CRLF in its cells.
    pub(super) fn with_lf(self) -> Self {
        if !self.0.as_slice().contains("\r\n") {
            return self;
        }
        Self(
            self.cells()
                .map(|cell| cell.replace("\r\n", "\n"))
                .collect(),
        )
    }

    /// Where each cell, with its quotes, stands in `written`, the row's text in the file.
    /// It fails on a misplaced quote. The parser reads on past one, which would alter a command or
    /// swallow rows.
    pub(super) fn cell_ranges(&self, written: &[u8]) -> Result<Vec<Range<usize>>> {
        let mut ranges = Vec::with_capacity(self.width());
        let mut start = 0;
        for cell in self.cells() {
            let mut end = start + cell.len();
            if written.get(start) == Some(&b'"') {
                let doubled_quotes = memchr::memchr_iter(b'"', cell.as_bytes()).count();
                end += doubled_quotes + 2;
                if written.get(end - 1) != Some(&b'"') {
                    return Err(misplaced_quote());
                }
            }
            ranges.push(start..end);
            start = end + 1;
        }
        Ok(ranges)
    }
}

fn misplaced_quote() -> Error {
    Error::input("a cell starts with a double quote and does not end with one").help(
        "quote the whole cell and double the quotes inside it, or see if the file was cut short",
    )
}

fn parser<R: Read>(delimiter: u8, text: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

/// A row that is not checked yet. Its span may still include line ends on both sides.
#[derive(Debug)]
pub(super) struct RawRow {
    pub span: Span,
    pub record: ByteRecord,
}

impl RawRow {
    /// The row's span and text without those line ends, given the text at [`Self::span`].
    pub(crate) fn trim<'a>(&self, mut written: &'a [u8]) -> (Span, &'a [u8]) {
        if self.span.start == 0 {
            // The parser skips a second byte-order mark, which some programs add to the first.
            written = written
                .strip_prefix(UTF8_MARK.as_bytes())
                .unwrap_or(written);
        }
        while let [b'\r' | b'\n', rest @ ..] = written {
            written = rest;
        }
        let start = self.span.end() - written.len() as u64;
        while let [rest @ .., b'\r' | b'\n'] = written {
            written = rest;
        }
        let len = written.len() as u32;
        (Span { start, len }, written)
    }
}

/// Reads a file's rows in order, and never holds more than a batch of them.
pub(super) struct Rows {
    source: Source,
    parser: csv::Reader<Take<Stream>>,
}

impl Rows {
    pub(crate) fn new(source: &Source, delimiter: u8) -> Self {
        Self {
            source: source.clone(),
            parser: parser(delimiter, source.stream().take(0)),
        }
    }

    pub(crate) fn next_row(&mut self) -> Result<Option<RawRow>> {
        // A quote that is left open would otherwise draw the rest of the file into memory.
        self.parser
            .get_mut()
            .set_limit(MAX_LINE_BYTES as u64 + CHUNK_BYTES);
        let start = self.parser.position().byte();
        let mut record = ByteRecord::with_capacity(512, 16);
        match self.parser.read_byte_record(&mut record) {
            Ok(true) => {}
            Ok(false) => return Ok(None),
            Err(cause) => {
                return Err(io_error(
                    "read",
                    Path::new(&self.source.name),
                    io::Error::from(cause),
                ));
            }
        }
        let len = (self.parser.position().byte() - start) as u32;
        let row = RawRow {
            span: Span { start, len },
            record,
        };
        if len as usize > MAX_LINE_BYTES + "\r\n".len() {
            let mut buffer = Vec::new();
            let (span, _) = row.trim(self.source.bytes(start, len.into(), &mut buffer)?);
            return Err(Error::input("the row is over the limit of 16 MiB")
                .at(self.source.place(span.start))
                .help("see if a double quote was left open"));
        }
        Ok(Some(row))
    }

    /// About a chunk of rows. It is empty at the end of the file.
    pub(crate) fn next_batch(&mut self) -> Result<Vec<RawRow>> {
        let limit = self.parser.position().byte() + CHUNK_BYTES;
        let mut batch = Vec::new();
        while self.parser.position().byte() < limit
            && let Some(row) = self.next_row()?
        {
            batch.push(row);
        }
        Ok(batch)
    }
}

/// Parses single rows. It is kept, since making a parser costs much more than reading a row.
#[derive(Debug)]
pub(super) struct RowParser(csv::Reader<Cursor<Vec<u8>>>);

impl RowParser {
    pub(crate) fn new(delimiter: u8) -> Self {
        Self(parser(delimiter, Cursor::default()))
    }

    pub(crate) fn parse(&mut self, written: &str) -> Option<Row> {
        // Without the line end, a byte-order mark in the first cell would be dropped as the file's.
        *self.0.get_mut() = Cursor::new(format!("\n{written}").into_bytes());
        self.0
            .seek_raw(SeekFrom::Start(0), csv::Position::new())
            .ok()?;
        let mut cells = StringRecord::with_capacity(written.len() + 1, 16);
        let is_found = self.0.read_record(&mut cells).ok()?;
        is_found.then_some(Row(cells))
    }
}
