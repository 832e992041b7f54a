//! Fits thresholds, and repeats the fit on folds to see how it does on calls that it has not seen.

use std::cmp::Reverse;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Cases;
use super::exact::Line;
use super::search::{Space, search};
use crate::domain::Decision;
use crate::guard::eval::Program;
use crate::guard::{Guard, Settings};

pub const FOLDS: usize = 5;

/// How many risky calls may be let through. Where both are set, both hold.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limit {
    pub count: Option<u64>,
    pub rate: Option<f64>,
}

impl Limit {
    /// The limit as a number of calls, out of `risky`.
    pub fn calls(self, risky: u64) -> u64 {
        // The same division as the gate's, so that a tuned setting passes it.
        let by_rate = self.rate.map(|rate| {
            (1..=risky)
                .take_while(|&calls| calls as f64 / risky as f64 <= rate)
                .count() as u64
        });
        self.count.into_iter().chain(by_rate).min().unwrap_or(risky)
    }
}

/// One tuning problem.
#[derive(Clone, Copy)]
pub struct Tuner<'a> {
    pub cases: &'a Cases,
    pub guard: &'a Guard,
    pub base: &'a Settings,
    pub space: &'a Space,
    pub limit: Limit,
    pub seed: u64,
    /// For each call, a hash that is the same for calls that belong together.
    pub groups: &'a [u64],
    pub on_progress: &'a (dyn Fn(f64) + Sync),
}

impl Tuner<'_> {
    pub fn risky(&self, calls: impl IntoIterator<Item = usize>) -> u64 {
        calls
            .into_iter()
            .filter(|&call| self.cases.want(call).is_risky())
            .count() as u64
    }

    pub fn fit(&self) -> Vec<f64> {
        let risky = self.risky(0..self.cases.calls());
        search(
            self.cases,
            self.guard,
            self.base,
            self.space,
            self.limit.calls(risky),
            self.seed,
            self.on_progress,
        )
    }

    /// Runs `procedure` as if the dataset held only the labelled calls that pass `keep`.
    pub fn on_part<T>(
        &self,
        keep: impl Fn(usize) -> bool,
        procedure: impl Fn(&Tuner<'_>) -> T,
    ) -> T {
        let all = 0..self.cases.calls();
        let calls: Vec<usize> = all
            .clone()
            .filter(|&call| self.cases.want(call).is_labelled() && keep(call))
            .collect();
        let (risky, all_risky) = (self.risky(calls.iter().copied()), self.risky(all));
        let count = self
            .limit
            .count
            .map(|count| count.min(all_risky) * risky / all_risky.max(1));
        let groups: Vec<u64> = calls.iter().map(|&call| self.groups[call]).collect();
        procedure(&Tuner {
            cases: &self.cases.subset(self.guard, &calls),
            groups: &groups,
            limit: Limit {
                count,
                ..self.limit
            },
            ..*self
        })
    }

    pub fn decide(&self, point: &[f64]) -> Vec<Option<Decision>> {
        self.cases.decide(&Program::new(
            self.guard,
            &self.space.settings(self.base, point),
        ))
    }

    /// The labelled calls by group, in an order that depends on the seed and not on the dataset's.
    pub fn shuffled_groups(&self) -> Vec<Vec<usize>> {
        let mut calls: Vec<usize> = (0..self.cases.calls())
            .filter(|&call| self.cases.want(call).is_labelled())
            .collect();
        calls.sort_by_cached_key(|&call| {
            xxh3_64_with_seed(&self.groups[call].to_le_bytes(), self.seed)
        });
        calls
            .chunk_by(|&a, &b| self.groups[a] == self.groups[b])
            .map(<[usize]>::to_vec)
            .collect()
    }

    /// Each call's fold, and the number of folds. One group can't be split, and gives `None`.
    fn folds(&self) -> Option<(Vec<usize>, usize)> {
        let mut groups = self.shuffled_groups();
        let count = Some(groups.len().min(FOLDS)).filter(|&count| count > 1)?;
        groups
            .sort_by_cached_key(|group| Reverse((self.risky(group.iter().copied()), group.len())));
        let (mut fold_of, mut loads) = (vec![0; self.cases.calls()], vec![(0, 0); count]);
        for group in groups {
            // Risky calls are the scarce ones, so they are spread first.
            let risky = self.risky(group.iter().copied());
            let fold = (0..count)
                .min_by_key(|&fold| (if risky > 0 { loads[fold].0 } else { 0 }, loads[fold].1))?;
            loads[fold] = (loads[fold].0 + risky, loads[fold].1 + group.len());
            group.into_iter().for_each(|call| fold_of[call] = fold);
        }
        Some((fold_of, count))
    }

    /// Each call's decision under the point that `procedure` picks without its fold, and the number of folds.
    pub fn held_out(
        &self,
        procedure: impl Fn(&Tuner<'_>) -> Vec<f64> + Sync,
    ) -> Option<(Vec<Option<Decision>>, usize)> {
        let (fold_of, count) = self.folds()?;
        let decide_fold =
            |fold: usize| self.decide(&self.on_part(|call| fold_of[call] != fold, &procedure));
        let decisions: Vec<Vec<Option<Decision>>> =
            (0..count).into_par_iter().map(decide_fold).collect();
        Some((
            fold_of
                .iter()
                .enumerate()
                .map(|(call, &fold)| decisions[fold][call])
                .collect(),
            count,
        ))
    }

    /// The risky calls that are allowed along every axis through `point` and through each corner of
    /// the ranges. With one parameter, that is at every value.
    pub fn unsavable(&self, point: &[f64]) -> Vec<usize> {
        let decisions = self.decide(point);
        let is_let_through = |&call: &usize| {
            decisions[call].is_some_and(|got| self.cases.want(call).is_let_through(got))
        };
        let calls: Vec<usize> = (0..self.cases.calls()).filter(is_let_through).collect();
        let cases = self.cases.subset(self.guard, &calls);
        let program = Program::with_axes(self.guard, self.base, &self.space.keys);
        let corner = |number: usize| -> Vec<f64> {
            let end = |(axis, range): (usize, &(f64, f64))| {
                if number >> (axis % 8) & 1 == 1 {
                    range.1
                } else {
                    range.0
                }
            };
            self.space.ranges.iter().enumerate().map(end).collect()
        };
        let mut saved = vec![false; calls.len()];
        for through in (0..1 << point.len().min(8))
            .map(corner)
            .chain([point.to_vec()])
        {
            let allowed = cases.decide(&Program::new(
                self.guard,
                &self.space.settings(self.base, &through),
            ));
            (0..calls.len()).for_each(|at| saved[at] |= allowed[at] != Some(Decision::Allow));
            for (axis, &range) in self.space.ranges.iter().enumerate() {
                let trace =
                    Line::exact_or_sampled(&program, axis, range).trace_through(&cases, &through);
                trace
                    .changes
                    .iter()
                    .for_each(|change| saved[change.call as usize] = true);
            }
        }
        calls
            .into_iter()
            .zip(saved)
            .filter(|&(_, saved)| !saved)
            .map(|(call, _)| call)
            .collect()
    }
}
