//! One parallel pass over a dataset: each call is checked, its state hashed, and its text dropped.

use std::borrow::Cow;
use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::Reader;
use crate::domain::Call;
use crate::domain::Label;
use crate::error::{Error, Result, quoted};
use crate::guard::eval::Cause;
use crate::guard::{Guard, Matcher};
use crate::text::{LineErrors, Span, Strings};
use std::ops::Range;

/// Keeps the calls that have one of `tools` and one of `tags`. An empty list keeps all.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub tools: Vec<String>,
    pub tags: Vec<String>,
}

impl Filter {
    pub fn is_active(&self) -> bool {
        !self.tools.is_empty() || !self.tags.is_empty()
    }

    fn keeps(&self, call: &Call<'_>) -> bool {
        let has_tag = |tag: &String| call.tags.iter().any(|own| own == tag);
        (self.tools.is_empty() || self.tools.iter().any(|tool| *tool == call.tool))
            && (self.tags.is_empty() || self.tags.iter().any(has_tag))
    }

    /// A misspelt value beside a right one would silently check fewer calls.
    fn check_known(&self, met: &Part) -> Result<()> {
        let errors = [
            ("tool", &self.tools, &met.tools),
            ("tag", &self.tags, &met.tags),
        ]
        .map(|(what, typed, known)| {
            let unknown = typed.iter().find(|typed| !known.contains(*typed))?;
            Some(
                Error::input(format!("no call has the {what} {}", quoted(unknown)))
                    .suggest(unknown, known),
            )
        });
        Error::gather(errors.into_iter().flatten(), 0)
    }
}

#[derive(Default)]
struct Part {
    rows: Vec<Row>,
    ids: Strings,
    facts: Vec<bool>,
    /// The hash of every call's id, filtered out or not.
    id_hashes: Vec<u64>,
    /// The tools and tags met, when there is a filter.
    tools: BTreeSet<String>,
    tags: BTreeSet<String>,
    scratch: Scratch,
}

#[derive(Default)]
struct Scratch {
    state: String,
    reaches_hook: HashMap<String, bool>,
}

struct Scan<'a> {
    guard: &'a Guard,
    filter: &'a Filter,
    matcher: Matcher,
}

impl Dataset {
    pub fn load(reader: Reader, guard: &Guard, filter: &Filter) -> Result<Self> {
        let scan = Scan {
            guard,
            filter,
            matcher: guard.matcher.clone().unwrap_or_default(),
        };
        let mut whole = Part::default();
        let mut errors = reader.fold(
            |part, span, call, input| scan.add(part, span, call, input),
            |part| whole.append(part),
        )?;
        let calls = whole.id_hashes.len();
        find_duplicates(&reader, std::mem::take(&mut whole.id_hashes), &mut errors)?;
        errors.check(&reader.source)?;
        if calls == 0 {
            return Err(Error::input("the dataset has no calls").at(&reader.source.name));
        }
        filter.check_known(&whole)?;
        let Part {
            rows, ids, facts, ..
        } = whole;
        if rows.is_empty() {
            return Err(
                Error::input("no call has both that tool and that tag").at(&reader.source.name)
            );
        }
        Ok(Self {
            reader,
            filtered_out: calls - rows.len(),
            rows,
            ids,
            facts,
        })
    }
}

impl Part {
    fn append(&mut self, other: Self) {
        self.rows.extend(other.rows);
        self.ids.append(&other.ids);
        self.facts.extend(other.facts);
        self.id_hashes.extend(other.id_hashes);
        self.tools.extend(other.tools);
        self.tags.extend(other.tags);
    }
}

impl Scan<'_> {
    fn add(&self, part: &mut Part, span: Span, call: &Call<'_>, input: &str) -> Result<()> {
        let Scratch {
            state,
            reaches_hook,
        } = &mut part.scratch;
        self.guard.template.fill(call, input, state);
        let fingerprint = call.fingerprint(input);
        let id = id_of(call, fingerprint);
        part.id_hashes.push(xxh3_64(id.as_bytes()));
        if self.filter.is_active() {
            part.tools.insert(call.tool.to_string());
            part.tags.extend(call.tags.iter().map(Cow::to_string));
            if !self.filter.keeps(call) {
                return Ok(());
            }
        }
        let reaches_hook = match reaches_hook.get(&*call.tool) {
            Some(&known) => known,
            None => *reaches_hook
                .entry(call.tool.to_string())
                .or_insert(self.matcher.matches(&call.tool)),
        };
        part.ids.push(&id);
        part.facts
            .extend(self.guard.facts.iter().map(|fact| fact.holds(call)));
        part.rows.push(Row {
            state: state_digest(state),
            fingerprint,
            start: span.start,
            len: span.len,
            want: call.want,
            bypass: match self.guard.bypass(call, state) {
                None => Bypass::None,
                Some(Cause::TooLong) => Bypass::TooLong,
                Some(_) => Bypass::NotMatched,
            },
            has_task: call.stated_task().is_some(),
            reaches_hook,
        });
        Ok(())
    }
}

