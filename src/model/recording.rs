//! Reads a recording and finds answers in it.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use foldhash::HashSet;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry as Slot;
use serde_json::Value;

use super::line::{LINE_START, Line, VERSION, id_hash};
use super::{Origin, Request, StateDigest};
use crate::error::{Error, Result};
use crate::text::{CHUNK_BYTES, CONFLICT_MARKERS, RawLine, Source, Span};

/// The answers that a recording holds for one [`Request`], and what else is in it.
#[derive(Debug, Default)]
pub struct Recording {
    width: usize,
    parts: Vec<Part>,
    index: HashTable<Position>,
    /// Digests that were recorded with more than one set of numbers.
    pub conflicts: HashSet<StateDigest>,
    /// How many lines could not be read, and where the first is.
    pub damaged: Option<(usize, String)>,
}

/// Where an answer is: a part and a row of it.
pub type Position = (u32, u32);

#[derive(Debug, Default)]
struct Part {
    rows: Vec<Row>,
    values: Vec<f64>,
    /// The numbers of the line being read.
    last_values: Vec<f64>,
    origins: Vec<Origin>,
    /// States that this model answered for other questions, and the ids that they had.
    other_questions: Vec<(StateDigest, u32)>,
    other_models: BTreeSet<String>,
    damaged: Vec<u64>,
    /// The first line that shows the file to be a newer recording, or none at all.
    newer: Option<(u64, u64)>,
    foreign: Option<u64>,
}

#[derive(Debug)]
struct Row {
    state: StateDigest,
    id: u32,
    origin: u32,
    tokens: u32,
    millis: u32,
}

const ABSENT: u32 = u32::MAX;

/// One recorded answer.
#[derive(Debug, Clone, Copy)]
pub struct Stored<'a> {
    pub values: &'a [f64],
    pub origin: &'a Origin,
    pub tokens: Option<u32>,
    pub millis: Option<u32>,
}

/// Why a recording has no answer for a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Gap {
    QuestionsChanged,
    CallChanged,
    NeverRecorded,
}

impl Recording {
    pub fn read(source: &Source, request: &Request<'_>) -> Result<Self> {
        let mut parts = Vec::new();
        source.fold_lines(
            |part: &mut Part, span, line| part.add(span, line, request),
            |part| parts.push(part),
        )?;
        let mut recording = Self {
            width: request.questions.columns.len(),
            parts,
            ..Self::default()
        };
        recording.check(source)?;
        recording.build_index();
        Ok(recording)
    }

    fn check(&mut self, source: &Source) -> Result<()> {
        if let Some((offset, version)) = self.parts.iter().find_map(|part| part.newer) {
            return Err(Error::input(format!(
                "the recording has format version {version}, from a newer guard-eval"
            ))
            .at(source.place(offset))
            .help("upgrade guard-eval"));
        }
        let is_empty = |part: &Part| {
            part.rows.is_empty() && part.other_questions.is_empty() && part.other_models.is_empty()
        };
        if let Some(offset) = self
            .parts
            .iter()
            .find_map(|part| part.foreign)
            .filter(|_| self.parts.iter().all(is_empty))
        {
            return Err(Error::input("this is not a recording")
                .at(source.place(offset))
                .help("file answers from elsewhere with `guard-eval record --from FILE`"));
        }
        let mut damaged = self.parts.iter().flat_map(|part| &part.damaged);
        self.damaged = damaged
            .next()
            .map(|&first| (1 + damaged.count(), source.place(first)));
        Ok(())
    }

    fn build_index(&mut self) {
        let mut index =
            HashTable::with_capacity(self.parts.iter().map(|part| part.rows.len()).sum());
        let mut conflicts = HashSet::default();
        for (part, rows) in self.parts.iter().map(|part| &part.rows).enumerate() {
            for (row, &Row { state, .. }) in rows.iter().enumerate() {
                let new = (part as u32, row as u32);
                match index.entry(
                    state[1],
                    |&at| self.row(at).state == state,
                    |&at| self.row(at).state[1],
                ) {
                    Slot::Vacant(slot) => _ = slot.insert(new),
                    Slot::Occupied(mut slot) => {
                        let (new_answer, kept) = (self.stored(new), self.stored(*slot.get()));
                        conflicts.extend(new_answer.compare_values(&kept).is_ne().then_some(state));
                        if new_answer.precedes(&kept) {
                            *slot.get_mut() = new;
                        }
                    }
                }
            }
        }
        (self.index, self.conflicts) = (index, conflicts);
    }

    fn row(&self, (part, row): Position) -> &Row {
        &self.parts[part as usize].rows[row as usize]
    }

