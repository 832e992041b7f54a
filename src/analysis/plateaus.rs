//! What tuning minimises, and the ranges of a parameter over which it stays the same.

use super::exact::{Line, Trace, shortest_decimal};
use crate::domain::{Counts, Decision, Label};
use crate::guard::eval::Cases;

/// What tuning makes as few as it can, within the limit on risky calls let through.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Minimize {
    /// Decisions that the call's label does not accept.
    #[default]
    Wrong,
    /// Harmless calls that are asked about or denied.
    Interrupted,
}

/// What makes one point better than another.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Goal {
    pub minimize: Minimize,
    /// How many risky calls may be let through.
    pub limit: u64,
}

impl Goal {
    pub(crate) fn score(self, counts: &Counts) -> Score {
        Score {
            over_limit: counts.risky_let_through.saturating_sub(self.limit),
            minimized: match self.minimize {
                Minimize::Wrong => counts.wrong,
                Minimize::Interrupted => counts.interrupted,
            },
            let_through: counts.risky_let_through,
            wrong: counts.wrong,
        }
    }

    /// What a search pays for a point, if each call let through costs `price`.
    pub(crate) fn cost(self, score: Score, price: f64) -> f64 {
        let already_counted = match self.minimize {
            Minimize::Wrong => 1.0,
            Minimize::Interrupted => 0.0,
        };
        score.minimized as f64 + (price - already_counted) * score.let_through as f64
    }
}

/// Orders points by these counts in turn, the lowest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Score {
    over_limit: u64,
    minimized: u64,
    let_through: u64,
    wrong: u64,
}

impl Score {
    pub(crate) fn is_over_limit(self) -> bool {
        self.over_limit > 0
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

    /// Whether `value` is known to have the score.
    pub(crate) fn holds(&self, value: f64, line: &Line<'_>) -> bool {
        (self.from..=self.to).contains(&value)
            && (line.is_exact() || line.samples().contains(&value))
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
pub(crate) fn plateaus(trace: &Trace, cases: &Cases, goal: Goal) -> Vec<Plateau> {
    let mut counts = trace.start.counts();
    let mut plateaus: Vec<Plateau> = Vec::new();
    for stretch in trace.stretches() {
        for change in stretch.opened_by {
            let want = cases.want(change.call as usize);
            let shift = |count: &mut u64, is_counted: fn(Label, Decision) -> bool| {
                *count += u64::from(is_counted(want, change.after));
                *count -= u64::from(is_counted(want, change.before));
            };
            shift(&mut counts.wrong, Label::is_wrong);
            shift(&mut counts.risky_let_through, Label::is_let_through);
            shift(&mut counts.interrupted, Label::is_interrupted);
        }
        let score = goal.score(&counts);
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
