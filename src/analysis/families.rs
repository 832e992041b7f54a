//! Families: the calls of one group or else of one task, and all that the guard can't tell from them.

use foldhash::HashMap;

use super::trials::Kinship;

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
