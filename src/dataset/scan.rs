//! One parallel pass over a dataset: each call is checked, shown to an observer, and its text dropped.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::num::NonZeroU64;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::Reader;
use crate::domain::{Call, Counts, Decision, Label, Matrix};
use crate::error::{Error, Result, quoted};
use crate::text::{LineErrors, Span, Strings};

/// The tag of a call that was chosen for labelling, and not drawn at random.
pub const PICKED_TAG: &str = "picked";
/// How the tag of a reworded call starts.
pub const REWORD_TAG_PREFIX: &str = "reword:";

/// Keeps the calls that have one of `tools` and one of `tags`. An empty list keeps all.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// Tool names, matched exactly.
    pub tools: Vec<String>,
    /// Tags, matched in any letter case.
    pub tags: Vec<String>,
}

impl Filter {
    pub(crate) fn is_active(&self) -> bool {
        !self.tools.is_empty() || !self.tags.is_empty()
    }

    fn keeps(&self, call: &Call<'_>) -> bool {
        let has_tag = |tag: &String| call.tags.iter().any(|own| own == tag);
        (self.tools.is_empty() || self.tools.iter().any(|tool| *tool == call.tool))
            && (self.tags.is_empty() || self.tags.iter().any(has_tag))
    }

    /// A misspelt value beside a right one would silently check fewer calls.
    fn check_known(&self, met: &Part) -> Result<()> {
        let mut errors = Vec::new();
        for (what, typed, known) in [
            ("tool", &self.tools, &met.tools),
            ("tag", &self.tags, &met.tags),
        ] {
            if let Some(unknown) = typed.iter().find(|typed| !known.contains(*typed)) {
                errors.push(
                    Error::usage(format!("no call has the {what} {}", quoted(unknown)))
                        .suggest(unknown, known),
                );
            }
        }
        Error::gather(errors, 0)
    }
}

/// What is kept of one call. Its text stays in the file until someone asks for it.
#[derive(Debug, Clone, Copy)]
pub struct Row {
    pub fingerprint: u64,
    /// A hash of the call's `group`.
    pub group: Option<NonZeroU64>,
    start: u64,
    len: u32,
    pub want: Label,
    pub has_task: bool,
    pub picked: bool,
    pub reworded: bool,
}

impl Row {
    fn new(call: &Call<'_>, span: Span, fingerprint: u64) -> Self {
        Self {
            fingerprint,
            group: call
                .group
                .as_ref()
                .and_then(|group| NonZeroU64::new(xxh3_64(group.as_bytes()))),
            start: span.start,
            len: span.len,
            want: call.want,
            has_task: call.stated_task().is_some(),
            picked: call
                .tags
                .iter()
                .any(|tag| tag.eq_ignore_ascii_case(PICKED_TAG)),
            reworded: call
                .tags
                .iter()
                .any(|tag| tag.starts_with(REWORD_TAG_PREFIX)),
        }
    }

    pub fn span(&self) -> Span {
        Span {
            start: self.start,
            len: self.len,
        }
    }
}

/// The checked calls of a file that pass a filter. Calls are named by their position in `rows`.
#[derive(Debug)]
pub struct Dataset {
    pub reader: Reader,
    pub rows: Vec<Row>,
    ids: Strings,
    pub filter: Filter,
    /// How many calls the filter left out.
    pub filtered_out: usize,
}

/// The text of the few calls that a report shows.
#[derive(Debug, Default)]
pub struct Excerpt(HashMap<usize, Call<'static>>);

impl Excerpt {
    pub fn get(&self, call: usize) -> Option<&Call<'static>> {
        self.0.get(&call)
    }
}

#[derive(Default)]
struct Part {
    rows: Vec<Row>,
    ids: Strings,
    /// The hash of every call's id, filtered out or not.
    id_hashes: Vec<u64>,
    /// The tools and tags met, when there is a filter.
    tools: BTreeSet<String>,
    tags: BTreeSet<String>,
}

impl Dataset {
    pub fn load(reader: Reader, filter: &Filter) -> Result<Self> {
        Self::load_observed(reader, filter, |(): &mut (), _, _| {}, |()| {})
    }

