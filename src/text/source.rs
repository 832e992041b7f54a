//! A file's text, readable in parallel and at any place without holding it in memory.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::encoding::{self, Encoding, UTF8_MARK, not_text};
use super::io_error;
use crate::error::{Error, Result};

/// The limit on one line of JSON Lines, and on one row of a table.
pub(crate) const MAX_LINE_BYTES: usize = 16 << 20;
/// The limit on a file that must be held in memory.
const MAX_WHOLE_BYTES: u64 = 1 << 30;
/// How much of a file is read at a time.
pub(crate) const CHUNK_BYTES: u64 = 512 << 10;

/// A range of a [`Source`]'s bytes.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Span {
    pub start: u64,
    pub len: u32,
}

impl Span {
    pub(crate) fn end(self) -> u64 {
        self.start + u64::from(self.len)
    }
}

/// Text in UTF-8, without a byte-order mark, however its file was saved.
#[derive(Debug, Clone)]
pub(crate) struct Source {
    /// What errors call it.
    pub name: String,
    size: u64,
    encoding: Encoding,
    body: Arc<Body>,
}

#[derive(Debug)]
enum Body {
    File { file: File, text_start: u64 },
    Memory(Vec<u8>),
}

impl Source {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let failed = |cause: io::Error| io_error("read", path, cause);
        let file = File::open(path).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        if !metadata.is_file() {
            return Self::from_reader(&name, file);
        }
        let mut start = vec![0; metadata.len().min(3) as usize];
        read_at(&file, &mut start, 0).map_err(failed)?;
        let encoding = Encoding::of(&start);
        let text_start = match encoding {
            Encoding::Utf8 => 0,
            Encoding::Utf8WithMark => UTF8_MARK.len() as u64,
            // Places in such a file are not places in its text, so it is decoded whole.
            Encoding::Utf16LittleEndian | Encoding::Utf16BigEndian => {
                check_fits_in_memory(&name, metadata.len())?;
                let bytes = std::fs::read(path).map_err(failed)?;
                return Self::from_bytes(&name, bytes);
            }
        };
        Ok(Self {
            name,
            size: metadata.len() - text_start,
            encoding,
            body: Arc::new(Body::File { file, text_start }),
        })
    }

    /// Like [`Self::open`], but a missing file has empty text.
    pub(crate) fn open_or_empty(path: &Path) -> Result<Self> {
        match path.try_exists() {
            Ok(false) => Ok(Self::from_text(&path.display().to_string(), "")),
            _ => Self::open(path),
        }
    }

    pub(crate) fn from_reader(name: &str, reader: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = reader.take(MAX_WHOLE_BYTES + 1).read_to_end(&mut bytes);
        read.map_err(|cause| io_error("read", Path::new(name), cause))?;
        Self::from_bytes(name, bytes)
    }

    pub(crate) fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self> {
        check_fits_in_memory(name, bytes.len() as u64)?;
        let mut source = Self::from_text(name, encoding::decode(name, &bytes)?);
        source.encoding = Encoding::of(&bytes);
        Ok(source)
    }

    pub(crate) fn from_text(name: &str, text: impl Into<String>) -> Self {
        let bytes = text.into().into_bytes();
        Self {
            name: name.into(),
            size: bytes.len() as u64,
            encoding: Encoding::Utf8,
            body: Arc::new(Body::Memory(bytes)),
        }
    }

    /// The same text, in memory, where saving the file again can't change it.
    pub(crate) fn held(self) -> Result<Self> {
        let body = Arc::new(Body::Memory(self.whole_bytes()?.into_owned()));
        Ok(Self { body, ..self })
    }

    /// The first `len` bytes of the text.
    pub(crate) fn start(&self, len: u64) -> Self {
        Self {
            size: self.size.min(len),
            ..self.clone()
        }
    }

    /// The text's size in bytes.
    pub(crate) fn size(&self) -> u64 {
        self.size
    }

    pub(super) fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The whole text.
    pub(crate) fn text(&self) -> Result<Cow<'_, str>> {
        let text = match self.whole_bytes()? {
            Cow::Borrowed(bytes) => str::from_utf8(bytes).map(Cow::Borrowed),
            Cow::Owned(bytes) => String::from_utf8(bytes)
                .map(Cow::Owned)
                .map_err(|bad| bad.utf8_error()),
        };
        text.map_err(|bad| not_text("UTF-8").at(self.place(bad.valid_up_to() as u64)))
    }

    fn whole_bytes(&self) -> Result<Cow<'_, [u8]>> {
        check_fits_in_memory(&self.name, self.size)?;
        if let Body::Memory(bytes) = &*self.body {
            return Ok(Cow::Borrowed(&bytes[..self.size as usize]));
        }
        let mut buffer = vec![0; self.size as usize];
        self.bytes(0, self.size, &mut buffer)?;
        Ok(Cow::Owned(buffer))
    }

    /// Up to `len` bytes from `start`, in `buffer` if they have to be read.
    pub(crate) fn bytes<'a>(
        &'a self,
        start: u64,
        len: u64,
        buffer: &'a mut Vec<u8>,
    ) -> Result<&'a [u8]> {
        let start = start.min(self.size);
        let len = len.min(self.size - start) as usize;
        match &*self.body {
            Body::Memory(bytes) => Ok(&bytes[start as usize..][..len]),
            Body::File { file, text_start } => {
                if buffer.len() < len {
                    buffer.resize(len, 0);
                }
                match read_at(file, &mut buffer[..len], text_start + start) {
                    Ok(()) => Ok(&buffer[..len]),
                    Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                        Err(self.changed())
                    }
                    Err(cause) => Err(io_error("read", Path::new(&self.name), cause)),
                }
            }
        }
    }

    /// The text at `span`.
    pub(crate) fn text_at(&self, span: Span) -> Result<String> {
        let mut buffer = Vec::new();
        let bytes = self.bytes(span.start, span.len.into(), &mut buffer)?;
        Ok(encoding::utf8(bytes)?.into())
    }

    /// How the first line ends: with CRLF, or else with LF.
    pub(crate) fn line_end(&self) -> &'static str {
        let mut line = Vec::new();
        let mut start = BufReader::new(self.stream()).take(MAX_LINE_BYTES as u64);
        let is_read = start.read_until(b'\n', &mut line).is_ok();
        if is_read && line.ends_with(b"\r\n") {
            "\r\n"
        } else {
            "\n"
        }
    }

    /// The text as a stream.
    pub(crate) fn stream(&self) -> Stream {
        Stream {
            source: self.clone(),
            position: 0,
        }
    }

    /// Writes a part of the text to `out`, a chunk at a time.
    pub(crate) fn copy(&self, range: Range<u64>, out: &mut dyn Write) -> io::Result<()> {
        let mut buffer = Vec::new();
        for start in range.clone().step_by(CHUNK_BYTES as usize) {
            let len = CHUNK_BYTES.min(range.end - start);
            out.write_all(self.bytes(start, len, &mut buffer)?)?;
        }
        Ok(())
    }

    /// The error for a file that no longer holds what was read from it.
    pub(crate) fn changed(&self) -> Error {
        Error::io("the file changed while it was being read")
            .at(&self.name)
            .help("run the command again")
    }

    /// Fails on what is often mistaken for data: a workbook, another binary file, or the web page
    /// that a failed download leaves behind.
    pub(crate) fn refuse_binary_and_html(&self) -> Result<()> {
        const WORKBOOK_STARTS: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];
        const PAGE_STARTS: [&[u8]; 5] = [b"<!doctype", b"<html", b"<head", b"<body", b"<?xml"];

        let mut buffer = Vec::new();
        let head = self.bytes(0, 256, &mut buffer)?;
        if WORKBOOK_STARTS.iter().any(|start| head.starts_with(start)) {
            return Err(workbook_error().at(&self.name));
        }
        let mut first_line = head
            .iter()
            .take_while(|byte| !matches!(byte, b'\r' | b'\n'));
        if first_line.any(|&byte| byte == 0) {
            return Err(not_text("UTF-8").at(&self.name));
        }
        let head = head.trim_ascii_start().to_ascii_lowercase();
        if PAGE_STARTS.iter().any(|start| head.starts_with(start)) {
            return Err(Error::input("this is an HTML page, not data")
                .at(&self.name)
                .help("the download probably failed: get the file again"));
        }
        Ok(())
    }

    /// `name:line` for the byte at `offset`. It reads the file up to there.
    pub(crate) fn place(&self, offset: u64) -> String {
        let mut buffer = Vec::new();
        let mut line = 1;
        for start in (0..offset).step_by(CHUNK_BYTES as usize) {
            let chunk = self.bytes(start, CHUNK_BYTES.min(offset - start), &mut buffer);
            line += memchr::memchr_iter(b'\n', chunk.unwrap_or_default()).count();
        }
        format!("{}:{line}", self.name)
    }
}

/// A [`Source`] read from start to end.
#[derive(Debug)]
pub(crate) struct Stream {
    source: Source,
    position: u64,
}

impl Read for Stream {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = (self.source.size - self.position).min(out.len() as u64) as usize;
        let out = &mut out[..len];
        match &*self.source.body {
            Body::Memory(bytes) => out.copy_from_slice(&bytes[self.position as usize..][..len]),
            Body::File { file, text_start } => read_at(file, out, text_start + self.position)?,
        }
        self.position += len as u64;
        Ok(len)
    }
}

/// The error for a spreadsheet program's own format.
pub(crate) fn workbook_error() -> Error {
    Error::input("this is a spreadsheet workbook or an archive, not text")
        .help("save the sheet as a .csv file (in Excel: File, Save As, CSV UTF-8), and name that")
}

fn check_fits_in_memory(name: &str, size: u64) -> Result<()> {
    if size > MAX_WHOLE_BYTES {
        return Err(Error::input("the file is over the limit of 1 GiB")
            .at(name)
            .help("JSON Lines and CSV files in UTF-8 have no limit on size"));
    }
    Ok(())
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
