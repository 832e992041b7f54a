//! Finds the files to import, and tells what each one is.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::ImportOptions;
use crate::agent::transcript_agent;
use crate::dataset::Format;
use crate::error::{Error, Result};
use crate::pipeline::hook::log;
use crate::text::{self, Line, Source, io_error};

/// A transcript may open with bookkeeping, and a log with a torn line.
const LINES_LOOKED_AT: usize = 1000;

#[derive(Debug, Default)]
pub(crate) struct Sources {
    pub logs: Vec<PathBuf>,
    pub transcripts: Vec<PathBuf>,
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
    Transcript,
    Other,
    Empty,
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
        let Ok(format) = Format::of(path) else {
            return;
        };
        let is_recording = path.to_string_lossy().ends_with(".answers.jsonl");
        if is_recording || text::is_same(path, &options.output) {
            return;
        }
        if converts(options) {
            self.add(path, Kind::Other);
        } else if format == Format::JsonLines {
            match kind_of(path) {
                Ok(Kind::Other) => self
                    .skipped
                    .push(format!("{}: it is no transcript or log", path.display())),
                Ok(kind) => self.add(path, kind),
                Err(error) => self.skipped.push(error.one_line()),
            }
        }
    }

    fn add(&mut self, path: &Path, kind: Kind) {
        if !self.seen.insert(path.canonicalize().unwrap_or(path.into())) {
            return;
        }
        match kind {
            Kind::Log => self.logs.push(path.into()),
            Kind::Transcript => self.transcripts.push(path.into()),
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
    let source = Source::open(path)?;
    let mut kind = Kind::Empty;
    for line in source.lines().take(LINES_LOOKED_AT) {
        kind = Kind::Other;
        let Line::Text(line) = line? else {
            continue;
        };
        if log::version_of(&line).is_some() {
            return Ok(Kind::Log);
        }
        if transcript_agent(&line).is_some() {
            return Ok(Kind::Transcript);
        }
    }
    Ok(kind)
}
