//! Finds the parameter values with the fewest wrong decisions under a limit on let-through calls.
//!
//! The only move is an exact trace along one parameter. With one parameter that is the whole search.
//! With several, a walker anneals on wrong decisions plus a price for each let-through call. The price
//! rises while the walker is over the limit and falls while it is under, so it travels along the limit,
//! where moves under the hard limit would stall. The best allowed point on any traced line is kept.

use fastrand::Rng;

use super::Cases;
use super::exact::{Line, shortest_decimal, spread};
use crate::domain::Decision;
use crate::guard::eval::Program;
use crate::guard::expr::ParamKey;
use crate::guard::{Guard, Settings};

/// The effort of one search, in calls traced. Small datasets spend it on more restarts.
const EFFORT: usize = 6_000_000;
const MIN_TRACES: usize = 600;
const MAX_TRACES: usize = 12_000;
const ROUNDS_PER_WALK: usize = 25;
const PRICE_STEP: f64 = 1.15;

/// The parameters to search, and their ranges.
#[derive(Debug, Clone)]
pub struct Space {
    pub keys: Vec<ParamKey>,
    pub ranges: Vec<(f64, f64)>,
}

impl Space {
    pub fn settings(&self, base: &Settings, point: &[f64]) -> Settings {
        base.with(self.keys.iter().copied().zip(point.iter().copied()))
    }
}

/// Orders points: the nearest to meeting the limit, then the fewest wrong, then the fewest let through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Score {
    excess: u64,
    wrong: u64,
    let_through: u64,
}

impl Score {
    pub(super) fn new(wrong: u64, let_through: u64, limit: u64) -> Self {
        Self {
            excess: let_through.saturating_sub(limit),
            wrong,
            let_through,
        }
    }
}

/// A range of one parameter with one score.
#[derive(Debug, Clone, Copy)]
struct Plateau {
    from: f64,
    to: f64,
    score: Score,
}

impl Plateau {
    /// A short decimal near the middle.
    fn centre(&self) -> f64 {
        let (middle, reach) = (self.from.midpoint(self.to), (self.to - self.from) / 10.0);
        shortest_decimal(
            (middle - reach).max(self.from),
            (middle + reach).min(self.to),
        )
    }
}

struct Search<'a> {
    cases: &'a Cases,
    space: &'a Space,
    lines: Vec<Line<'a>>,
    limit: u64,
    best: (Score, Vec<f64>),
    on_progress: &'a (dyn Fn(f64) + Sync),
    traces: usize,
}

/// The best point found. If none meets `limit`, it is one that lets the fewest through.
/// `on_progress` gets shares of the work that add up to about 1.
pub fn search(
    cases: &Cases,
    guard: &Guard,
    base: &Settings,
    space: &Space,
    limit: u64,
    seed: u64,
    on_progress: &(dyn Fn(f64) + Sync),
) -> Vec<f64> {
    let program = Program::with_axes(guard, base, &space.keys);
    let lines: Vec<Line<'_>> = space
        .ranges
        .iter()
        .enumerate()
        .map(|(axis, &range)| Line::exact_or_sampled(&program, axis, range))
        .collect();
    let start: Vec<f64> = space
        .keys
        .iter()
        .zip(&space.ranges)
        .map(|(&key, &(from, to))| base.get(key).clamp(from, to))
        .collect();
    let worst = Score {
        excess: u64::MAX,
        wrong: 0,
        let_through: 0,
    };
    let traces = (EFFORT / cases.calls().max(1)).clamp(MIN_TRACES, MAX_TRACES);
    let mut search = Search {
        cases,
        space,
        lines,
        limit,
        best: (worst, start.clone()),
        on_progress,
        traces,
    };
    if start.len() > 1 {
        search.explore(&start, &mut Rng::with_seed(seed));
    }
    search.polish()
}

