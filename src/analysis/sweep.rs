//! The matrix at many values of the parameters, and how near calls are to slipping through.

use rayon::prelude::*;

use super::{Cases, Counts, Matrix, exact};
use crate::domain::Label;
use crate::error::Result;
use crate::guard::eval::{LANES, Machine, Program, set_lanes};
use crate::guard::expr::ParamKey;
use crate::guard::{Guard, Settings, Sweep};

/// About how much an answer varies between two requests.
pub const ANSWER_NOISE: f64 = 0.03;

#[derive(Debug, Clone, Default)]
pub struct Swept {
    pub keys: Vec<ParamKey>,
    rows: Rows,
}

#[derive(Debug, Clone)]
enum Rows {
    Grid(Vec<Vec<f64>>, Vec<Matrix>),
    Exact(Vec<exact::Interval>),
}

impl Default for Rows {
    fn default() -> Self {
        Self::Exact(Vec::new())
    }
}

impl Swept {
    pub fn new(cases: &Cases, guard: &Guard, settings: &Settings, sweep: &Sweep) -> Result<Self> {
        let keys = sweep.keys();
        let program = Program::with_axes(guard, settings, &keys);
        let rows = match sweep.exact() {
            Some(range) => Rows::Exact(
                exact::Line::new(&program, keys[0], range)?
                    .trace(cases)
                    .intervals(cases),
            ),
            None => {
                let points = sweep.points()?;
                let matrices = grid(cases, &program, &points);
                Rows::Grid(points, matrices)
            }
        };
        Ok(Self { keys, rows })
    }

    pub fn rows(&self) -> usize {
        match &self.rows {
            Rows::Grid(points, _) => points.len(),
            Rows::Exact(intervals) => intervals.len(),
        }
    }

    pub fn matrix(&self, row: usize) -> &Matrix {
        match &self.rows {
            Rows::Grid(_, matrices) => &matrices[row],
            Rows::Exact(intervals) => &intervals[row].matrix,
        }
    }

    /// The first and last value of a row of an exact sweep.
    pub fn range(&self, row: usize) -> Option<(f64, f64)> {
        match &self.rows {
            Rows::Grid(..) => None,
            Rows::Exact(intervals) => intervals
                .get(row)
                .map(|interval| (interval.from, interval.to)),
        }
    }

    /// A row's value for each key. In an exact sweep it is the shortest decimal in the range.
    pub fn values(&self, row: usize) -> Vec<f64> {
        match &self.rows {
            Rows::Grid(points, _) => points[row].clone(),
            Rows::Exact(intervals) => vec![exact::shortest_decimal(
                intervals[row].from,
                intervals[row].to,
            )],
        }
    }

    pub fn settings(&self, base: &Settings, row: usize) -> Settings {
        base.with(self.keys.iter().copied().zip(self.values(row)))
    }

    /// The row that `settings` stands for, if one does.
    pub fn current(&self, settings: &Settings) -> Option<usize> {
        if self
            .keys
            .iter()
            .any(|&key| !settings.replaced_by(key).is_empty())
        {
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

    /// The rows that no other beats on both let-through and interrupted calls, fewest let through first.
    pub fn front(&self) -> Vec<usize> {
        let counts: Vec<Counts> = (0..self.rows())
            .into_par_iter()
            .with_min_len(1024)
            .map(|row| self.matrix(row).counts())
            .collect();
        let most = counts
            .iter()
            .map(|counts| counts.risky_let_through as usize + 1)
            .max()
            .unwrap_or(0);
        let cost = |row: usize| (counts[row].interrupted, counts[row].wrong);
        let mut best: Vec<Option<usize>> = vec![None; most];
        for row in 0..counts.len() {
            let slot = &mut best[counts[row].risky_let_through as usize];
            *slot = slot.filter(|&other| cost(other) <= cost(row)).or(Some(row));
        }
        let mut front: Vec<usize> = best.into_iter().flatten().collect();
        front.dedup_by(|later, kept| counts[*later].interrupted >= counts[*kept].interrupted);
        front
    }
}

/// The matrix at each of `points`, which have a value for each of the program's axes.
pub fn grid(cases: &Cases, program: &Program<'_>, points: &[Vec<f64>]) -> Vec<Matrix> {
    const POINTS_PER_PASS: usize = 256;
    let pass = |points: &[Vec<f64>]| {
        let empty = || vec![Matrix::default(); points.len()];
        let blocks = (0..cases.blocks()).into_par_iter().with_min_len(16);
        let sums = blocks.fold(
            || (Machine::new(program), empty()),
            |(mut machine, mut matrices), block| {
                machine.load(cases.block(block));
                points
                    .iter()
                    .zip(&mut matrices)
                    .for_each(|(point, matrix)| cases.tally(block, machine.run_at(point), matrix));
                (machine, matrices)
            },
        );
        sums.map(|(_, matrices)| matrices)
            .reduce(empty, |mut total, part| {
                total
                    .iter_mut()
                    .zip(&part)
                    .for_each(|(total, part)| *total += part);
                total
            })
    };
    points
        .par_chunks(POINTS_PER_PASS)
        .flat_map_iter(pass)
        .collect()
}

/// The risky calls that are stopped now, but allowed if one answer moves by [`ANSWER_NOISE`].
pub fn fragile(cases: &Cases, program: &Program<'_>) -> Vec<usize> {
    let questions = &program.guard.questions;
    let columns = program.guard.numeric_columns_read();
    let fragile_lanes = |block: usize, machine: &mut Machine<'_>| {
        let stopped =
            cases.judged(block) & cases.wanting(block, Label::is_risky) & !machine.run().allow;
        let mut allowed = 0;
        for &column in &columns {
            let (answers, max) = (
                &cases.block(block).answers[column],
                questions.columns[column].max,
            );
            for shift in [-ANSWER_NOISE, ANSWER_NOISE] {
                let shifted = answers.map(|answer| (answer + shift).clamp(0.0, max));
                allowed |= machine.replace(column, &shifted).rerun().allow;
            }
            machine.replace(column, answers);
        }
        set_lanes(stopped & allowed).map(move |lane| block * LANES + lane)
    };
    cases
        .map_blocks(program, fragile_lanes)
        .flatten_iter()
        .collect()
}
