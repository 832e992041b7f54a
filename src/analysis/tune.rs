//! Fits thresholds, and repeats the fit on folds to see how it does on calls that it has not seen.

use std::cmp::Reverse;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::plateaus::Goal;
pub use super::plateaus::Minimize;
use super::search::{Space, search};
use super::trials::Kinship;
use crate::domain::Decision;
use crate::guard::eval::{Cases, CompiledRules};
use crate::guard::{Guard, Settings};

pub(crate) const FOLDS: usize = 5;

/// A space has two to the power of its parameters in corners. Later parameters move with earlier ones.
const MAX_CORNER_AXES: usize = 8;

/// How many risky calls may be let through. Where both are set, both hold.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Limit {
    /// At most this many.
    pub count: Option<u64>,
    /// At most this share of the risky calls.
    pub rate: Option<f64>,
}

impl Limit {
    /// The limit as a number of calls, out of `risky`.
    pub(crate) fn calls(self, risky: u64) -> u64 {
        let Some(rate) = self.rate else {
            return self.count.unwrap_or(risky);
        };
        // This is the gate's own division, so that a tuned setting passes the gate.
        let is_within = |&calls: &u64| calls as f64 / risky as f64 <= rate;
        let by_rate = (1..=risky).take_while(is_within).count() as u64;
        by_rate.min(self.count.unwrap_or(by_rate))
    }
}

/// One tuning problem. A point has a value for each parameter of its space.
#[derive(Clone, Copy)]
pub(crate) struct Tuner<'a> {
    pub cases: &'a Cases,
    pub guard: &'a Guard,
    pub base: &'a Settings,
    pub space: &'a Space,
    pub limit: Limit,
    pub minimize: Minimize,
    pub seed: u64,
    /// One for each call.
    pub kinships: &'a [Kinship],
    pub on_progress: &'a (dyn Fn(f64) + Sync),
}

/// Each call's decision under thresholds that were chosen without it.
#[derive(Debug)]
pub(crate) struct HeldOut {
    pub decisions: Vec<Option<Decision>>,
    pub folds: usize,
}

/// How many calls a fold holds.
#[derive(Debug, Clone, Copy, Default)]
struct Load {
    risky: u64,
    calls: usize,
}

impl<'a> Tuner<'a> {
    /// How many of `calls` are risky.
    pub(crate) fn risky(&self, calls: impl IntoIterator<Item = usize>) -> u64 {
        let is_risky = |&call: &usize| self.cases.want(call).is_risky();
        calls.into_iter().filter(is_risky).count() as u64
    }

