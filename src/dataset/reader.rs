//! Hands out the calls of a dataset file, whatever its format.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::csv::Sheet;
use super::json::{self, Document};
use crate::domain::Call;
use crate::error::{Error, Result};
use crate::files::{Source, Span, text_of, utf8};

/// Calls per unit of parallel work, for formats that are split up front.
const BATCH: usize = 2048;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Json,
    JsonLines,
    Table,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "json" => Ok(Self::Json),
            "jsonl" | "ndjson" => Ok(Self::JsonLines),
            "csv" | "tsv" => Ok(Self::Table),
            _ => Err(Error::new("cannot tell the format from the name")
                .at(path.display())
                .help("use a name that ends in .json, .jsonl, .csv or .tsv")),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Reader {
    pub source: Source,
    pub(super) layout: Arc<Layout>,
}

#[derive(Debug)]
pub(super) enum Layout {
    Lines,
    Document(Document),
    /// Here a [`Span`] has the row's offset and, in place of a length, its number.
    Sheet(Sheet),
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let source = Source::open(path)?;
        Self::new(source, Format::of(path)?)
    }

    pub fn new(source: Source, format: Format) -> Result<Self> {
        source.refuse_binary_and_html()?;
        let layout = match format {
            Format::JsonLines => Layout::Lines,
            Format::Json => Layout::Document(Document::split(&source)?),
            Format::Table => Layout::Sheet(Sheet::read(&source)?),
        };
        Ok(Self { source, layout: Arc::new(layout) })
    }

    /// Feeds every call to `each`, in parallel. Returns one `T` per batch, in order.
    pub fn fold<T: Default + Send>(
        &self,
        each: impl Fn(&mut T, Span, Result<Call<'_>>) + Sync,
    ) -> Result<Vec<T>> {
        match &*self.layout {
            Layout::Lines => self.source.fold_lines(|folded, span, line| {
                each(folded, span, text_of(line).and_then(|text| self.parse(text)))
            }),
            Layout::Document(document) => {
                let fold_batch = |buffer: &mut Vec<u8>, spans: &[Span]| {
                    let (first, last) = (spans[0].start, spans[spans.len() - 1]);
                    let bytes = self.source.bytes(first, last.start + u64::from(last.len) - first, buffer)?;
                    let (text, mut folded) = (utf8(bytes)?, T::default());
                    for &span in spans {
                        let from = (span.start - first) as usize;
                        each(
                            &mut folded,
                            span,
                            text.get(from..from + span.len as usize)
                                .ok_or_else(|| self.changed())
                                .and_then(|text| self.parse(text)),
                        );
                    }
                    Ok(folded)
                };
                document.calls.par_chunks(BATCH).map_init(Vec::new, fold_batch).collect()
            }
            Layout::Sheet(sheet) => {
                let add = |mut folded: T, (row, &start): (usize, &u64)| {
                    each(&mut folded, Span { start, len: row as u32 }, sheet.call(row));
                    folded
                };
                Ok(sheet.table.offsets.par_iter().enumerate().fold_chunks(BATCH, T::default, add).collect())
            }
        }
    }

    /// The call that [`Self::fold`] gave with `span`.
    pub fn call(&self, span: Span) -> Result<Call<'static>> {
        let mut buffer = Vec::new();
        let call = match &*self.layout {
            Layout::Sheet(sheet) => sheet.call(span.len as usize),
            _ => self
                .source
                .bytes(span.start, span.len.into(), &mut buffer)
                .and_then(|bytes| self.parse(utf8(bytes)?)),
        };
        call.map(Call::into_owned).map_err(|_| self.changed())
    }

    pub fn changed(&self) -> Error {
        Error::new("the file changed while it was being read")
            .at(&self.source.name)
            .help("run the command again")
    }

    fn parse<'a>(&'a self, text: &'a str) -> Result<Call<'a>> {
        let projects = match &*self.layout {
            Layout::Document(document) => document.projects.as_ref(),
            _ => None,
        };
        json::parse_call(text, projects)
    }
}
