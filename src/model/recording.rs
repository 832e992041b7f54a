//! Reads a recording and finds answers in it. Every answer to a request is kept.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use indexmap::IndexSet;
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3Default;

use super::history::History;
use super::line::Line;
use super::survey::{Damage, Verdict, survey};
use super::{Origin, Request, StateDigest};
use crate::error::Result;
use crate::text::Source;

/// Stands for no count. An `Option` would make every row a fifth larger.
const ABSENT: u32 = u32::MAX;

/// The answers that a recording holds for one [`Request`], and what else is in it.
#[derive(Debug, Default)]
pub(crate) struct Recording {
    /// How many numbers an answer has.
    width: usize,
    /// The answers to one state stand together.
    content: Content,
    /// Each state's first row. A map that held the states too would take five times the memory.
    index: HashTable<u32>,
    pub damage: Option<Damage>,
}

/// What was read from the file, or from one chunk of it.
#[derive(Debug, Default)]
struct Content {
    rows: Vec<Row>,
    /// Each row's numbers, one row after another.
    values: Vec<f64>,
    origins: IndexSet<Origin>,
    stale: Vec<Stale>,
    other_models: BTreeSet<String>,
}

#[derive(Debug, Clone, Copy)]
struct Row {
    state: StateDigest,
    call: u32,
    repeat: u32,
    origin: u32,
    tokens: u32,
    millis: u32,
}

/// An answer that this model gave to another request.
#[derive(Debug)]
struct Stale {
    request: u64,
    state: StateDigest,
    call: u32,
}

/// Where the answers to one state are. The default is none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd)]
pub(crate) struct Found {
    first_row: u32,
    count: u32,
}

impl Found {
    pub(crate) fn count(self) -> usize {
        self.count as usize
    }

    pub(crate) fn is_empty(self) -> bool {
        self.count == 0
    }

    /// The earliest `count` of these answers, or all if there are fewer.
    pub(crate) fn at_most(self, count: usize) -> Self {
        Self {
            first_row: self.first_row,
            count: self.count().min(count) as u32,
        }
    }

    fn rows(self) -> Range<usize> {
        let first = self.first_row as usize;
        first..first + self.count()
    }
}

/// One recorded answer.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stored<'a> {
    pub values: &'a [f64],
    pub origin: &'a Origin,
    pub tokens: Option<u32>,
    pub millis: Option<u32>,
}

impl Recording {
    pub(crate) fn read(source: &Source, request: &Request<'_>) -> Result<Self> {
        let mut content = Content::default();
        let damage = survey(
            source,
            |chunk: &mut Content, line| chunk.add(line, request),
            |chunk| content.append(chunk),
        )?;
        let mut recording = Self {
            width: request.questions.columns.len(),
            content,
            index: HashTable::new(),
            damage,
        };
        recording.build_index();
        if recording.has_repeats() {
            recording.gather_repeats();
            recording.build_index();
        }
        Ok(recording)
    }

    /// Whether any state has more than one answer.
    pub(crate) fn has_repeats(&self) -> bool {
        self.index.len() < self.content.rows.len()
    }

    fn build_index(&mut self) {
        let rows = &self.content.rows;
        let state_at = |&row: &u32| rows[row as usize].state;
        self.index = HashTable::with_capacity(rows.len());
        for (position, row) in rows.iter().enumerate() {
            // A digest is already a hash, so half of it serves as the table's.
            let entry = self.index.entry(
                row.state[1],
                |other| state_at(other) == row.state,
                |other| state_at(other)[1],
            );
            if let Entry::Vacant(slot) = entry {
                slot.insert(position as u32);
            }
        }
    }

    /// Puts each state's answers together, and drops lines that a merge has copied.
    ///
    /// They are ordered by their `repeat`, then by a hash. So the order of the lines doesn't matter,
    /// and taking only the first few favours neither high nor low numbers.
    fn gather_repeats(&mut self) {
        let rows = &self.content.rows;
        let identity = |row: usize| (rows[row].state, rows[row].repeat, self.hash_of(row));
        let mut order: Vec<_> = (0..rows.len())
            .into_par_iter()
            .map(|row| (identity(row), row))
            .collect();
        order.par_sort_unstable();
        order.dedup_by_key(|(identity, _)| *identity);

        let mut gathered_rows = Vec::with_capacity(order.len());
        let mut gathered_values = Vec::with_capacity(order.len() * self.width);
        for (_, row) in order {
            gathered_rows.push(rows[row]);
            gathered_values.extend(self.answer_at(row).values);
        }
        self.content.rows = gathered_rows;
        self.content.values = gathered_values;
    }

    fn hash_of(&self, row: usize) -> u64 {
        let answer = self.answer_at(row);
        let mut hasher = Xxh3Default::new();
        for value in answer.values {
            hasher.write_u64(value.to_bits());
        }
        (answer.origin, answer.tokens, answer.millis).hash(&mut hasher);
        hasher.finish()
    }

