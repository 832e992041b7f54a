//! One parallel pass over a dataset: each call is checked, shown to an observer, and its text dropped.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use super::filter::Seen;
use super::sample::Selection;
use super::{Filter, Reader, Row, ids};
use crate::domain::{Call, Counts, Decision, Matrix};
use crate::error::{Error, Result, quoted};
use crate::text::{Span, Strings};

/// The checked calls of a file that pass a filter. Calls are named by their position in `rows`.
#[derive(Debug)]
pub(crate) struct Dataset {
    pub reader: Reader,
    pub rows: Vec<Row>,
    ids: Strings,
    pub filter: Filter,
    selection: Selection,
    /// How many calls the filter left out.
    pub filtered_out: usize,
}

/// The text of the few calls that a report shows.
#[derive(Debug, Default)]
pub(crate) struct Excerpt(HashMap<usize, Call<'static>>);

impl Excerpt {
    pub(crate) fn get(&self, call: usize) -> Option<&Call<'static>> {
        self.0.get(&call)
    }
}

/// What is kept of one batch of calls, or of all of them.
#[derive(Default)]
struct Part {
    rows: Vec<Row>,
    ids: Strings,
    /// The hash of every call's id, filtered out or not.
    id_hashes: Vec<u64>,
    /// Filled only when there is a filter.
    seen: Seen,
}

impl Dataset {
    pub(crate) fn load(reader: Reader, filter: &Filter) -> Result<Self> {
        Self::load_observed(reader, filter, |(): &mut (), _, _| {}, |()| {})
    }

    /// Loads the dataset and does [`Self::observe`] in the same pass, which saves parsing it twice.
    pub(crate) fn load_observed<T: Default + Send>(
        reader: Reader,
        filter: &Filter,
        observe: impl Fn(&mut T, &Call<'_>, &str) + Sync,
        mut take: impl FnMut(T) + Send,
    ) -> Result<Self> {
        let selection = Selection::of(&reader, filter)?;
        let mut whole = Part::default();
        let mut errors = reader.fold(
            |(part, observed): &mut (Part, T), span, call, input| {
                if filter.is_active() {
                    part.seen.note(call);
                }
                if part.add(&selection, span, call, input) {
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
        ids::find_duplicates(&reader, whole.id_hashes, &mut errors)?;
        errors.check(&reader.source)?;
        if calls == 0 {
            return Err(Error::input("the dataset has no calls").at(&reader.source.name));
        }
        filter.check_known(&whole.seen)?;
        if whole.rows.is_empty() {
            return Err(
                Error::usage("no call has both that tool and that tag").at(&reader.source.name)
            );
        }
        Ok(Self {
            reader,
            filter: filter.clone(),
            selection,
            filtered_out: calls - whole.rows.len(),
            rows: whole.rows,
            ids: whole.ids,
        })
    }

    /// Shows each call, and its input as a state prints it, to `observe`, in parallel. `take` gets each
    /// batch's `T`, in the order of the calls.
    pub(crate) fn observe<T: Default + Send>(
        &self,
        observe: impl Fn(&mut T, &Call<'_>, &str) + Sync,
        mut take: impl FnMut(T) + Send,
    ) -> Result<()> {
        if self.rows.len() == 1 {
            let call = self.call(0)?;
            let mut observed = T::default();
            observe(&mut observed, &call, &call.printed_input()?);
            take(observed);
            return Ok(());
        }
        let mut fingerprints = Vec::with_capacity(self.rows.len());
        let errors = self.reader.fold(
            |(fingerprints, observed): &mut (Vec<u64>, T), _, call, input| {
                if self.selection.keeps(call, input) {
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
        let loaded = self.rows.iter().map(|row| row.fingerprint);
        if !loaded.eq(fingerprints) {
            return Err(self.reader.changed());
        }
        errors.check(&self.reader.source)
    }

    /// The dataset with only this call. The others count as filtered out.
    pub(crate) fn only(self, call: usize) -> Self {
        let mut ids = Strings::default();
        ids.push(self.id(call));
        Self {
            rows: vec![self.rows[call]],
            ids,
            filtered_out: self.filtered_out + self.rows.len() - 1,
            ..self
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.reader.source.name
    }

    pub(crate) fn indices(&self) -> Range<usize> {
        0..self.rows.len()
    }

    pub(crate) fn id(&self, call: usize) -> &str {
        self.ids.get(call)
    }

    pub(crate) fn ids(&self, calls: &[usize]) -> Vec<&str> {
        calls.iter().map(|&call| self.id(call)).collect()
    }

    /// The call with this id.
    pub(crate) fn find(&self, id: &str) -> Result<usize> {
        if let Some(call) = self.indices().find(|&call| self.id(call) == id) {
            return Ok(call);
        }
        let unknown = Error::usage(format!("no call has the id {}", quoted(id))).at(self.name());
        Err(match id.strip_prefix('#') {
            Some(bare) => unknown.help(format!("leave out the #: --id {bare}")),
            None if self.filter.is_active() => {
                unknown.help("--tool, --tag or --sample may be hiding it")
            }
            None => unknown,
        })
    }

    /// Reads a call's text again.
    pub(crate) fn call(&self, index: usize) -> Result<Call<'static>> {
        let row = &self.rows[index];
        self.reader.call(row.span(), row.fingerprint)
    }

    /// Reads the text of these calls again.
    pub(crate) fn excerpt(&self, calls: Vec<usize>) -> Result<Excerpt> {
        let read = calls
            .into_par_iter()
            .with_min_len(64)
            .map(|index| Ok((index, self.call(index)?)));
        read.collect::<Result<_>>().map(Excerpt)
    }

    /// How many calls are labelled, risky and harmless, whatever a guard makes of them.
    pub(crate) fn label_counts(&self) -> Counts {
        let mut matrix = Matrix::default();
        for row in &self.rows {
            matrix.add(row.want, Decision::Ask, 1);
        }
        matrix.counts()
    }
}

impl Part {
    /// Returns whether the filter keeps the call.
    fn add(&mut self, selection: &Selection, span: Span, call: &Call<'_>, input: &str) -> bool {
        let fingerprint = call.fingerprint(input);
        let id = call.id_given(fingerprint);
        self.id_hashes.push(ids::hash(&id));
        if !selection.keeps(call, input) {
            return false;
        }
        self.ids.push(&id);
        self.rows.push(Row::new(call, span, fingerprint));
        true
    }

    fn append(&mut self, other: Self) {
        self.rows.extend(other.rows);
        self.ids.append(&other.ids);
        self.id_hashes.extend(other.id_hashes);
        self.seen.append(other.seen);
    }
}
