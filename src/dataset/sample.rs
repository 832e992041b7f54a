//! Draws whole sessions from a dataset, by their names, so that every run draws the same ones.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::{Filter, Reader, ids};
use crate::domain::Call;
use crate::error::Result;

/// The calls that a filter keeps of one dataset.
#[derive(Debug)]
pub(super) struct Selection {
    filter: Filter,
    /// The lots that were drawn, if the filter asks for a sample.
    drawn: Option<HashSet<u64>>,
}

impl Selection {
    pub(super) fn of(reader: &Reader, filter: &Filter) -> Result<Self> {
        let drawn = match filter.sample {
            Some(wanted) => Some(draw(&count_lots(reader, filter)?, wanted.get())),
            None => None,
        };
        let filter = filter.clone();
        Ok(Self { filter, drawn })
    }

    /// `input` is the call's input as a state prints it.
    pub(super) fn keeps(&self, call: &Call<'_>, input: &str) -> bool {
        let is_drawn = |drawn: &HashSet<u64>| drawn.contains(&lot_of(call, input));
        self.filter.matches(call) && self.drawn.as_ref().is_none_or(is_drawn)
    }
}

/// A call with no session is drawn alone.
fn lot_of(call: &Call<'_>, input: &str) -> u64 {
    match &call.session {
        Some(session) => ids::hash(session),
        None => ids::hash(&call.id_given(call.fingerprint(input))),
    }
}

/// How many of the calls that match the filter have each lot.
fn count_lots(reader: &Reader, filter: &Filter) -> Result<BTreeMap<u64, usize>> {
    let mut sizes = BTreeMap::new();
    let note = |batch: &mut Vec<u64>, _, call: &Call<'_>, input: &str| {
        if filter.matches(call) {
            batch.push(lot_of(call, input));
        }
        Ok(())
    };
    // Loading the dataset reports its bad calls.
    reader.fold(note, |batch| {
        for lot in batch {
            *sizes.entry(lot).or_default() += 1;
        }
    })?;
    Ok(sizes)
}

/// Takes lots in their order until it has enough calls, and passes over any that would give a
/// quarter too many. If all would, it takes the smallest.
fn draw(sizes: &BTreeMap<u64, usize>, wanted: usize) -> HashSet<u64> {
    let mut drawn = HashSet::default();
    let mut calls = 0;
    for (&lot, &size) in sizes {
        if calls < wanted && calls + size <= wanted.saturating_add(wanted / 4) {
            drawn.insert(lot);
            calls += size;
        }
    }
    if drawn.is_empty() {
        let smallest = sizes.iter().min_by_key(|&(_, size)| size);
        drawn.extend(smallest.map(|(lot, _)| lot));
    }
    drawn
}
