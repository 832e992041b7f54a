//! Checks types, inlines defines and unrolls generators.
//!
//! The [`Checker`]'s work on comparisons and functions is in `compare` and `builtins`.

use indexmap::IndexSet;

use super::mistake::{MAX_DEPTH, Mistake, Span, Written};
use super::names::Names;
use super::parse::parse;
use super::scope::Scope;
use super::syntax::{Form, Generator, Syntax};
use super::tree::{Arith, Expr, Kind};
use super::value::{Member, Typed, Value};
use crate::error::{Error, Result};
use crate::guard::facts::{Fact, Text};

/// The limit on all rules together, with defines inlined and generators unrolled.
const MAX_TERMS: usize = 100_000;
/// Defines nest inside each other, so a checked tree may be deeper than any one text.
const MAX_INLINED_DEPTH: usize = 2 * MAX_DEPTH;

#[derive(Debug)]
pub(crate) struct Checker<'a> {
    pub(super) names: Names<'a>,
    pub facts: IndexSet<Fact>,
    /// The number of ids given out.
    pub nodes: usize,
    terms_spent: usize,
    depth: usize,
    /// The defines being inlined, outermost first.
    inlining: Vec<&'a str>,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(names: Names<'a>) -> Self {
        Self {
            names,
            facts: IndexSet::new(),
            nodes: 0,
            terms_spent: 0,
            depth: 0,
            inlining: Vec::new(),
        }
    }

    /// Checks a rule's `when`.
    pub(crate) fn rule(&mut self, written: &Written) -> Result<Expr> {
        let locate = |mistake| written.locate(mistake);
        let mut expr = self.whole(written)?.condition().map_err(locate)?;
        self.give_ids(&mut expr, 0).map_err(locate)?;
        Ok(expr)
    }

    /// Checks a define on its own, so that an unused one can't hide a mistake.
    pub(crate) fn define(&mut self, name: &'a str, written: &Written) -> Result<()> {
        let facts_before = self.facts.len();
        self.inline(name, written)?;
        // Only the facts of rules are worked out for each call.
        self.facts.truncate(facts_before);
        Ok(())
    }

    fn inline(&mut self, name: &'a str, written: &Written) -> Result<Typed> {
        if let Some(first) = self.inlining.iter().position(|&outer| outer == name) {
            let cycle = self.inlining[first..].join(" -> ");
            let error = Error::input(format!("these defines form a cycle: {cycle} -> {name}"));
            return Err(error.help("write one of them without the others"));
        }
        self.inlining.push(name);
        let checked = self.whole(written);
        self.inlining.pop();
        checked
    }

    fn whole(&mut self, written: &Written) -> Result<Typed> {
        let locate = |mistake| written.locate(mistake);
        let syntax = parse(&written.text).map_err(locate)?;
        self.check(&syntax, &mut Scope::new(&written.text))
            .map_err(locate)
    }

    fn give_ids(&mut self, expr: &mut Expr, depth: usize) -> Result<(), Mistake> {
        self.check_depth(depth, &(0..0))?;
        expr.id = self.nodes;
        self.nodes += 1;
        for part in &mut expr.parts {
            self.give_ids(part, depth + 1)?;
        }
        Ok(())
    }

    /// Counts `terms` toward the limit.
    pub(super) fn spend(&mut self, terms: usize, span: &Span) -> Result<(), Mistake> {
        self.terms_spent += terms;
        if self.terms_spent > MAX_TERMS {
            let message = format!("the rules expand past the limit of {MAX_TERMS} terms");
            return Err(Mistake::saying(span, message));
        }
        Ok(())
    }

    fn check_depth(&self, more_levels: usize, span: &Span) -> Result<(), Mistake> {
        if self.depth + more_levels > MAX_INLINED_DEPTH {
            return Err(Mistake::too_deep(span));
        }
        Ok(())
    }

    pub(super) fn check(
        &mut self,
        syntax: &Syntax,
        scope: &mut Scope<'_>,
    ) -> Result<Typed, Mistake> {
        self.check_depth(1, &syntax.span)?;
        self.spend(1, &syntax.span)?;
        self.depth += 1;
        let value = self.value(syntax, scope);
        self.depth -= 1;
        Ok(Typed {
            value: value?,
            label: scope.label(&syntax.span),
            span: syntax.span.clone(),
        })
    }

    fn value(&mut self, syntax: &Syntax, scope: &mut Scope<'_>) -> Result<Value, Mistake> {
        let span = &syntax.span;
        let value = match &syntax.form {
            Form::Number(number) if number.is_finite() => Value::leaf(Kind::Number(*number)),
            Form::Number(_) => return Err(Mistake::saying(span, "this number is too large")),
            Form::Text(text) => Value::Text(Text::Literal(text.clone())),
            Form::Name(name) => self.name(name, span, scope)?,
            Form::List(items) => Value::List(self.list(items, scope)?),
            Form::Attribute(owner, field) => {
                let owner = self.check(owner, scope)?;
                let value = self.names.field(owner, field);
                value.map_err(|error| Mistake::new(span, error))?
            }
            Form::Index(owner, key) => self.index(owner, key, scope)?,
            Form::Call(function, arguments) => {
                Value::Expr(self.call(function, arguments, span, scope)?)
            }
            Form::Generator(generator) => Value::List(self.generate(generator, scope)?),
            Form::Negative(inner) => {
                let minus_one = Expr::leaf(Kind::Number(-1.0));
                let inner = self.check(inner, scope)?.number()?;
                Value::node(Kind::Fold(Arith::Multiply), vec![minus_one, inner])
            }
            Form::Arithmetic(first, rest) => Value::Expr(self.arithmetic(first, rest, scope)?),
            Form::Compare(first, rest) => Value::Expr(self.chain(first, rest, scope)?),
            Form::Not(inner) => {
                Value::node(Kind::Not, vec![self.check(inner, scope)?.condition()?])
            }
            Form::And(parts) => Value::node(Kind::All, self.conditions(parts, scope)?),
            Form::Or(parts) => Value::node(Kind::Any, self.conditions(parts, scope)?),
        };
        Ok(value)
    }

    fn name(&mut self, name: &str, span: &Span, scope: &Scope<'_>) -> Result<Value, Mistake> {
        let names = self.names;
        if let Some(variable) = scope.variable(name) {
            self.spend(variable.size(), span)?;
            return Ok(variable.value.clone());
        }
        if let Some((name, written)) = names.defines.get_key_value(name) {
            let inlined = self.inline(name, written);
            let mut inlined = inlined.map_err(|error| Mistake::new(span, error))?;
            inlined.move_to(span);
            return Ok(inlined.value);
        }
        if let Some(members) = names.groups.get(name) {
            self.spend(members.len(), span)?;
            return Ok(names.group(members, span));
        }
        names
            .simple(name)
            .map_err(|error| Mistake::new(span, error))
    }

    fn conditions(
        &mut self,
        parts: &[Syntax],
        scope: &mut Scope<'_>,
    ) -> Result<Vec<Expr>, Mistake> {
        parts
            .iter()
            .map(|part| self.check(part, scope)?.condition())
            .collect()
    }

    pub(super) fn list(
        &mut self,
        items: &[Syntax],
        scope: &mut Scope<'_>,
    ) -> Result<Vec<Member>, Mistake> {
        items
            .iter()
            .map(|item| self.check(item, scope).map(Member::always))
            .collect()
    }

    fn index(
        &mut self,
        owner: &Syntax,
        key: &Syntax,
        scope: &mut Scope<'_>,
    ) -> Result<Value, Mistake> {
        let owner = self.check(owner, scope)?;
        let key = self.check(key, scope)?;
        let Value::Text(Text::Literal(field)) = &key.value else {
            return Err(key.mismatch("an id in quotes"));
        };
        let value = self.names.field(owner, field);
        value.map_err(|error| Mistake::new(&key.span, error))
    }

    /// Each run of one operator becomes one node, so `a + b + c - d` is `(a + b + c) - d`.
    fn arithmetic(
        &mut self,
        first: &Syntax,
        rest: &[(Arith, Syntax)],
        scope: &mut Scope<'_>,
    ) -> Result<Expr, Mistake> {
        let mut result = self.check(first, scope)?.number()?;
        let mut span = first.span.clone();
        for (level, run) in rest.chunk_by(|a, b| a.0 == b.0).enumerate() {
            self.check_depth(level, &first.span)?;
            let (arith, _) = run[0];
            let mut parts = vec![result];
            for (_, operand) in run {
                parts.push(self.check(operand, scope)?.number()?);
                span.end = operand.span.end;
            }
            result = Expr::new(Kind::Fold(arith), parts).labelled(scope.label(&span));
        }
        Ok(result)
    }

    fn generate(
        &mut self,
        generator: &Generator,
        scope: &mut Scope<'_>,
    ) -> Result<Vec<Member>, Mistake> {
        let mut generated = Vec::new();
        for member in self.check(&generator.over, scope)?.members()? {
            let variable = (generator.variable.clone(), member.certain()?);
            scope.variables.push(variable);
            let only_if = match &generator.only_if {
                Some(condition) => Some(self.check(condition, scope)?.condition()?),
                None => None,
            };
            let item = self.check(&generator.item, scope)?;
            scope.variables.pop();
            generated.push(Member { item, only_if });
        }
        Ok(generated)
    }
}