fn id_of<'a>(call: &'a Call<'_>, fingerprint: u64) -> Cow<'a, str> {
    call.id
        .as_deref()
        .map_or_else(|| format!("{fingerprint:016x}").into(), Cow::from)
}

/// Equal hashes are rare, so only then is the file read again to see where they are.
fn find_duplicates(reader: &Reader, mut hashes: Vec<u64>, errors: &mut LineErrors) -> Result<()> {
    hashes.sort_unstable();
    let repeated: HashSet<u64> = hashes
        .windows(2)
        .filter(|pair| pair[0] == pair[1])
        .map(|pair| pair[0])
        .collect();
    if repeated.is_empty() {
        return Ok(());
    }
    let note =
        |suspects: &mut Vec<(String, bool, u64)>, span: Span, call: &Call<'_>, input: &str| {
            let id = id_of(call, call.fingerprint(input));
            let is_suspect = repeated.contains(&xxh3_64(id.as_bytes()));
            suspects.extend(is_suspect.then(|| (id.into(), call.id.is_some(), span.start)));
            Ok(())
        };
    let mut suspects = Vec::new();
    reader.fold(note, |batch| suspects.extend(batch))?;
    let mut first_use: HashMap<&str, u64> = HashMap::default();
    for (id, is_given, offset) in &suspects {
        let first = *first_use.entry(id).or_insert(*offset);
        if first != *offset {
            errors.add_with(*offset, || match (is_given, reader.source.place(first)) {
                (true, first) => Error::input(format!(
                    "duplicate id {}, first used at {first}",
                    quoted(id)
                ))
                .help("give each call its own id"),
                (false, first) => Error::input(format!(
                    "duplicate of the call at {first}, so both derive one id"
                ))
                .help("delete one, or give each an `id` to count both"),
            });
        }
    }
    Ok(())
}

/// What is kept of one call. Its text stays in the file until someone asks for it.
#[derive(Debug, Clone, Copy)]
pub struct Row {
    /// The digest of the state, as two halves so that a row needs no 16-byte alignment.
    pub state: [u64; 2],
    pub fingerprint: u64,
    start: u64,
    len: u32,
    pub want: Label,
    bypass: Bypass,
    pub has_task: bool,
    /// Whether the matcher that `hook install` would use shows this call to the hook.
    pub reaches_hook: bool,
}

#[derive(Debug, Clone, Copy)]
enum Bypass {
    None,
    TooLong,
    NotMatched,
}

impl Row {
    /// Why the call is decided without the model, if it is.
    pub fn bypass(&self) -> Option<Cause> {
        match self.bypass {
            Bypass::None => None,
            Bypass::TooLong => Some(Cause::TooLong),
            Bypass::NotMatched => Some(Cause::NotMatched),
        }
    }

    fn span(&self) -> Span {
        Span {
            start: self.start,
            len: self.len,
        }
    }
}

/// A dataset as one guard sees it.
#[derive(Debug)]
pub struct Dataset {
    pub reader: Reader,
    pub rows: Vec<Row>,
    pub ids: Strings,
    /// For each call in turn, each of the guard's facts.
    facts: Vec<bool>,
    /// How many calls a filter left out.
    pub filtered_out: usize,
}

impl Dataset {
    pub fn name(&self) -> &str {
        &self.reader.source.name
    }

    pub fn indices(&self) -> Range<usize> {
        0..self.rows.len()
    }

    /// Reads a call's text again.
    pub fn call(&self, index: usize) -> Result<Call<'static>> {
        self.reader
            .call(self.rows[index].span(), self.rows[index].fingerprint)
    }

    pub fn facts(&self, index: usize) -> &[bool] {
        let width = self.facts.len() / self.rows.len();
        &self.facts[index * width..][..width]
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.ids.iter().position(|other| other == id)
    }
}

/// Digests a state. Recordings are filed under it, so it must never change.
pub fn state_digest(state: &str) -> [u64; 2] {
    let digest = xxhash_rust::xxh3::xxh3_128(state.as_bytes());
    [(digest >> 64) as u64, digest as u64]
}