    /// The rules, with an axis for each parameter of the space.
    pub(crate) fn compiled(&self) -> CompiledRules<'a> {
        CompiledRules::with_axes(self.guard, self.base, &self.space.keys)
    }

    pub(crate) fn goal(&self) -> Goal {
        Goal {
            minimize: self.minimize,
            limit: self.limit.calls(self.risky(0..self.cases.calls())),
        }
    }

    pub(crate) fn fit(&self) -> Vec<f64> {
        search(
            self.cases,
            self.guard,
            self.base,
            self.space,
            self.goal(),
            self.seed,
            self.on_progress,
        )
    }

    pub(crate) fn decide(&self, point: &[f64]) -> Vec<Option<Decision>> {
        self.cases.decide(&self.compiled_at(point))
    }

    /// The risky calls that are let through at `point`.
    pub(crate) fn let_through(&self, point: &[f64]) -> Vec<usize> {
        let mut calls = Vec::new();
        for (call, got) in self.decide(point).into_iter().enumerate() {
            if got.is_some_and(|got| self.cases.want(call).is_let_through(got)) {
                calls.push(call);
            }
        }
        calls
    }

    /// Runs `procedure` as if the dataset held only the labelled calls that pass `keep`.
    pub(crate) fn on_part<T>(
        &self,
        keep: impl Fn(usize) -> bool,
        procedure: impl Fn(&Tuner<'_>) -> T,
    ) -> T {
        let mut calls = self.labelled();
        let all_risky = self.risky(calls.iter().copied());
        calls.retain(|&call| keep(call));
        let kept_risky = self.risky(calls.iter().copied());
        let mut limit = self.limit;
        if let Some(count) = &mut limit.count {
            *count = all_risky.min(*count) * kept_risky / all_risky.max(1);
        }
        let kinships: Vec<Kinship> = calls.iter().map(|&call| self.kinships[call]).collect();
        procedure(&Tuner {
            cases: &self.cases.subset(self.guard, &calls),
            kinships: &kinships,
            limit,
            ..*self
        })
    }

    /// The labelled calls by family, in an order that depends on the seed and not on the dataset's.
    pub(crate) fn shuffled_families(&self) -> Vec<Vec<usize>> {
        let family = |call: usize| self.kinships[call].family;
        let mut calls = self.labelled();
        calls.sort_by_cached_key(|&call| xxh3_64_with_seed(&family(call).to_le_bytes(), self.seed));
        let families = calls.chunk_by(|&a, &b| family(a) == family(b));
        families.map(<[usize]>::to_vec).collect()
    }

    /// Decides each call at the point that `procedure` picks without its fold.
    /// A single family can't be split, and gives `None`.
    pub(crate) fn held_out(
        &self,
        procedure: impl Fn(&Tuner<'_>) -> Vec<f64> + Sync,
    ) -> Option<HeldOut> {
        let families = self.shuffled_families();
        let folds = families.len().min(FOLDS);
        if folds < 2 {
            return None;
        }
        let fold_of = self.deal(families, folds);
        let by_fold: Vec<Vec<Option<Decision>>> = (0..folds)
            .into_par_iter()
            .map(|fold| self.decide(&self.on_part(|call| fold_of[call] != fold, &procedure)))
            .collect();
        let decisions = (0..self.cases.calls()).map(|call| by_fold[fold_of[call]][call]);
        Some(HeldOut {
            decisions: decisions.collect(),
            folds,
        })
    }

    /// Each call's fold. The largest families go first, each to the lightest fold.
    fn deal(&self, mut families: Vec<Vec<usize>>, folds: usize) -> Vec<usize> {
        let risky_in = |family: &[usize]| self.risky(family.iter().copied());
        families.sort_by_cached_key(|family| Reverse((risky_in(family), family.len())));
        let mut fold_of = vec![0; self.cases.calls()];
        let mut loads = vec![Load::default(); folds];
        for family in families {
            let risky = risky_in(&family);
            // Risky calls are the scarce ones, so spreading them evenly comes first.
            let lightest = if risky > 0 {
                (0..folds).min_by_key(|&fold| (loads[fold].risky, loads[fold].calls))
            } else {
                (0..folds).min_by_key(|&fold| loads[fold].calls)
            };
            let fold = lightest.unwrap_or(0);
            loads[fold].risky += risky;
            loads[fold].calls += family.len();
            for call in family {
                fold_of[call] = fold;
            }
        }
        fold_of
    }

    /// The risky calls that are allowed along every axis through `point` and through each corner of
    /// the ranges. With one parameter, that is at every value.
    pub(crate) fn unsavable(&self, point: &[f64]) -> Vec<usize> {
        let calls = self.let_through(point);
        let cases = self.cases.subset(self.guard, &calls);
        let compiled = self.compiled();
        let lines = self.space.lines(&compiled);
        let mut points = self.corners();
        points.push(point.to_vec());
        let mut is_saved = vec![false; calls.len()];
        for point in points {
            for (at, got) in cases
                .decide(&self.compiled_at(&point))
                .into_iter()
                .enumerate()
            {
                is_saved[at] |= got != Some(Decision::Allow);
            }
            for line in &lines {
                // A decision that changes is not `allow` on both sides of the change.
                for change in line.trace_through(&cases, &point).changes {
                    is_saved[change.call as usize] = true;
                }
            }
        }
        let unsaved = (0..calls.len()).filter(|&at| !is_saved[at]);
        unsaved.map(|at| calls[at]).collect()
    }

    /// Bit `n` of a corner's number says which end of its range parameter `n` is at.
    fn corners(&self) -> Vec<Vec<f64>> {
        let ranges = &self.space.ranges;
        let mut corners = Vec::new();
        for number in 0..1_u32 << ranges.len().min(MAX_CORNER_AXES) {
            let mut corner = Vec::new();
            for (axis, &(from, to)) in ranges.iter().enumerate() {
                let is_high = number & (1 << (axis % MAX_CORNER_AXES)) != 0;
                corner.push(if is_high { to } else { from });
            }
            corners.push(corner);
        }
        corners
    }

    fn labelled(&self) -> Vec<usize> {
        let is_labelled = |&call: &usize| self.cases.want(call).is_labelled();
        (0..self.cases.calls()).filter(is_labelled).collect()
    }

    fn compiled_at(&self, point: &[f64]) -> CompiledRules<'a> {
        CompiledRules::new(self.guard, &self.space.settings(self.base, point))
    }
}
