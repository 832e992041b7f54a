//! What the rules can decide from a call's text alone, before any answer or parameter is known.
//!
//! Each condition is bounded from both sides: where it surely holds, and where it may hold. A
//! comparison that reads an answer or a parameter holds surely nowhere, and maybe everywhere.

use super::cause::Cause;
use super::code::{Code, FALSE, Register, TRUE};
use super::compile::{Compiler, Mutation};
use super::effect::{Effect, Holding};
use super::lanes::has_lane;
use super::machine::Machine;
use crate::domain::Decision;
use crate::guard::expr::{Arith, Expr, Kind};
use crate::guard::{Guard, Rule, Settings};

/// The masks that bound a condition.
#[derive(Debug, Clone, Copy)]
struct Bounds {
    surely: Register,
    maybe: Register,
    may_raise: Register,
}

impl Bounds {
    fn exactly(holds: Register, raises: Register) -> Self {
        Self {
            surely: holds,
            maybe: holds,
            may_raise: raises,
        }
    }

    fn holding(self, machine: &Machine<'_>) -> Holding {
        Holding {
            surely: machine.mask(self.surely),
            maybe: machine.mask(self.maybe),
        }
    }
}

/// A condition's bounds where its doubts count against it, and where they count for it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RuleBounds {
    least: Bounds,
    most: Bounds,
}

impl RuleBounds {
    /// Everything that a rule with these bounds might do.
    pub(crate) fn effect(self, machine: &Machine<'_>, then: Decision) -> Effect {
        // A division by zero must be seen when it happens, so it never counts as settled.
        let may_raise = machine.mask(self.least.may_raise) | machine.mask(self.most.may_raise);
        Effect::of_rule(
            then,
            self.least.holding(machine),
            self.most.holding(machine),
        )
        .or_anything(may_raise)
    }
}

impl Compiler<'_> {
    pub(crate) fn rule_bounds(&mut self, condition: &Expr) -> RuleBounds {
        let least = self.bounds(condition, false);
        let mut most = least;
        if let Some(fact) = condition.unread_fact() {
            most = self.bounds(condition, true);
            if condition.walk().any(may_divide_by_zero) {
                // A doubt leaves open which parts are reached.
                most.may_raise = self.code.fact(fact);
            }
        }
        RuleBounds { least, most }
    }

    /// A part that is in doubt counts as making the condition hold if `doubt_holds`.
    fn bounds(&mut self, condition: &Expr, doubt_holds: bool) -> Bounds {
        let is_forced = matches!(self.mutation, Some(Mutation::Force(id, _)) if id == condition.id);
        if is_forced {
            return self.known(condition, doubt_holds);
        }
        match condition.kind {
            Kind::All | Kind::Chain => self.bounds_of_all(&condition.parts, doubt_holds),
            Kind::Any => self.bounds_of_any(&condition.parts, doubt_holds),
            Kind::Not | Kind::Unlike => {
                let inner = self.bounds(&condition.parts[0], !doubt_holds);
                Bounds {
                    surely: self.code.not(inner.maybe),
                    maybe: self.code.not(inner.surely),
                    may_raise: inner.may_raise,
                }
            }
            _ if condition.walk().any(Expr::is_unknown_from_text) => {
                let may_raise = condition.walk().any(may_divide_by_zero);
                Bounds {
                    surely: FALSE,
                    maybe: TRUE,
                    may_raise: if may_raise { TRUE } else { FALSE },
                }
            }
            _ => self.known(condition, doubt_holds),
        }
    }

    fn known(&mut self, condition: &Expr, doubt_holds: bool) -> Bounds {
        let compiled = self.node(condition);
        let doubt = if doubt_holds { compiled.doubt } else { FALSE };
        Bounds::exactly(self.code.or(compiled.value, doubt), compiled.raises)
    }

    fn bounds_of_all(&mut self, parts: &[Expr], doubt_holds: bool) -> Bounds {
        let mut all = Bounds::exactly(TRUE, FALSE);
        for part in parts {
            let part = self.bounds(part, doubt_holds);
            all.may_raise = self.add_reached(all.may_raise, all.maybe, part.may_raise);
            all.surely = self.code.and(all.surely, part.surely);
            all.maybe = self.code.and(all.maybe, part.maybe);
        }
        all
    }

    fn bounds_of_any(&mut self, parts: &[Expr], doubt_holds: bool) -> Bounds {
        let mut any = Bounds::exactly(FALSE, FALSE);
        for part in parts {
            let part = self.bounds(part, doubt_holds);
            let newly_raises = self.code.and_not(part.may_raise, any.surely);
            any.may_raise = self.code.or(any.may_raise, newly_raises);
            any.surely = self.code.or(any.surely, part.surely);
            any.maybe = self.code.or(any.maybe, part.maybe);
        }
        any
    }
}

