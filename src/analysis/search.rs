//! Finds the parameter values that best meet a [`Goal`].
//!
//! The only move is an exact trace along one parameter. With one parameter that is the whole search.
//! With several, a walker anneals on what is minimized plus a price for each let-through call. The price
//! rises while the walker is over the limit and falls while it is under, so it travels along the limit,
//! where moves under the hard limit would stall. The best allowed point on any traced line is kept.

use fastrand::Rng;

use super::decimals::{part_way, spread};
use super::exact::Line;
use super::plateaus::{Goal, Plateau, Score, plateaus};
use crate::guard::eval::{Cases, CompiledRules};
use crate::guard::expr::ParamKey;
use crate::guard::{Guard, Settings};

/// The effort of one search, in calls traced. Small datasets spend it on more restarts.
const EFFORT: usize = 6_000_000;
const MIN_TRACES: usize = 200;
const MAX_TRACES: usize = 12_000;
/// The steps that a grid may have along each axis, finest first.
const GRID_STEPS: [u32; 5] = [200, 100, 50, 20, 10];
const DIAGONAL_STEPS: u32 = 20;
const ROUNDS_PER_WALK: usize = 25;
const PRICE_STEP: f64 = 1.15;
/// A walk ends at this temperature, in calls.
const COLDEST: f64 = 0.15;
/// A plateau that costs this many temperatures more than the best has next to no chance.
const HOPELESS: f64 = 8.0;
/// Polishing stops after this many rounds without a gain.
const IDLE_ROUNDS: usize = 3;

/// The parameters to search, and their ranges.
#[derive(Debug, Clone, Default)]
pub(crate) struct Space {
    pub keys: Vec<ParamKey>,
    pub ranges: Vec<(f64, f64)>,
    /// Nobody chose the ranges, so their middles mean nothing, and a value stays unless moving it gains.
    pub is_assumed: bool,
}

impl Space {
    /// `base`, with the searched parameters at `point`.
    pub(crate) fn settings(&self, base: &Settings, point: &[f64]) -> Settings {
        base.with(self.keys.iter().copied().zip(point.iter().copied()))
    }

    /// The line along each axis of `compiled`, which must have this space's keys as its axes.
    pub(crate) fn lines<'a>(&self, compiled: &'a CompiledRules<'a>) -> Vec<Line<'a>> {
        let ranges = self.ranges.iter().enumerate();
        ranges
            .map(|(axis, &range)| Line::exact_or_sampled(compiled, axis, range))
            .collect()
    }

    fn random_point(&self, rng: &mut Rng) -> Vec<f64> {
        let ranges = self.ranges.iter();
        ranges
            .map(|&(from, to)| from + (to - from) * rng.f64())
            .collect()
    }
}

/// The best point found. If none meets the limit, it is one that lets the fewest through.
/// `on_progress` gets shares of the work that add up to about 1.
pub(crate) fn search(
    cases: &Cases,
    guard: &Guard,
    base: &Settings,
    space: &Space,
    goal: Goal,
    seed: u64,
    on_progress: &(dyn Fn(f64) + Sync),
) -> Vec<f64> {
    let compiled = CompiledRules::with_axes(guard, base, &space.keys);
    let mut start = Vec::new();
    for (&key, &(from, to)) in space.keys.iter().zip(&space.ranges) {
        start.push(base.get(key).clamp(from, to));
    }
    let mut search = Search {
        cases,
        space,
        lines: space.lines(&compiled),
        goal,
        best_score: None,
        best_point: start.clone(),
        start: &start,
        on_progress,
        traces: (EFFORT / cases.calls().max(1)).clamp(MIN_TRACES, MAX_TRACES),
    };
    if let [_] = start[..] {
        let mut point = start.clone();
        search.centre_each(&mut point);
        return point;
    }
    search.explore(&mut Rng::with_seed(seed));
    search.polish()
}

struct Search<'a> {
    cases: &'a Cases,
    space: &'a Space,
    lines: Vec<Line<'a>>,
    goal: Goal,
    best_score: Option<Score>,
    best_point: Vec<f64>,
    /// The present values.
    start: &'a [f64],
    on_progress: &'a (dyn Fn(f64) + Sync),
    /// How many traces the search may make.
    traces: usize,
}

