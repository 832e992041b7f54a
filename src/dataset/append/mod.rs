//! Adds calls to a dataset. What is there stays byte for byte, with its labels and notes.
//!
//! The calls wait in a temporary file, and the dataset is only locked and written at the end. So
//! memory does not grow with their text, and whatever is saved to the dataset meanwhile is kept.

mod known;
mod write;

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use super::{Format, Reader, json};
use crate::domain::Call;
use crate::error::{Error, Result};
use crate::text::{
    Access, MAX_LINE_BYTES, PythonPrinter, Replacement, Source, Update, Version, io_error,
};
pub(crate) use known::{Content, Known, Trace};
use write::Needs;

/// Calls on their way into a dataset. Nothing is written until [`Self::finish`].
#[derive(Debug)]
pub(crate) struct Appender {
    path: PathBuf,
    format: Format,
    access: Access,
    existing: Reader,
    /// The file's version when `existing` was read.
    version: Version,
    known: Known,
    needs: Needs,
    /// The added calls as JSON Lines. The file has no name, so nobody else can read it.
    waiting: BufWriter<File>,
    added: usize,
    printer: PythonPrinter,
}

/// A call as a line of JSON, checked.
#[derive(Debug)]
pub(crate) struct Spelled {
    line: String,
    trace: Trace,
}

impl Spelled {
    pub(crate) fn of(call: &Call<'_>, printer: &mut PythonPrinter) -> Result<Self> {
        let line = json::spell_call(call);
        // A table doubles each quote.
        if line.len() > MAX_LINE_BYTES / 2
            && line.len() + line.matches('"').count() > MAX_LINE_BYTES
        {
            return Err(Error::input("the call is over the limit of 16 MiB"));
        }
        // One call that can't be read back would make the whole dataset unusable.
        let trace = json::with_call(&line, None, printer, |call, input| {
            Ok(Trace::of(call, input))
        })?;
        Ok(Self { line, trace })
    }
}

/// What [`Appender::finish`] did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Appended {
    /// How many calls the dataset had before.
    pub kept: usize,
    pub added: usize,
}

impl Appender {
    /// Checks that the dataset at `path`, which may be missing, can be read and written.
    pub(crate) fn open(path: &Path, access: Access) -> Result<Self> {
        let format = Format::of(path)?;
        let replacement = Replacement::with_access(path, access)?;
        if replacement.is_stream() {
            return Err(io_error("write", path, "it is not a regular file"));
        }
        let waiting = tempfile::tempfile_in(replacement.folder());
        let waiting = waiting.map_err(|cause| io_error("write", path, cause))?;
        let version = Version::of(path);
        let existing = write::open_or_start(Source::open_or_empty(path)?, path, format)?;
        Ok(Self {
            path: path.into(),
            format,
            access,
            known: Known::of(&existing)?,
            existing,
            version,
            needs: Needs::default(),
            waiting: BufWriter::new(waiting),
            added: 0,
            printer: PythonPrinter::default(),
        })
    }

    /// The dataset as it was when it was opened.
    pub(crate) fn existing(&self) -> &Reader {
        &self.existing
    }

    /// The calls that it had then, and those added since.
    pub(crate) fn known(&self) -> &Known {
        &self.known
    }

    /// Adds `call` unless the dataset has it under its id, and says whether it did.
    pub(crate) fn push(&mut self, call: &Call<'_>) -> Result<bool> {
        let spelled = Spelled::of(call, &mut self.printer)?;
        let is_added = self.add(&spelled)?;
        if is_added {
            self.needs.note(call, self.format);
        }
        Ok(is_added)
    }

    /// Like [`Self::push`], for a caller that spells its calls on other threads.
    pub(crate) fn push_spelled(&mut self, call: &Spelled) -> Result<bool> {
        let is_added = self.add(call)?;
        if is_added && self.format != Format::JsonLines {
            self.needs
                .note(&json::parse_call(&call.line, None)?, self.format);
        }
        Ok(is_added)
    }

    fn add(&mut self, call: &Spelled) -> Result<bool> {
        if self.known.has(&call.trace, &call.line)? {
            return Ok(false);
        }
        self.known.insert(call.trace);
        writeln!(self.waiting, "{}", call.line)
            .map_err(|cause| io_error("write", &self.path, cause))?;
        self.added += 1;
        Ok(true)
    }

    /// Writes the calls after those that the dataset has by now. With none to add, it writes nothing.
    pub(crate) fn finish(mut self) -> Result<Appended> {
        if self.added == 0 {
            let kept = self.known.calls_in_file;
            return Ok(Appended { kept, added: 0 });
        }
        let flushed = self.waiting.flush();
        flushed.map_err(|cause| io_error("write", &self.path, cause))?;
        Update::retrying(&self.path, self.access, |update| self.save(update))
    }

    fn save(&self, update: &Update<'_>) -> Result<Appended> {
        let mut dataset = self.existing.clone();
        let mut kept = self.known.calls_in_file;
        // Whoever saved the file meanwhile may have added some of the same calls.
        let mut now_known = None;
        if update.version != self.version {
            dataset = write::open_or_start(update.source.clone(), &self.path, self.format)?;
            let known = Known::of(&dataset)?;
            kept = known.calls_in_file;
            now_known = Some(known);
        }
        let mut added = 0;
        update.save(|out| {
            added = self.write(&dataset, now_known.as_ref(), out)?;
            Ok(())
        })?;
        Ok(Appended { kept, added })
    }

    /// Writes `dataset` with the waiting calls that are not among `skipped`, and counts those.
    fn write(
        &self,
        dataset: &Reader,
        skipped: Option<&Known>,
        out: &mut dyn Write,
    ) -> io::Result<usize> {
        let mut writer = write::Writer::start(dataset, &self.needs, out)?;
        let mut printer = PythonPrinter::default();
        let mut added = 0;
        for line in self.waiting_lines()? {
            let line = line?;
            if let Some(skipped) = skipped
                && json::with_call(&line, None, &mut printer, |call, input| {
                    skipped.has(&Trace::of(call, input), &line)
                })?
            {
                continue;
            }
            writer.add(&line)?;
            added += 1;
        }
        writer.finish()?;
        Ok(added)
    }

    fn waiting_lines(&self) -> io::Result<impl Iterator<Item = io::Result<String>>> {
        let mut file = self.waiting.get_ref();
        file.rewind()?;
        Ok(BufReader::new(file).lines())
    }
}
