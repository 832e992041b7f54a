//! Tells a new call from one that a dataset has, by hashes alone.

use foldhash::{HashMap, HashSet};

use crate::dataset::{Reader, ids};
use crate::domain::{Call, Label};
use crate::error::{Error, Result, quoted};

/// Which calls are left out because the dataset has them already.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Duplicates {
    /// Those with the same id and content. It is for ids that someone chose, so one id for two
    /// different calls is an error, and so is one call that is pushed with two labels.
    SameId,
    /// Those with the same id or the same content. It is for ids that are made from the content.
    SameIdOrContent,
}

#[derive(Debug)]
pub(crate) struct Identity {
    id: String,
    fingerprint: u64,
    want: Label,
}

impl Identity {
    pub(crate) fn of(call: &Call<'_>) -> Result<Self> {
        Ok(Self::with_input(call, &call.printed_input()?))
    }

    pub(crate) fn with_input(call: &Call<'_>, printed_input: &str) -> Self {
        let fingerprint = call.fingerprint(printed_input);
        Self {
            id: call.id_given(fingerprint).into(),
            fingerprint,
            want: call.want,
        }
    }

    fn id_hash(&self) -> u64 {
        ids::hash(&self.id)
    }
}

#[derive(Debug)]
pub(crate) struct Known {
    pub duplicates: Duplicates,
    pub calls_in_file: usize,
    /// Each call's fingerprint, by its id's hash.
    fingerprints_by_id: HashMap<u64, u64>,
    /// Filled for [`Duplicates::SameIdOrContent`].
    fingerprints: HashSet<u64>,
    /// The added calls' labels by their ids' hashes, for [`Duplicates::SameId`]. The labels in the
    /// file are not here, since the user may have changed them since the last import.
    added_labels: HashMap<u64, Label>,
}

impl Known {
    pub(crate) fn of(dataset: &Reader, duplicates: Duplicates) -> Result<Self> {
        let mut known = Self {
            duplicates,
            calls_in_file: 0,
            fingerprints_by_id: HashMap::default(),
            fingerprints: HashSet::default(),
            added_labels: HashMap::default(),
        };
        let errors = dataset.fold(
            |batch: &mut Vec<Identity>, _, call, input| {
                batch.push(Identity::with_input(call, input));
                Ok(())
            },
            |batch| {
                known.calls_in_file += batch.len();
                for call in &batch {
                    known.insert(call);
                }
            },
        )?;
        errors.check(&dataset.source)?;
        Ok(known)
    }

    pub(crate) fn has(&self, call: &Identity) -> Result<bool> {
        let with_same_id = self.fingerprints_by_id.get(&call.id_hash());
        if self.duplicates == Duplicates::SameIdOrContent {
            return Ok(with_same_id.is_some() || self.fingerprints.contains(&call.fingerprint));
        }
        let Some(&fingerprint) = with_same_id else {
            return Ok(false);
        };
        if fingerprint != call.fingerprint {
            let message = format!("another call already has the id {}", quoted(&call.id));
            return Err(
                Error::input(message).help("give each call its own id, or write to another file")
            );
        }
        match self.added_labels.get(&call.id_hash()) {
            Some(&first) if first != call.want => Err(Error::input(format!(
                "this call is labelled `{}`, and the same call before it `{first}`",
                call.want
            ))
            .help("delete one, or give each its own id to keep both")),
            _ => Ok(true),
        }
    }

    /// Notes `call` unless it is a duplicate, and says whether it did.
    pub(crate) fn add(&mut self, call: Identity) -> Result<bool> {
        if self.has(&call)? {
            return Ok(false);
        }
        self.insert(&call);
        if self.duplicates == Duplicates::SameId {
            self.added_labels.insert(call.id_hash(), call.want);
        }
        Ok(true)
    }

    fn insert(&mut self, call: &Identity) {
        self.fingerprints_by_id
            .insert(call.id_hash(), call.fingerprint);
        if self.duplicates == Duplicates::SameIdOrContent {
            self.fingerprints.insert(call.fingerprint);
        }
    }
}
