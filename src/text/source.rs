use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::{LineErrors, Tally, io_error, map_in_order};
use crate::error::{Error, Result};

pub const MAX_LINE_BYTES: usize = 16 << 20;
/// The limit on a file that must be held in memory.
const MAX_WHOLE_BYTES: u64 = 1 << 30;
/// How much of a file is read at a time.
pub const CHUNK_BYTES: u64 = 512 << 10;

/// A range of a [`Source`]'s bytes.
#[derive(Debug, Clone, Copy, Default)]
pub struct Span {
    pub start: u64,
    pub len: u32,
}

/// Text that can be read in parallel and at any place, without holding a large file in memory.
#[derive(Debug, Clone)]
pub struct Source {
    pub name: String,
    len: u64,
    body: Arc<Body>,
}

#[derive(Debug)]
enum Body {
    File(File),
    Memory(Vec<u8>),
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let failed = |cause: io::Error| io_error("read", path, cause);
        let file = File::open(path).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        if !metadata.is_file() {
            return Self::from_reader(&name, file);
        }
        let source = Self {
            name,
            len: metadata.len(),
            body: Arc::new(Body::File(file)),
        };
        // Places in a file are only places in its text when there is nothing to decode.
        match encoding_rs::Encoding::for_bom(source.bytes(0, 3, &mut Vec::new())?) {
            Some(_) => Self::from_bytes(&source.name, source.whole_bytes()?.into_owned()),
            None => Ok(source),
        }
    }

    pub fn from_reader(name: &str, reader: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = reader.take(MAX_WHOLE_BYTES + 1).read_to_end(&mut bytes);
        read.map_err(|cause| io_error("read", Path::new(name), cause))?;
        Self::from_bytes(name, bytes)
    }

    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self> {
        let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            let line = 1 + text
                .split('\u{fffd}')
                .next()
                .unwrap_or_default()
                .matches('\n')
                .count();
            return Err(not_text(encoding.name()).at(format!("{name}:{line}")));
        }
        Ok(Self::from_text(name, text.into_owned()))
    }

    pub fn from_text(name: &str, text: impl Into<String>) -> Self {
        let bytes = text.into().into_bytes();
        Self {
            name: name.into(),
            len: bytes.len() as u64,
            body: Arc::new(Body::Memory(bytes)),
        }
    }

    /// The same text, in memory, where saving the file again can't change it.
    pub fn held(self) -> Result<Self> {
        let body = Arc::new(Body::Memory(self.whole_bytes()?.into_owned()));
        Ok(Self { body, ..self })
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.len
    }

    /// The whole text.
    pub fn text(&self) -> Result<Cow<'_, str>> {
        let bytes = self.whole_bytes()?;
        let failed = |valid: usize| not_text("UTF-8").at(self.place(valid as u64));
        match bytes {
            Cow::Borrowed(bytes) => simdutf8::compat::from_utf8(bytes)
                .map(Cow::Borrowed)
                .map_err(|bad| failed(bad.valid_up_to())),
            Cow::Owned(bytes) => String::from_utf8(bytes)
                .map(Cow::Owned)
                .map_err(|bad| failed(bad.utf8_error().valid_up_to())),
        }
    }

    fn whole_bytes(&self) -> Result<Cow<'_, [u8]>> {
        if self.len > MAX_WHOLE_BYTES {
            return Err(Error::input("the file is over the limit of 1 GiB")
                .at(&self.name)
                .help("JSON Lines and CSV in plain UTF-8 have no limit on size"));
        }
        match &*self.body {
            Body::Memory(bytes) => Ok(Cow::Borrowed(bytes)),
            Body::File(file) => {
                let mut bytes = vec![0; self.len as usize];
                let chunks = bytes.par_chunks_mut(CHUNK_BYTES as usize * 8).enumerate();
                let read = chunks.try_for_each(|(index, chunk)| {
                    read_at(file, chunk, index as u64 * CHUNK_BYTES * 8)
                });
                read.map(|()| Cow::Owned(bytes))
                    .map_err(|cause| io_error("read", Path::new(&self.name), cause))
            }
        }
    }

    /// Up to `len` bytes from `start`, in `buffer` if they have to be read.
    pub fn bytes<'a>(&'a self, start: u64, len: u64, buffer: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        let len = len.min(self.len.saturating_sub(start)) as usize;
        match &*self.body {
            Body::Memory(bytes) => Ok(&bytes[start.min(self.len) as usize..][..len]),
            Body::File(file) => {
                buffer.resize(len.max(buffer.len()), 0);
                let read = read_at(file, &mut buffer[..len], start);
                read.map(|()| &buffer[..len])
                    .map_err(|cause| io_error("read", Path::new(&self.name), cause))
            }
        }
    }

    /// Fails on a binary file, and on a web page, which is what a failed download leaves behind.
    pub fn refuse_binary_and_html(&self) -> Result<()> {
        let head = self
            .bytes(0, 256, &mut Vec::new())?
            .trim_ascii_start()
            .to_ascii_lowercase();
        if head.contains(&0) {
            return Err(not_text("UTF-8").at(&self.name));
        }
        if [&b"<!doctype"[..], b"<html", b"<head", b"<body", b"<?xml"]
            .iter()
            .any(|tag| head.starts_with(tag))
        {
            return Err(Error::input("this is an HTML page, not data")
                .at(&self.name)
                .help("the download probably failed: get the file again"));
        }
        Ok(())
    }

    /// `name:line` for the byte at `offset`.
    pub fn place(&self, offset: u64) -> String {
        let newlines = |buffer: &mut Vec<u8>, chunk: u64| {
            let start = chunk * CHUNK_BYTES;
            let bytes = self.bytes(start, CHUNK_BYTES.min(offset - start), buffer);
            memchr::memchr_iter(b'\n', bytes.unwrap_or_default()).count()
        };
        let before: usize = (0..offset.div_ceil(CHUNK_BYTES))
            .into_par_iter()
            .map_init(Vec::new, newlines)
            .sum();
        format!("{}:{}", self.name, before + 1)
    }

    /// Feeds each line that is not blank to `each`, in parallel. `take` gets each chunk's `T`, in order.
    pub fn fold_lines<T: Default + Send>(
        &self,
        each: impl Fn(&mut T, Span, RawLine<'_>) + Sync,
        take: impl FnMut(T) + Send,
    ) -> Result<()> {
        let fold_chunk = |buffer: &mut Vec<u8>, chunk: u64| {
            let (start, bytes) = self.lines_starting_in(chunk * CHUNK_BYTES, buffer)?;
            // One check of a chunk is much faster than one of each line.
            let (text, mut folded, mut from) = (utf8(bytes).ok(), T::default(), 0);
            for end in memchr::memchr_iter(b'\n', bytes).chain([bytes.len()]) {
                let line = &bytes[from..end];
                if !line.trim_ascii_start().is_empty() {
                    let checked = text
                        .map(|text| &text[from..end])
                        .or_else(|| utf8(line).ok());
                    each(
                        &mut folded,
                        Span {
                            start: start + from as u64,
                            len: line.len() as u32,
                        },
                        checked.ok_or(line),
                    );
                }
                from = end + 1;
            }
            Ok(folded)
        };
        map_in_order(0..self.len.div_ceil(CHUNK_BYTES), fold_chunk, take)
    }

    /// Like [`Self::fold_lines`], for a file in which a bad line is an error.
    pub fn try_fold_lines<T: Default + Send>(
        &self,
        each: impl Fn(&mut T, Span, &str) -> Result<()> + Sync,
        mut take: impl FnMut(T) + Send,
    ) -> Result<LineErrors> {
        let attempt = |tally: &mut Tally<T>, span: Span, line: RawLine<'_>| {
            tally.attempt(span.start, |folded| {
                each(folded, span, line.map_err(|_| not_text("UTF-8"))?)
            });
        };
        let mut errors = LineErrors::default();
        self.fold_lines(attempt, |tally| take(tally.settle(&mut errors)))
            .map(|()| errors)
    }

    /// The whole lines that start in the chunk at `chunk`, and where the first starts.
    fn lines_starting_in<'a>(
        &'a self,
        chunk: u64,
        buffer: &'a mut Vec<u8>,
    ) -> Result<(u64, &'a [u8])> {
        let start = self.next_line(chunk, CHUNK_BYTES, buffer)?;
        let limit = self.len.min(chunk + CHUNK_BYTES);
        if start >= limit {
            return Ok((start, &[]));
        }
        let end = self.next_line(limit, MAX_LINE_BYTES as u64 + 1, buffer)?;
        let bytes = self.bytes(start, end - start, buffer)?;
        let last =
            memchr::memrchr(b'\n', &bytes[..(limit - start) as usize - 1]).map_or(0, |at| at + 1);
        if bytes.len() - last > MAX_LINE_BYTES + 1 {
            return Err(Error::input("the line is over the limit of 16 MiB")
                .at(self.place(start + last as u64)));
        }
        Ok((start, bytes))
    }

    /// The first start of a line from `offset` on, or a place past `reach` more bytes if there is none so near.
    fn next_line(&self, offset: u64, reach: u64, buffer: &mut Vec<u8>) -> Result<u64> {
        const STEP: u64 = 4096;
        let Some(mut at) = offset.checked_sub(1) else {
            return Ok(0);
        };
        while at < self.len.min(offset + reach) {
            if let Some(found) = memchr::memchr(b'\n', self.bytes(at, STEP, buffer)?) {
                return Ok(at + found as u64 + 1);
            }
            at += STEP;
        }
        Ok(at.min(self.len))
    }
}

/// A line's text, or its bytes if they are not UTF-8.
pub type RawLine<'a> = Result<&'a str, &'a [u8]>;

pub fn utf8(bytes: &[u8]) -> Result<&str> {
    simdutf8::basic::from_utf8(bytes).map_err(|_| not_text("UTF-8"))
}

pub(super) fn not_text(encoding: &str) -> Error {
    Error::input(format!("this is not {encoding} text"))
        .help("save the file as UTF-8 (in Excel: CSV UTF-8)")
}

#[cfg(unix)]
fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(windows)]
fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    let read = std::os::windows::fs::FileExt::seek_read(file, buffer, offset)?;
    if read == buffer.len() {
        Ok(())
    } else {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}
