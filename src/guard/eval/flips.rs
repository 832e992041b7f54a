//! Finds, to the last bit, the values of a parameter at which comparisons change.
//!
//! Rounding is monotone, so a comparison that reads the parameter once, and not in a divisor, changes
//! at most once. The evaluator itself can then find the place by bisection.

use std::collections::HashMap;

use super::machine::{LANES, Lanes, Machine, set_lanes};
use super::program::{Op, Program, Register, Step, Test};
use crate::guard::expr::Arith;

/// How far, in f64 steps, a straight-line guess may miss and still save the long search.
const GUESS_MARGIN: i64 = 2;

/// Numbers the f64s in order, so that neighbours differ by 1.
pub fn ordinal(number: f64) -> i64 {
    let magnitude = number.abs().to_bits() as i64;
    if number < 0.0 { -magnitude } else { magnitude }
}

pub fn from_ordinal(ordinal: i64) -> f64 {
    f64::from_bits(ordinal.unsigned_abs() | (ordinal as u64 & 1 << 63))
}

/// A rule in which a comparison could change more than once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Inexact {
    pub rule: usize,
}

/// How a number depends on the axis.
#[derive(Debug, Clone)]
enum Shape {
    /// Not at all, or only through comparisons.
    Steps {
        constant: bool,
    },
    /// Monotonically, by way of these steps.
    Monotone(Vec<Step>),
    Other,
}

/// The comparisons of a program that one axis can flip, each with the steps that lead to it.
#[derive(Debug)]
pub struct Flips {
    axis: usize,
    comparisons: Vec<Vec<Step>>,
}

impl Flips {
    pub fn new(program: &Program<'_>, axis: usize) -> Result<Self, Inexact> {
        const CONSTANT: Shape = Shape::Steps { constant: true };
        let mut numbers: HashMap<Register, Shape> = [(axis, Shape::Monotone(Vec::new()))].into();
        let mut moving_masks = vec![false; program.masks];
        let mut comparisons = Vec::new();
        for step in &program.varying {
            let number = |register: Register| numbers.get(&register).cloned().unwrap_or(CONSTANT);
            let left = match step.op {
                Op::And | Op::AndNot | Op::Or => {
                    moving_masks[step.out] = moving_masks[step.left] || moving_masks[step.right];
                    continue;
                }
                Op::When => Shape::Steps {
                    constant: !moving_masks[step.left],
                },
                Op::Arith(_) | Op::Test(_) => number(step.left),
            };
            let shape = match (left, number(step.right)) {
                (Shape::Steps { constant: left }, Shape::Steps { constant: right }) => {
                    Shape::Steps {
                        constant: left && right,
                    }
                }
                (_, Shape::Monotone(_)) if step.op == Op::Arith(Arith::Divide) => Shape::Other,
                (Shape::Monotone(steps), Shape::Steps { constant: true })
                | (Shape::Steps { constant: true }, Shape::Monotone(steps)) => {
                    Shape::Monotone(steps)
                }
                _ => Shape::Other,
            };
            match (step.op, shape) {
                (Op::Test(_), Shape::Other) => return Err(Inexact { rule: step.rule }),
                (Op::Test(_), Shape::Steps { constant }) => moving_masks[step.out] = !constant,
                (Op::Test(test), Shape::Monotone(steps)) => {
                    moving_masks[step.out] = true;
                    // Equality starts and ends where `<` and `<=` flip.
                    let tests = if test == Test::Equal {
                        &[Test::Less, Test::LessOrEqual][..]
                    } else {
                        &[test]
                    };
                    let ending_in = |&test: &Test| {
                        [
                            &steps[..],
                            &[Step {
                                op: Op::Test(test),
                                ..*step
                            }],
                        ]
                        .concat()
                    };
                    comparisons.extend(tests.iter().map(ending_in));
                }
                (_, Shape::Monotone(steps)) => {
                    _ = numbers.insert(step.out, Shape::Monotone([steps, vec![*step]].concat()))
                }
                (_, shape) => _ = numbers.insert(step.out, shape),
            }
        }
        Ok(Self { axis, comparisons })
    }

    /// Calls `found(lane, value)` with the first value after each flip between `from` and `to`, for
    /// the `lanes` of the block that `machine` has just run.
    pub fn find(
        &self,
        machine: &mut Machine<'_>,
        lanes: u64,
        from: f64,
        to: f64,
        mut found: impl FnMut(usize, f64),
    ) {
        for steps in &self.comparisons {
            let test = steps[steps.len() - 1];
            let mut at_end = |value: f64| {
                machine.axis(self.axis).fill(value);
                machine.execute(steps);
                let (left, right) = (
                    &machine.numbers[test.left].0,
                    &machine.numbers[test.right].0,
                );
                let gap: Lanes = std::array::from_fn(|lane| left[lane] - right[lane]);
                (machine.masks[test.out], gap)
            };
            let ((at_from, gap_from), (at_to, gap_to)) = (at_end(from), at_end(to));
            let flipping = (at_from ^ at_to) & lanes;
            let guess: [i64; LANES] = std::array::from_fn(|lane| {
                ordinal(from + (to - from) * (gap_from[lane] / (gap_from[lane] - gap_to[lane])))
            });

            // The comparison is as at `from` at `below`, and has flipped at `above`.
            let (mut below, mut above) = ([ordinal(from); LANES], [ordinal(to); LANES]);
            let mut open = flipping;
            for round in 0.. {
                if open == 0 {
                    break;
                }
                let probes: [i64; LANES] = std::array::from_fn(|lane| match round {
                    0 => guess[lane]
                        .saturating_sub(GUESS_MARGIN)
                        .max(below[lane])
                        .min(above[lane]),
                    1 => guess[lane]
                        .saturating_add(GUESS_MARGIN)
                        .max(below[lane])
                        .min(above[lane]),
                    _ => (below[lane] & above[lane]) + ((below[lane] ^ above[lane]) >> 1),
                });
                *machine.axis(self.axis) = probes.map(from_ordinal);
                machine.execute(steps);
                let flipped = machine.masks[test.out] ^ at_from;
                set_lanes(open & flipped).for_each(|lane| above[lane] = probes[lane]);
                set_lanes(open & !flipped).for_each(|lane| below[lane] = probes[lane]);
                open = set_lanes(open).fold(0, |open, lane| {
                    open | u64::from(below[lane] + 1 < above[lane]) << lane
                });
            }
            set_lanes(flipping).for_each(|lane| found(lane, from_ordinal(above[lane])));
        }
    }
}
