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
    /// The lanes in which it depends on text that can't be read. A condition's value is false there.
    pub doubt: Register,
}

impl Operand {
    fn infallible(value: Register) -> Self {
        Self {
            value,
            raises: FALSE,
            doubt: FALSE,
        }
    }

    fn truth(holds: bool) -> Self {
        Self::infallible(if holds { TRUE } else { FALSE })
    }
}

pub(crate) struct Compiler<'a> {
    pub code: Builder,
    pub mutation: Option<Mutation>,
    /// The id and the result of each node that has been compiled.
    pub nodes: Vec<(usize, Operand)>,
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
        self.nodes.push((expr.id, compiled));
        compiled
    }

    /// Adds to `so_far` the `lanes` that get as far as a part, such as those in which it raises.
    pub(crate) fn add_reached(
        &mut self,
        so_far: Register,
        reached: Register,
        lanes: Register,
    ) -> Register {
        let newly = self.code.and(reached, lanes);
        self.code.or(so_far, newly)
    }

    /// The lanes in which a condition holds or is in doubt.
    fn may_hold(&mut self, condition: Operand) -> Register {
        self.code.or(condition.value, condition.doubt)
    }

    fn as_written(&mut self, expr: &Expr) -> Operand {
        match expr.kind {
            Kind::Truth(holds) => Operand::truth(holds),
            Kind::Number(number) => Operand::infallible(self.code.constant(number)),
            Kind::Param(key) => Operand::infallible(self.param(key)),
            Kind::Answer(column) => Operand::infallible(self.code.answer(column)),
            Kind::Fact(fact) => Operand::infallible(self.code.fact(fact)),
            Kind::Unread(fact) => Operand {
                doubt: self.code.fact(fact),
                ..Operand::truth(false)
            },
            Kind::Fold(arith) => self.fold(arith, &expr.parts),
            Kind::All | Kind::Chain => self.all(&expr.parts),
            Kind::Any => self.any(&expr.parts),
            Kind::Not | Kind::Unlike => {
                let inner = self.node(&expr.parts[0]);
                let may_hold = self.may_hold(inner);
                Operand {
                    value: self.code.not(may_hold),
                    ..inner
                }
            }
            Kind::When => {
                let condition = self.node(&expr.parts[0]);
                let number = self.node(&expr.parts[1]);
                Operand {
                    value: self.code.step(Op::When, condition.value, number.value),
                    raises: self.add_reached(condition.raises, condition.value, number.raises),
                    doubt: self.add_reached(condition.doubt, condition.value, number.doubt),
                }
            }
            Kind::Compare(comparison) => {
                let left = self.node(&expr.parts[0]);
                let right = self.node(&expr.parts[1]);
                let holds = self.compare(comparison, left.value, right.value);
                let doubt = self.code.or(left.doubt, right.doubt);
                Operand {
                    value: self.code.and_not(holds, doubt),
                    doubt,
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
            result.doubt = self.code.or(result.doubt, operand.doubt);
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

    /// As in Python, a part is reached only while all parts before it may hold.
    fn all(&mut self, parts: &[Expr]) -> Operand {
        let mut result = Operand::truth(true);
        let mut all_may_hold = TRUE;
        for part in parts {
            let part = self.node(part);
            result.raises = self.add_reached(result.raises, all_may_hold, part.raises);
            result.value = self.code.and(result.value, part.value);
            let may_hold = self.may_hold(part);
            all_may_hold = self.code.and(all_may_hold, may_hold);
        }
        result.doubt = self.code.and_not(all_may_hold, result.value);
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
            result.doubt = self.code.or(result.doubt, part.doubt);
        }
        result.doubt = self.code.and_not(result.doubt, result.value);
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
