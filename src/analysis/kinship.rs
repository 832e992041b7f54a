//! Which calls belong together, and so are not independent trials of a guard.

use foldhash::HashMap;

/// What ties one call to others. Each tie is a hash.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Kinship {
    /// The state that the guard sees.
    pub state: u64,
    /// Its `group`, or else its state.
    pub group: u64,
    /// Its `group`, or else its task, or else its state. A family is never split between folds.
    pub family: u64,
    /// It was chosen for labelling, and not drawn like future calls.
    pub picked: bool,
}

/// Makes one family of all those that share a state.
pub(crate) fn merge_families(calls: &mut [Kinship]) {
    let mut merged_into: HashMap<u64, u64> = HashMap::default();
    let mut family_of_state: HashMap<u64, u64> = HashMap::default();
    for call in calls.iter() {
        let earlier = *family_of_state.entry(call.state).or_insert(call.family);
        let one = root(&mut merged_into, earlier);
        let other = root(&mut merged_into, call.family);
        if one != other {
            // The lower hash always wins, so the result does not depend on the order of the calls.
            merged_into.insert(one.max(other), one.min(other));
        }
    }
    for call in calls {
        call.family = root(&mut merged_into, call.family);
    }
}

/// The family that `family` has ended up in.
fn root(merged_into: &mut HashMap<u64, u64>, mut family: u64) -> u64 {
    while let Some(&parent) = merged_into.get(&family) {
        // Skipping a link on the way keeps long chains of merges from taking quadratic time.
        let grandparent = merged_into.get(&parent).copied().unwrap_or(parent);
        merged_into.insert(family, grandparent);
        family = grandparent;
    }
    family
}
