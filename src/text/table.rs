//! CSV and TSV as spreadsheets and people write them.

use std::cmp::{Ordering, Reverse};

use super::rows::{Batch, Row, Splitter};
use super::{LineErrors, Source, Span, Tally, map_in_order};
use crate::error::{Error, Result};

const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];
const MAX_TITLE_ROWS: usize = 50;
const MAX_HEAD_BYTES: u64 = 256 << 10;
const MAX_COLUMNS: usize = 2000;

#[derive(Debug)]
pub struct Table {
    /// Trimmed and in lower case.
    pub header: Vec<String>,
    pub delimiter: u8,
    header_start: u64,
    is_data: fn(&str) -> bool,
    splitter: Splitter,
}

impl Table {
    /// Finds the header, which is the first row with the column `key`. That row also decides the
    /// delimiter. A cell that `is_data` can't be part of a title above it.
    pub fn open(source: &Source, key: &str, is_data: fn(&str) -> bool) -> Result<Self> {
        let (mut candidates, mut unreadable) = (Vec::new(), None);
        for delimiter in DELIMITERS {
            let splitter = Splitter::new(source, delimiter);
            let head = splitter.batch(0, MAX_HEAD_BYTES, MAX_TITLE_ROWS)?;
            let found = head.rows().find_map(|(span, row)| {
                let row = row
                    .map_err(|error| unreadable.get_or_insert((span.start, error)))
                    .ok()?;
                Some((span.start, as_header(row, key)?))
            });
            candidates.extend(found.map(|(header_start, header)| Self {
                header,
                delimiter,
                header_start,
                is_data,
                splitter,
            }));
        }
        let best = candidates
            .into_iter()
            .min_by_key(|table| (table.header_start, Reverse(table.header.len())));
        match (best, unreadable) {
            (Some(table), _) if table.header.len() > MAX_COLUMNS => Err(Error::input(format!(
                "the table is over the limit of {MAX_COLUMNS} columns"
            ))
            .at(&source.name)),
            (Some(table), _) => Ok(table),
            (None, Some((offset, error))) => Err(error.at(source.place(offset))),
            (None, None) => Err(Error::input(format!("no header row with a `{key}` column"))
                .at(&source.name)
                .help("separate columns with commas, semicolons or tabs")),
        }
    }

    /// The position of the column called `name`, in any letter case.
    pub fn column(&self, name: &str) -> Result<Option<usize>> {
        let name = name.to_lowercase();
        let mut found =
            (0..self.header.len()).filter(|&column| self.header[column].replace(' ', "_") == name);
        match (found.next(), found.next()) {
            (_, Some(_)) => Err(Error::input(format!("two columns are called `{name}`"))
                .help("rename or delete one")),
            (first, None) => Ok(first),
        }
    }

    /// Feeds each row below the header that is not blank to `each`, as [`Source::try_fold_lines`] does.
    pub fn fold_rows<T: Default + Send>(
        &self,
        each: impl Fn(&mut T, Span, Row<'_>) -> Result<()> + Sync,
        mut take: impl FnMut(T) + Send,
    ) -> Result<LineErrors> {
        let fold_batch = |_: &mut Vec<u8>, batch: Result<Batch>| {
            let (batch, mut tally) = (batch?, Tally::default());
            for (span, row) in batch.rows() {
                tally.attempt(span.start, |folded| {
                    let row = row?;
                    if self.holds_data(span, row)? {
                        each(folded, span, row)
                    } else {
                        Ok(())
                    }
                });
            }
            Ok(tally)
        };
        let mut errors = LineErrors::default();
        map_in_order(self.splitter.batches(), fold_batch, |tally| {
            take(tally.settle(&mut errors))
        })
        .map(|()| errors)
    }

    /// Maps the row that [`Self::fold_rows`] gave with `span`, if it is still there.
    pub fn map_row<T>(&self, span: Span, map: impl FnOnce(Row<'_>) -> Option<T>) -> Option<T> {
        let batch = self.splitter.batch(span.start, span.len.into(), 1).ok()?;
        map(batch.rows().next()?.1.ok()?)
    }

    fn holds_data(&self, span: Span, row: Row<'_>) -> Result<bool> {
        let place = span.start.cmp(&self.header_start);
        // A stray quote in a title or the header does harm only if it swallows lines.
        if place.is_gt() || row.cells().any(|cell| cell.contains(['\r', '\n'])) {
            row.check_quotes()?;
        }
        match place {
            Ordering::Less => return self.check_title(row).map(|()| false),
            Ordering::Equal => return Ok(false),
            Ordering::Greater => {}
        }
        let (cells, width) = (row.cells().len(), self.header.len());
        if !row.cells().skip(width).all(is_blank) {
            return Err(Error::input(format!(
                "the row has {cells} cells and the header has {width}"
            ))
            .help("put double quotes around a cell that holds the delimiter"));
        }
        Ok(!row.cells().all(is_blank))
    }

    /// Sorting a sheet can move its header down, and the rows above must not vanish as a title.
    fn check_title(&self, row: Row<'_>) -> Result<()> {
        let filled = row.cells().filter(|cell| !is_blank(cell)).count();
        let is_full =
            row.cells().len() == self.header.len() && filled > 3.max(self.header.len() / 2);
        if is_full || (filled > 1 && row.cells().any(self.is_data)) {
            return Err(
                Error::input("this row looks like data, but stands above the header")
                    .help("move the header to the top"),
            );
        }
        Ok(())
    }
}

fn as_header(row: Row<'_>, key: &str) -> Option<Vec<String>> {
    let name = |cell: &str| cell.trim().trim_matches(['"', '\u{feff}']).to_lowercase();
    let mut names: Vec<String> = row.cells().map(name).collect();
    while names.pop_if(|name| name.is_empty()).is_some() {}
    (names.len() > 1 && names.iter().any(|name| name == key)).then_some(names)
}

fn is_blank(cell: &str) -> bool {
    cell.trim_start().is_empty()
}
