//! Hands out the calls of a dataset file, whatever its format.

use std::path::Path;
use std::sync::Arc;

use super::document::{Document, ListName};
use super::fields::Projects;
use super::sheet::Sheet;
use super::{Format, json, records};
use crate::domain::Call;
use crate::error::{Error, Result};
use crate::text::{LineErrors, PythonPrinter, Row, Source, Span, Tally, map_in_order, utf8};

/// Calls per unit of parallel work, in a JSON document.
const BATCH: usize = 2048;
/// A dataset up to this size is held in memory, so that any program may save it while it is in use.
const MAX_HELD_BYTES: u64 = 8 << 20;

#[derive(Debug, Clone)]
pub(crate) struct Reader {
    pub source: Source,
    pub(super) layout: Arc<Layout>,
}

#[derive(Debug)]
pub(super) enum Layout {
    Lines,
    Document(Document),
    Sheet(Box<Sheet>),
}

/// What is made of one batch of calls, and the memory in which their inputs are printed.
#[derive(Default)]
struct Batch<T> {
    folded: T,
    printer: PythonPrinter,
}

impl Reader {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let mut source = Source::open(path)?;
        if source.size() <= MAX_HELD_BYTES {
            source = source.held()?;
        }
        Self::new(source, Format::of(path)?)
    }

    pub(crate) fn new(source: Source, format: Format) -> Result<Self> {
        source.refuse_binary_and_html()?;
        let layout = match format {
            Format::JsonLines => Layout::Lines,
            Format::Json => Layout::Document(Document::read(&source, ListName::Calls)?),
            Format::Table => Layout::Sheet(Sheet::open(&source)?.into()),
        };
        Ok(Self {
            source,
            layout: Arc::new(layout),
        })
    }

    /// Feeds every call, and its input as a state shows it, to `each`, in parallel. `take` gets each
    /// batch's `T`, in order.
    pub(crate) fn fold<T: Default + Send>(
        &self,
        each: impl Fn(&mut T, Span, &Call<'_>, &str) -> Result<()> + Sync,
        mut take: impl FnMut(T) + Send,
    ) -> Result<LineErrors> {
        let feed_json = |batch: &mut Batch<T>, span: Span, text: &str| {
            json::with_call(text, self.projects(), &mut batch.printer, |call, input| {
                each(&mut batch.folded, span, call, input)
            })
        };
        let take = |batch: Batch<T>| take(batch.folded);
        match &*self.layout {
            Layout::Lines => self.source.try_fold_lines(feed_json, take),
            Layout::Document(document) => self.fold_items(document, feed_json, take),
            Layout::Sheet(sheet) => {
                let feed_row = |batch: &mut Batch<T>, span: Span, row: &Row| {
                    let call = sheet.call(row)?;
                    let input = batch.printer.print(&call.input)?;
                    each(&mut batch.folded, span, &call, input)
                };
                sheet.table.fold_rows(feed_row, take)
            }
        }
    }

    /// Like [`Source::try_fold_lines`], for the items of a document's list.
    fn fold_items<T: Default + Send>(
        &self,
        document: &Document,
        each: impl Fn(&mut T, Span, &str) -> Result<()> + Sync,
        mut take: impl FnMut(T) + Send,
    ) -> Result<LineErrors> {
        let fold_batch = |buffer: &mut Vec<u8>, spans: &[Span]| {
            let start = spans[0].start;
            let end = spans[spans.len() - 1].end();
            let bytes = self.source.bytes(start, end - start, buffer)?;
            let text = utf8(bytes).map_err(|_| self.changed())?;
            let mut tally = Tally::default();
            for &span in spans {
                let range = (span.start - start) as usize..(span.end() - start) as usize;
                let item = text.get(range).ok_or_else(|| self.changed())?;
                tally.attempt(span.start, |folded| each(folded, span, item));
            }
            Ok(tally)
        };
        let mut errors = LineErrors::default();
        map_in_order(document.calls.chunks(BATCH), fold_batch, |tally| {
            take(tally.settle(&mut errors))
        })?;
        Ok(errors)
    }

    /// Feeds every call to `each`, one after another in the file's order. The first error ends it.
    pub(crate) fn for_each(&self, mut each: impl FnMut(Call<'static>) -> Result<()>) -> Result<()> {
        let source = &self.source;
        let mut feed_json = |text: &str| each(json::parse_call(text, self.projects())?);
        match &*self.layout {
            Layout::Lines => records::for_each_line(source, &mut feed_json),
            Layout::Document(document) => records::for_each_item(source, document, &mut feed_json),
            Layout::Sheet(sheet) => sheet.table.for_each_row(|span, row| {
                let outcome = sheet.call(row).and_then(|call| each(call.into_owned()));
                records::placed(outcome, || source.place(span.start))
            }),
        }
    }

    /// The call that [`Self::fold`] gave with `span`, if it still has that `fingerprint`.
    pub(super) fn call(&self, span: Span, fingerprint: u64) -> Result<Call<'static>> {
        if let Ok(written) = self.source.text_at(span)
            && let Ok(call) = self.parse(&written)
            && let Ok(input) = call.printed_input()
            && call.fingerprint(&input) == fingerprint
        {
            return Ok(call);
        }
        Err(self.changed())
    }

    /// The call that has the text `written` in this file.
    pub(super) fn parse(&self, written: &str) -> Result<Call<'static>> {
        match &*self.layout {
            Layout::Sheet(sheet) => Ok(sheet.call(&sheet.table.parse_row(written)?)?.into_owned()),
            _ => json::parse_call(written, self.projects()),
        }
    }

    pub(crate) fn changed(&self) -> Error {
        self.source.changed()
    }

    fn projects(&self) -> Option<&Projects> {
        match &*self.layout {
            Layout::Document(document) => document.projects.as_ref(),
            _ => None,
        }
    }
}
