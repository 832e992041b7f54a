//! The order for `--review`: the labels that are likeliest to be mistakes.

use foldhash::HashSet;

use super::Candidate;
use crate::domain::Decision;

/// What a denial adds to the doubt about a label of allow. Its margin reaches only as far as `ask`.
const DENIAL_DOUBT: f64 = 0.3;

/// The calls of `unequal_labels`, set by set, and then the other calls that the guard decides against
/// their label, those where it is surest first.
pub(crate) fn for_review(calls: &[Candidate], unequal_labels: &[Vec<usize>]) -> Vec<usize> {
    let mut order = unequal_labels.concat();
    let listed: HashSet<usize> = order.iter().copied().collect();
    let mut doubted = Vec::new();
    for (index, call) in calls.iter().enumerate() {
        if let Some(got) = call.got
            && call.want.is_wrong(got)
            && !listed.contains(&index)
        {
            // Whether a call is stopped at all matters more than whether by ask or by deny.
            let is_minor = !call.want.is_let_through(got) && !call.want.is_interrupted(got);
            doubted.push((is_minor, doubt(call, got), index));
        }
    }
    doubted.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    order.extend(doubted.into_iter().map(|(.., index)| index));
    order
}

/// How strongly the answers speak against the label.
fn doubt(call: &Candidate, got: Decision) -> f64 {
    match call.margin {
        None => 0.0,
        Some(margin) if got == Decision::Deny && call.want.is_harmless() => margin + DENIAL_DOUBT,
        Some(margin) => margin,
    }
}
