//! CSV and TSV as spreadsheets and people write them.

mod rows;

use std::cmp::{Ordering, Reverse};
use std::io::{self, Write};
use std::sync::Mutex;

use super::{LineErrors, Source, Span, Tally, inert, map_in_order};
use crate::error::{Error, Result};
pub(crate) use rows::Row;
use rows::{RawRow, RowParser, Rows};

const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];
/// The header must be among this many rows, and start within this many bytes.
const MAX_TITLE_ROWS: usize = 50;
const MAX_TITLE_BYTES: u64 = 256 << 10;
const MAX_COLUMNS: usize = 2000;

#[derive(Debug)]
pub(crate) struct Table {
    /// The columns' names, each as [`plain_name`] gives it.
    pub header: Vec<String>,
    pub header_span: Span,
    pub delimiter: u8,
    /// How the header's line ends.
    pub line_end: &'static str,
    /// Whether the header was typed with a space after each delimiter.
    is_spaced: bool,
    is_data: fn(&str) -> bool,
    source: Source,
    row_parser: Mutex<RowParser>,
}

/// A name in the form in which names are compared: trimmed, in lower case, and with `_` for a space.
pub(crate) fn plain_name(name: &str) -> String {
    inert::trim(name)
        .trim_matches('"')
        .to_lowercase()
        .replace(' ', "_")
}

impl Table {
    /// Finds the first row whose names satisfy `is_header`. That row also decides the delimiter.
    /// A cell that `is_data` can't be part of a title above it.
    pub(crate) fn find(
        source: &Source,
        is_header: impl Fn(&[String]) -> bool,
        is_data: fn(&str) -> bool,
    ) -> Result<Option<Self>> {
        let mut candidates = Vec::new();
        for delimiter in DELIMITERS {
            if let Some((span, names)) = find_header(source, delimiter, &is_header)? {
                candidates.push((span, names, delimiter));
            }
        }
        let first_and_widest = candidates
            .into_iter()
            .min_by_key(|(span, names, _)| (span.start, Reverse(names.len())));
        let Some((header_span, header, delimiter)) = first_and_widest else {
            return Ok(None);
        };
        if header.len() > MAX_COLUMNS {
            let message = format!("the table is over the limit of {MAX_COLUMNS} columns");
            return Err(Error::input(message).at(&source.name));
        }
        let line_end = match source.bytes(header_span.end(), 2, &mut Vec::new())? {
            b"\r\n" => "\r\n",
            [b'\r', ..] => "\r",
            _ => "\n",
        };
        let mut row_parser = RowParser::new(delimiter);
        // A header that is not UTF-8 is reported with its line when the rows are read.
        let header_text = source.text_at(header_span).unwrap_or_default();
        let header_row = row_parser.parse(&header_text);
        Ok(Some(Self {
            is_spaced: header_row.is_some_and(|row| row.is_spaced()),
            header,
            header_span,
            delimiter,
            line_end,
            is_data,
            source: source.clone(),
            row_parser: Mutex::new(row_parser),
        }))
    }

    /// The position of the column called `name`, in any letter case.
    pub(crate) fn column(&self, name: &str) -> Result<Option<usize>> {
        let name = plain_name(name);
        let first = self.header.iter().position(|other| *other == name);
        let last = self.header.iter().rposition(|other| *other == name);
        if first != last {
            return Err(Error::input(format!("two columns are called `{name}`"))
                .at(&self.source.name)
                .help("rename or delete one"));
        }
        Ok(first)
    }

    /// Feeds each row below the header that is not blank to `each`, as [`Source::try_fold_lines`] does.
    pub(crate) fn fold_rows<T: Default + Send>(
        &self,
        each: impl Fn(&mut T, Span, &Row) -> Result<()> + Sync,
        mut take: impl FnMut(T) + Send,
    ) -> Result<LineErrors> {
        let fold_batch = |buffer: &mut Vec<u8>, batch: Result<Vec<RawRow>>| {
            let mut tally = Tally::default();
            for (span, row) in self.data_rows(batch?, buffer)? {
                tally.attempt(span.start, |folded| each(folded, span, &row?));
            }
            Ok(tally)
        };
        let mut errors = LineErrors::default();
        map_in_order(self.batches(), fold_batch, |tally| {
            take(tally.settle(&mut errors))
        })?;
        Ok(errors)
    }

