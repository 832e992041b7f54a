//! Runs compiled steps on 64 calls at once.

use super::code::{Code, Op, Register, Step, TRUE, Test};
use super::lanes::{ALL_LANES, LANES, Lanes, has_lane, lanes_where};
use crate::guard::expr::Arith;

/// A number register, aligned so that no vector load straddles two cache lines.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
struct Numbers(Lanes);

/// The registers that [`Code`] runs on.
#[derive(Debug, Clone)]
pub(crate) struct Machine<'c> {
    code: &'c Code,
    numbers: Vec<Numbers>,
    masks: Vec<u64>,
}

impl<'c> Machine<'c> {
    pub(super) fn new(code: &'c Code) -> Self {
        let mut machine = Self {
            code,
            numbers: vec![Numbers([0.0; LANES]); code.number_registers],
            masks: vec![0; code.mask_registers],
        };
        machine.masks[TRUE] = ALL_LANES;
        for &(number, register) in &code.constants {
            machine.numbers[register].0.fill(number);
        }
        machine
    }

    /// Takes in each answer column and a mask for each fact, and does the work that no axis affects.
    pub(super) fn load(&mut self, answers: &[Lanes], facts: &[u64]) {
        for &(column, register) in &self.code.answers {
            self.numbers[register].0 = answers[column];
        }
        for &(fact, register) in &self.code.facts {
            self.masks[register] = facts[fact];
        }
        self.execute(&self.code.fixed);
    }

    /// Loads one call into every lane.
    pub(super) fn load_one(&mut self, answers: &[f64], facts: &[bool]) {
        let answers: Vec<Lanes> = answers.iter().map(|&answer| [answer; LANES]).collect();
        self.load(&answers, &in_every_lane(facts));
    }

    /// An axis's value in each lane.
    pub(super) fn axis(&mut self, axis: usize) -> &mut Lanes {
        &mut self.numbers[axis].0
    }

    /// Does the work that depends on the axes.
    pub(super) fn run(&mut self) {
        self.execute(&self.code.varying);
    }

    pub(super) fn mask(&self, register: Register) -> u64 {
        self.masks[register]
    }

    pub(super) fn number(&self, register: Register) -> &Lanes {
        &self.numbers[register].0
    }

    pub(super) fn execute(&mut self, steps: &[Step]) {
        execute(steps, &mut self.numbers, &mut self.masks);
    }
}

/// A mask for each of one call's facts.
pub(crate) fn in_every_lane(facts: &[bool]) -> Vec<u64> {
    facts
        .iter()
        .map(|&holds| if holds { ALL_LANES } else { 0 })
        .collect()
}

// Copies of this function are compiled for processors with wider vectors, and one is picked at run
// time. The helpers below are inlined so that they use its instructions too.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512dq", "x86_64+avx2"))]
fn execute(steps: &[Step], numbers: &mut [Numbers], masks: &mut [u64]) {
    for step in steps {
        match step.op {
            Op::And => masks[step.out] = masks[step.left] & masks[step.right],
            Op::AndNot => masks[step.out] = masks[step.left] & !masks[step.right],
            Op::Or => masks[step.out] = masks[step.left] | masks[step.right],
            Op::Test(test) => {
                masks[step.out] = compare(test, &numbers[step.left].0, &numbers[step.right].0);
            }
            Op::When => numbers[step.out].0 = zero_unless(masks[step.left], &numbers[step.right].0),
            Op::Arith(arith) => {
                // A step's operands were allocated before its result.
                let (operands, results) = numbers.split_at_mut(step.out);
                let left = &operands[step.left].0;
                let right = &operands[step.right].0;
                calculate(arith, left, right, &mut results[0].0);
            }
        }
    }
}

#[inline(always)]
fn compare(test: Test, left: &Lanes, right: &Lanes) -> u64 {
    match test {
        Test::Less => lanes_where(|lane| left[lane] < right[lane]),
        Test::LessOrEqual => lanes_where(|lane| left[lane] <= right[lane]),
        Test::Equal => lanes_where(|lane| left[lane] == right[lane]),
    }
}

#[inline(always)]
fn zero_unless(mask: u64, numbers: &Lanes) -> Lanes {
    std::array::from_fn(|lane| {
        if has_lane(mask, lane) {
            numbers[lane]
        } else {
            0.0
        }
    })
}

#[inline(always)]
fn calculate(arith: Arith, left: &Lanes, right: &Lanes, out: &mut Lanes) {
    match arith {
        Arith::Add => combine(left, right, out, |a, b| a + b),
        Arith::Subtract => combine(left, right, out, |a, b| a - b),
        Arith::Multiply => combine(left, right, out, |a, b| a * b),
        Arith::Divide => combine(left, right, out, |a, b| a / b),
        // These two treat NaN as Python's `max` and `min` do, and `f64::max` does not.
        Arith::Max => combine(left, right, out, |a, b| if b > a { b } else { a }),
        Arith::Min => combine(left, right, out, |a, b| if b < a { b } else { a }),
    }
}

#[inline(always)]
fn combine(left: &Lanes, right: &Lanes, out: &mut Lanes, operation: impl Fn(f64, f64) -> f64) {
    for lane in 0..LANES {
        out[lane] = operation(left[lane], right[lane]);
    }
}