fn may_divide_by_zero(node: &Expr) -> bool {
    let is_safe = |divisor: &Expr| matches!(divisor.kind, Kind::Number(number) if number != 0.0);
    node.kind == Kind::Fold(Arith::Divide) && !node.parts[1..].iter().all(is_safe)
}

/// What a call's facts tell of its decision.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Outlook {
    /// If every answer would lead to one decision, the first rule that holds whatever the answers.
    pub settled_by: Option<Cause>,
    pub may_allow: bool,
}

/// A guard's rules, compiled to read only facts.
#[derive(Debug)]
pub(crate) struct TextRules {
    code: Code,
    rules: Vec<(RuleBounds, Decision)>,
    otherwise: Decision,
}

impl TextRules {
    pub(crate) fn new(rules: &[Rule], otherwise: Decision) -> Self {
        let mut compiler = Compiler::new(&Settings::default(), &[], None);
        let rules = rules
            .iter()
            .map(|rule| (compiler.rule_bounds(&rule.when), rule.then))
            .collect();
        Self {
            code: compiler.code.finish(),
            rules,
            otherwise,
        }
    }

    pub(crate) fn outlook(&self, facts: &[bool]) -> Outlook {
        let mut machine = Machine::new(&self.code);
        machine.load_one(&[], facts);
        let mut so_far = Effect::nothing();
        let mut cause = Cause::Otherwise;
        for (index, &(bounds, then)) in self.rules.iter().enumerate() {
            so_far = so_far.then(bounds.effect(&machine, then));
            if !has_lane(so_far.passes_on, 0) {
                cause = Cause::Rule(index as u32);
                break;
            }
        }
        let whole = so_far.then(Effect::always(self.otherwise));
        if has_lane(whole.decides.ambiguous(), 0) {
            // If it is settled all the same, every answer leaves it hanging on a doubt.
            cause = Cause::Unreadable;
        }
        let possible = whole.decisions();
        let is_open = has_lane(possible.ambiguous(), 0);
        Outlook {
            settled_by: if is_open { None } else { Some(cause) },
            may_allow: has_lane(possible.allow, 0),
        }
    }
}

impl Guard {
    /// For each condition, by its id, whether it holds for a call with these facts, if no answer,
    /// parameter or unreadable text bears on that.
    pub(crate) fn known_from_text(&self, facts: &[bool]) -> Vec<Option<bool>> {
        let mut compiler = Compiler::new(&Settings::default(), &[], None);
        let mut conditions = Vec::new();
        for node in self.rules.iter().flat_map(|rule| rule.when.walk()) {
            if node.is_condition() {
                conditions.push((node.id, compiler.rule_bounds(node)));
            }
        }
        let code = compiler.code.finish();
        let mut machine = Machine::new(&code);
        machine.load_one(&[], facts);
        let mut known = vec![None; self.nodes];
        for (id, bounds) in conditions {
            let surely = has_lane(machine.mask(bounds.least.surely), 0);
            let maybe = has_lane(machine.mask(bounds.most.maybe), 0);
            known[id] = (surely == maybe).then_some(surely);
        }
        known
    }
}
