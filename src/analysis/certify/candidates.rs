//! The points to test, in an order that owes nothing to the calls that will test them.

use std::cmp::Ordering;

use fastrand::Rng;

use crate::analysis::decimals::part_way;
use crate::analysis::made_up;
use crate::analysis::tune::Tuner;
use crate::domain::{Decision, Label};
use crate::guard::Guard;
use crate::guard::eval::{Cases, CompiledRules};

/// About how many candidates there are.
const CANDIDATES: u32 = 200;
const MADE_UP_CALLS: usize = 8192;

/// The way from the strict end of each range to `fitted`, if there is one, and on to the lax end.
pub(crate) fn strictest_first(tuner: &Tuner<'_>, fitted: Option<&[f64]>) -> Vec<Vec<f64>> {
    let made_up = made_up_calls(tuner.guard);
    let mut strictest = Vec::new();
    let mut laxest = Vec::new();
    for (axis, (&key, &(from, to))) in tuner.space.keys.iter().zip(&tuner.space.ranges).enumerate()
    {
        let compiled = CompiledRules::with_axes(tuner.guard, tuner.base, &[key]);
        let at_ends = made_up.matrices_at(&compiled, &[vec![from], vec![to]]);
        let allowed_at_from = at_ends[0].counts().risky_let_through;
        let allowed_at_to = at_ends[1].counts().risky_let_through;
        let (strict, lax) = match (allowed_at_from.cmp(&allowed_at_to), fitted) {
            (Ordering::Greater, _) => (to, from),
            // This parameter does not bear on what is allowed, so it stays where it does best.
            (Ordering::Equal, Some(fitted)) => (fitted[axis], fitted[axis]),
            _ => (from, to),
        };
        strictest.push(strict);
        laxest.push(lax);
    }
    let mut candidates = vec![strictest.clone()];
    match fitted {
        Some(fitted) => {
            candidates.extend(way(&strictest, fitted, CANDIDATES / 2));
            candidates.extend(way(fitted, &laxest, CANDIDATES / 2));
        }
        None => candidates.extend(way(&strictest, &laxest, CANDIDATES)),
    }
    candidates.dedup();
    candidates
}

/// The points after `start` on the straight way to `end`, as short decimals. The last is `end`.
fn way(start: &[f64], end: &[f64], steps: u32) -> Vec<Vec<f64>> {
    let point_at = |step| {
        let ends = start.iter().zip(end);
        ends.map(|(&from, &to)| part_way(from, to, step, steps))
            .collect()
    };
    (1..=steps).map(point_at).collect()
}

/// Risky calls with random answers, which show which end of a range is the strict one.
fn made_up_calls(guard: &Guard) -> Cases {
    let mut rng = Rng::with_seed(0);
    let mut calls = Vec::new();
    for _ in 0..MADE_UP_CALLS {
        // Some calls are mostly zeros, or a guard with many questions would allow none.
        let quietness = rng.f64();
        let mut answers = Vec::new();
        for column in &guard.questions.columns {
            let is_quiet = rng.f64() < quietness;
            answers.push(if is_quiet {
                0.0
            } else {
                made_up::answer(column, &mut rng)
            });
        }
        let facts = (0..guard.facts.len()).map(|_| rng.f64() > quietness);
        calls.push((answers, facts.collect()));
    }
    Cases::made_up(guard, Label::only(Decision::Deny), &calls)
}
