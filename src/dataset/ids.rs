//! Finds calls that share an id.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::Reader;
use crate::domain::Call;
use crate::error::{Error, Result, quoted};
use crate::text::{LineErrors, Span};

/// Stands for an id or a group's name where their text would take too much memory.
pub(crate) fn hash(id: &str) -> u64 {
    xxh3_64(id.as_bytes())
}

/// A call whose id has the same hash as another's.
struct Suspect {
    id: String,
    is_derived: bool,
    offset: u64,
}

/// Adds an error for each call whose id an earlier one has, given the [`hash`] of every id.
/// Equal hashes are rare, so only then is the file read again to see where they are.
pub(crate) fn find_duplicates(
    reader: &Reader,
    mut hashes: Vec<u64>,
    errors: &mut LineErrors,
) -> Result<()> {
    hashes.par_sort_unstable();
    let mut repeated = HashSet::default();
    for pair in hashes.windows(2) {
        if pair[0] == pair[1] {
            repeated.insert(pair[0]);
        }
    }
    if repeated.is_empty() {
        return Ok(());
    }
    let suspects = find_suspects(reader, &repeated)?;
    let mut first_use: HashMap<&str, u64> = HashMap::default();
    for suspect in &suspects {
        let first = *first_use.entry(&suspect.id).or_insert(suspect.offset);
        if first != suspect.offset {
            errors.add_with(suspect.offset, || {
                duplicate(suspect, &reader.source.place(first))
            });
        }
    }
    Ok(())
}

fn find_suspects(reader: &Reader, repeated: &HashSet<u64>) -> Result<Vec<Suspect>> {
    let note = |batch: &mut Vec<Suspect>, span: Span, call: &Call<'_>, input: &str| {
        let id = call.id_given(call.fingerprint(input));
        if repeated.contains(&hash(&id)) {
            batch.push(Suspect {
                id: id.into(),
                is_derived: call.id.is_none(),
                offset: span.start,
            });
        }
        Ok(())
    };
    let mut suspects = Vec::new();
    reader.fold(note, |batch| suspects.extend(batch))?;
    Ok(suspects)
}

fn duplicate(suspect: &Suspect, first_place: &str) -> Error {
    if suspect.is_derived {
        return Error::input(format!(
            "duplicate of the call at {first_place}, so both derive one id"
        ))
        .help("delete one, or give each an `id` to count both");
    }
    let id = quoted(&suspect.id);
    Error::input(format!("duplicate id {id}, first used at {first_place}"))
        .help("give each call its own id")
}
