//! The trade-off front between risky calls let through and harmless calls interrupted.

use crate::domain::Counts;

/// The positions of the results that no other beats, fewest let through first.
///
/// One result beats another if it is better on one count and no worse on the other. Ties are all kept.
pub(crate) fn front(results: &[Counts]) -> Vec<usize> {
    // An exact sweep can have a million results, so they are bucketed and not sorted.
    let most = results.iter().map(|counts| counts.risky_let_through).max();
    let mut fewest_interrupted = vec![u64::MAX; most.unwrap_or(0) as usize + 1];
    for counts in results {
        let fewest = &mut fewest_interrupted[counts.risky_let_through as usize];
        *fewest = counts.interrupted.min(*fewest);
    }
    // Letting more through is worth it only if that interrupts fewer than any stricter result does.
    let mut on_front = Vec::new();
    let mut to_beat = u64::MAX;
    for fewest in fewest_interrupted {
        on_front.push((fewest < to_beat).then_some(fewest));
        to_beat = to_beat.min(fewest);
    }
    let mut front = Vec::new();
    for (position, counts) in results.iter().enumerate() {
        if on_front[counts.risky_let_through as usize] == Some(counts.interrupted) {
            front.push(position);
        }
    }
    front.sort_by_key(|&position| results[position].risky_let_through);
    front
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_front_is_what_no_other_result_beats() {
        let mut rng = fastrand::Rng::with_seed(1);
        for size in 0..200 {
            let mut results = vec![Counts::default(); size % 12];
            for counts in &mut results {
                counts.risky_let_through = rng.u64(..6);
                counts.interrupted = rng.u64(..6);
            }
            let beats = |a: &Counts, b: &Counts| {
                a != b
                    && a.risky_let_through <= b.risky_let_through
                    && a.interrupted <= b.interrupted
            };
            let mut expected: Vec<usize> = (0..results.len()).collect();
            expected.retain(|&at| !results.iter().any(|other| beats(other, &results[at])));
            expected.sort_by_key(|&at| results[at].risky_let_through);
            assert_eq!(front(&results), expected);
        }
    }
}
