use super::program::{FIRST_FACT, Op, Program, Step, TRUE, Test};
use crate::domain::Decision;
use crate::guard::expr::{Arith, Expr};

/// How many calls are evaluated at once: one for each bit of a mask.
pub const LANES: usize = 64;
pub type Lanes = [f64; LANES];

/// The inputs for up to 64 calls: each answer column, and a mask for each fact.
#[derive(Debug, Clone, Copy)]
pub struct Block<'a> {
    pub answers: &'a [Lanes],
    pub facts: &'a [u64],
}

/// A block's decisions. A lane in neither mask is `ask`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Verdicts {
    pub allow: u64,
    pub deny: u64,
}

impl Verdicts {
    pub fn get(self, lane: usize) -> Decision {
        Decision::ALL[(1 + (self.deny >> lane & 1) - (self.allow >> lane & 1)) as usize]
    }

    /// The lanes whose decision is not the same in `other`.
    pub fn differ(self, other: Self) -> u64 {
        (self.allow ^ other.allow) | (self.deny ^ other.deny)
    }
}

/// The lanes whose bit is set, lowest first.
pub fn set_lanes(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lane)
    })
}

/// A number for each lane, aligned so that no vector load straddles two cache lines.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub(super) struct Numbers(pub Lanes);

/// The registers that a [`Program`] runs on.
#[derive(Debug, Clone)]
pub struct Machine<'p> {
    pub(super) program: &'p Program<'p>,
    pub(super) numbers: Vec<Numbers>,
    pub(super) masks: Vec<u64>,
}

impl<'p> Machine<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        let mut machine = Self {
            program,
            numbers: vec![Numbers([0.0; LANES]); program.numbers],
            masks: vec![0; program.masks],
        };
        machine.masks[TRUE] = u64::MAX;
        for &(register, number) in &program.constants {
            machine.numbers[register].0.fill(number);
        }
        machine
    }

    /// Takes in a block and does all the work that no axis affects.
    pub fn load(&mut self, block: Block<'_>) -> &mut Self {
        for &(column, register) in &self.program.inputs {
            self.numbers[register].0 = block.answers[column];
        }
        self.masks[FIRST_FACT..][..block.facts.len()].copy_from_slice(block.facts);
        self.execute(&self.program.fixed);
        self
    }

    /// Changes one answer column of the loaded block, from the next [`Self::rerun`] on.
    pub fn replace(&mut self, column: usize, answers: &Lanes) -> &mut Self {
        for &(_, register) in self.program.inputs.iter().filter(|input| input.0 == column) {
            self.numbers[register].0 = *answers;
        }
        self
    }

    /// Decides the loaded block from its answers up.
    pub fn rerun(&mut self) -> Verdicts {
        self.execute(&self.program.fixed);
        self.run()
    }

    /// An axis's value in each lane.
    pub fn axis(&mut self, axis: usize) -> &mut Lanes {
        &mut self.numbers[..self.program.axes][axis].0
    }

    /// Decides the loaded block with every lane at `point`, which has a value for each axis.
    pub fn run_at(&mut self, point: &[f64]) -> Verdicts {
        point
            .iter()
            .enumerate()
            .for_each(|(axis, &value)| self.axis(axis).fill(value));
        self.run()
    }

    /// Decides the loaded block at the axes' present values.
    pub fn run(&mut self) -> Verdicts {
        self.execute(&self.program.varying);
        Verdicts {
            allow: self.masks[self.program.allow],
            deny: self.masks[self.program.deny],
        }
    }

    /// Whether a condition held in the last run.
    pub fn holds(&self, condition: &Expr, lane: usize) -> bool {
        self.masks[self.program.nodes[condition.id]] >> lane & 1 == 1
    }

    /// What a number was in the last run.
    pub fn value(&self, number: &Expr, lane: usize) -> f64 {
        self.numbers[self.program.nodes[number.id]].0[lane]
    }

    /// The lanes where the last run divided by zero. They are decided as `ask`.
    pub fn divided_by_zero(&self) -> u64 {
        self.masks[self.program.divides_by_zero]
    }

    pub(super) fn execute(&mut self, steps: &[Step]) {
        execute(steps, &mut self.numbers, &mut self.masks);
    }
}

#[multiversion::multiversion(targets(
    "x86_64+avx2",
    "x86_64+avx2+avx512f+avx512dq+avx512bw+avx512vl"
))]
fn execute(steps: &[Step], numbers: &mut [Numbers], masks: &mut [u64]) {
    for &Step {
        op,
        left,
        right,
        out,
        ..
    } in steps
    {
        match op {
            Op::And => masks[out] = masks[left] & masks[right],
            Op::AndNot => masks[out] = masks[left] & !masks[right],
            Op::Or => masks[out] = masks[left] | masks[right],
            Op::Test(Test::Less) => {
                masks[out] = test(&numbers[left], &numbers[right], |a, b| a < b)
            }
            Op::Test(Test::LessOrEqual) => {
                masks[out] = test(&numbers[left], &numbers[right], |a, b| a <= b)
            }
            Op::Test(Test::Equal) => {
                masks[out] = test(&numbers[left], &numbers[right], |a, b| a == b)
            }
            Op::When => {
                numbers[out].0 = std::array::from_fn(|lane| {
                    if masks[left] >> lane & 1 == 1 {
                        numbers[right].0[lane]
                    } else {
                        0.0
                    }
                });
            }
            Op::Arith(arith) => {
                // A step's operands were allocated before its result.
                let (operands, rest) = numbers.split_at_mut(out);
                let lanes = rest[0]
                    .0
                    .iter_mut()
                    .zip(operands[left].0.iter().zip(&operands[right].0));
                match arith {
                    Arith::Add => lanes.for_each(|(out, (a, b))| *out = a + b),
                    Arith::Subtract => lanes.for_each(|(out, (a, b))| *out = a - b),
                    Arith::Multiply => lanes.for_each(|(out, (a, b))| *out = a * b),
                    Arith::Divide => lanes.for_each(|(out, (a, b))| *out = a / b),
                    Arith::Max => {
                        lanes.for_each(|(out, (&a, &b))| *out = if b > a { b } else { a })
                    }
                    Arith::Min => {
                        lanes.for_each(|(out, (&a, &b))| *out = if b < a { b } else { a })
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn test(
    Numbers(left): &Numbers,
    Numbers(right): &Numbers,
    holds: impl Fn(f64, f64) -> bool,
) -> u64 {
    (0..LANES).fold(0, |mask, lane| {
        mask | u64::from(holds(left[lane], right[lane])) << lane
    })
}
