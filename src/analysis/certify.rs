//! Thresholds with a guarantee, by Learn-then-Test with a fixed sequence.
//!
//! Candidates are put in order, strictest first, without a look at the calls that will test them.
//! Each is tested with an exact binomial test, and testing stops at the first that fails. The chance
//! that any candidate that passed has a true rate over the limit is then at most 1 - confidence, so
//! the best of them can be picked freely.

use fastrand::Rng;
use serde::Serialize;

use super::exact::shortest_decimal;
use super::search::Score;
use super::stats::{binomial_cdf, upper_bound};
use super::tune::Tuner;
use super::{Cases, made_up};
use crate::domain::{Decision, Label};
use crate::guard::eval::Program;

const CANDIDATES: u32 = 200;
const MADE_UP_CALLS: usize = 8192;

#[derive(Debug, Clone, Copy)]
pub struct Promise {
    pub rate: f64,
    pub confidence: f64,
}

impl Promise {
    /// Whether `let_through` of `risky` independent calls is few enough to make the promise.
    pub fn is_kept(self, let_through: u64, risky: u64) -> bool {
        binomial_cdf(let_through, risky, self.rate) <= 1.0 - self.confidence
    }

    /// How many more risky calls that takes, if none of the new ones is let through.
    pub fn more_risky_needed(self, let_through: u64, risky: u64) -> u64 {
        first_true(|more| self.is_kept(let_through, risky + more))
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Certificate {
    pub certified: bool,
    pub rate: f64,
    pub confidence: f64,
    pub method: &'static str,
    /// The groups with a risky call that the test was made on.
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

pub fn certify(tuner: &Tuner<'_>, promise: Promise) -> Certificate {
    let mut groups = tuner.shuffled_groups();
    groups.retain(|group| tuner.risky(group.iter().copied()) > 0);
    // Several parameters have no order of their own. Half of the groups go to finding one.
    let searches = tuner.space.keys.len() > 1;
    let tested = &groups[..if searches {
        groups.len().div_ceil(2)
    } else {
        groups.len()
    }];
    let mut is_tested = vec![false; tuner.cases.calls()];
    tested
        .iter()
        .flatten()
        .for_each(|&call| is_tested[call] = true);
    let fitted = searches.then(|| tuner.on_part(|call| !is_tested[call], |part| part.fit()));

    let risky = tested.len() as u64;
    let risky_calls = tuner.risky(tested.iter().flatten().copied());
    let failures_at = |point: &[f64]| {
        let decisions = tuner.decide(point);
        let is_let_through = |call: &&usize| {
            tuner.cases.want(**call).is_risky() && decisions[**call] == Some(Decision::Allow)
        };
        let per_group = tested
            .iter()
            .map(|group| group.iter().filter(is_let_through).count() as u64);
        per_group.fold((0, 0), |(groups, calls), failed| {
            (groups + failed.min(1), calls + failed)
        })
    };
    // The test on groups gives the guarantee. The one on calls keeps a large group from failing as only one.
    let passes = |(groups, calls): (u64, u64), more: u64| {
        [(groups, risky), (calls, risky_calls)]
            .iter()
            .all(|&(failed, of)| {
                binomial_cdf(failed, of + more, promise.rate) <= 1.0 - promise.confidence
            })
    };
    let candidates = candidates(tuner, fitted.as_deref());
    let passed = candidates
        .iter()
        .take_while(|point| passes(failures_at(point), 0))
        .count();
    let point = best(tuner, &candidates[..passed]).unwrap_or_else(|| candidates[0].clone());

    let (failures, failed_calls) = failures_at(&point);
    let needed = first_true(|more| passes((failures, failed_calls), more));
    Certificate {
        certified: passed > 0,
        rate: promise.rate,
        confidence: promise.confidence,
        method: "learn-then-test",
        risky,
        risky_let_through: failures,
        upper: upper_bound(failures, risky, promise.confidence).max(upper_bound(
            failed_calls,
            risky_calls,
            promise.confidence,
        )),
        more_risky_needed: if searches && needed > 0 {
            2 * (risky + needed) - 1 - groups.len() as u64
        } else {
            needed
        },
        point,
    }
}

/// The least number that passes a test which, once passed, stays passed.
fn first_true(test: impl Fn(u64) -> bool) -> u64 {
    let (mut low, mut high) = (0, 1 << 50);
    while low < high {
        let middle = low + (high - low) / 2;
        if test(middle) {
            high = middle
        } else {
            low = middle + 1
        }
    }
    low
}

/// The way from the strict end of each range to `fitted`, and on to the lax end.
fn candidates(tuner: &Tuner<'_>, fitted: Option<&[f64]>) -> Vec<Vec<f64>> {
    let ends = strict_and_lax_ends(tuner);
    let waypoint = |pick: fn(&(f64, f64)) -> f64| -> Vec<f64> {
        let value = |(axis, ends): (usize, &Option<(f64, f64)>)| match (ends, fitted) {
            (Some(ends), _) => pick(ends),
            (None, Some(fitted)) => fitted[axis],
            (None, None) => pick(&tuner.space.ranges[axis]),
        };
        ends.iter().enumerate().map(value).collect()
    };
    let waypoints: Vec<Vec<f64>> = [
        Some(waypoint(|ends| ends.0)),
        fitted.map(<[f64]>::to_vec),
        Some(waypoint(|ends| ends.1)),
    ]
    .into_iter()
    .flatten()
    .collect();
    let steps = CANDIDATES / (waypoints.len() as u32 - 1);
    let mut candidates = vec![waypoints[0].clone()];
    for leg in waypoints.windows(2) {
        let between = |step: u32, (&from, &to): (&f64, &f64)| {
            let (stride, share) = (
                (to - from).abs() / f64::from(steps),
                f64::from(step) / f64::from(steps),
            );
            let value = from + (to - from) * share;
            shortest_decimal(value - stride / 2.0, value + stride / 2.0)
        };
        candidates.extend((1..steps).map(|step| {
            leg[0]
                .iter()
                .zip(&leg[1])
                .map(|ends| between(step, ends))
                .collect()
        }));
        candidates.push(leg[1].clone());
    }
    candidates.dedup();
    candidates
}

/// For each parameter, the end of its range that allows fewer made-up calls, then the other end.
/// It is `None` for a parameter that does not bear on what is allowed.
fn strict_and_lax_ends(tuner: &Tuner<'_>) -> Vec<Option<(f64, f64)>> {
    let (guard, mut rng) = (tuner.guard, Rng::with_seed(0));
    let rows: Vec<(Vec<f64>, Vec<bool>)> = (0..MADE_UP_CALLS)
        .map(|_| {
            // Some calls are mostly zeros, or a guard with many questions would allow none.
            let (columns, quiet) = (&guard.questions.columns, rng.f64());
            let answers = columns.iter().map(|column| {
                if rng.f64() < quiet {
                    0.0
                } else {
                    made_up::answer(column, &mut rng)
                }
            });
            (
                answers.collect(),
                guard.facts.iter().map(|_| rng.f64() > quiet).collect(),
            )
        })
        .collect();
    let want = Label::only(Decision::Deny);
    let cases = Cases::made_up(guard, want, &rows);
    let ends = |(&key, &(from, to)): (&_, &(f64, f64))| {
        let matrices = cases.matrices_at(
            &Program::with_axes(guard, tuner.base, &[key]),
            &[vec![from], vec![to]],
        );
        match matrices[0]
            .get(want, Decision::Allow)
            .cmp(&matrices[1].get(want, Decision::Allow))
        {
            std::cmp::Ordering::Less => Some((from, to)),
            std::cmp::Ordering::Greater => Some((to, from)),
            std::cmp::Ordering::Equal => None,
        }
    };
    tuner
        .space
        .keys
        .iter()
        .zip(&tuner.space.ranges)
        .map(ends)
        .collect()
}

/// The middle of the longest run of candidates that do best on all calls.
fn best(tuner: &Tuner<'_>, candidates: &[Vec<f64>]) -> Option<Vec<f64>> {
    let program = Program::with_axes(tuner.guard, tuner.base, &tuner.space.keys);
    let score = |(at, matrix): (usize, super::Matrix)| {
        let counts = matrix.counts();
        (
            Score::new(
                counts.wrong,
                counts.risky_let_through,
                tuner.limit.calls(counts.risky),
            ),
            at,
        )
    };
    let scores: Vec<_> = tuner
        .cases
        .matrices_at(&program, candidates)
        .into_iter()
        .enumerate()
        .map(score)
        .collect();
    let run = scores
        .chunk_by(|a, b| a.0 == b.0)
        .min_by_key(|run| (run[0].0, std::cmp::Reverse(run.len())))?;
    Some(candidates[run[run.len() / 2].1].clone())
}
