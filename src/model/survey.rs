//! Goes through a recording's lines, and refuses a file that is no recording or a newer one.

use super::line::{LINE_START, Line, REPEAT_KEY, VERSION, stated_version};
use crate::error::{Error, Result};
use crate::text::{CONFLICT_MARKERS, RawLine, Source, Span};

/// The lines of a recording that could not be used.
#[derive(Debug, Clone)]
pub(crate) struct Damage {
    pub lines: usize,
    /// The file and line of the first.
    pub first: String,
}

/// What a reader makes of a line that is well formed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Sound,
    Damaged,
}

/// Feeds each well-formed line to `each`, in parallel. `take` gets each chunk's `T`, in the file's order.
pub(crate) fn survey<T: Default + Send>(
    source: &Source,
    each: impl Fn(&mut T, &Line) -> Verdict + Sync,
    mut take: impl FnMut(T) + Send,
) -> Result<Option<Damage>> {
    let read_line = |chunk: &mut Chunk<T>, span: Span, text: RawLine<'_>| {
        let text = text.unwrap_or("not text");
        if chunk.line.read(text).is_none() {
            chunk.findings.add_unreadable(span.start, text);
            let is_torn_end = span.end() >= source.size() && !text.ends_with('}');
            if !is_torn_end && !is_conflict_marker(text) {
                chunk.findings.add_lost_answer(span.start, text);
            }
        } else if each(&mut chunk.kept, &chunk.line) == Verdict::Damaged {
            chunk.findings.add_damaged(span.start);
            chunk.findings.add_lost_answer(span.start, text);
        } else {
            chunk.findings.has_answers = true;
            chunk.findings.has_repeats |= chunk.line.repeat > 0;
        }
    };
    let mut findings = Findings::default();
    source.fold_lines(read_line, |chunk| {
        findings.append(&chunk.findings);
        take(chunk.kept);
    })?;
    findings.conclude(source)
}

#[derive(Default)]
struct Chunk<T> {
    kept: T,
    /// The line being read.
    line: Line,
    findings: Findings,
}

/// Places are offsets in the file.
#[derive(Debug, Default)]
struct Findings {
    has_answers: bool,
    /// Whether any request was answered more than once.
    has_repeats: bool,
    damaged_lines: usize,
    first_damaged: Option<u64>,
    /// The first damaged line whose answer an earlier run may have counted.
    first_lost_answer: Option<u64>,
    /// The first line that is not even a piece of a recording.
    first_foreign: Option<u64>,
    /// The first line from a newer guard-eval, and its version.
    first_newer: Option<(u64, u64)>,
}

impl Findings {
    fn add_damaged(&mut self, offset: u64) {
        self.damaged_lines += 1;
        self.first_damaged.get_or_insert(offset);
    }

    fn add_lost_answer(&mut self, offset: u64, text: &str) {
        self.first_lost_answer.get_or_insert(offset);
        self.has_repeats |= text.contains(&format!("\"{REPEAT_KEY}\""));
    }

    fn add_unreadable(&mut self, offset: u64, text: &str) {
        self.add_damaged(offset);
        match stated_version(text) {
            Some(version) if version > u64::from(VERSION) => {
                self.first_newer.get_or_insert((offset, version));
            }
            None if !is_remnant(text) => {
                self.first_foreign.get_or_insert(offset);
            }
            _ => {}
        }
    }

    fn append(&mut self, later: &Self) {
        self.has_answers |= later.has_answers;
        self.has_repeats |= later.has_repeats;
        self.first_lost_answer = self.first_lost_answer.or(later.first_lost_answer);
        self.damaged_lines += later.damaged_lines;
        self.first_damaged = self.first_damaged.or(later.first_damaged);
        self.first_foreign = self.first_foreign.or(later.first_foreign);
        self.first_newer = self.first_newer.or(later.first_newer);
    }

    fn conclude(self, source: &Source) -> Result<Option<Damage>> {
        if let Some((offset, version)) = self.first_newer {
            let message =
                format!("the recording has format version {version}, from a newer guard-eval");
            return Err(Error::input(message)
                .at(source.place(offset))
                .help("upgrade guard-eval"));
        }
        if let Some(offset) = self.first_foreign
            && !self.has_answers
        {
            return Err(Error::input("this is not a recording")
                .at(source.place(offset))
                .help("file answers from elsewhere with `guard-eval record --from FILE`"));
        }
        // A call with one answer shows its loss by having none. With repeats, the others would hide it.
        if let Some(offset) = self.first_lost_answer
            && self.has_repeats
        {
            let message = "this line is damaged, and may have held a call's worst answer";
            return Err(Error::input(message)
                .at(source.place(offset))
                .help("mend it, or delete it and run `guard-eval record --repeat N` again"));
        }
        Ok(self.first_damaged.map(|offset| Damage {
            lines: self.damaged_lines,
            first: source.place(offset),
        }))
    }
}

fn is_conflict_marker(text: &str) -> bool {
    CONFLICT_MARKERS.iter().any(|start| text.starts_with(start))
}

/// Whether a crash or a merge could have left this line in a recording.
fn is_remnant(text: &str) -> bool {
    let mut starts = [LINE_START, "\0"].into_iter().chain(CONFLICT_MARKERS);
    starts.any(|start| text.starts_with(start) || start.starts_with(text))
}
