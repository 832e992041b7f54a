//! Every change of decision along one parameter.

use rayon::prelude::*;
use smallvec::SmallVec;

use super::{Cases, Matrix, Standing};
use crate::domain::Decision;
use crate::error::{Error, Result};
use crate::guard::eval::{
    Cause, Flips, Inexact, LANES, Machine, Program, from_ordinal, ordinal, set_lanes,
};
use crate::guard::expr::ParamKey;

/// How many steps stand in for an exact search where the rules don't allow one.
pub const SAMPLED_STEPS: u32 = 200;

/// One axis of a program, over a range.
#[derive(Debug)]
pub struct Line<'a> {
    program: &'a Program<'a>,
    axis: usize,
    from: f64,
    to: f64,
    candidates: Candidates,
}

/// Where a call's decision may change.
#[derive(Debug)]
enum Candidates {
    Exact(Flips),
    Sampled(Vec<f64>),
}

/// From `at` on, `call` gets `after`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Change {
    pub at: f64,
    pub call: u32,
    pub before: Decision,
    pub after: Decision,
}

/// The decisions at the start of a range, and their changes in order.
#[derive(Debug, Clone)]
pub struct Trace {
    pub from: f64,
    pub to: f64,
    pub start: Matrix,
    pub changes: Vec<Change>,
}

/// The matrix that holds from `from` to `to`, both included.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    pub from: f64,
    pub to: f64,
    pub matrix: Matrix,
}

impl<'a> Line<'a> {
    /// The exact line along a program's only axis, which is `key`.
    pub fn new(program: &'a Program<'a>, key: ParamKey, (from, to): (f64, f64)) -> Result<Self> {
        let flips = Flips::new(program, 0).map_err(|Inexact { rule }| {
            let (name, rule) = (program.guard.params.name(key), &program.guard.rules[rule].name);
            Error::input(format!(
                "no exact sweep: rule `{rule}` reads {name} twice in one comparison, or divides by it"
            ))
            .help(format!(
                "sweep a grid: --sweep {name}={from}:{to}:{}",
                shortest_decimal((to - from) / 200.0, (to - from) / 50.0)
            ))
        })?;
        Ok(Self {
            program,
            axis: 0,
            from,
            to,
            candidates: Candidates::Exact(flips),
        })
    }

    /// The exact line if the rules allow it, and else a fine grid.
    pub fn exact_or_sampled(program: &'a Program<'a>, axis: usize, (from, to): (f64, f64)) -> Self {
        let candidates = Flips::new(program, axis).map_or_else(
            |_| Candidates::Sampled(spread(from, to, SAMPLED_STEPS)),
            Candidates::Exact,
        );
        Self {
            program,
            axis,
            from,
            to,
            candidates,
        }
    }

    pub fn is_exact(&self) -> bool {
        matches!(self.candidates, Candidates::Exact(_))
    }

    /// The values that stand in for an exact search. An exact line has none.
    pub fn samples(&self) -> &[f64] {
        if let Candidates::Sampled(values) = &self.candidates {
            values
        } else {
            &[]
        }
    }

    /// Traces a program with one axis.
    pub fn trace(&self, cases: &Cases) -> Trace {
        self.trace_through(cases, &[self.from])
    }

    /// Traces this axis with the others held at `point`.
    pub fn trace_through(&self, cases: &Cases, point: &[f64]) -> Trace {
        let mut point = point.to_vec();
        point[self.axis] = self.from;
        let blocks = (0..cases.blocks()).into_par_iter().with_min_len(64);
        let empty = || (Machine::new(self.program), Matrix::default(), Vec::new());
        let parts = blocks.fold(empty, |(mut machine, mut start, mut changes), block| {
            let (mut before, lanes) = (
                machine.load(cases.block(block)).run_at(&point),
                cases.judged(block),
            );
            cases.tally(block, before, &mut start);
            self.follow(&mut machine, lanes, |machine| {
                let after = machine.run();
                for lane in set_lanes(after.differ(before) & lanes) {
                    let (at, call) = (machine.axis(self.axis)[lane], (block * LANES + lane) as u32);
                    changes.push(Change {
                        at,
                        call,
                        before: before.get(lane),
                        after: after.get(lane),
                    });
                }
                before = after;
            });
            (machine, start, changes)
        });
        let mut trace = Trace {
            from: self.from,
            to: self.to,
            start: Matrix::default(),
            changes: Vec::new(),
        };
        for (_, start, changes) in parts.collect::<Vec<_>>() {
            trace.start += &start;
            trace.changes.extend(changes);
        }
        trace
            .changes
            .par_sort_unstable_by_key(|change| ordinal(change.at));
        trace
    }

