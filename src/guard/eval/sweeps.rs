//! Decisions at many values of the parameters: at given points, and all along one axis.

use rayon::prelude::*;

use super::block::{Block, Standing};
use super::cases::{BLOCKS_PER_TASK, Cases};
use super::cause::Cause;
use super::compiled::CompiledRules;
use super::evaluator::Evaluator;
use super::flips::Flips;
use super::lanes::{LANES, LaneLists, Lanes, Verdicts, set_lanes};
use super::working::Working;
use crate::domain::{Decision, Matrix};

/// So many matrices fit in the processor's fastest cache.
const POINTS_PER_PASS: usize = 256;

/// From `at` on, `call` gets `after`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Change {
    pub at: f64,
    pub call: u32,
    pub before: Decision,
    pub after: Decision,
}

/// The values of an axis at which calls are decided again.
#[derive(Debug)]
pub(crate) enum Stops {
    /// For each call, every value at which one of its comparisons flips.
    Exact(Flips),
    /// The same rising values for all calls.
    Sampled(Vec<f64>),
}

/// One axis of compiled rules, over a range.
#[derive(Debug)]
pub(crate) struct Line<'a> {
    pub compiled: &'a CompiledRules<'a>,
    pub axis: usize,
    pub from: f64,
    pub to: f64,
    pub stops: Stops,
}

impl Cases {
    /// The matrix at each of `points`, which have a value for each of their axes.
    pub(crate) fn matrices_at(
        &self,
        compiled: &CompiledRules<'_>,
        points: &[Vec<f64>],
    ) -> Vec<Matrix> {
        points
            .par_chunks(POINTS_PER_PASS)
            .flat_map_iter(|points| self.matrices_in_one_pass(compiled, points))
            .collect()
    }

    fn matrices_in_one_pass(
        &self,
        compiled: &CompiledRules<'_>,
        points: &[Vec<f64>],
    ) -> Vec<Matrix> {
        let empty = || vec![Matrix::default(); points.len()];
        let sum_up = |blocks: &[Block]| {
            let mut evaluator = Evaluator::new(compiled);
            let mut matrices = empty();
            for block in blocks {
                evaluator.load(block);
                for (point, matrix) in points.iter().zip(&mut matrices) {
                    evaluator.move_to(point);
                    block.tally(block.decide(evaluator.run()), matrix);
                }
            }
            matrices
        };
        let add = |mut totals: Vec<Matrix>, parts: Vec<Matrix>| {
            for (total, part) in totals.iter_mut().zip(&parts) {
                *total += part;
            }
            totals
        };
        self.blocks
            .par_chunks(4 * BLOCKS_PER_TASK)
            .map(sum_up)
            .reduce(empty, add)
    }
}