    /// Like [`Self::fold_rows`], one row after another. The first error ends it.
    pub(crate) fn for_each_row(
        &self,
        mut each: impl FnMut(Span, &Row) -> Result<()>,
    ) -> Result<()> {
        let mut buffer = Vec::new();
        for batch in self.batches() {
            for (span, row) in self.data_rows(batch?, &mut buffer)? {
                let row = row.map_err(|error| error.at(self.source.place(span.start)))?;
                each(span, &row)?;
            }
        }
        Ok(())
    }

    /// The row that has the text `written` in the file.
    pub(crate) fn parse_row(&self, written: &str) -> Result<Row> {
        self.as_meant(self.parse_exactly(written)?, written.as_bytes())
    }

    /// The text `written` of a row, with `cell` in `column` and all else as it was.
    pub(crate) fn with_cell(&self, written: &str, column: usize, cell: &str) -> Result<String> {
        let row = self.parse_exactly(written)?;
        let ranges = row.cell_ranges(written.as_bytes())?;
        let is_spaced =
            self.is_spaced && column > 0 && row.is_spaced_where_bare(written.as_bytes())?;
        let cell = if is_spaced { &format!(" {cell}") } else { cell };
        let mut edited = written.to_owned();
        match ranges.get(column) {
            Some(range) => {
                let was_quoted = written[range.clone()].starts_with('"');
                edited.replace_range(range.clone(), &self.spell(cell, was_quoted));
            }
            None => {
                for _ in ranges.len()..=column {
                    edited.push(self.delimiter.into());
                }
                edited.push_str(&self.spell(cell, false));
            }
        }
        Ok(edited)
    }

    /// Writes `cells` as a row of this table, with its line end.
    pub(crate) fn write_row(&self, cells: &[String], out: &mut dyn Write) -> io::Result<()> {
        for (column, cell) in cells.iter().enumerate() {
            if column > 0 {
                out.write_all(&[self.delimiter])?;
            }
            out.write_all(self.spell(cell, false).as_bytes())?;
        }
        out.write_all(self.line_end.as_bytes())
    }

    /// One cell as it stands in the file. The `csv` crate only writes whole rows.
    fn spell(&self, cell: &str, is_always_quoted: bool) -> String {
        if !is_always_quoted && !cell.contains(['"', '\r', '\n', self.delimiter.into()]) {
            return cell.into();
        }
        let quoted = format!("\"{}\"", cell.replace('"', "\"\""));
        if self.line_end == "\r\n" {
            quoted.replace('\n', "\r\n")
        } else {
            quoted
        }
    }

    /// The row without what only comes from how the file was typed or saved.
    fn as_meant(&self, mut row: Row, written: &[u8]) -> Result<Row> {
        if self.is_spaced && row.is_spaced_where_bare(written)? {
            row = row.without_spacing()?;
        }
        // What turns a file's line ends into CRLF, as git's `autocrlf` does, turns those in cells too.
        if self.line_end == "\r\n" {
            row = row.with_lf();
        }
        Ok(row)
    }

    fn parse_exactly(&self, written: &str) -> Result<Row> {
        let mut parser = self.row_parser.lock().expect("parsing does not panic");
        parser.parse(written).ok_or_else(|| self.source.changed())
    }

    fn batches(&self) -> impl Iterator<Item = Result<Vec<RawRow>>> + Send {
        let mut rows = Rows::new(&self.source, self.delimiter);
        std::iter::from_fn(move || match rows.next_batch() {
            Ok(batch) if batch.is_empty() => None,
            other => Some(other),
        })
    }

