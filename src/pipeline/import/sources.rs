//! Finds the files to import, and tells what each one is.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::ImportOptions;
use crate::agent::{is_transcript, seems_to_hold_call};
use crate::dataset::Format;
use crate::error::{Error, Result};
use crate::pipeline::hook::log;
use crate::text::{self, Line, Lines, Source, io_error};

/// A transcript may open with bookkeeping, and a log with a torn line.
const LINES_LOOKED_AT: usize = 1000;
/// No more of a document is read into memory.
const MAX_DOCUMENT_BYTES: u64 = 1 << 30;

#[derive(Debug, Default)]
pub(crate) struct Sources {
    pub logs: Vec<PathBuf>,
    pub transcripts: Vec<(PathBuf, Shape)>,
    /// Other people's sets, to be converted.
    pub sets: Vec<PathBuf>,
    /// A sentence on each path that was found and can't be used.
    pub skipped: Vec<String>,
    /// Two paths can lead to one log, whose decisions must not be counted twice.
    seen: HashSet<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Log,
    Transcript(Shape),
    Other,
    Empty,
}

/// How a transcript is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Lines,
    Document,
}

impl Sources {
    pub(crate) fn find(options: &ImportOptions) -> Result<Self> {
        let mut sources = Self::default();
        for path in &options.paths {
            let metadata = path
                .metadata()
                .map_err(|cause| io_error("read", path, cause))?;
            if metadata.is_dir() {
                sources.search(path, options);
            } else if !metadata.is_file() {
                return Err(
                    Error::usage("only a regular file or a folder can be imported")
                        .at(path.display())
                        .help("save the text in a file first"),
                );
            } else if text::is_same(path, &options.output) {
                return Err(Error::usage("a file can't be imported into itself")
                    .at(path.display())
                    .help("name another file after -o"));
            } else if converts(options) {
                sources.add(path, Kind::Other);
            } else {
                sources.add(path, kind_of(path)?);
            }
        }
        Ok(sources)
    }

    /// Adds the files below `folder`. One that can't be read is named, and does not cost the others.
    fn search(&mut self, folder: &Path, options: &ImportOptions) {
        for found in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            match found {
                Ok(entry) if entry.file_type().is_file() => self.consider(entry.path(), options),
                Ok(_) => {}
                // A link to a folder that is already being searched hides nothing.
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => {
                    let path = error.path().unwrap_or(folder);
                    let cause = error.io_error().map(ToString::to_string);
                    let error = io_error("read", path, cause.unwrap_or_default());
                    self.skipped.push(error.one_line());
                }
            }
        }
    }

    fn consider(&mut self, path: &Path, options: &ImportOptions) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.ends_with(".answers.jsonl") || text::is_same(path, &options.output) {
            return;
        }
        let format = Format::of(path).ok();
        if converts(options) {
            if format.is_some() {
                self.add(path, Kind::Other);
            }
            return;
        }
        // A compressed file, or a copy, has a further extension.
        let has_lines = format == Some(Format::JsonLines) || name.contains(".jsonl.");
        if !has_lines && format != Some(Format::Json) {
            return;
        }
        match kind_of(path) {
            // Agents keep many small documents of other kinds beside their transcripts.
            Ok(Kind::Other) if !has_lines && !has_text(path, seems_to_hold_call) => {}
            Ok(Kind::Other) => self.skipped.push(format!(
                "{}: it is no transcript or log that guard-eval can read",
                path.display()
            )),
            Ok(kind) => self.add(path, kind),
            Err(error) => self.skipped.push(error.one_line()),
        }
    }

    fn add(&mut self, path: &Path, kind: Kind) {
        if !self.seen.insert(path.canonicalize().unwrap_or(path.into())) {
            return;
        }
        match kind {
            Kind::Log => self.logs.push(path.into()),
            Kind::Transcript(shape) => self.transcripts.push((path.into(), shape)),
            Kind::Other => self.sets.push(path.into()),
            Kind::Empty => {}
        }
    }
}

/// Whether the user has said how to read the files, which makes each of them a set to convert.
fn converts(options: &ImportOptions) -> bool {
    !options.conversion.fields.is_empty() || !options.conversion.labels.is_empty()
}

fn kind_of(path: &Path) -> Result<Kind> {
    let is_json = Format::of(path).is_ok_and(|format| format == Format::Json);
    if is_json && has_text(path, is_transcript) {
        return Ok(Kind::Transcript(Shape::Document));
    }
    let mut kind = Kind::Empty;
    for line in Lines::open(path)?.take(LINES_LOOKED_AT) {
        kind = Kind::Other;
        let line = match line? {
            Line::Text(text) => text,
            Line::NotText(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            Line::TooLong => continue,
        };
        if log::version_of(&line).is_some() {
            return Ok(Kind::Log);
        }
        if is_transcript(&line) {
            return Ok(Kind::Transcript(Shape::Lines));
        }
    }
    Ok(kind)
}

/// Whether the file's whole text passes `test`.
fn has_text(path: &Path, test: fn(&str) -> bool) -> bool {
    let Ok(source) = Source::open(path) else {
        return false;
    };
    let mut buffer = Vec::new();
    let bytes = source.bytes(0, source.size().min(MAX_DOCUMENT_BYTES), &mut buffer);
    bytes.is_ok_and(|bytes| test(&String::from_utf8_lossy(bytes)))
}
