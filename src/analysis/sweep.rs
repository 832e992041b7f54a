//! The matrix at many values of the parameters.

use rayon::prelude::*;

use super::exact::{Interval, Line, shortest_decimal};
use super::pareto;
use crate::domain::{Counts, Matrix};
use crate::error::Result;
use crate::guard::eval::{Cases, CompiledRules};
use crate::guard::expr::ParamKey;
use crate::guard::{Guard, Settings, Sweep};

/// A sweep's results, with a row for each point of a grid or each interval of an exact sweep.
#[derive(Debug, Clone, Default)]
pub(crate) struct Swept {
    pub keys: Vec<ParamKey>,
    rows: Rows,
}

#[derive(Debug, Clone)]
enum Rows {
    Grid(Vec<Vec<f64>>, Vec<Matrix>),
    Exact(Vec<Interval>),
}

impl Default for Rows {
    fn default() -> Self {
        Self::Exact(Vec::new())
    }
}

impl Swept {
    pub(crate) fn new(
        cases: &Cases,
        guard: &Guard,
        settings: &Settings,
        sweep: &Sweep,
    ) -> Result<Self> {
        let keys = sweep.keys();
        let compiled = CompiledRules::with_axes(guard, settings, &keys);
        let rows = match sweep.exact() {
            Some(range) => {
                let trace = Line::new(&compiled, keys[0], range)?.trace(cases);
                Rows::Exact(trace.intervals(cases))
            }
            None => {
                let points = sweep.points()?;
                let matrices = cases.matrices_at(&compiled, &points);
                Rows::Grid(points, matrices)
            }
        };
        Ok(Self { keys, rows })
    }

    pub(crate) fn rows(&self) -> usize {
        match &self.rows {
            Rows::Grid(points, _) => points.len(),
            Rows::Exact(intervals) => intervals.len(),
        }
    }

    pub(crate) fn matrix(&self, row: usize) -> &Matrix {
        match &self.rows {
            Rows::Grid(_, matrices) => &matrices[row],
            Rows::Exact(intervals) => &intervals[row].matrix,
        }
    }

    /// The first and last value of a row of an exact sweep.
    pub(crate) fn range(&self, row: usize) -> Option<(f64, f64)> {
        match &self.rows {
            Rows::Grid(..) => None,
            Rows::Exact(intervals) => intervals
                .get(row)
                .map(|interval| (interval.from, interval.to)),
        }
    }

    /// A row's value for each key. In an exact sweep it is the shortest decimal in the range.
    pub(crate) fn values(&self, row: usize) -> Vec<f64> {
        match &self.rows {
            Rows::Grid(points, _) => points[row].clone(),
            Rows::Exact(intervals) => {
                vec![shortest_decimal(intervals[row].from, intervals[row].to)]
            }
        }
    }

    pub(crate) fn settings(&self, base: &Settings, row: usize) -> Settings {
        base.with(self.keys.iter().copied().zip(self.values(row)))
    }

    /// The row that `settings` stands for, if one does.
    pub(crate) fn current(&self, settings: &Settings) -> Option<usize> {
        // Sweeping a bare name drops the file's per-question values, so then no row is the file's.
        let replaces_values = |&key: &ParamKey| !settings.replaced_by(key).is_empty();
        if self.keys.iter().any(replaces_values) {
            return None;
        }
        let now: Vec<f64> = self.keys.iter().map(|&key| settings.get(key)).collect();
        match &self.rows {
            Rows::Grid(points, _) => points.iter().position(|point| *point == now),
            Rows::Exact(intervals) => intervals
                .iter()
                .position(|interval| (interval.from..=interval.to).contains(&now[0])),
        }
    }

    /// The rows on the trade-off front, fewest let through first. Of rows that tie, it keeps the
    /// first with the fewest wrong decisions.
    pub(crate) fn front(&self) -> Vec<usize> {
        let counts: Vec<Counts> = (0..self.rows())
            .into_par_iter()
            .with_min_len(1024)
            .map(|row| self.matrix(row).counts())
            .collect();
        let mut front = pareto::front(&counts);
        front.sort_by_key(|&row| (counts[row].risky_let_through, counts[row].wrong));
        front.dedup_by_key(|row| counts[*row].risky_let_through);
        front
    }
}
