//! Turns an expression's tree into steps.

use super::code::{Builder, FALSE, Op, Register, TRUE, Test};
use crate::guard::Settings;
use crate::guard::expr::{Arith, Comparison, Expr, Kind, ParamKey};

/// A change to one node of the rules, by [`Expr::id`](crate::guard::expr::Expr::id).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mutation {
    /// A condition is always true or always false.
    Force(usize, bool),
    /// A member of a `max`, `min` or `sum` is left out.
    Omit(usize),
}

/// Where a node's result is.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Operand {
    /// A mask register for a condition, and a number register for a number.
    pub value: Register,
    /// The lanes in which Python would raise on the way, because of a division by zero.
    pub raises: Register,
}

impl Operand {
    fn infallible(value: Register) -> Self {
        Self {
            value,
            raises: FALSE,
        }
    }

    fn truth(holds: bool) -> Self {
        Self::infallible(if holds { TRUE } else { FALSE })
    }
}

pub(crate) struct Compiler<'a> {
    pub code: Builder,
    pub mutation: Option<Mutation>,
    /// The id and the register of each node that has been compiled.
    pub nodes: Vec<(usize, Register)>,
    settings: Settings,
    axes: &'a [ParamKey],
}

impl<'a> Compiler<'a> {
    pub(crate) fn new(
        settings: &Settings,
        axes: &'a [ParamKey],
        mutation: Option<Mutation>,
    ) -> Self {
        Self {
            code: Builder::new(axes.len()),
            mutation,
            nodes: Vec::new(),
            // An axis replaces the same per-question values that setting it would. Its value is unused.
            settings: settings.with(axes.iter().map(|&key| (key, 0.0))),
            axes,
        }
    }

    pub(crate) fn node(&mut self, expr: &Expr) -> Operand {
        let compiled = match self.mutation {
            Some(Mutation::Force(id, holds)) if id == expr.id => Operand::truth(holds),
            _ => self.as_written(expr),
        };
        self.nodes.push((expr.id, compiled.value));
        compiled
    }

    /// Adds to `so_far` the lanes that raise in a part, of those that get as far as that part.
    pub(crate) fn add_raises(
        &mut self,
        so_far: Register,
        reached: Register,
        raises: Register,
    ) -> Register {
        let newly = self.code.and(reached, raises);
        self.code.or(so_far, newly)
    }

    fn as_written(&mut self, expr: &Expr) -> Operand {
        match expr.kind {
            Kind::Truth(holds) => Operand::truth(holds),
            Kind::Number(number) => Operand::infallible(self.code.constant(number)),
            Kind::Param(key) => Operand::infallible(self.param(key)),
            Kind::Answer(column) => Operand::infallible(self.code.answer(column)),
            Kind::Fact(fact) => Operand::infallible(self.code.fact(fact)),
            Kind::Fold(arith) => self.fold(arith, &expr.parts),
            Kind::All | Kind::Chain => self.all(&expr.parts),
            Kind::Any => self.any(&expr.parts),
            Kind::Not | Kind::Unlike => {
                let inner = self.node(&expr.parts[0]);
                Operand {
                    value: self.code.not(inner.value),
                    raises: inner.raises,
                }
            }
            Kind::When => {
                let condition = self.node(&expr.parts[0]);
                let number = self.node(&expr.parts[1]);
                Operand {
                    value: self.code.step(Op::When, condition.value, number.value),
                    raises: self.add_raises(condition.raises, condition.value, number.raises),
                }
            }
            Kind::Compare(comparison) => {
                let left = self.node(&expr.parts[0]);
                let right = self.node(&expr.parts[1]);
                Operand {
                    value: self.compare(comparison, left.value, right.value),
                    raises: self.code.or(left.raises, right.raises),
                }
            }
        }
    }

    fn fold(&mut self, arith: Arith, parts: &[Expr]) -> Operand {
        let mutation = self.mutation;
        let mut kept = parts
            .iter()
            .filter(|part| mutation != Some(Mutation::Omit(part.id)));
        let mut result = self.node(kept.next().unwrap_or(&parts[0]));
        for part in kept {
            let operand = self.node(part);
            result.raises = self.code.or(result.raises, operand.raises);
            if arith == Arith::Divide {
                let zero = self.code.constant(0.0);
                let is_zero = self.compare(Comparison::Equal, operand.value, zero);
                result.raises = self.code.or(result.raises, is_zero);
            }
            result.value = self
                .code
                .step(Op::Arith(arith), result.value, operand.value);
        }
        result
    }

    /// As in Python, a part is reached only while all parts before it hold.
    fn all(&mut self, parts: &[Expr]) -> Operand {
        let mut result = Operand::truth(true);
        for part in parts {
            let part = self.node(part);
            result.raises = self.add_raises(result.raises, result.value, part.raises);
            result.value = self.code.and(result.value, part.value);
        }
        result
    }

    /// As in Python, a part is reached only while no part before it holds.
    fn any(&mut self, parts: &[Expr]) -> Operand {
        let mut result = Operand::truth(false);
        for part in parts {
            let part = self.node(part);
            let newly_raises = self.code.and_not(part.raises, result.value);
            result.raises = self.code.or(result.raises, newly_raises);
            result.value = self.code.or(result.value, part.value);
        }
        result
    }

    fn compare(&mut self, comparison: Comparison, left: Register, right: Register) -> Register {
        let may_be_nan = self.code.may_be_nan(left) || self.code.may_be_nan(right);
        match comparison {
            Comparison::Greater => self.compare(Comparison::Less, right, left),
            Comparison::GreaterOrEqual => self.compare(Comparison::LessOrEqual, right, left),
            Comparison::Less if may_be_nan => self.code.step(Op::Test(Test::Less), left, right),
            Comparison::Less => {
                // Written as a negation, `q < SURE` shares its step with `q >= SURE`.
                let opposite = self.compare(Comparison::LessOrEqual, right, left);
                self.code.not(opposite)
            }
            Comparison::LessOrEqual => self.code.step(Op::Test(Test::LessOrEqual), left, right),
            Comparison::Equal => self.code.step(Op::Test(Test::Equal), left, right),
            Comparison::NotEqual => {
                let equal = self.compare(Comparison::Equal, left, right);
                self.code.not(equal)
            }
        }
    }

    fn param(&mut self, key: ParamKey) -> Register {
        let key = self.settings.resolve(key);
        match self.axes.iter().position(|&axis| axis == key) {
            Some(axis) => axis,
            None => self.code.constant(self.settings.get(key)),
        }
    }
}