impl Search<'_> {
    fn explore(&mut self, rng: &mut Rng) {
        let start = self.start;
        if self.space.is_assumed {
            self.trace(0, start);
        }
        let scanned = points_to_scan(&self.space.ranges, self.traces / 2);
        for point in &scanned {
            self.trace(0, point);
        }
        let walks = (self.traces - scanned.len()) / (ROUNDS_PER_WALK * start.len());
        for walk in 0..walks.max(1) {
            let from = if walk == 0 {
                start.to_vec()
            } else if walk % 2 == 1 {
                self.best_point.clone()
            } else {
                self.space.random_point(rng)
            };
            self.anneal(from, rng);
        }
    }

    fn anneal(&mut self, mut point: Vec<f64>, rng: &mut Rng) {
        // Chance differences between plateaus grow with the square root of the number of calls.
        let hottest = 0.5 + (self.cases.calls() as f64).sqrt() / 40.0;
        let mut price = 2_f64.powf(rng.f64() * 4.0);
        let mut axes: Vec<usize> = (0..point.len()).collect();
        for round in 0..ROUNDS_PER_WALK {
            let progress = round as f64 / ROUNDS_PER_WALK as f64;
            let temperature = hottest * (COLDEST / hottest).powf(progress);
            rng.shuffle(&mut axes);
            for &axis in &axes {
                let plateaus = self.trace(axis, &point);
                let chosen = draw(
                    &plateaus,
                    |score| self.goal.cost(score, price),
                    temperature,
                    rng,
                );
                point[axis] = chosen.value_at(rng.f64(), &self.lines[axis]);
                price = if chosen.score.is_over_limit() {
                    price * PRICE_STEP
                } else {
                    (price / PRICE_STEP).max(1.0)
                };
            }
        }
    }

    fn polish(&mut self) -> Vec<f64> {
        let mut point = self.best_point.clone();
        let mut idle_rounds = 0;
        while idle_rounds < IDLE_ROUNDS {
            let before = self.best_score;
            self.centre_each(&mut point);
            if self.best_score == before {
                idle_rounds += 1;
            }
        }
        point
    }

    /// Moves each parameter in turn to the middle of its widest best plateau.
    fn centre_each(&mut self, point: &mut [f64]) {
        for axis in 0..point.len() {
            let plateaus = self.trace(axis, point);
            let best = plateaus.iter().min_by(|a, b| {
                let wider_first = b.width().total_cmp(&a.width());
                a.score.cmp(&b.score).then(wider_first)
            });
            let Some(best) = best else { continue };
            let line = &self.lines[axis];
            let is_as_good = |plateau: &Plateau| {
                plateau.score == best.score && plateau.holds(self.start[axis], line)
            };
            point[axis] = if self.space.is_assumed && plateaus.iter().any(is_as_good) {
                self.start[axis]
            } else {
                best.centre(line)
            };
        }
    }

    /// The plateaus along one axis through `point`. The best of them is noted.
    fn trace(&mut self, axis: usize, point: &[f64]) -> Vec<Plateau> {
        let line = &self.lines[axis];
        let plateaus = plateaus(
            &line.trace_through(self.cases, point),
            self.cases,
            self.goal,
        );
        if let Some(best) = plateaus.iter().min_by_key(|plateau| plateau.score)
            && self.best_score.is_none_or(|score| best.score < score)
        {
            self.best_score = Some(best.score);
            self.best_point = point.to_vec();
            self.best_point[axis] = best.value_at(0.5, line);
        }
        (self.on_progress)(1.0 / self.traces as f64);
        plateaus
    }
}

/// Points to trace the first axis through: a grid of the other axes, of at most `most` points.
/// With many parameters that would be too coarse to help, and it is their diagonal instead.
fn points_to_scan(ranges: &[(f64, f64)], most: usize) -> Vec<Vec<f64>> {
    let others = &ranges[1..];
    let fits = |&steps: &u32| (steps as usize + 1).saturating_pow(others.len() as u32) <= most;
    let Some(steps) = GRID_STEPS.into_iter().find(fits) else {
        let point_at = |step| {
            let ends = ranges.iter();
            ends.map(|&(from, to)| part_way(from, to, step, DIAGONAL_STEPS))
                .collect()
        };
        return (0..=DIAGONAL_STEPS).map(point_at).collect();
    };
    let mut grid = vec![vec![ranges[0].0]];
    for &(from, to) in others {
        let mut extended = Vec::new();
        for value in spread(from, to, steps) {
            for point in &grid {
                extended.push([point.as_slice(), &[value]].concat());
            }
        }
        grid = extended;
    }
    grid
}

/// Picks a plateau, each with a chance in proportion to `exp(-cost / temperature)`.
fn draw(
    plateaus: &[Plateau],
    cost: impl Fn(Score) -> f64,
    temperature: f64,
    rng: &mut Rng,
) -> Plateau {
    let costs = plateaus.iter().map(|plateau| cost(plateau.score));
    let least = costs.clone().fold(f64::INFINITY, f64::min);
    let mut chosen = plateaus[0];
    let mut chosen_cost = f64::INFINITY;
    for (&plateau, cost) in plateaus.iter().zip(costs) {
        if cost >= least + HOPELESS * temperature {
            continue;
        }
        // Adding Gumbel noise and taking the least gives just those chances.
        let noisy_cost = cost + temperature * (-rng.f64().ln()).ln();
        if noisy_cost < chosen_cost {
            chosen = plateau;
            chosen_cost = noisy_cost;
        }
    }
    chosen
}