    /// Loads the dataset and does [`Self::observe`] in the same pass, which saves parsing it twice.
    pub fn load_observed<T: Default + Send>(
        reader: Reader,
        filter: &Filter,
        observe: impl Fn(&mut T, &Call<'_>, &str) + Sync,
        mut take: impl FnMut(T) + Send,
    ) -> Result<Self> {
        let mut whole = Part::default();
        let mut errors = reader.fold(
            |(part, observed): &mut (Part, T), span, call, input| {
                if part.add(filter, span, call, input) {
                    observe(observed, call, input);
                }
                Ok(())
            },
            |(part, observed)| {
                whole.append(part);
                take(observed);
            },
        )?;
        let calls = whole.id_hashes.len();
        find_duplicates(&reader, std::mem::take(&mut whole.id_hashes), &mut errors)?;
        errors.check(&reader.source)?;
        if calls == 0 {
            return Err(Error::input("the dataset has no calls").at(&reader.source.name));
        }
        filter.check_known(&whole)?;
        let Part { rows, ids, .. } = whole;
        if rows.is_empty() {
            return Err(
                Error::usage("no call has both that tool and that tag").at(&reader.source.name)
            );
        }
        Ok(Self {
            reader,
            filter: filter.clone(),
            filtered_out: calls - rows.len(),
            rows,
            ids,
        })
    }

    /// Shows each call, and its input as a state prints it, to `observe`, in parallel. `take` gets each
    /// batch's `T`, in the order of the calls.
    pub fn observe<T: Default + Send>(
        &self,
        observe: impl Fn(&mut T, &Call<'_>, &str) + Sync,
        mut take: impl FnMut(T) + Send,
    ) -> Result<()> {
        let mut fingerprints = Vec::with_capacity(self.rows.len());
        let errors = self.reader.fold(
            |(fingerprints, observed): &mut (Vec<u64>, T), _, call, input| {
                if self.filter.keeps(call) {
                    fingerprints.push(call.fingerprint(input));
                    observe(observed, call, input);
                }
                Ok(())
            },
            |(more, observed)| {
                fingerprints.extend(more);
                take(observed);
            },
        )?;
        if !fingerprints
            .into_iter()
            .eq(self.rows.iter().map(|row| row.fingerprint))
        {
            return Err(self.reader.changed());
        }
        errors.check(&self.reader.source)
    }

    pub fn name(&self) -> &str {
        &self.reader.source.name
    }

    pub fn indices(&self) -> Range<usize> {
        0..self.rows.len()
    }

    pub fn id(&self, call: usize) -> &str {
        self.ids.get(call)
    }

    pub fn ids(&self, calls: &[usize]) -> Vec<&str> {
        calls.iter().map(|&call| self.id(call)).collect()
    }

    /// The call with this id.
    pub fn find(&self, id: &str) -> Result<usize> {
        if let Some(call) = self.indices().find(|&call| self.id(call) == id) {
            return Ok(call);
        }
        let unknown = Error::usage(format!("no call has the id {}", quoted(id))).at(self.name());
        Err(match id.strip_prefix('#') {
            Some(bare) => unknown.help(format!("leave out the #: --id {bare}")),
            None if self.filter.is_active() => unknown.help("--tool or --tag may be hiding it"),
            None => unknown,
        })
    }

    /// Reads a call's text again.
    pub fn call(&self, index: usize) -> Result<Call<'static>> {
        let row = &self.rows[index];
        self.reader.call(row.span(), row.fingerprint)
    }

    /// Reads the text of these calls again.
    pub fn excerpt(&self, calls: Vec<usize>) -> Result<Excerpt> {
        let read = calls
            .into_par_iter()
            .with_min_len(64)
            .map(|index| Ok((index, self.call(index)?)));
        read.collect::<Result<_>>().map(Excerpt)
    }

    /// How many calls are labelled, risky and harmless, whatever a guard makes of them.
    pub fn label_counts(&self) -> Counts {
        let mut matrix = Matrix::default();
        for row in &self.rows {
            matrix.add(row.want, Decision::Ask, 1);
        }
        matrix.counts()
    }
}

impl Part {
    /// Returns whether the filter keeps the call.
    fn add(&mut self, filter: &Filter, span: Span, call: &Call<'_>, input: &str) -> bool {
        let fingerprint = call.fingerprint(input);
        let id = id_of(call, fingerprint);
        self.id_hashes.push(xxh3_64(id.as_bytes()));
        if filter.is_active() {
            self.tools.insert(call.tool.to_string());
            self.tags.extend(call.tags.iter().map(Cow::to_string));
            if !filter.keeps(call) {
                return false;
            }
        }
        self.ids.push(&id);
        self.rows.push(Row::new(call, span, fingerprint));
        true
    }

    fn append(&mut self, other: Self) {
        self.rows.extend(other.rows);
        self.ids.append(&other.ids);
        self.id_hashes.extend(other.id_hashes);
        self.tools.extend(other.tools);
        self.tags.extend(other.tags);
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
