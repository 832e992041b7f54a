//! Streams any agent's transcript as prompts, calls and refusals. The formats are unstable, so
//! rows that don't fit are counted and skipped.

use std::path::Path;

use super::object::Object;
use super::{Agent, ToolCall};
use crate::error::Result;
use crate::text::{Line, Source};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Item {
    /// A subagent's items have the session that started it.
    pub session: Option<String>,
    /// In ISO 8601, so that text order is time order.
    pub time: Option<String>,
    pub cwd: Option<String>,
    pub kind: ItemKind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum ItemKind {
    /// What the developer typed.
    Prompt(String),
    /// A tool that touches several files gives a call for each, all with one id.
    Call {
        id: Option<String>,
        call: ToolCall,
        by_subagent: bool,
    },
    /// The developer refused the call with this id.
    Refusal { id: String },
}

impl ItemKind {
    /// An item for each of the calls that one use of a tool stands for.
    pub(super) fn calls(id: Option<&str>, calls: Vec<ToolCall>, by_subagent: bool) -> Vec<Self> {
        let kinds = calls.into_iter().map(|call| Self::Call {
            id: id.map(String::from),
            call,
            by_subagent,
        });
        kinds.collect()
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Summary {
    /// `None` when no row is any agent's, so that the file is not a transcript.
    pub agent: Option<Agent>,
    pub unreadable_rows: usize,
    /// Rows past the limit on a line's length.
    pub oversized_rows: usize,
    /// Rows with no prompt, call or refusal, such as progress.
    pub other_rows: usize,
}

/// A row that should hold a call, and doesn't.
pub(super) struct Unreadable;

/// Reads the rows of one agent's transcript, in order.
pub(super) trait Rows {
    fn read(&mut self, row: &Object<'_>, found: &mut Vec<ItemKind>) -> Result<(), Unreadable>;
    /// The session and the working folder of the row that was just read.
    fn whereabouts(&self, row: &Object<'_>) -> (Option<String>, Option<String>);
}

/// The agent that wrote this line of a transcript, if the line shows that.
pub(crate) fn transcript_agent(line: &str) -> Option<Agent> {
    writer_of(&Object::parse(line).ok()?)
}

fn writer_of(row: &Object<'_>) -> Option<Agent> {
    Agent::ALL
        .into_iter()
        .find(|agent| agent.dialect().wrote(row))
}

/// Gives `each` the items of the transcript at `path`, in order.
pub(crate) fn read_transcript(path: &Path, each: &mut dyn FnMut(Item)) -> Result<Summary> {
    read_source(&Source::open(path)?, path, each)
}

pub(super) fn read_source(
    source: &Source,
    path: &Path,
    each: &mut dyn FnMut(Item),
) -> Result<Summary> {
    let mut summary = Summary::default();
    let mut rows: Option<Box<dyn Rows>> = None;
    let mut found = Vec::new();
    for line in source.lines() {
        let text = match line? {
            Line::Text(text) => text,
            // One bad byte must not hide a call.
            Line::NotText(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            Line::TooLong => {
                summary.oversized_rows += 1;
                continue;
            }
        };
        let Ok(row) = Object::parse(&text) else {
            summary.unreadable_rows += 1;
            continue;
        };
        if rows.is_none() {
            summary.agent = writer_of(&row);
            rows = summary.agent.map(|agent| agent.dialect().rows(path));
        }
        let Some(rows) = &mut rows else {
            summary.other_rows += 1;
            continue;
        };
        if rows.read(&row, &mut found).is_err() {
            summary.unreadable_rows += 1;
        } else if found.is_empty() {
            summary.other_rows += 1;
        }
        for kind in found.drain(..) {
            let (session, cwd) = rows.whereabouts(&row);
            let time = row.text("timestamp");
            each(Item {
                session,
                time,
                cwd,
                kind,
            });
        }
    }
    Ok(summary)
}
