//! Finds, to the last bit, the values of a parameter at which comparisons change.
//!
//! Rounding is monotone, so a comparison that reads the parameter once, and not in a divisor, changes
//! at most once. The evaluator itself can then find the place by bisection.

use foldhash::HashMap;

use super::code::{Op, Register, Step, Test};
use super::compiled::CompiledRules;
use super::lanes::{LANES, LaneLists, Lanes, set_lanes};
use super::machine::Machine;
use crate::guard::expr::Arith;

/// How far, in f64 steps, a straight-line guess may miss and still save the long search.
const GUESS_MARGIN: i64 = 2;

/// Numbers the f64s in order, so that neighbours differ by 1.
pub(crate) fn ordinal(number: f64) -> i64 {
    let magnitude = number.abs().to_bits() as i64;
    if number < 0.0 { -magnitude } else { magnitude }
}

pub(crate) fn from_ordinal(ordinal: i64) -> f64 {
    let magnitude = f64::from_bits(ordinal.unsigned_abs());
    if ordinal < 0 { -magnitude } else { magnitude }
}

/// A rule in which a comparison could change more than once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Inexact {
    pub rule: usize,
}

/// How a number depends on the axis.
#[derive(Debug, Clone)]
enum Shape {
    Constant,
    /// Only through comparisons, so it jumps where one of those flips.
    Stepwise,
    /// Monotonically, by way of these steps.
    Monotone(Vec<Step>),
    Other,
}

impl Shape {
    /// The shape of what `op` makes of two operands.
    fn combine(op: Op, left: Self, right: Self) -> Self {
        match (left, right) {
            (Self::Constant, Self::Constant) => Self::Constant,
            (Self::Constant | Self::Stepwise, Self::Constant | Self::Stepwise) => Self::Stepwise,
            (_, Self::Monotone(_)) if op == Op::Arith(Arith::Divide) => Self::Other,
            (Self::Monotone(steps), Self::Constant) | (Self::Constant, Self::Monotone(steps)) => {
                Self::Monotone(steps)
            }
            _ => Self::Other,
        }
    }
}

/// A comparison that flips at most once.
#[derive(Debug)]
struct Flipping {
    /// The steps from the axis to the comparison, which is the last of them.
    steps: Vec<Step>,
    test: Step,
}

/// The comparisons of compiled rules that one axis can flip.
#[derive(Debug)]
pub(crate) struct Flips {
    axis: usize,
    comparisons: Vec<Flipping>,
}

impl Flips {
    pub(crate) fn new(compiled: &CompiledRules<'_>, axis: usize) -> Result<Self, Inexact> {
        let mut flips = Self {
            axis,
            comparisons: Vec::new(),
        };
        let mut shapes: HashMap<Register, Shape> = HashMap::default();
        shapes.insert(axis, Shape::Monotone(Vec::new()));
        let mut mask_moves = vec![false; compiled.code.mask_registers];
        for step in &compiled.code.varying {
            if step.op.is_logic() {
                mask_moves[step.out] = mask_moves[step.left] || mask_moves[step.right];
                continue;
            }
            let shape_of = |number| shapes.get(&number).cloned().unwrap_or(Shape::Constant);
            let left = match step.op {
                Op::When if mask_moves[step.left] => Shape::Stepwise,
                Op::When => Shape::Constant,
                _ => shape_of(step.left),
            };
            let mut shape = Shape::combine(step.op, left, shape_of(step.right));
            if let Op::Test(test) = step.op {
                mask_moves[step.out] = !matches!(shape, Shape::Constant);
                match shape {
                    Shape::Other => return Err(Inexact { rule: step.rule }),
                    Shape::Monotone(steps) => flips.add(&steps, *step, test),
                    Shape::Constant | Shape::Stepwise => {}
                }
            } else {
                if let Shape::Monotone(steps) = &mut shape {
                    steps.push(*step);
                }
                shapes.insert(step.out, shape);
            }
        }
        Ok(flips)
    }

    fn add(&mut self, leading_steps: &[Step], mut step: Step, test: Test) {
        let tests = match test {
            // Equality starts and ends where `<` and `<=` flip.
            Test::Equal => vec![Test::Less, Test::LessOrEqual],
            _ => vec![test],
        };
        for test in tests {
            step.op = Op::Test(test);
            let mut steps = leading_steps.to_vec();
            steps.push(step);
            self.comparisons.push(Flipping { steps, test: step });
        }
    }

    /// How many flips one answer can have.
    pub(super) fn most_per_answer(&self) -> usize {
        self.comparisons.len()
    }

    /// Adds to each of the `lanes` of `found` the first value after each flip from `from` to `to`.
    /// `machine` must have run on the block.
    pub(super) fn find(
        &self,
        machine: &mut Machine<'_>,
        lanes: u64,
        range: (f64, f64),
        found: &mut LaneLists,
    ) {
        for comparison in &self.comparisons {
            let mut probe = Probe {
                machine,
                comparison,
                axis: self.axis,
            };
            probe.find(lanes, range, found);
        }
    }
}

/// Tries one comparison at values of the axis.
struct Probe<'a, 'c> {
    machine: &'a mut Machine<'c>,
    comparison: &'a Flipping,
    axis: usize,
}

impl Probe<'_, '_> {
    fn find(&mut self, lanes: u64, (from, to): (f64, f64), found: &mut LaneLists) {
        let holds_at_start = self.holds_at(&[from; LANES]);
        let gap_at_start = self.gap();
        let holds_at_end = self.holds_at(&[to; LANES]);
        let gap_at_end = self.gap();
        let flipping = (holds_at_start ^ holds_at_end) & lanes;

        // In each lane, the comparison has not flipped at `below`, and has at `above`.
        let mut below = [ordinal(from); LANES];
        let mut above = [ordinal(to); LANES];
        let mut tries = [from; LANES];
        let mut searching = flipping;
        let mut round = 0;
        while searching != 0 {
            for lane in set_lanes(searching) {
                // Most comparisons are linear in the axis, so the first two tries stand on either
                // side of where a straight line would close the gap.
                let guess = || {
                    let share = gap_at_start[lane] / (gap_at_start[lane] - gap_at_end[lane]);
                    ordinal(from + (to - from) * share)
                };
                let wanted = match round {
                    0 => guess().saturating_sub(GUESS_MARGIN),
                    1 => guess().saturating_add(GUESS_MARGIN),
                    _ => below[lane].midpoint(above[lane]),
                };
                tries[lane] = from_ordinal(wanted.max(below[lane]).min(above[lane]));
            }
            let flipped = self.holds_at(&tries) ^ holds_at_start;
            for lane in set_lanes(searching & flipped) {
                above[lane] = ordinal(tries[lane]);
            }
            for lane in set_lanes(searching & !flipped) {
                below[lane] = ordinal(tries[lane]);
            }
            for lane in set_lanes(searching) {
                let is_found = below[lane] + 1 >= above[lane];
                searching &= !(u64::from(is_found) << lane);
            }
            round += 1;
        }
        for lane in set_lanes(flipping) {
            found.push(lane, from_ordinal(above[lane]));
        }
    }

    fn holds_at(&mut self, values: &Lanes) -> u64 {
        *self.machine.axis(self.axis) = *values;
        self.machine.execute(&self.comparison.steps);
        self.machine.mask(self.comparison.test.out)
    }

    /// The left side less the right, at the last values tried.
    fn gap(&self) -> Lanes {
        let left = self.machine.number(self.comparison.test.left);
        let right = self.machine.number(self.comparison.test.right);
        std::array::from_fn(|lane| left[lane] - right[lane])
    }
}