    /// The rows of `batch` that hold data or have a mistake.
    fn data_rows(
        &self,
        batch: Vec<RawRow>,
        buffer: &mut Vec<u8>,
    ) -> Result<Vec<(Span, Result<Row>)>> {
        let start = batch.first().map_or(0, |row| row.span.start);
        let len = batch.last().map_or(0, |row| row.span.end()) - start;
        let text = self.source.bytes(start, len, buffer)?;
        let mut rows = Vec::with_capacity(batch.len());
        for raw in batch {
            let offset = (raw.span.start - start) as usize;
            let (span, written) = raw.trim(&text[offset..][..raw.span.len as usize]);
            if let Some(row) = self.data_row(span, written, raw).transpose() {
                rows.push((span, row));
            }
        }
        Ok(rows)
    }

    /// The row, unless it is blank, a title or the header.
    fn data_row(&self, span: Span, written: &[u8], raw: RawRow) -> Result<Option<Row>> {
        let row = Row::new(raw.record)?;
        let place = span.start.cmp(&self.header_span.start);
        // A stray quote in a title or the header does harm only if it swallows lines.
        if place == Ordering::Greater || row.spans_lines() {
            row.cell_ranges(written)?;
        }
        if place == Ordering::Equal || row.cells().all(is_blank) {
            return Ok(None);
        }
        if place == Ordering::Less {
            if self.is_title(&row) {
                return Ok(None);
            }
            return Err(
                Error::input("this row looks like data, but stands above the header")
                    .help("move the header to the top. If the row is a title, start it with #"),
            );
        }
        let width = self.header.len();
        if !row.cells().skip(width).all(is_blank) {
            let message = format!(
                "the row has {} cells and the header has {width}",
                row.width()
            );
            return Err(Error::input(message)
                .help("put double quotes around a cell that holds the delimiter"));
        }
        self.as_meant(row, written).map(Some)
    }

    /// Sorting a sheet can move its header down, and the rows above must not vanish as a title.
    /// So a title is one cell, a sentence that its commas cut up, or a note such as `From:,March`.
    fn is_title(&self, row: &Row) -> bool {
        let filled: Vec<&str> = row.cells().filter(|cell| !is_blank(cell)).collect();
        if filled.iter().any(|cell| (self.is_data)(cell.trim())) {
            return false;
        }
        let Some(first) = row.cell(Some(0)) else {
            return false;
        };
        let is_note = first.starts_with('#') || first.trim_end().ends_with(':');
        let is_number = first.trim().parse::<f64>().is_ok();
        let is_sentence = !self.is_spaced && row.is_spaced();
        is_note || (!is_number && (filled.len() == 1 || is_sentence))
    }
}

/// The place and names of the first row that `is_header`, when `delimiter` separates the cells.
fn find_header(
    source: &Source,
    delimiter: u8,
    is_header: impl Fn(&[String]) -> bool,
) -> Result<Option<(Span, Vec<String>)>> {
    // With the wrong delimiter, a quote can seem to stay open. So only the file's start is looked at.
    let mut buffer = Vec::new();
    let start = source.bytes(0, MAX_TITLE_BYTES, &mut buffer)?;
    let mut rows = Rows::new(&source.start(MAX_TITLE_BYTES), delimiter);
    for _ in 0..MAX_TITLE_ROWS {
        let Some(raw) = rows.next_row()? else {
            break;
        };
        let cells = raw.record.iter().map(String::from_utf8_lossy);
        let mut names: Vec<String> = cells.map(|cell| plain_name(&cell)).collect();
        while names.last().is_some_and(String::is_empty) {
            names.pop();
        }
        if is_header(&names) {
            let (span, _) = raw.trim(&start[raw.span.start as usize..raw.span.end() as usize]);
            return Ok(Some((span, names)));
        }
    }
    Ok(None)
}

fn is_blank(cell: &str) -> bool {
    cell.trim_start().is_empty()
}

#[cfg(test)]
mod tests;