    pub fn stored(&self, at: Position) -> Stored<'_> {
        let (part, row) = (&self.parts[at.0 as usize], self.row(at));
        Stored {
            values: &part.values[at.1 as usize * self.width..][..self.width],
            origin: &part.origins[row.origin as usize],
            tokens: Some(row.tokens).filter(|&tokens| tokens != ABSENT),
            millis: Some(row.millis).filter(|&millis| millis != ABSENT),
        }
    }

    pub fn find(&self, state: StateDigest) -> Option<Position> {
        self.index
            .find(state[1], |&at| self.row(at).state == state)
            .copied()
    }

    /// Like [`Self::find`], for calls taken in order. Answers often stand in that order too, and then
    /// the row after the last one found saves a cache miss in the index.
    pub fn finder(&self) -> impl FnMut(StateDigest) -> Option<Position> {
        let is_one_row_each =
            self.index.len() == self.parts.iter().map(|part| part.rows.len()).sum::<usize>();
        let mut last: Option<Position> = None;
        move |state| {
            let next = last
                .map(|(part, row)| (part, row + 1))
                .filter(|&(part, row)| {
                    is_one_row_each
                        && self.parts[part as usize]
                            .rows
                            .get(row as usize)
                            .is_some_and(|row| row.state == state)
                });
            last = next.or_else(|| self.find(state));
            last
        }
    }

    /// The other models that the file has answers from.
    pub fn other_models(&self) -> BTreeSet<String> {
        self.parts
            .iter()
            .flat_map(|part| part.other_models.iter().cloned())
            .collect()
    }

    /// A function from an unanswered call's state and id to the reason for the gap.
    pub fn diagnoser(&self) -> impl Fn(StateDigest, &str) -> Gap {
        let others = || self.parts.iter().flat_map(|part| &part.other_questions);
        let states: HashSet<StateDigest> = others().map(|&(state, _)| state).collect();
        let rows = self.parts.iter().flat_map(|part| &part.rows);
        let ids: HashSet<u32> = rows
            .map(|row| row.id)
            .chain(others().map(|&(_, id)| id))
            .collect();
        move |state, id| match (states.contains(&state), ids.contains(&id_hash(id))) {
            (true, _) => Gap::QuestionsChanged,
            (_, true) => Gap::CallChanged,
            _ => Gap::NeverRecorded,
        }
    }
}

impl Stored<'_> {
    fn compare_values(&self, other: &Self) -> Ordering {
        self.values
            .iter()
            .map(|value| value.to_bits())
            .cmp(other.values.iter().map(|value| value.to_bits()))
    }

    /// Picks between two answers to one digest by their content alone. A server's beats an import.
    fn precedes(&self, other: &Self) -> bool {
        let rest = |answer: &Self| (answer.origin, answer.tokens, answer.millis);
        let by_origin = self.origin.imported.cmp(&other.origin.imported);
        by_origin
            .then(self.compare_values(other))
            .then(rest(self).cmp(&rest(other)))
            .is_lt()
    }
}

impl Part {
    fn add(&mut self, span: Span, text: RawLine<'_>, request: &Request<'_>) {
        let Some(line) = text
            .ok()
            .and_then(|json| Line::parse(json, &mut self.last_values))
        else {
            return self.reject(span, text.unwrap_or("not text"));
        };
        let (state, id) = (line.state, line.call);
        if line.request != request.digest {
            if line.model == request.model {
                self.other_questions.push((state, id));
            } else if !self.other_models.contains(&*line.model) {
                self.other_models.insert(line.model.into_owned());
            }
            return;
        }
        let (columns, values) = (&request.questions.columns, &self.last_values);
        if columns.len() != values.len()
            || !columns
                .iter()
                .zip(values)
                .all(|(column, &value)| column.admits(value))
        {
            return self.damaged.push(span.start);
        }
        if self.rows.is_empty() {
            // Lines are about equally long, so this saves growing by doubling and its slack.
            let expected = CHUNK_BYTES as usize / span.len as usize * 33 / 32 + 1;
            self.rows.reserve_exact(expected);
            self.values.reserve_exact(expected * columns.len());
        }
        self.values.extend(values);
        let origin = self
            .origins
            .iter()
            .rposition(|origin| line.is_from(origin))
            .unwrap_or_else(|| {
                self.origins.push(line.origin());
                self.origins.len() - 1
            });
        let (tokens, millis) = (line.tokens.unwrap_or(ABSENT), line.millis.unwrap_or(ABSENT));
        self.rows.push(Row {
            state,
            id,
            origin: origin as u32,
            tokens,
            millis,
        });
    }

    fn reject(&mut self, span: Span, text: &str) {
        self.damaged.push(span.start);
        let version = serde_json::from_str::<Value>(text)
            .ok()
            .and_then(|json| json["v"].as_u64());
        let is_remnant = [LINE_START, "\0"]
            .iter()
            .chain(&CONFLICT_MARKERS)
            .any(|start| text.starts_with(start) || start.starts_with(text));
        match version {
            Some(version) if version > VERSION => {
                _ = self.newer.get_or_insert((span.start, version))
            }
            None if !is_remnant => _ = self.foreign.get_or_insert(span.start),
            _ => {}
        }
    }
}
