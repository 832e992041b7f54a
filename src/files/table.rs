//! CSV and TSV as spreadsheets and people write them.

use csv::StringRecord;

use super::{LineErrors, Source};
use crate::domain::Strings;
use crate::error::{Error, Result};

const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];
const MAX_TITLE_ROWS: usize = 50;
const MAX_COLUMNS: usize = 2000;

#[derive(Debug)]
pub struct Table {
    /// Trimmed and in lower case.
    pub header: Vec<String>,
    pub delimiter: u8,
    cells: Strings,
    /// Where each row starts in the file.
    pub offsets: Vec<u64>,
}

impl Table {
    /// Reads the rows below the header, which is the first row with the column `key`. That row also
    /// decides the delimiter. A cell that `is_data` can't be part of a title above it.
    pub fn read(source: &Source, key: &str, is_data: fn(&str) -> bool) -> Result<Self> {
        let text = source.text()?;
        let candidates = DELIMITERS.into_iter().filter_map(|delimiter| find_header(&text, delimiter, key));
        let Some(Header { row: header_row, delimiter, names }) =
            candidates.min_by_key(|header| (header.row, std::cmp::Reverse(header.names.len())))
        else {
            let message = format!("no header row with a `{key}` column");
            return Err(Error::new(message)
                .at(&source.name)
                .help("separate columns with commas, semicolons or tabs"));
        };
        if names.len() > MAX_COLUMNS {
            return Err(
                Error::new(format!("the table is over the limit of {MAX_COLUMNS} columns")).at(&source.name)
            );
        }
        let mut table = Self { header: names, delimiter, cells: Strings::default(), offsets: Vec::new() };
        let mut errors = LineErrors::default();
        let (mut reader, mut record) = (reader(&text, delimiter), StringRecord::new());
        for row in 0.. {
            let before = reader.position().byte() as usize;
            if !reader.read_record(&mut record).map_err(|cause| Error::new(cause).at(&source.name))? {
                break;
            }
            let end = reader.position().byte() as usize;
            let raw = text[before..end].trim_start_matches(['\r', '\n']);
            let offset = (end - raw.len()) as u64;
            let checked = match row.cmp(&header_row) {
                std::cmp::Ordering::Less => table.check_title(&record, is_data),
                std::cmp::Ordering::Equal => Ok(()),
                std::cmp::Ordering::Greater => {
                    check_quotes(raw, &record).and_then(|()| table.push(&record, offset))
                }
            };
            checked.unwrap_or_else(|error| errors.add(offset, error));
        }
        errors.check(source).map(|()| table)
    }

    /// The position of the column called `name`, in any letter case.
    pub fn column(&self, name: &str) -> Result<Option<usize>> {
        let name = name.to_lowercase();
        let mut found =
            (0..self.header.len()).filter(|&column| self.header[column].replace(' ', "_") == name);
        match (found.next(), found.next()) {
            (_, Some(_)) => {
                Err(Error::new(format!("two columns are called `{name}`")).help("rename or delete one"))
            }
            (first, None) => Ok(first),
        }
    }

    /// A cell as it was written, unless it is empty or its column is absent.
    pub fn cell(&self, row: usize, column: Option<usize>) -> Option<&str> {
        Some(self.cells.get(row * self.header.len() + column?)).filter(|cell| !cell.is_empty())
    }

    fn push(&mut self, record: &StringRecord, offset: u64) -> Result<()> {
        let width = self.header.len();
        if !record.iter().skip(width).all(is_blank) {
            return Err(Error::new(format!("the row has {} cells and the header has {width}", record.len()))
                .help("put double quotes around a cell that holds the delimiter"));
        }
        if !record.iter().all(is_blank) {
            (0..width).for_each(|column| self.cells.push(record.get(column).unwrap_or_default()));
            self.offsets.push(offset);
        }
        Ok(())
    }

    /// Sorting a sheet can move its header down, and the rows above must not vanish as a title.
    fn check_title(&self, record: &StringRecord, is_data: fn(&str) -> bool) -> Result<()> {
        let filled = record.iter().filter(|cell| !is_blank(cell)).count();
        let is_full = record.len() == self.header.len() && filled > 3.max(self.header.len() / 2);
        if is_full || (filled > 1 && record.iter().any(is_data)) {
            return Err(Error::new("this row looks like data, but stands above the header")
                .help("move the header to the top"));
        }
        Ok(())
    }
}

struct Header {
    row: usize,
    delimiter: u8,
    names: Vec<String>,
}

fn find_header(text: &str, delimiter: u8, key: &str) -> Option<Header> {
    let head = &text[..text.floor_char_boundary(1 << 18)];
    reader(head, delimiter).into_records().take(MAX_TITLE_ROWS).enumerate().find_map(|(row, record)| {
        let name = |cell: &str| cell.trim().trim_matches('"').to_lowercase();
        let mut names: Vec<String> = record.ok()?.iter().map(name).collect();
        while names.pop_if(|name| name.is_empty()).is_some() {}
        let is_header = names.len() > 1 && names.iter().any(|name| name == key);
        is_header.then_some(Header { row, delimiter, names })
    })
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes())
}

fn is_blank(cell: &str) -> bool {
    cell.trim_start().is_empty()
}

/// The csv crate reads on past a misplaced quote, which would alter a command or swallow rows.
fn check_quotes(raw: &str, record: &StringRecord) -> Result<()> {
    let (raw, mut at) = (raw.as_bytes(), 0);
    for cell in record {
        if raw.get(at) == Some(&b'"') {
            at += 1 + memchr::memchr_iter(b'"', cell.as_bytes()).count();
            if raw.get(at + cell.len()) != Some(&b'"') {
                return Err(Error::new("a cell starts with a double quote and does not end with one").help(
                    "quote the whole cell and double the quotes inside it, or see if the file was cut short",
                ));
            }
            at += 1;
        }
        at += cell.len() + 1;
    }
    Ok(())
}
