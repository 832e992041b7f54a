//! Straight-line steps over registers that each hold one value for 64 calls.

use foldhash::HashMap;

use crate::guard::expr::Arith;

/// An index into a machine's numbers or, for a condition, into its masks.
pub(crate) type Register = usize;

/// The mask register of no lanes.
pub(crate) const FALSE: Register = 0;
/// The mask register of all lanes.
pub(crate) const TRUE: Register = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Test {
    Less,
    LessOrEqual,
    Equal,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// Makes a number from two numbers.
    Arith(Arith),
    /// The number `right` where the mask `left` is set, else 0.
    When,
    /// Makes a mask from two numbers.
    Test(Test),
    And,
    AndNot,
    Or,
}

impl Op {
    pub(crate) fn is_logic(self) -> bool {
        matches!(self, Self::And | Self::AndNot | Self::Or)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Step {
    pub op: Op,
    pub left: Register,
    pub right: Register,
    pub out: Register,
    /// The first rule that needed it.
    pub rule: usize,
}

/// What a machine needs to run: the inputs to load, and the steps.
///
/// An axis is a parameter that can change between runs. Axis `k` is number register `k`.
#[derive(Debug, Default)]
pub(crate) struct Code {
    /// Answer columns, and the number registers that they load into.
    pub answers: Vec<(usize, Register)>,
    /// The guard's facts, and the mask registers that they load into.
    pub facts: Vec<(usize, Register)>,
    pub constants: Vec<(f64, Register)>,
    pub number_registers: usize,
    pub mask_registers: usize,
    /// The steps that read no axis, and so run once for a block.
    pub fixed: Vec<Step>,
    pub varying: Vec<Step>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Number {
    reads_axis: bool,
    /// Only a number that a step makes can be NaN.
    is_computed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    /// The bits of the number.
    Constant(u64),
    Answer(usize),
    Fact(usize),
    Step(Op, Register, Register),
}

/// Builds [`Code`]. What two places need is made once.
#[derive(Debug)]
pub(crate) struct Builder {
    code: Code,
    /// The rule that new steps are made for.
    pub rule: usize,
    made: HashMap<Origin, Register>,
    numbers: Vec<Number>,
    mask_reads_axis: Vec<bool>,
}

impl Builder {
    pub(crate) fn new(axes: usize) -> Self {
        let axis = Number {
            reads_axis: true,
            is_computed: false,
        };
        Self {
            code: Code::default(),
            rule: 0,
            made: HashMap::default(),
            numbers: vec![axis; axes],
            // These two are `FALSE` and `TRUE`.
            mask_reads_axis: vec![false, false],
        }
    }

    pub(crate) fn finish(mut self) -> Code {
        self.code.number_registers = self.numbers.len();
        self.code.mask_registers = self.mask_reads_axis.len();
        self.code
    }

    pub(crate) fn may_be_nan(&self, number: Register) -> bool {
        self.numbers[number].is_computed
    }

    pub(crate) fn constant(&mut self, number: f64) -> Register {
        self.register(Origin::Constant(number.to_bits()))
    }

    pub(crate) fn answer(&mut self, column: usize) -> Register {
        self.register(Origin::Answer(column))
    }

    pub(crate) fn fact(&mut self, fact: usize) -> Register {
        self.register(Origin::Fact(fact))
    }

    pub(crate) fn and(&mut self, left: Register, right: Register) -> Register {
        match (left, right) {
            (FALSE, _) | (_, FALSE) => FALSE,
            (TRUE, other) | (other, TRUE) => other,
            _ => self.step(Op::And, left, right),
        }
    }

    pub(crate) fn or(&mut self, left: Register, right: Register) -> Register {
        match (left, right) {
            (TRUE, _) | (_, TRUE) => TRUE,
            (FALSE, other) | (other, FALSE) => other,
            _ => self.step(Op::Or, left, right),
        }
    }

    /// The lanes of `left` that are not in `right`.
    pub(crate) fn and_not(&mut self, left: Register, right: Register) -> Register {
        match (left, right) {
            (FALSE, _) | (_, TRUE) => FALSE,
            (_, FALSE) => left,
            _ if left == right => FALSE,
            _ => self.step(Op::AndNot, left, right),
        }
    }

    pub(crate) fn not(&mut self, mask: Register) -> Register {
        self.and_not(TRUE, mask)
    }

    pub(crate) fn step(&mut self, op: Op, left: Register, right: Register) -> Register {
        self.register(Origin::Step(op, left, right))
    }

    fn register(&mut self, origin: Origin) -> Register {
        if let Some(&register) = self.made.get(&origin) {
            return register;
        }
        let register = match origin {
            Origin::Constant(bits) => {
                let register = self.new_number(Number::default());
                self.code.constants.push((f64::from_bits(bits), register));
                register
            }
            Origin::Answer(column) => {
                let register = self.new_number(Number::default());
                self.code.answers.push((column, register));
                register
            }
            Origin::Fact(fact) => {
                let register = self.new_mask(false);
                self.code.facts.push((fact, register));
                register
            }
            Origin::Step(op, left, right) => self.new_step(op, left, right),
        };
        self.made.insert(origin, register);
        register
    }

    fn new_step(&mut self, op: Op, left: Register, right: Register) -> Register {
        let reads_axis = match op {
            Op::Arith(_) | Op::Test(_) => {
                self.numbers[left].reads_axis || self.numbers[right].reads_axis
            }
            Op::When => self.mask_reads_axis[left] || self.numbers[right].reads_axis,
            Op::And | Op::AndNot | Op::Or => {
                self.mask_reads_axis[left] || self.mask_reads_axis[right]
            }
        };
        let out = match op {
            Op::Arith(_) | Op::When => self.new_number(Number {
                reads_axis,
                is_computed: true,
            }),
            Op::Test(_) | Op::And | Op::AndNot | Op::Or => self.new_mask(reads_axis),
        };
        let step = Step {
            op,
            left,
            right,
            out,
            rule: self.rule,
        };
        if reads_axis {
            self.code.varying.push(step);
        } else {
            self.code.fixed.push(step);
        }
        out
    }

    fn new_number(&mut self, number: Number) -> Register {
        self.numbers.push(number);
        self.numbers.len() - 1
    }

    fn new_mask(&mut self, reads_axis: bool) -> Register {
        self.mask_reads_axis.push(reads_axis);
        self.mask_reads_axis.len() - 1
    }
}
