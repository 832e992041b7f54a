//! Turns the rules' trees into steps. A step that two places need is made once.

use std::collections::{HashMap, HashSet};

use super::program::{FALSE, FIRST_FACT, Mutation, Op, Program, Register, Step, TRUE, Test};
use crate::domain::Decision;
use crate::guard::expr::{Arith, Comparison, Expr, Kind, ParamKey};
use crate::guard::{Guard, Settings};

pub(super) struct Compiler<'g, 'a> {
    program: Program<'g>,
    settings: Settings,
    axes: &'a [ParamKey],
    mutation: Option<Mutation>,
    rule: usize,
    steps: HashMap<(Op, Register, Register), Register>,
    constants: HashMap<u64, Register>,
    inputs: HashMap<usize, Register>,
    /// Numbers that steps produce. Only these can be NaN.
    computed: HashSet<Register>,
    varying_numbers: HashSet<Register>,
    varying_masks: HashSet<Register>,
}

/// A node's register, and the mask of calls on which Python would have raised while evaluating it.
type Compiled = (Register, Register);

impl<'g, 'a> Compiler<'g, 'a> {
    pub fn compile(
        guard: &'g Guard,
        settings: &Settings,
        axes: &'a [ParamKey],
        mutation: Option<Mutation>,
    ) -> Program<'g> {
        let program = Program {
            guard,
            axes: axes.len(),
            inputs: Vec::new(),
            constants: Vec::new(),
            numbers: axes.len(),
            masks: FIRST_FACT + guard.facts.len(),
            fixed: Vec::new(),
            varying: Vec::new(),
            nodes: vec![FALSE; guard.nodes],
            decided_by: Vec::new(),
            divides_by_zero: FALSE,
            allow: FALSE,
            deny: FALSE,
        };
        let mut compiler = Self {
            program,
            settings: settings.with(axes.iter().map(|&key| (key, 0.0))),
            axes,
            mutation,
            rule: 0,
            steps: HashMap::new(),
            constants: HashMap::new(),
            inputs: HashMap::new(),
            computed: HashSet::new(),
            varying_numbers: (0..axes.len()).collect(),
            varying_masks: HashSet::new(),
        };
        compiler.rules(guard);
        for steps in [&mut compiler.program.fixed, &mut compiler.program.varying] {
            // Tests overlap in the processor when no logic waits between them. Only `When` needs logic first.
            if steps.iter().all(|step| step.op != Op::When) {
                steps.sort_by_key(|step| matches!(step.op, Op::And | Op::AndNot | Op::Or));
            }
        }
        compiler.program
    }

    fn rules(&mut self, guard: &Guard) {
        let mut undecided = TRUE;
        for (index, rule) in guard.rules.iter().enumerate() {
            self.rule = index;
            let (holds, raises) = self.node(&rule.when);
            self.program.divides_by_zero =
                self.raises_where(undecided, raises, self.program.divides_by_zero);
            undecided = self.step(Op::AndNot, undecided, raises);
            let decided = self.step(Op::And, undecided, holds);
            undecided = self.step(Op::AndNot, undecided, holds);
            self.program.decided_by.push(decided);
            self.decide(rule.then, decided);
        }
        self.decide(guard.otherwise, undecided);
    }

    fn decide(&mut self, decision: Decision, calls: Register) {
        match decision {
            Decision::Allow => self.program.allow = self.step(Op::Or, self.program.allow, calls),
            Decision::Deny => self.program.deny = self.step(Op::Or, self.program.deny, calls),
            Decision::Ask => {}
        }
    }

    /// Adds to `so_far` the calls that raise in a part, among those that short-circuiting lets reach it.
    fn raises_where(&mut self, reached: Register, raises: Register, so_far: Register) -> Register {
        let newly = self.step(Op::And, reached, raises);
        self.step(Op::Or, so_far, newly)
    }

    fn node(&mut self, expr: &Expr) -> Compiled {
        let truth = |holds: bool| (if holds { TRUE } else { FALSE }, FALSE);
        let compiled = match (expr.kind, self.mutation) {
            (_, Some(Mutation::Force(id, holds))) if id == expr.id => truth(holds),
            (Kind::Truth(holds), _) => truth(holds),
            (Kind::Number(number), _) => (self.constant(number), FALSE),
            (Kind::Param(key), _) => (self.param(key), FALSE),
            (Kind::Answer(column), _) => (self.input(column), FALSE),
            (Kind::Fact(fact), _) => (FIRST_FACT + fact, FALSE),
            (Kind::Fold(arith), _) => self.fold(arith, &expr.parts),
            (Kind::All | Kind::Chain, _) => self.short_circuit(Op::And, &expr.parts),
            (Kind::Any, _) => self.short_circuit(Op::Or, &expr.parts),
            (Kind::Not | Kind::Unlike, _) => {
                let (holds, raises) = self.node(&expr.parts[0]);
                (self.step(Op::AndNot, TRUE, holds), raises)
            }
            (Kind::When, _) => {
                let (condition, number) = (self.node(&expr.parts[0]), self.node(&expr.parts[1]));
                (
                    self.step(Op::When, condition.0, number.0),
                    self.raises_where(condition.0, number.1, condition.1),
                )
            }
            (Kind::Compare(comparison), _) => {
                let (left, right) = (self.node(&expr.parts[0]), self.node(&expr.parts[1]));
                (
                    self.compare(comparison, left.0, right.0),
                    self.step(Op::Or, left.1, right.1),
                )
            }
        };
        self.program.nodes[expr.id] = compiled.0;
        compiled
    }

    fn fold(&mut self, arith: Arith, parts: &[Expr]) -> Compiled {
        let mutation = self.mutation;
        let mut kept = parts
            .iter()
            .filter(|part| mutation != Some(Mutation::Omit(part.id)));
        let (mut result, mut raises) = self.node(kept.next().unwrap_or(&parts[0]));
        for part in kept {
            let (operand, operand_raises) = self.node(part);
            raises = self.step(Op::Or, raises, operand_raises);
            if arith == Arith::Divide {
                let zero = self.constant(0.0);
                let is_zero = self.compare(Comparison::Equal, operand, zero);
                raises = self.step(Op::Or, raises, is_zero);
            }
            result = self.step(Op::Arith(arith), result, operand);
        }
        (result, raises)
    }

    fn short_circuit(&mut self, op: Op, parts: &[Expr]) -> Compiled {
        let (mut result, mut raises) = (if op == Op::And { TRUE } else { FALSE }, FALSE);
        for part in parts {
            let (holds, part_raises) = self.node(part);
            let newly = self.step(
                if op == Op::And { Op::And } else { Op::AndNot },
                part_raises,
                result,
            );
            raises = self.step(Op::Or, raises, newly);
            result = self.step(op, result, holds);
        }
        (result, raises)
    }

    fn compare(&mut self, comparison: Comparison, left: Register, right: Register) -> Register {
        let may_be_nan = self.computed.contains(&left) || self.computed.contains(&right);
        let (test, left, right, negated) = match comparison {
            Comparison::Greater => return self.compare(Comparison::Less, right, left),
            Comparison::GreaterOrEqual => {
                return self.compare(Comparison::LessOrEqual, right, left);
            }
            // `q < SURE` then shares its step with `q >= SURE`.
            Comparison::Less if !may_be_nan => (Test::LessOrEqual, right, left, true),
            Comparison::Less => (Test::Less, left, right, false),
            Comparison::LessOrEqual => (Test::LessOrEqual, left, right, false),
            Comparison::Equal => (Test::Equal, left, right, false),
            Comparison::NotEqual => (Test::Equal, left, right, true),
        };
        let holds = self.step(Op::Test(test), left, right);
        if negated {
            self.step(Op::AndNot, TRUE, holds)
        } else {
            holds
        }
    }

    fn param(&mut self, key: ParamKey) -> Register {
        let key = self.settings.resolve(key);
        self.axes
            .iter()
            .position(|&axis| axis == key)
            .unwrap_or_else(|| self.constant(self.settings.get(key)))
    }

    fn constant(&mut self, number: f64) -> Register {
        *self.constants.entry(number.to_bits()).or_insert_with(|| {
            let register = allocate(&mut self.program.numbers);
            self.program.constants.push((register, number));
            register
        })
    }

    fn input(&mut self, column: usize) -> Register {
        *self.inputs.entry(column).or_insert_with(|| {
            let register = allocate(&mut self.program.numbers);
            self.program.inputs.push((column, register));
            register
        })
    }

    fn step(&mut self, op: Op, left: Register, right: Register) -> Register {
        match (op, left, right) {
            (Op::And | Op::AndNot, FALSE, _) | (Op::And, _, FALSE) | (Op::AndNot, _, TRUE) => {
                return FALSE;
            }
            (Op::And, TRUE, other) | (Op::Or, FALSE, other) => return other,
            (Op::And, other, TRUE) | (Op::Or | Op::AndNot, other, FALSE) => return other,
            _ => {}
        }
        if let Some(&out) = self.steps.get(&(op, left, right)) {
            return out;
        }
        let (numbers, masks) = (&self.varying_numbers, &self.varying_masks);
        let varies = match op {
            Op::Arith(_) | Op::Test(_) => numbers.contains(&left) || numbers.contains(&right),
            Op::When => masks.contains(&left) || numbers.contains(&right),
            Op::And | Op::AndNot | Op::Or => masks.contains(&left) || masks.contains(&right),
        };
        let is_number = matches!(op, Op::Arith(_) | Op::When);
        let out = allocate(if is_number {
            &mut self.program.numbers
        } else {
            &mut self.program.masks
        });
        self.computed.extend(is_number.then_some(out));
        if is_number {
            &mut self.varying_numbers
        } else {
            &mut self.varying_masks
        }
        .extend(varies.then_some(out));
        let step = Step {
            op,
            left,
            right,
            out,
            rule: self.rule,
        };
        if varies {
            &mut self.program.varying
        } else {
            &mut self.program.fixed
        }
        .push(step);
        self.steps.insert((op, left, right), out);
        out
    }
}

fn allocate(count: &mut usize) -> Register {
    *count += 1;
    *count - 1
}
