//! Thresholds with a guarantee, by Learn-then-Test with a fixed sequence.
//!
//! Candidates are put in order, strictest first, without a look at the calls that will test them.
//! Each is tested with an exact binomial test, and testing stops at the first that fails. The chance
//! that any candidate that passed has a true rate over the limit is then at most 1 - confidence, so
//! the best of them can be picked freely.

mod candidates;
mod evidence;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;

use serde::Serialize;

use super::stats::{binomial_cdf, upper_bound};
use super::trials::{Pool, Tally, Unit};
use super::tune::Tuner;
pub(crate) use evidence::Evidence;

/// What a certificate promises.
#[derive(Debug, Clone, Copy)]
pub struct Promise {
    /// The true let-through rate is under this.
    pub rate: f64,
    /// The chance that the promise is true, as in 0.95.
    pub confidence: f64,
}

impl Promise {
    /// Whether `let_through` of `risky` independent calls is few enough to make the promise.
    pub(crate) fn is_kept(self, let_through: u64, risky: u64) -> bool {
        binomial_cdf(let_through, risky, self.rate) <= 1.0 - self.confidence
    }

    /// How many more risky calls that takes, if none of the new ones is let through.
    pub(crate) fn more_risky_needed(self, let_through: u64, risky: u64) -> u64 {
        // More calls never hurt, so the least number that is enough can be found by bisection.
        let mut low = 0;
        let mut high: u64 = 1 << 50;
        while low < high {
            let middle = low.midpoint(high);
            if self.is_kept(let_through, risky + middle) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        low
    }
}

/// The risky calls are counted in several ways, and each count must pass. This gives the one with the highest bound.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Certificate {
    pub certified: bool,
    pub rate: f64,
    pub confidence: f64,
    pub method: &'static str,
    /// What counts as one trial.
    pub unit: Unit,
    /// Whether the calls tagged `picked` were left out of this count.
    pub without_picked: bool,
    /// How many trials there were.
    pub risky: u64,
    /// Those of them with a call let through at `point`.
    pub risky_let_through: u64,
    pub upper: f64,
    /// How many more risky calls to label, if none of the new ones is let through.
    pub more_risky_needed: u64,
    /// The certified point, or else the strictest.
    #[serde(skip)]
    pub point: Vec<f64>,
}

pub(crate) fn certify(tuner: &Tuner<'_>, promise: Promise) -> Certificate {
    // Several parameters have no order of their own. Half of the families go to finding one.
    let needs_fitting = tuner.space.keys.len() > 1;
    let split = Split::new(tuner, needs_fitting);
    let fitted =
        needs_fitting.then(|| tuner.on_part(|call| !split.is_tested[call], |part| part.fit()));
    let candidates = candidates::strictest_first(tuner, fitted.as_deref());

    let mut risky: Vec<usize> = (0..tuner.cases.calls()).collect();
    risky.retain(|&call| split.is_tested[call] && tuner.cases.want(call).is_risky());
    let evidence = Evidence::new(&risky, tuner.kinships);
    let tallies_at = |point: &[f64]| {
        let mut let_through = tuner.let_through(point);
        let_through.retain(|&call| split.is_tested[call]);
        evidence.tallies(&let_through)
    };
    let passes = |point: &[f64]| {
        let mut tallies = tallies_at(point).into_iter();
        tallies.all(|(_, tally)| promise.is_kept(tally.failures, tally.trials))
    };
    let passed = candidates.iter().take_while(|point| passes(point)).count();
    let point = best(tuner, &candidates[..passed]).unwrap_or(&candidates[0]);

    let tallies = tallies_at(point);
    let upper = |tally: &Tally| upper_bound(tally.failures, tally.trials, promise.confidence);
    let (mut counting, mut weakest) = tallies[0];
    let mut needed = 0;
    for &(other, tally) in &tallies {
        needed = needed.max(promise.more_risky_needed(tally.failures, tally.trials));
        if upper(&tally) > upper(&weakest) {
            (counting, weakest) = (other, tally);
        }
    }
    if needs_fitting && needed > 0 {
        // Only every other new family would be tested, and an odd one out is.
        needed = 2 * (split.drawn_families.div_ceil(2) + needed) - 1 - split.drawn_families;
    }
    Certificate {
        certified: passed > 0,
        rate: promise.rate,
        confidence: promise.confidence,
        method: "learn-then-test",
        unit: counting.unit,
        without_picked: counting.pool < tallies[0].0.pool,
        risky: weakest.trials,
        risky_let_through: weakest.failures,
        upper: upper(&weakest),
        more_risky_needed: needed,
        point: point.clone(),
    }
}

/// Which calls test the candidates.
struct Split {
    is_tested: Vec<bool>,
    /// How many families, tested or not, have a risky call that was not picked.
    drawn_families: u64,
}

impl Split {
    fn new(tuner: &Tuner<'_>, only_half: bool) -> Self {
        let is_drawn = |&call: &usize| {
            tuner.cases.want(call).is_risky() && tuner.kinships[call].pool == Pool::Drawn
        };
        let mut families = tuner.shuffled_families();
        families.retain(|family| tuner.risky(family.iter().copied()) > 0);
        // Each kind is halved on its own, so that picked calls can't push more drawn ones into the test.
        let (drawn, picked): (Vec<_>, Vec<_>) = families
            .into_iter()
            .partition(|family| family.iter().any(is_drawn));
        let mut is_tested = vec![false; tuner.cases.calls()];
        for kind in [&drawn, &picked] {
            let tested = if only_half {
                kind.len().div_ceil(2)
            } else {
                kind.len()
            };
            for &call in kind[..tested].iter().flatten() {
                is_tested[call] = true;
            }
        }
        Self {
            is_tested,
            drawn_families: drawn.len() as u64,
        }
    }
}

/// The middle of the longest run of candidates that do best on all calls.
fn best<'c>(tuner: &Tuner<'_>, candidates: &'c [Vec<f64>]) -> Option<&'c Vec<f64>> {
    let goal = tuner.goal();
    let matrices = tuner.cases.matrices_at(&tuner.compiled(), candidates);
    let mut scored = Vec::new();
    for (candidate, matrix) in candidates.iter().zip(matrices) {
        scored.push((goal.score(&matrix.counts()), candidate));
    }
    let runs = scored.chunk_by(|a, b| a.0 == b.0);
    let run = runs.min_by_key(|run| (run[0].0, Reverse(run.len())))?;
    Some(run[run.len() / 2].1)
}
