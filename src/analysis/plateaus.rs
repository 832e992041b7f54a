//! What tuning minimises, and the ranges of a parameter over which it stays the same.

use super::exact::{Line, Trace, shortest_decimal};
use crate::guard::eval::Cases;

/// Orders points: the nearest to meeting the limit, then the fewest wrong, then the fewest let through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Score {
    over_limit: u64,
    wrong: u64,
    let_through: u64,
}

impl Score {
    pub(crate) const WORST: Self = Self {
        over_limit: u64::MAX,
        wrong: u64::MAX,
        let_through: u64::MAX,
    };

    pub(crate) fn new(wrong: u64, let_through: u64, limit: u64) -> Self {
        Self {
            over_limit: let_through.saturating_sub(limit),
            wrong,
            let_through,
        }
    }

    pub(crate) fn is_over_limit(self) -> bool {
        self.over_limit > 0
    }

    /// The wrong decisions, with each call let through counted `price` times.
    pub(crate) fn cost(self, price: f64) -> f64 {
        self.wrong as f64 + (price - 1.0) * self.let_through as f64
    }
}

/// A range of one parameter with one score.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Plateau {
    from: f64,
    to: f64,
    pub score: Score,
}

impl Plateau {
    pub(crate) fn width(&self) -> f64 {
        self.to - self.from
    }

    /// The value at `share` of the way across. On a sampled line, only the first is known to have the score.
    pub(crate) fn value_at(&self, share: f64, line: &Line<'_>) -> f64 {
        if !line.is_exact() {
            return self.from;
        }
        (self.from + self.width() * share).min(self.to)
    }

    /// A short decimal near the middle.
    pub(crate) fn centre(&self, line: &Line<'_>) -> f64 {
        if !line.is_exact() {
            let mut inside = line.samples().to_vec();
            inside.retain(|value| (self.from..=self.to).contains(value));
            return inside.get(inside.len() / 2).copied().unwrap_or(self.from);
        }
        let middle = self.from.midpoint(self.to);
        let leeway = self.width() / 10.0;
        shortest_decimal(
            (middle - leeway).max(self.from),
            (middle + leeway).min(self.to),
        )
    }
}

/// The plateaus that tile a trace. There is at least one.
pub(crate) fn plateaus(trace: &Trace, cases: &Cases, limit: u64) -> Vec<Plateau> {
    let start = trace.start.counts();
    let mut wrong = start.wrong;
    let mut let_through = start.risky_let_through;
    let mut plateaus: Vec<Plateau> = Vec::new();
    for stretch in trace.stretches() {
        for change in stretch.opened_by {
            let want = cases.want(change.call as usize);
            wrong += u64::from(want.is_wrong(change.after));
            wrong -= u64::from(want.is_wrong(change.before));
            let_through += u64::from(want.is_let_through(change.after));
            let_through -= u64::from(want.is_let_through(change.before));
        }
        let score = Score::new(wrong, let_through, limit);
        match plateaus.last_mut() {
            Some(last) if last.score == score => last.to = stretch.to,
            _ => plateaus.push(Plateau {
                from: stretch.from,
                to: stretch.to,
                score,
            }),
        }
    }
    plateaus
}
