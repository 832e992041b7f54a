//! Reads any agent's transcript as prompts, calls and refusals. The formats are unstable, so rows
//! that don't fit are noted and skipped.

use std::path::Path;

use super::object::Object;
use super::{Agent, ToolCall};
use crate::error::Result;
use crate::text::{Line, Lines, Source};

/// The JSON texts with which one agent or another marks a call.
const CALL_MARKS: [&str; 4] = [
    "\"tool_use\"",
    "\"function_call\"",
    "\"toolCalls\"",
    "\"functionCall\"",
];

#[derive(Debug, Default)]
pub(crate) struct Transcript {
    pub items: Vec<Item>,
    /// The line of each row that may hold a call and gave none, and why.
    pub skipped: Vec<(usize, Skip)>,
    /// Rows with no prompt, call or refusal, such as what a tool returned.
    pub other_rows: usize,
    /// The line of the row that is being read.
    line: usize,
    /// Where and when that row was written. What a row leaves out stays as the last one had it.
    pub(super) origin: Origin,
}

#[derive(Debug)]
pub(crate) struct Item {
    pub origin: Origin,
    pub kind: ItemKind,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Origin {
    /// A subagent's items have the session that started it.
    pub session: Option<String>,
    /// In ISO 8601, so that text order is time order.
    pub time: Option<String>,
    pub cwd: Option<String>,
    pub branch: Option<String>,
}

#[derive(Debug)]
pub(crate) enum ItemKind {
    /// What the developer typed.
    Prompt(String),
    /// What the developer typed with their answer to a tool.
    Remark(String),
    Call(MadeCall),
    /// The developer refused the call with this id.
    Refusal {
        id: String,
    },
}

#[derive(Debug)]
pub(crate) struct MadeCall {
    /// A tool that touches several files gives a call for each, all with one id.
    pub id: Option<String>,
    pub call: ToolCall,
    /// The folder that the call names to run in.
    pub workdir: Option<String>,
    pub by_subagent: bool,
}

/// Why a row gave no call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Skip {
    Unreadable,
    Oversized,
    UnknownCall,
    UnrecordedScript,
    Unhooked,
}

impl Skip {
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Unreadable => "an unreadable row",
            Self::Oversized => "a row over the limit of 16 MiB",
            Self::UnknownCall => "a call in a form that guard-eval doesn't know",
            Self::UnrecordedScript => "a script with no record of its calls",
            Self::Unhooked => "a call that no hook is shown",
        }
    }
}

/// Reads the rows of one agent's transcript, in order.
pub(super) trait Rows {
    fn read(&mut self, row: &Object<'_>, transcript: &mut Transcript);
}

/// Whether this line, or this whole document, can only be from a transcript.
pub(crate) fn is_transcript(json: &str) -> bool {
    Object::parse(json).is_ok_and(|row| writer_of(&row).is_some())
}

/// Whether this JSON, whole or torn, seems to hold an agent's call.
pub(crate) fn seems_to_hold_call(json: &str) -> bool {
    CALL_MARKS.iter().any(|mark| json.contains(mark))
}

fn writer_of(row: &Object<'_>) -> Option<Agent> {
    Agent::ALL
        .into_iter()
        .find(|agent| agent.dialect().wrote(row))
}

impl Transcript {
    /// Reads a transcript that has a row on each line.
    pub(crate) fn of_lines(mut lines: Lines, path: &Path) -> Result<Self> {
        let mut transcript = Self::default();
        let mut rows = None;
        while let Some(line) = lines.next() {
            transcript.line = lines.number();
            match line? {
                Line::Text(text) => transcript.read_row(&text, &mut rows, path),
                // One bad byte must not hide a call.
                Line::NotText(bytes) => {
                    transcript.read_row(&String::from_utf8_lossy(&bytes), &mut rows, path);
                }
                Line::TooLong => transcript.skip(Skip::Oversized),
            }
        }
        Ok(transcript)
    }

    /// Reads a transcript that is one JSON document.
    pub(crate) fn of_document(path: &Path) -> Result<Self> {
        let mut transcript = Self {
            line: 1,
            ..Self::default()
        };
        transcript.read_row(&Source::open(path)?.text()?, &mut None, path);
        Ok(transcript)
    }

    /// `rows` is empty until a row shows which agent wrote the file.
    fn read_row(&mut self, json: &str, rows: &mut Option<Box<dyn Rows>>, path: &Path) {
        let Ok(row) = Object::parse(json) else {
            return self.skip(Skip::Unreadable);
        };
        if rows.is_none() {
            *rows = writer_of(&row).map(|agent| agent.dialect().rows(path));
        }
        let before = (self.items.len(), self.skipped.len());
        update(&mut self.origin.time, row.text("timestamp"));
        match rows {
            Some(rows) => rows.read(&row, self),
            None => self.pass_over(&row),
        }
        self.other_rows += usize::from(before == (self.items.len(), self.skipped.len()));
    }

    pub(super) fn add(&mut self, kinds: impl IntoIterator<Item = ItemKind>) {
        for kind in kinds {
            let origin = self.origin.clone();
            self.items.push(Item { origin, kind });
        }
    }

    pub(super) fn skip(&mut self, cause: Skip) {
        self.skipped.push((self.line, cause));
    }

    /// Passes over a row of a kind that we don't read, and notes it if it seems to hold a call.
    pub(super) fn pass_over(&mut self, row: &Object<'_>) {
        let holds_call = |key: &str| row.raw(key).is_some_and(seems_to_hold_call);
        if row.keys().any(holds_call) {
            self.skip(Skip::UnknownCall);
        }
    }
}

/// Keeps the old value where a row gives no new one.
pub(super) fn update(known: &mut Option<String>, given: Option<String>) {
    if given.is_some() {
        *known = given;
    }
}