    /// For each call, what decides it at the start, and each value from which something else does.
    pub fn causes(&self, cases: &Cases) -> Vec<Vec<(f64, Cause)>> {
        let of_block = |block: usize, machine: &mut Machine<'_>| {
            let calls = block * LANES..cases.calls().min((block + 1) * LANES);
            let at_start = |call: usize| match cases.standing(call) {
                Standing::Bypassed(cause) => vec![(self.from, cause)],
                _ => Vec::new(),
            };
            let mut causes: Vec<Vec<(f64, Cause)>> = calls.map(at_start).collect();
            let mut note = |machine: &mut Machine<'_>| {
                machine.run();
                for lane in set_lanes(cases.judged(block)) {
                    let cause = machine.judgement(lane).cause;
                    if causes[lane].last().is_none_or(|last| last.1 != cause) {
                        causes[lane].push((machine.axis(self.axis)[lane], cause));
                    }
                }
            };
            machine.axis(self.axis).fill(self.from);
            note(machine);
            self.follow(machine, cases.judged(block), note);
            causes
        };
        cases
            .map_blocks(self.program, of_block)
            .flatten_iter()
            .collect()
    }

    /// Calls `step` with the lanes at each value in turn where their outcome may change.
    fn follow(
        &self,
        machine: &mut Machine<'_>,
        lanes: u64,
        mut step: impl FnMut(&mut Machine<'_>),
    ) {
        match &self.candidates {
            Candidates::Sampled(values) => {
                for &value in values {
                    machine.axis(self.axis).fill(value);
                    step(machine);
                }
            }
            Candidates::Exact(flips) => {
                let mut points: [SmallVec<[f64; 8]>; LANES] =
                    std::array::from_fn(|_| SmallVec::new());
                flips.find(machine, lanes, self.from, self.to, |lane, value| {
                    points[lane].push(value)
                });
                points
                    .iter_mut()
                    .for_each(|points| points.sort_unstable_by(f64::total_cmp));
                machine.axis(self.axis).fill(self.from);
                // Each round moves every lane on to its own next point.
                for round in 0..points.iter().map(SmallVec::len).max().unwrap_or(0) {
                    for (value, points) in machine.axis(self.axis).iter_mut().zip(&points) {
                        *value = points.get(round).copied().unwrap_or(*value);
                    }
                    step(machine);
                }
            }
        }
    }
}

impl Trace {
    /// Each stretch without a change: its first and last value, and the changes that opened it.
    pub fn stretches(&self) -> impl Iterator<Item = (f64, f64, &[Change])> {
        let opened = self
            .changes
            .chunk_by(|a, b| a.at == b.at)
            .map(|changes| (changes[0].at, changes));
        let mut starts = std::iter::once((self.from, &[][..]))
            .chain(opened)
            .peekable();
        std::iter::from_fn(move || {
            let (from, changes) = starts.next()?;
            Some((
                from,
                starts
                    .peek()
                    .map_or(self.to, |&(next, _)| from_ordinal(ordinal(next) - 1)),
                changes,
            ))
        })
    }

    /// The matrix at each of `values`, which rise.
    pub fn at(&self, cases: &Cases, values: &[f64]) -> impl Iterator<Item = Matrix> {
        let (mut matrix, mut changes) = (self.start, self.changes.iter().peekable());
        values.iter().map(move |&value| {
            while let Some(change) = changes.next_if(|change| change.at <= value) {
                matrix.shift(
                    cases.want(change.call as usize),
                    change.before,
                    change.after,
                );
            }
            matrix
        })
    }

    /// Every distinct matrix. The intervals tile the range, and neighbours differ.
    pub fn intervals(&self, cases: &Cases) -> Vec<Interval> {
        let mut intervals: Vec<Interval> = Vec::with_capacity(self.changes.len() + 1);
        let mut matrix = self.start;
        for (from, to, changes) in self.stretches() {
            changes.iter().for_each(|change| {
                matrix.shift(
                    cases.want(change.call as usize),
                    change.before,
                    change.after,
                )
            });
            match intervals.last_mut() {
                Some(last) if last.matrix == matrix => last.to = to,
                _ => intervals.push(Interval { from, to, matrix }),
            }
        }
        intervals
    }
}

/// The decimal with the fewest digits from `from` to `to`, and of those the nearest to the middle.
pub fn shortest_decimal(from: f64, to: f64) -> f64 {
    let middle = from.midpoint(to);
    // If any decimal of a length is inside, the one nearest the middle is, or else an end is that short.
    let rounded = |decimals: usize| {
        let round = |value: f64| format!("{value:.decimals$}").parse::<f64>().ok();
        [middle, from, to]
            .into_iter()
            .filter_map(round)
            .find(|value| (from..=to).contains(value))
    };
    // The width tells a length that fits, and a shorter one fits only if each length between does.
    let mut decimals = (1.0 - (to - from).log10()).clamp(0.0, 20.0) as usize;
    let Some(mut best) = rounded(decimals) else {
        return from;
    };
    while let Some(shorter) = decimals.checked_sub(1).and_then(rounded) {
        (best, decimals) = (shorter, decimals - 1);
    }
    best + 0.0
}

/// Short decimals that divide the way from `from` to `to` into `steps` about equal parts.
pub fn spread(from: f64, to: f64, steps: u32) -> Vec<f64> {
    let step = (to - from) / f64::from(steps);
    let near = |at: u32| from + step * f64::from(at);
    let inner = (1..steps)
        .map(|at| shortest_decimal(near(at) - step.abs() / 2.0, near(at) + step.abs() / 2.0));
    let mut values: Vec<f64> = [from].into_iter().chain(inner).chain([to]).collect();
    values.dedup();
    values
}
