//! Values for 64 calls at once. Call `n` of a block has lane `n`, and bit `n` of every mask.

use crate::domain::Decision;

/// How many calls are evaluated at once: one for each bit of a mask.
pub(crate) const LANES: usize = 64;

/// A number for each lane.
pub(crate) type Lanes = [f64; LANES];

pub(crate) const ALL_LANES: u64 = u64::MAX;

pub(crate) fn has_lane(mask: u64, lane: usize) -> bool {
    mask & (1 << lane) != 0
}

/// The mask of the lanes that pass `test`.
#[inline(always)]
pub(crate) fn lanes_where(test: impl Fn(usize) -> bool) -> u64 {
    let mut mask = 0;
    for lane in 0..LANES {
        mask |= u64::from(test(lane)) << lane;
    }
    mask
}

/// The lanes whose bit is set, lowest first.
pub(crate) fn set_lanes(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if mask == 0 {
            return None;
        }
        let lane = mask.trailing_zeros() as usize;
        // This clears the lowest bit.
        mask &= mask - 1;
        Some(lane)
    })
}

/// A list of numbers for each lane. They share one allocation, because tuning makes millions of lists.
#[derive(Debug)]
pub(crate) struct LaneLists {
    numbers: Vec<f64>,
    room_per_lane: usize,
    lengths: [usize; LANES],
}

impl LaneLists {
    pub(crate) fn new() -> Self {
        Self {
            numbers: Vec::new(),
            room_per_lane: 0,
            lengths: [0; LANES],
        }
    }

    /// Empties the lists, and gives each this much room.
    pub(crate) fn reset(&mut self, room_per_lane: usize) {
        self.numbers.resize(room_per_lane * LANES, 0.0);
        self.room_per_lane = room_per_lane;
        self.lengths.fill(0);
    }

    pub(crate) fn push(&mut self, lane: usize, number: f64) {
        self.numbers[lane * self.room_per_lane + self.lengths[lane]] = number;
        self.lengths[lane] += 1;
    }

    pub(crate) fn list(&mut self, lane: usize) -> &mut [f64] {
        let start = lane * self.room_per_lane;
        &mut self.numbers[start..start + self.lengths[lane]]
    }

    pub(crate) fn longest(&self) -> usize {
        self.lengths.into_iter().max().unwrap_or(0)
    }
}

/// For each decision, the lanes that get it.
///
/// A lane has several while it stands for several answers, or for answers that are not known yet.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Verdicts {
    pub allow: u64,
    pub ask: u64,
    pub deny: u64,
}

impl Verdicts {
    pub(crate) fn of(decision: Decision, lanes: u64) -> Self {
        let mut verdicts = Self::default();
        match decision {
            Decision::Allow => verdicts.allow = lanes,
            Decision::Ask => verdicts.ask = lanes,
            Decision::Deny => verdicts.deny = lanes,
        }
        verdicts
    }

    /// Every decision in each of `lanes`.
    pub(crate) fn anything(lanes: u64) -> Self {
        Self {
            allow: lanes,
            ask: lanes,
            deny: lanes,
        }
    }

    /// A lane's laxest decision, if it has one.
    pub(crate) fn get(self, lane: usize) -> Option<Decision> {
        if has_lane(self.allow, lane) {
            Some(Decision::Allow)
        } else if has_lane(self.ask, lane) {
            Some(Decision::Ask)
        } else if has_lane(self.deny, lane) {
            Some(Decision::Deny)
        } else {
            None
        }
    }

    /// The lanes that have a decision.
    pub(crate) fn decided(self) -> u64 {
        self.allow | self.ask | self.deny
    }

    /// The lanes that have more than one decision.
    pub(crate) fn ambiguous(self) -> u64 {
        (self.allow & self.ask) | (self.allow & self.deny) | (self.ask & self.deny)
    }

    /// The lanes whose decisions are not the same in `other`.
    pub(crate) fn differ(self, other: Self) -> u64 {
        (self.allow ^ other.allow) | (self.ask ^ other.ask) | (self.deny ^ other.deny)
    }

    /// The decisions in `lanes`, and none elsewhere.
    pub(crate) fn within(self, lanes: u64) -> Self {
        self.intersection(Self::anything(lanes))
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            allow: self.allow | other.allow,
            ask: self.ask | other.ask,
            deny: self.deny | other.deny,
        }
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self {
            allow: self.allow & other.allow,
            ask: self.ask & other.ask,
            deny: self.deny & other.deny,
        }
    }

    /// Only the laxest decision of each lane.
    pub(crate) fn laxest(self) -> Self {
        Self {
            allow: self.allow,
            ask: self.ask & !self.allow,
            deny: self.deny & !self.allow & !self.ask,
        }
    }
}
