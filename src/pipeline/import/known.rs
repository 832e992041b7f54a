//! Which calls a dataset already has. A labelled call must never come back as a new one.
//!
//! Only hashes are kept, so memory does not grow with the calls' text.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

use crate::dataset::Reader;
use crate::domain::Call;
use crate::error::Result;
use crate::pipeline::hook::context::folder_in;

pub(crate) const MASKED_TAG: &str = "masked";
/// An id shows the first 12 of an identity's 16 hex digits.
const BITS_NOT_IN_ID: u32 = 16;
/// Fewer `x`s than this are taken for ordinary text, and not for a masked secret.
const MIN_FAKE_LETTERS: usize = 4;

/// What tells one call from another.
///
/// It leaves out the project's description, so that editing that does not make every call new.
#[derive(Debug)]
pub(crate) struct Content {
    pub identity: u64,
    /// The call's fingerprint, which does cover the description.
    pub fingerprint: u64,
    text: String,
}

impl Content {
    pub(crate) fn of(call: &Call<'_>) -> Result<Self> {
        let input = call.printed_input()?;
        let folder = folder_in(call.project_text());
        let mut undescribed = Call::new(&*call.tool, "null");
        undescribed.project = Some(folder.into());
        undescribed.task = Some(call.task_text().into());
        Ok(Self {
            identity: undescribed.fingerprint(&input),
            fingerprint: call.fingerprint(&input),
            text: [folder, call.task_text(), &call.tool, &input].join("\n"),
        })
    }
}

/// The places in a stored call where masking has put fakes.
type Fakes = Vec<Range<usize>>;

#[derive(Debug, Default)]
pub(crate) struct Known {
    identities: BTreeSet<u64>,
    fingerprints: HashSet<u64>,
    /// The ids that no longer fit their call, because the user has edited it.
    ids_of_edited: HashSet<String>,
    /// Masking improves from release to release, so a stored call may be masked in other places
    /// than it would be today. These are the places, by the hash of the call's shape.
    fakes_by_shape: HashMap<u64, Vec<Fakes>>,
    /// The hash of each such call's text.
    masked_texts: HashSet<u64>,
}

impl Known {
    /// Early imports of transcripts did not tag what they masked. With `untagged_too`, any call may be masked.
    pub(crate) fn of(dataset: &Reader, untagged_too: bool) -> Result<Self> {
        let mut known = Self::default();
        dataset.for_each(|call| {
            let content = Content::of(&call)?;
            known.insert(&content);
            if let Some(id) = call.id.as_deref()
                && id != short_id(content.identity)
            {
                known.ids_of_edited.insert(id.into());
            }
            if untagged_too || call.has_tag(MASKED_TAG) {
                known.note_fakes(content.text.as_bytes());
            }
            Ok(())
        })?;
        Ok(known)
    }

    pub(crate) fn insert(&mut self, content: &Content) {
        self.identities.insert(content.identity);
        self.fingerprints.insert(content.fingerprint);
    }

    pub(crate) fn has_identity(&self, content: &Content) -> bool {
        self.identities.contains(&content.identity)
    }

    /// Whether the dataset has the call word for word, so that the call's answers are its answers.
    pub(crate) fn has_exactly(&self, content: &Content) -> bool {
        self.fingerprints.contains(&content.fingerprint)
    }

    /// Whether the dataset has the call as it is, or edited, or masked in any way.
    pub(crate) fn has_in_any_form(&self, content: &Content) -> bool {
        self.has_identity(content)
            || self.ids_of_edited.contains(&short_id(content.identity))
            || self.has_masked(content.text.as_bytes())
    }

    /// The call's id, which is longer only if another call has the short one.
    pub(crate) fn id_for(&self, content: &Content) -> String {
        // Among a million calls, two share 12 digits once in 500 imports.
        let first = content.identity >> BITS_NOT_IN_ID << BITS_NOT_IN_ID;
        let last = first + ((1 << BITS_NOT_IN_ID) - 1);
        let mut with_same_digits = self.identities.range(first..=last);
        if with_same_digits.any(|&other| other != content.identity) {
            return format!("c{:016x}", content.identity);
        }
        short_id(content.identity)
    }

    fn note_fakes(&mut self, text: &[u8]) {
        let fakes = find_fakes(text);
        if fakes.is_empty() {
            return;
        }
        self.masked_texts.insert(xxh3_64(text));
        let places = self.fakes_by_shape.entry(shape_of(text)).or_default();
        if !places.contains(&fakes) {
            places.push(fakes);
        }
    }

    /// Whether masking `text` where a stored call of the same shape is masked gives that call.
    fn has_masked(&self, text: &[u8]) -> bool {
        if self.fakes_by_shape.is_empty() {
            return false;
        }
        let Some(places) = self.fakes_by_shape.get(&shape_of(text)) else {
            return false;
        };
        places.iter().any(|fakes| {
            let mut masked = text.to_vec();
            for at in fakes.iter().cloned().flatten() {
                masked[at] = fake_for(text[at]);
            }
            self.masked_texts.contains(&xxh3_64(&masked))
        })
    }
}

/// The letter keeps a spreadsheet from reading the id as a number.
fn short_id(identity: u64) -> String {
    format!("c{:012x}", identity >> BITS_NOT_IN_ID)
}

/// What masking puts in a byte's place.
fn fake_for(byte: u8) -> u8 {
    match byte {
        b'0'..=b'9' => b'0',
        b'A'..=b'Z' => b'X',
        b'a'..=b'z' | 0x80.. => b'x',
        other => other,
    }
}

/// A hash that masking does not change.
fn shape_of(text: &[u8]) -> u64 {
    let all_fake: Vec<u8> = text.iter().copied().map(fake_for).collect();
    xxh3_64(&all_fake)
}

/// The stretches of `text` that read like `Xxx0-xx00`.
fn find_fakes(text: &[u8]) -> Fakes {
    let ends_a_fake = |byte: &u8| byte.is_ascii_whitespace() || fake_for(*byte) != *byte;
    let mut fakes = Vec::new();
    let mut start = 0;
    for stretch in text.split(ends_a_fake) {
        let letters = stretch.iter().filter(|byte| byte.is_ascii_alphabetic());
        if letters.count() >= MIN_FAKE_LETTERS {
            fakes.push(start..start + stretch.len());
        }
        start += stretch.len() + 1;
    }
    fakes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_calls_that_would_share_an_id_get_different_ones() {
        let content = |identity| Content {
            identity,
            fingerprint: identity,
            text: String::new(),
        };
        let mut known = Known::default();
        let first = content(0x1234_5678_9abc_0001);
        let second = content(0x1234_5678_9abc_ffff);
        assert_eq!(known.id_for(&first), "c123456789abc");
        known.insert(&first);
        assert!(!known.has_in_any_form(&second));
        assert_eq!(known.id_for(&second), "c123456789abcffff");
    }
}