impl Search<'_> {
    fn explore(&mut self, start: &[f64], rng: &mut Rng) {
        let spent = self.scan_grid(self.traces / 2);
        for walk in 0..((self.traces - spent) / (ROUNDS_PER_WALK * start.len())).max(2) {
            let from = match walk {
                0 => start.to_vec(),
                _ if walk % 2 == 1 => self.best.1.clone(),
                _ => self
                    .space
                    .ranges
                    .iter()
                    .map(|&(from, to)| from + (to - from) * rng.f64())
                    .collect(),
            };
            self.anneal(from, rng);
        }
    }

    /// Traces the first axis through a grid of the others, as fine as `traces` allows. With many
    /// parameters the grid would be too coarse to help, and their diagonal is scanned instead.
    fn scan_grid(&mut self, traces: usize) -> usize {
        let others = self.space.ranges[1..].to_vec();
        let steps = [200_usize, 100, 50, 20, 10]
            .into_iter()
            .find(|steps| (steps + 1).saturating_pow(others.len() as u32) <= traces);
        let axes: Vec<Vec<f64>> = others
            .iter()
            .map(|&(from, to)| spread(from, to, steps.unwrap_or(20) as u32))
            .collect();
        let count = if steps.is_some() {
            axes.iter().map(Vec::len).product()
        } else {
            21
        };
        for number in 0..count {
            let mut rest = number;
            let mut pick = |values: &Vec<f64>| {
                let at = if steps.is_some() {
                    rest % values.len()
                } else {
                    number.min(values.len() - 1)
                };
                rest /= values.len();
                values[at]
            };
            let point: Vec<f64> = [0.0]
                .into_iter()
                .chain(axes.iter().map(&mut pick))
                .collect();
            self.trace(0, &point);
        }
        count
    }

    fn anneal(&mut self, mut point: Vec<f64>, rng: &mut Rng) {
        let hottest = 0.5 + (self.cases.calls() as f64).sqrt() / 40.0;
        let mut price = 2_f64.powf(rng.f64() * 4.0);
        let mut axes: Vec<usize> = (0..point.len()).collect();
        for round in 0..ROUNDS_PER_WALK {
            let temperature =
                hottest * (0.15 / hottest).powf(round as f64 / ROUNDS_PER_WALK as f64);
            rng.shuffle(&mut axes);
            for &axis in &axes {
                let plateaus = self.trace(axis, &point);
                let cost = |plateau: &Plateau| {
                    plateau.score.wrong as f64 + (price - 1.0) * plateau.score.let_through as f64
                };
                let least = plateaus.iter().map(cost).fold(f64::INFINITY, f64::min);
                // The Gumbel trick: adding this noise and taking the least samples by exp(-cost / temperature).
                let near = plateaus
                    .iter()
                    .filter(|plateau| cost(plateau) < least + 8.0 * temperature);
                let drawn = near.map(|plateau| {
                    (
                        cost(plateau) + temperature * (-rng.f64().ln()).ln(),
                        plateau,
                    )
                });
                let Some((_, chosen)) = drawn.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                    continue;
                };
                point[axis] = self.inside(axis, chosen, rng.f64());
                price = if chosen.score.excess > 0 {
                    price * PRICE_STEP
                } else {
                    (price / PRICE_STEP).max(1.0)
                };
            }
        }
    }

    /// A value in `plateau`. On a sampled line only its first value is known to have its score.
    fn inside(&self, axis: usize, plateau: &Plateau, share: f64) -> f64 {
        let width = if self.lines[axis].is_exact() {
            plateau.to - plateau.from
        } else {
            0.0
        };
        (plateau.from + width * share).min(plateau.to)
    }

    /// Moves each parameter to the middle of its widest best plateau, until none gains any more.
    fn polish(&mut self) -> Vec<f64> {
        let mut point = self.best.1.clone();
        let mut rounds_left = if point.len() == 1 { 1 } else { 3 };
        while rounds_left > 0 {
            let before = self.best.0;
            for axis in 0..point.len() {
                let plateaus = self.trace(axis, &point);
                let width = |plateau: &Plateau| plateau.to - plateau.from;
                let best = plateaus
                    .iter()
                    .min_by(|a, b| a.score.cmp(&b.score).then(width(b).total_cmp(&width(a))));
                if let Some(best) = best {
                    point[axis] = if self.lines[axis].is_exact() {
                        best.centre()
                    } else {
                        self.sampled_centre(axis, best)
                    };
                }
            }
            rounds_left -= usize::from(self.best.0 == before || point.len() == 1);
        }
        point
    }

    fn sampled_centre(&self, axis: usize, plateau: &Plateau) -> f64 {
        let inside: Vec<f64> = self.lines[axis]
            .samples()
            .iter()
            .copied()
            .filter(|value| (plateau.from..=plateau.to).contains(value))
            .collect();
        inside
            .get(inside.len() / 2)
            .copied()
            .unwrap_or(plateau.from)
    }

    fn trace(&mut self, axis: usize, point: &[f64]) -> Vec<Plateau> {
        let trace = self.lines[axis].trace_through(self.cases, point);
        let start = trace.start.counts();
        let (mut wrong, mut let_through) = (start.wrong, start.risky_let_through);
        let mut plateaus: Vec<Plateau> = Vec::new();
        for super::exact::Stretch {
            from,
            to,
            opened_by,
        } in trace.stretches()
        {
            for change in opened_by {
                let want = self.cases.want(change.call as usize);
                let moved = |count: u64, is: &dyn Fn(Decision) -> bool| {
                    count + u64::from(is(change.after)) - u64::from(is(change.before))
                };
                wrong = moved(wrong, &|got| want.is_wrong(got));
                let_through = moved(let_through, &|got| want.is_let_through(got));
            }
            let score = Score::new(wrong, let_through, self.limit);
            match plateaus.last_mut() {
                Some(last) if last.score == score => last.to = to,
                _ => plateaus.push(Plateau { from, to, score }),
            }
        }
        if let Some(best) = plateaus
            .iter()
            .min_by_key(|plateau| plateau.score)
            .filter(|best| best.score < self.best.0)
        {
            self.best = (best.score, point.to_vec());
            self.best.1[axis] = self.inside(axis, best, 0.5);
        }
        (self.on_progress)(1.0 / self.traces as f64);
        plateaus
    }
}
