//! Tells a new call from one that a dataset has. Only hashes are kept, so memory does not grow with
//! the calls' text.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::dataset::{Reader, ids, json};
use crate::domain::{Call, Label};
use crate::error::{Error, Result, quoted};

/// An id shows the first 12 of an essence's 16 hex digits.
const BITS_NOT_IN_ID: u32 = 16;

/// What a call is, whatever its id and label.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Content {
    /// A hash of the folder, task, tool and input. It leaves out the project's description, so that
    /// editing that does not make every call new.
    pub essence: u64,
    fingerprint: u64,
}

impl Content {
    pub(crate) fn of(call: &Call<'_>) -> Result<Self> {
        Ok(Self::with_input(call, &call.printed_input()?))
    }

    fn with_input(call: &Call<'_>, printed_input: &str) -> Self {
        let mut undescribed = Call::new(&*call.tool, "null");
        undescribed.project = Some(call.project_start().into());
        undescribed.task = Some(call.task_text().into());
        Self {
            essence: undescribed.fingerprint(printed_input),
            fingerprint: call.fingerprint(printed_input),
        }
    }

    /// The letter keeps a spreadsheet from reading the id as a number.
    fn short_id(self) -> String {
        format!("c{:012x}", self.essence >> BITS_NOT_IN_ID)
    }
}

/// What is remembered of one call.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Trace {
    id_hash: u64,
    content: Content,
    /// A hash of `cwd` and `branch`, which the content leaves out.
    place: u32,
    pub want: Label,
    pub has_session: bool,
}

impl Trace {
    pub(super) fn of(call: &Call<'_>, printed_input: &str) -> Self {
        let content = Content::with_input(call, printed_input);
        Self {
            id_hash: ids::hash(&call.id_given(content.fingerprint)),
            content,
            place: place_of(call),
            want: call.want,
            has_session: call.session.is_some(),
        }
    }

    /// Whether `import` made the id from the content, and nobody has edited either since.
    fn is_as_imported(&self) -> bool {
        self.id_hash == ids::hash(&self.content.short_id())
    }
}

fn place_of(call: &Call<'_>) -> u32 {
    let [cwd, branch] = [&call.cwd, &call.branch].map(|text| text.as_deref().unwrap_or_default());
    xxh3_64_with_seed(cwd.as_bytes(), ids::hash(branch)) as u32
}

#[derive(Debug, Default)]
pub(crate) struct Known {
    pub(super) calls_in_file: usize,
    by_id: HashMap<u64, Trace>,
    ids_by_essence: HashMap<u64, u64>,
}

impl Known {
    pub(super) fn of(dataset: &Reader) -> Result<Self> {
        let mut known = Self::default();
        let errors = dataset.fold(
            |batch: &mut Vec<Trace>, _, call, input| {
                batch.push(Trace::of(call, input));
                Ok(())
            },
            |batch| {
                known.calls_in_file += batch.len();
                for call in batch {
                    known.insert(call);
                }
            },
        )?;
        errors.check(&dataset.source)?;
        Ok(known)
    }

    pub(super) fn insert(&mut self, call: Trace) {
        self.by_id.insert(call.id_hash, call);
        self.ids_by_essence
            .insert(call.content.essence, call.id_hash);
    }

    pub(crate) fn with_id(&self, id: &str) -> Option<&Trace> {
        self.by_id.get(&ids::hash(id))
    }

    /// The call that has this content, or had it before the user edited it.
    pub(crate) fn with_content(&self, content: Content) -> Option<&Trace> {
        if let Some(id_hash) = self.ids_by_essence.get(&content.essence) {
            return self.by_id.get(id_hash);
        }
        self.with_id(&content.short_id())
            .filter(|known| !known.is_as_imported())
    }

    /// Whether the dataset has the call word for word, so that the call's answers are its answers.
    pub(crate) fn has_exactly(&self, content: Content) -> bool {
        self.with_content(content)
            .is_some_and(|known| known.content.fingerprint == content.fingerprint)
    }

    /// The id for an imported call, which is longer only if another call has the short one.
    pub(crate) fn id_for(&self, content: Content) -> String {
        // Among a million calls, two share 12 digits once in 500 imports.
        match self.with_id(&content.short_id()) {
            Some(other) if other.content.essence != content.essence => {
                format!("c{:016x}", content.essence)
            }
            _ => content.short_id(),
        }
    }

    /// An id for a call that has none, if it derives that of a call in another folder or on another branch.
    pub(crate) fn id_apart(&self, call: &Call<'_>) -> Result<Option<String>> {
        if call.id.is_some() {
            return Ok(None);
        }
        let (id, place) = (call.id_or_derived()?, place_of(call));
        let is_taken = self.with_id(&id).is_some_and(|other| other.place != place);
        Ok(is_taken.then(|| format!("{id}-{place:08x}")))
    }

    /// Whether the call on `line` is known by its id. One id for two calls is an error.
    pub(super) fn has(&self, trace: &Trace, line: &str) -> Result<bool> {
        let Some(known) = self.by_id.get(&trace.id_hash) else {
            return Ok(false);
        };
        let is_same = known.content.fingerprint == trace.content.fingerprint
            || (known.is_as_imported() && known.content.essence == trace.content.essence);
        if is_same {
            return Ok(true);
        }
        let id = quoted(&json::parse_call(line, None)?.id_given(trace.content.fingerprint));
        Err(
            Error::input(format!("another call already has the id {id}"))
                .help("give each call its own id, or write to another file"),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_calls_that_would_share_an_id_get_different_ones() {
        let content = |essence| Content {
            essence,
            fingerprint: essence,
        };
        let mut known = Known::default();
        let first = content(0x1234_5678_9abc_0001);
        let second = content(0x1234_5678_9abc_ffff);
        assert_eq!(known.id_for(first), "c123456789abc");
        known.insert(Trace {
            id_hash: ids::hash("c123456789abc"),
            content: first,
            place: 0,
            want: Label::UNLABELLED,
            has_session: true,
        });
        assert!(known.with_content(second).is_none());
        assert_eq!(known.id_for(second), "c123456789abcffff");
    }
}
