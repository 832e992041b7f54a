//! Finds calls that are the same but for their id and label.

use foldhash::HashMap;

use crate::dataset::Row;
use crate::domain::Decision;

/// Each set of equal, labelled calls whose labels are not all the same, in the dataset's order.
pub(crate) fn labelled_differently(rows: &[Row]) -> Vec<Vec<usize>> {
    // Equal calls are rare, and sorting bare numbers finds them faster than a map of every call.
    let mut fingerprints: Vec<u64> = rows.iter().map(|row| row.fingerprint).collect();
    fingerprints.sort_unstable();
    let repeated = fingerprints.windows(2).filter(|pair| pair[0] == pair[1]);
    let mut sets: HashMap<u64, Vec<usize>> = repeated.map(|pair| (pair[0], Vec::new())).collect();
    if sets.is_empty() {
        return Vec::new();
    }
    for (call, row) in rows.iter().enumerate() {
        if row.want.is_labelled()
            && let Some(set) = sets.get_mut(&row.fingerprint)
        {
            set.push(call);
        }
    }
    let mut sets: Vec<Vec<usize>> = sets.into_values().collect();
    sets.retain(|set| set.iter().any(|&call| rows[call].want != rows[set[0]].want));
    sets.sort_unstable();
    sets
}

/// Those of the sets for which no decision would be right.
pub(crate) fn contradictions(rows: &[Row]) -> Vec<Vec<usize>> {
    let mut sets = labelled_differently(rows);
    sets.retain(|set| {
        let suits_all = |got: Decision| set.iter().all(|&call| rows[call].want.accepts(got));
        !Decision::ALL.into_iter().any(suits_all)
    });
    sets
}
