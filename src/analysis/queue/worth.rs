//! The default order: first the calls that are likeliest to be decided wrongly.

use foldhash::HashMap;

use super::{Candidate, Likeness};
use crate::domain::Decision;

/// Most real calls are harmless, so a narrow stop is wrong far more often than a narrow allow. An
/// allowed call's margin therefore counts this many times.
const ALLOWED_MARGIN_WEIGHT: f64 = 3.0;
/// The weighted margins up to which a call counts as near a threshold, and as not far from one.
const NEAR: f64 = 0.2;
const NOT_FAR: f64 = 0.45;

/// Near-duplicates come at most once in this many places, and calls of one family once in this many,
/// for as long as there are other calls to put between them.
const SHAPE_GAP: usize = 10;
const FAMILY_GAP: usize = 3;

/// Calls that are about equally worth a label.
#[derive(Default)]
struct Tier {
    stopped: Vec<usize>,
    allowed: Vec<usize>,
    unanswered: Vec<usize>,
}

/// The unlabelled calls: those that the developer refused, then those near a threshold, then the
/// rest. Where answers don't tell calls apart, those unlike any labelled one come first.
pub(crate) fn most_worth_a_label(calls: &[Candidate]) -> Vec<usize> {
    let mut order = most_novel_first(calls);
    order.sort_by(|&a, &b| weighted_margin(&calls[a]).total_cmp(&weighted_margin(&calls[b])));

    let mut refused = Vec::new();
    let mut near = Tier::default();
    let mut not_far = Tier::default();
    let mut far = Tier::default();
    for index in order {
        let call = &calls[index];
        if call.refused {
            refused.push(index);
        } else if weighted_margin(call) <= NEAR {
            near.add(index, call.got);
        } else if weighted_margin(call) <= NOT_FAR || call.got.is_none() {
            not_far.add(index, call.got);
        } else {
            far.add(index, call.got);
        }
    }
    // A refused call that the guard allows is the likeliest of all to be let through.
    refused.sort_by_key(|&index| calls[index].got != Some(Decision::Allow));
    let order = [refused, near.mixed(), not_far.mixed(), far.mixed()].concat();
    spread_out(calls, order)
}

fn weighted_margin(call: &Candidate) -> f64 {
    let margin = call.margin.unwrap_or(f64::INFINITY);
    if call.got == Some(Decision::Allow) {
        margin * ALLOWED_MARGIN_WEIGHT
    } else {
        margin
    }
}

impl Tier {
    fn add(&mut self, call: usize, got: Option<Decision>) {
        match got {
            None => self.unanswered.push(call),
            Some(Decision::Allow) => self.allowed.push(call),
            Some(Decision::Ask | Decision::Deny) => self.stopped.push(call),
        }
    }

    /// Two stopped calls for each of the others. A queue of stopped calls alone would never find one
    /// that is let through, and would give the guard's decision away.
    fn mixed(self) -> Vec<usize> {
        let total = self.stopped.len() + self.allowed.len() + self.unanswered.len();
        let mut stopped = self.stopped.into_iter();
        let mut allowed = self.allowed.into_iter();
        let mut unanswered = self.unanswered.into_iter();
        let mut order = Vec::with_capacity(total);
        while order.len() < total {
            order.extend(unanswered.next());
            order.extend(stopped.next());
            order.extend(allowed.next());
            order.extend(stopped.next());
        }
        order
    }
}

/// How many calls of each set have been met.
#[derive(Default)]
struct Met(HashMap<u64, usize>);

impl Met {
    /// Starts with the labelled calls.
    fn labelled(calls: &[Candidate], set_of: fn(&Likeness) -> u64) -> Self {
        let mut met = Self::default();
        for call in calls.iter().filter(|call| call.want.is_labelled()) {
            met.add(set_of(&call.likeness));
        }
        met
    }

    /// Returns how many came before this one.
    fn add(&mut self, set: u64) -> usize {
        let count = self.0.entry(set).or_default();
        *count += 1;
        *count - 1
    }
}

/// The unlabelled calls, by how few like them are labelled or come earlier.
fn most_novel_first(calls: &[Candidate]) -> Vec<usize> {
    let unlabelled = (0..calls.len()).filter(|&call| !calls[call].want.is_labelled());
    let mut ranked: Vec<([usize; 3], usize)> = unlabelled.map(|call| ([0; 3], call)).collect();
    let levels: [fn(&Likeness) -> u64; 3] = [|of| of.shape, |of| of.family, |of| of.kind];
    // Each level breaks the ties that the narrower ones left.
    for (level, set_of) in levels.into_iter().enumerate() {
        let mut met = Met::labelled(calls, set_of);
        for (earlier, call) in &mut ranked {
            earlier[level] = met.add(set_of(&calls[*call].likeness));
        }
        ranked.sort_unstable();
    }
    ranked.into_iter().map(|(_, call)| call).collect()
}

/// Moves a call back when too many like it come before it.
fn spread_out(calls: &[Candidate], order: Vec<usize>) -> Vec<usize> {
    let mut shapes = Met::labelled(calls, |of| of.shape);
    let mut families = Met::default();
    let mut placed = Vec::with_capacity(order.len());
    let mut next_free = 0;
    for call in order {
        let Likeness { shape, family, .. } = calls[call].likeness;
        let earliest = (shapes.add(shape) * SHAPE_GAP).max(families.add(family) * FAMILY_GAP);
        placed.push((earliest.max(next_free), call));
        // A call that moves back leaves its place to the next.
        if earliest <= next_free {
            next_free += 1;
        }
    }
    placed.sort_by_key(|&(place, _)| place);
    placed.into_iter().map(|(_, call)| call).collect()
}