impl Line<'_> {
    /// The matrix at the start, and every change of a decision after it, in no order.
    /// The other axes are held at `point`.
    pub(crate) fn changes(&self, cases: &Cases, point: &[f64]) -> (Matrix, Vec<Change>) {
        let blocks_per_part = 4 * BLOCKS_PER_TASK;
        let parts: Vec<(Matrix, Vec<Change>)> = cases
            .blocks
            .par_chunks(blocks_per_part)
            .enumerate()
            .map(|(part, blocks)| self.changes_in(blocks, part * blocks_per_part, point))
            .collect();
        let mut start = Matrix::default();
        let mut changes = Vec::with_capacity(parts.iter().map(|part| part.1.len()).sum());
        for (part_start, part_changes) in parts {
            start += &part_start;
            changes.extend(part_changes);
        }
        (start, changes)
    }

    fn changes_in(
        &self,
        blocks: &[Block],
        first_block: usize,
        point: &[f64],
    ) -> (Matrix, Vec<Change>) {
        let mut walker = Walker::new(self);
        let mut start = Matrix::default();
        let mut changes = Vec::new();
        for (index, block) in blocks.iter().enumerate() {
            let first_call = (first_block + index) * LANES;
            let mut earlier = walker.start(block, point);
            block.tally(earlier, &mut start);
            while let Some(now) = walker.advance(block) {
                for lane in set_lanes(now.differ(earlier)) {
                    if let (Some(before), Some(after)) = (earlier.get(lane), now.get(lane)) {
                        changes.push(Change {
                            at: walker.values[lane],
                            call: (first_call + lane) as u32,
                            before,
                            after,
                        });
                    }
                }
                earlier = now;
            }
        }
        (start, changes)
    }

    /// For each call, what decides it at the start, and each value from which something else does.
    /// The rules must have no other axis.
    pub(crate) fn causes(&self, cases: &Cases) -> Vec<Vec<(f64, Cause)>> {
        let mut causes: Vec<Vec<(f64, Cause)>> = cases
            .blocks
            .par_iter()
            .with_min_len(BLOCKS_PER_TASK)
            .map_init(
                || Walker::new(self),
                |walker, block| self.causes_in(block, walker),
            )
            .flatten_iter()
            .collect();
        causes.truncate(cases.calls());
        causes
    }

    fn causes_in(&self, block: &Block, walker: &mut Walker<'_>) -> Vec<Vec<(f64, Cause)>> {
        let mut causes = vec![Vec::new(); LANES];
        for (lane, history) in causes.iter_mut().enumerate() {
            if let Standing::Bypassed(cause) = block.standing(lane) {
                history.push((self.from, cause));
            }
        }
        let mut next = Some(walker.start(block, &[]));
        while let Some(decided) = next {
            for lane in set_lanes(block.judged) {
                let layer = walker.evaluator.deciding_layer(decided, lane);
                let working = Working {
                    compiled: self.compiled,
                    machine: &walker.evaluator.machines()[layer],
                    lane,
                };
                let cause = working.cause();
                if causes[lane].last().is_none_or(|last| last.1 != cause) {
                    causes[lane].push((walker.values[lane], cause));
                }
            }
            next = walker.advance(block);
        }
        causes
    }
}

/// Takes a block along a line. On an exact one, each lane moves through stops of its own.
struct Walker<'a> {
    line: &'a Line<'a>,
    evaluator: Evaluator<'a>,
    /// Where each lane is now.
    values: Lanes,
    /// Each lane's stops on an exact line, rising.
    own_stops: LaneLists,
    stops_made: usize,
    stop_count: usize,
}

impl<'a> Walker<'a> {
    fn new(line: &'a Line<'a>) -> Self {
        Self {
            line,
            evaluator: Evaluator::new(line.compiled),
            values: [line.from; LANES],
            own_stops: LaneLists::new(),
            stops_made: 0,
            stop_count: 0,
        }
    }

    /// Decides `block` at the start of the line, with the other axes at `point`.
    fn start(&mut self, block: &Block, point: &[f64]) -> Verdicts {
        self.evaluator.load(block);
        self.evaluator.move_to(point);
        self.values = [self.line.from; LANES];
        self.stops_made = 0;
        self.stop_count = match &self.line.stops {
            Stops::Sampled(values) => values.len(),
            Stops::Exact(flips) => self.find_own_stops(block, flips),
        };
        self.decide(block)
    }

    /// Returns the most stops that a lane has.
    fn find_own_stops(&mut self, block: &Block, flips: &Flips) -> usize {
        self.own_stops
            .reset(flips.most_per_answer() * block.layer_count());
        let range = (self.line.from, self.line.to);
        for machine in self.evaluator.machines_mut() {
            machine.run();
            flips.find(machine, block.judged, range, &mut self.own_stops);
        }
        for lane in set_lanes(block.judged) {
            self.own_stops.list(lane).sort_unstable_by(f64::total_cmp);
        }
        self.own_stops.longest()
    }

    /// Moves every lane to its next stop and decides it there. A lane with none left stays.
    fn advance(&mut self, block: &Block) -> Option<Verdicts> {
        if self.stops_made == self.stop_count {
            return None;
        }
        match &self.line.stops {
            Stops::Sampled(values) => self.values.fill(values[self.stops_made]),
            Stops::Exact(_) => {
                for (lane, value) in self.values.iter_mut().enumerate() {
                    let stops = self.own_stops.list(lane);
                    *value = stops.get(self.stops_made).copied().unwrap_or(*value);
                }
            }
        }
        self.stops_made += 1;
        Some(self.decide(block))
    }

    fn decide(&mut self, block: &Block) -> Verdicts {
        self.evaluator.set_axis(self.line.axis, &self.values);
        block.decide(self.evaluator.run())
    }
}
