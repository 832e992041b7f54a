//! Writes to a recording. One process at a time holds it, so no two pay for the same answer.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::line::{LINE_START, Line};
use super::{Answered, Request, StateDigest};
use crate::error::Result;
use crate::text::{MAX_LINE_BYTES, RawLine, Replacement, Source, io_error};

#[derive(Debug)]
pub struct Recorder {
    path: PathBuf,
    file: File,
    pending: Vec<u8>,
}

impl Recorder {
    /// Opens or creates the file and locks it. `on_wait` is called if another run has it.
    pub fn open(path: &Path, on_wait: impl Fn()) -> Result<Self> {
        let attempt = || loop {
            let file = File::options()
                .read(true)
                .append(true)
                .create(true)
                .open(path)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => {
                    on_wait();
                    file.lock()?;
                }
                other => other.map_err(io::Error::from)?,
            }
            // A prune that held the lock has put a new file in this one's place.
            if same_file::Handle::from_file(file.try_clone()?)?
                == same_file::Handle::from_path(path)?
            {
                return Ok(Self {
                    path: path.into(),
                    file,
                    pending: Vec::new(),
                });
            }
        };
        let mut recorder = attempt().map_err(|cause: io::Error| io_error("write", path, cause))?;
        recorder
            .heal()
            .map_err(|cause| io_error("write", path, cause))?;
        Ok(recorder)
    }

    /// Makes the file end in a newline, and drops half a line that a crash left there.
    fn heal(&mut self) -> io::Result<()> {
        let length = self.file.metadata()?.len();
        let mut read = |from: u64, count: u64| {
            let mut bytes = Vec::new();
            self.file.seek(SeekFrom::Start(from))?;
            (&self.file)
                .take(count)
                .read_to_end(&mut bytes)
                .map(|_| bytes)
        };
        let start = read(0, length.min(3))?;
        if encoding_rs::Encoding::for_bom(&start)
            .is_some_and(|(encoding, _)| encoding != encoding_rs::UTF_8)
        {
            return Err(io::Error::other(
                "answers can only be added to a file saved as UTF-8",
            ));
        }
        let count = length.min(MAX_LINE_BYTES as u64);
        let tail = read(length - count, count)?;
        let last = &tail[memchr::memrchr(b'\n', &tail).map_or(0, |newline| newline + 1)..];
        let is_ours = last
            .iter()
            .zip(LINE_START.bytes())
            .all(|(&byte, expected)| byte == expected);
        match serde_json::from_slice::<serde::de::IgnoredAny>(last) {
            _ if last.is_empty() => Ok(()),
            Err(cause) if is_ours && cause.is_eof() => {
                self.file.set_len(length - last.len() as u64)
            }
            _ => self.file.write_all(b"\n"),
        }
    }

    /// Queues an answer for the next [`Self::flush`].
    pub fn add(
        &mut self,
        request: &Request<'_>,
        state: StateDigest,
        id: &str,
        answered: &Answered,
    ) {
        Line::write(&mut self.pending, request, state, id, answered);
    }

    pub fn flush(&mut self) -> Result<()> {
        let written = self.file.write_all(&self.pending);
        self.pending.clear();
        written.map_err(|cause| io_error("write", &self.path, cause))
    }

    /// Counts the answers of `request`'s model whose state is not `used` with these questions, and
    /// removes them unless this is a dry run. All other lines stay as they are.
    pub fn prune(
        path: &Path,
        request: &Request<'_>,
        used: impl Fn(StateDigest) -> bool + Sync,
        dry_run: bool,
    ) -> Result<usize> {
        let _lock = (!dry_run).then(|| Self::open(path, || ())).transpose()?;
        let is_unused = |line: Line<'_>| {
            line.model == request.model && (line.request != request.digest || !used(line.state))
        };
        let sift = |(kept, removed): &mut (Vec<u8>, usize), _, line: RawLine<'_>| {
            if line
                .ok()
                .and_then(|json| Line::parse(json, &mut Vec::new()))
                .is_some_and(is_unused)
            {
                *removed += 1;
            } else {
                kept.extend(
                    line.map_or_else(|bytes| bytes, str::as_bytes)
                        .iter()
                        .chain(b"\n"),
                );
            }
        };
        let mut parts = Vec::new();
        Source::open(path)?.fold_lines(sift, |part| parts.push(part))?;
        let removed = parts.iter().map(|(_, removed)| removed).sum();
        if removed > 0 && !dry_run {
            Replacement::prepare(path)?
                .write(|out| parts.iter().try_for_each(|(kept, _)| out.write_all(kept)))?;
        }
        Ok(removed)
    }
}
