//! Writes to a recording. One process at a time holds it, so no two pay for the same answer.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::line::{LINE_START, Line};
use super::{Request, StateDigest};
use crate::error::Result;
use crate::text::{MAX_LINE_BYTES, RawLine, Replacement, Source, Span, io_error, open_locked};

/// Queued lines are written once they take this much memory.
const BATCH_BYTES: usize = 1 << 20;

#[derive(Debug)]
pub(crate) struct Recorder {
    path: PathBuf,
    file: File,
    pending: Vec<u8>,
}

impl Recorder {
    /// Opens or creates the file, locks it, and mends its end. `on_wait` is called if another run has it.
    pub(crate) fn open(path: &Path, on_wait: impl Fn()) -> Result<Self> {
        let mut recorder = Self::lock(path, on_wait)?;
        recorder.mend_end()?;
        Ok(recorder)
    }

    /// Like [`Self::open`], but it changes nothing in a file that exists.
    pub(super) fn lock(path: &Path, on_wait: impl Fn()) -> Result<Self> {
        Ok(Self {
            path: path.into(),
            file: open_locked(path, on_wait).map_err(|cause| io_error("write", path, cause))?,
            pending: Vec::new(),
        })
    }

    /// Makes the file end in a newline, and drops half a line that a crash left there.
    pub(super) fn mend_end(&mut self) -> Result<()> {
        mend_end(&self.file).map_err(|cause| io_error("write", &self.path, cause))
    }

    /// Queues an answer. It is on disk after the next [`Self::flush`] at the latest.
    pub(crate) fn add(&mut self, line: &Line) -> Result<()> {
        serde_json::to_writer(&mut self.pending, line).expect("writing to memory does not fail");
        self.pending.push(b'\n');
        if self.pending.len() >= BATCH_BYTES {
            self.flush()?;
        }
        Ok(())
    }

    pub(crate) fn flush(&mut self) -> Result<()> {
        let written = self.file.write_all(&self.pending);
        self.pending.clear();
        written.map_err(|cause| io_error("write", &self.path, cause))
    }

    /// Counts the answers of `request`'s model whose state is not `used` with these questions, and
    /// removes them unless this is a dry run. All other lines stay as they are.
    pub(crate) fn prune(
        path: &Path,
        request: &Request<'_>,
        used: impl Fn(StateDigest) -> bool + Sync,
        dry_run: bool,
    ) -> Result<usize> {
        let _lock = if dry_run {
            None
        } else {
            Some(Self::open(path, || ())?)
        };
        let is_unused = |line: &Line| {
            line.model == request.model && (line.request != request.digest || !used(line.state))
        };
        let sift = |chunk: &mut Sifted, _: Span, text: RawLine<'_>| match text {
            Ok(json) if chunk.line.read(json).is_some() && is_unused(&chunk.line) => {
                chunk.removed += 1;
            }
            Ok(json) => chunk.keep(json.as_bytes()),
            Err(bytes) => chunk.keep(bytes),
        };
        let mut chunks = Vec::new();
        Source::open(path)?.fold_lines(sift, |chunk| chunks.push(chunk))?;

        let removed = chunks.iter().map(|chunk| chunk.removed).sum();
        if removed > 0 && !dry_run {
            Replacement::prepare(path)?.write(|out| {
                for chunk in &chunks {
                    out.write_all(&chunk.kept)?;
                }
                Ok(())
            })?;
        }
        Ok(removed)
    }
}

/// One chunk of a recording that is being pruned.
#[derive(Default)]
struct Sifted {
    kept: Vec<u8>,
    removed: usize,
    /// The line being read.
    line: Line,
}

impl Sifted {
    fn keep(&mut self, line: &[u8]) {
        self.kept.extend(line);
        self.kept.push(b'\n');
    }
}

fn mend_end(mut file: &File) -> io::Result<()> {
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(&read_part(file, 0, 3)?)
        && encoding != encoding_rs::UTF_8
    {
        return Err(io::Error::other(
            "answers can only be added to a file saved as UTF-8",
        ));
    }
    let length = file.metadata()?.len();
    let tail_length = length.min(MAX_LINE_BYTES as u64);
    let tail = read_part(file, length - tail_length, tail_length)?;
    let last_line = match memchr::memrchr(b'\n', &tail) {
        Some(newline) => &tail[newline + 1..],
        None => &tail[..],
    };
    if last_line.is_empty() {
        Ok(())
    } else if is_torn(last_line) {
        file.set_len(length - last_line.len() as u64)
    } else {
        file.write_all(b"\n")
    }
}

fn read_part(mut file: &File, start: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Whether this is the start of a line that we wrote, without its end.
fn is_torn(line: &[u8]) -> bool {
    let start = LINE_START.as_bytes();
    let is_ours = line.starts_with(start) || start.starts_with(line);
    let parsed = serde_json::from_slice::<serde::de::IgnoredAny>(line);
    is_ours && parsed.is_err_and(|cause| cause.is_eof())
}