    fn answer_at(&self, position: usize) -> Stored<'_> {
        let row = &self.content.rows[position];
        let present = |count: u32| (count != ABSENT).then_some(count);
        Stored {
            values: &self.content.values[position * self.width..(position + 1) * self.width],
            origin: &self.content.origins[row.origin as usize],
            tokens: present(row.tokens),
            millis: present(row.millis),
        }
    }

    pub(crate) fn locate(&self, state: StateDigest) -> Found {
        let rows = &self.content.rows;
        let has_state = |&row: &u32| rows[row as usize].state == state;
        match self.index.find(state[1], has_state) {
            Some(&first_row) => self.found_from(first_row, state),
            None => Found::default(),
        }
    }

    /// Like [`Self::locate`], but looks right after `previous` first.
    ///
    /// Answers mostly stand in the dataset's order, and a large index doesn't fit the processor's cache.
    pub(crate) fn locate_after(&self, previous: Found, state: StateDigest) -> Found {
        let next = self.found_from(previous.first_row + previous.count, state);
        if next.is_empty() {
            self.locate(state)
        } else {
            next
        }
    }

    fn found_from(&self, first_row: u32, state: StateDigest) -> Found {
        let from_first = self.content.rows[first_row as usize..].iter();
        let count = from_first.take_while(|row| row.state == state).count() as u32;
        Found { first_row, count }
    }

    pub(crate) fn answers(&self, found: Found) -> impl Iterator<Item = Stored<'_>> {
        found.rows().map(|row| self.answer_at(row))
    }

    /// The numbers of all these answers, one answer after another.
    pub(crate) fn values(&self, found: Found) -> &[f64] {
        let rows = found.rows();
        &self.content.values[rows.start * self.width..rows.end * self.width]
    }

    /// The `repeat` that a further answer to this state takes.
    pub(crate) fn next_repeat(&self, found: Found) -> u32 {
        match self.content.rows[found.rows()].last() {
            Some(last) => last.repeat.saturating_add(1),
            None => 0,
        }
    }

    /// For each origin, in how many of `calls` it gave an answer.
    pub(crate) fn count_origins(&self, calls: impl Iterator<Item = Found>) -> Vec<(Origin, usize)> {
        let origins = &self.content.origins;
        let mut counts = vec![0; origins.len()];
        let mut last_counted = vec![None; origins.len()];
        for (call, found) in calls.enumerate() {
            for row in &self.content.rows[found.rows()] {
                let origin = row.origin as usize;
                if last_counted[origin] != Some(call) {
                    last_counted[origin] = Some(call);
                    counts[origin] += 1;
                }
            }
        }
        let counted = origins.iter().cloned().zip(counts);
        counted.filter(|&(_, count)| count > 0).collect()
    }

    /// The other models that the file has answers from.
    pub(crate) fn other_models(&self) -> &BTreeSet<String> {
        &self.content.other_models
    }

    /// What tells why answers are missing. `request` is the one that this was read for.
    pub(crate) fn history(&self, request: &Request<'_>) -> History {
        let same_questions = request.digests_by_reasoning();
        let mut history = History::default();
        history
            .calls
            .extend(self.content.rows.iter().map(|row| row.call));
        for stale in &self.content.stale {
            history.calls.insert(stale.call);
            if same_questions.contains(&stale.request) {
                history.with_other_reasoning.insert(stale.state);
            } else {
                history.with_other_questions.insert(stale.state);
            }
        }
        history
    }
}

impl Content {
    fn add(&mut self, line: &Line, request: &Request<'_>) -> Verdict {
        if line.request != request.digest {
            self.note_other_request(line, request);
            return Verdict::Sound;
        }
        let answered = &line.answered;
        if !request.questions.admit(&answered.values) {
            return Verdict::Damaged;
        }
        let origin = self.position_of(&answered.origin);
        self.values.extend(&answered.values);
        self.rows.push(Row {
            state: line.state,
            call: line.call,
            repeat: line.repeat,
            origin,
            tokens: answered.tokens.unwrap_or(ABSENT),
            millis: answered.millis.unwrap_or(ABSENT),
        });
        Verdict::Sound
    }

    fn note_other_request(&mut self, line: &Line, request: &Request<'_>) {
        if line.model == request.model {
            self.stale.push(Stale {
                request: line.request,
                state: line.state,
                call: line.call,
            });
        } else if !self.other_models.contains(&line.model) {
            self.other_models.insert(line.model.clone());
        }
    }

    /// Adds `origin` if it is new. A set with one member, which is the usual case, hashes nothing.
    fn position_of(&mut self, origin: &Origin) -> u32 {
        let position = match self.origins.get_index_of(origin) {
            Some(position) => position,
            None => self.origins.insert_full(origin.clone()).0,
        };
        position as u32
    }

    fn append(&mut self, mut chunk: Self) {
        let origins: Vec<u32> = chunk
            .origins
            .iter()
            .map(|origin| self.position_of(origin))
            .collect();
        for row in &mut chunk.rows {
            row.origin = origins[row.origin as usize];
        }
        self.rows.append(&mut chunk.rows);
        self.values.append(&mut chunk.values);
        self.stale.append(&mut chunk.stale);
        self.other_models.append(&mut chunk.other_models);
    }
}
