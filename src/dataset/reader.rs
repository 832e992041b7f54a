//! Hands out the calls of a dataset file, whatever its format.

use std::path::Path;
use std::sync::Arc;

use super::csv::Sheet;
use super::json::{self, Document};
use crate::domain::Call;
use crate::error::{Error, Result};
use crate::text::{LineErrors, Row, Source, Span, Tally, map_in_order, utf8};

/// Calls per unit of parallel work, in a JSON document.
const BATCH: usize = 2048;
/// A dataset up to this size is held in memory, so that it can be labelled while its answers are recorded.
const MAX_HELD_BYTES: u64 = 8 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Json,
    JsonLines,
    Table,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        match path
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
            .as_str()
        {
            "json" => Ok(Self::Json),
            "jsonl" | "ndjson" => Ok(Self::JsonLines),
            "csv" | "tsv" => Ok(Self::Table),
            _ => Err(Error::input("cannot tell the format from the name")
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
    Sheet(Box<Sheet>),
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let source = Source::open(path)?;
        Self::new(
            if source.size() <= MAX_HELD_BYTES {
                source.held()?
            } else {
                source
            },
            Format::of(path)?,
        )
    }

    pub fn new(source: Source, format: Format) -> Result<Self> {
        source.refuse_binary_and_html()?;
        let layout = match format {
            Format::JsonLines => Layout::Lines,
            Format::Json => Layout::Document(Document::split(&source)?),
            Format::Table => Layout::Sheet(Sheet::open(&source)?.into()),
        };
        Ok(Self {
            source,
            layout: Arc::new(layout),
        })
    }

    /// Feeds every call, and its input as a state shows it, to `each`, in parallel. `take` gets each
    /// batch's `T`, in order.
    pub fn fold<T: Default + Send>(
        &self,
        each: impl Fn(&mut T, Span, &Call<'_>, &str) -> Result<()> + Sync,
        mut take: impl FnMut(T) + Send,
    ) -> Result<LineErrors> {
        let feed_json = |(folded, input): &mut (T, String), span, json: &str| {
            input.clear();
            match self.parse(json, input) {
                Ok(ref call) => each(folded, span, call, input),
                Err(error) => Err(error),
            }
        };
        let feed_row = |sheet: &Sheet, (folded, input): &mut (T, String), span, row: Row<'_>| {
            input.clear();
            let call = sheet.call(row, input)?;
            each(folded, span, &call, input)
        };
        let mut take = |(folded, _): (T, String)| take(folded);
        match &*self.layout {
            Layout::Lines => self.source.try_fold_lines(feed_json, take),
            Layout::Sheet(sheet) => sheet
                .table
                .fold_rows(|batch, span, row| feed_row(sheet, batch, span, row), take),
            Layout::Document(document) => {
                let fold_batch = |buffer: &mut Vec<u8>, spans: &[Span]| {
                    let (first, last) = (spans[0].start, spans[spans.len() - 1]);
                    let bytes = self.source.bytes(
                        first,
                        last.start + u64::from(last.len) - first,
                        buffer,
                    )?;
                    let (text, mut tally) = (utf8(bytes)?, Tally::default());
                    for &span in spans {
                        let from = (span.start - first) as usize;
                        let json = text
                            .get(from..from + span.len as usize)
                            .ok_or_else(|| self.changed())?;
                        tally.attempt(span.start, |folded| feed_json(folded, span, json));
                    }
                    Ok(tally)
                };
                let mut errors = LineErrors::default();
                map_in_order(document.calls.chunks(BATCH), fold_batch, |tally| {
                    take(tally.settle(&mut errors))
                })?;
                Ok(errors)
            }
        }
    }

    /// The call that [`Self::fold`] gave with `span`, if it still has that `fingerprint`.
    pub(super) fn call(&self, span: Span, fingerprint: u64) -> Result<Call<'static>> {
        let mut input = String::with_capacity(span.len as usize);
        let call = match &*self.layout {
            Layout::Sheet(sheet) => sheet.table.map_row(span, |row| {
                sheet.call(row, &mut input).ok().map(Call::into_owned)
            }),
            _ => (self
                .source
                .bytes(span.start, span.len.into(), &mut Vec::new()))
            .and_then(|bytes| self.parse(utf8(bytes)?, &mut input).map(Call::into_owned))
            .ok(),
        };
        call.filter(|call| call.fingerprint(&input) == fingerprint)
            .ok_or_else(|| self.changed())
    }

    pub fn changed(&self) -> Error {
        Error::input("the file changed while it was being read")
            .at(&self.source.name)
            .help("run the command again")
    }

    fn parse<'a>(&'a self, text: &'a str, printed_input: &mut String) -> Result<Call<'a>> {
        let projects = match &*self.layout {
            Layout::Document(document) => document.projects.as_ref(),
            _ => None,
        };
        json::parse_call(text, projects, printed_input)
    }
}
