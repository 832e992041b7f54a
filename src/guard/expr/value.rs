//! What a piece of syntax stands for while it is being checked.

use std::sync::Arc;

use super::mistake::{Mistake, Span};
use super::tree::{Expr, Kind};
use crate::error::{Error, quoted};
use crate::guard::facts::Text;

const A_CONDITION: &str = "a condition";

/// A value, with how and where it was written.
#[derive(Debug, Clone)]
pub(crate) struct Typed {
    pub value: Value,
    pub label: Arc<str>,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub(crate) enum Value {
    /// A number or a condition.
    Expr(Expr),
    Text(Text),
    /// The chosen option of a question.
    Choice(usize),
    /// A choice or score question, before a field is picked.
    Question(usize),
    Probabilities(usize),
    List(Vec<Member>),
}

/// An item of a list, with the `if` of the generator that made it.
#[derive(Debug, Clone)]
pub(crate) struct Member {
    pub item: Typed,
    pub only_if: Option<Expr>,
}

impl Value {
    pub(crate) fn leaf(kind: Kind) -> Self {
        Self::Expr(Expr::leaf(kind))
    }

    pub(crate) fn node(kind: Kind, parts: Vec<Expr>) -> Self {
        Self::Expr(Expr::new(kind, parts))
    }

    fn type_name(&self) -> &'static str {
        match self {
            Self::Expr(expr) if expr.is_condition() => A_CONDITION,
            Self::Expr(_) => "a number",
            Self::Text(_) | Self::Choice(_) => "text",
            Self::Question(_) => "a whole answer",
            Self::Probabilities(_) => "a table",
            Self::List(_) => "a list",
        }
    }
}

impl Typed {
    /// The mistake that this is not what was `expected`.
    pub(crate) fn mismatch(&self, expected: &str) -> Mistake {
        let label = &self.label;
        let found = self.value.type_name();
        let error = Error::input(format!(
            "expected {expected}, but {} is {found}",
            quoted(label)
        ));
        let error = match &self.value {
            Value::Expr(_) if expected == A_CONDITION => {
                error.help(format!("compare it: `{label} >= 0.5`"))
            }
            Value::Expr(_) => error,
            Value::Text(_) | Value::Choice(_) => {
                error.help("text works with ==, !=, in and matches()")
            }
            Value::Question(_) => {
                error.help("pick .choice, .score, .confidence or .probabilities[\"id\"]")
            }
            Value::Probabilities(_) => error.help(format!("pick one: `{label}[\"id\"]`")),
            Value::List(_) => {
                error.help(format!("go through it: `any(q >= 0.5 for q in {label})`"))
            }
        };
        Mistake::new(&self.span, error)
    }

    pub(crate) fn condition(self) -> Result<Expr, Mistake> {
        match self.value {
            Value::Expr(expr) if expr.is_condition() => Ok(expr.labelled(self.label)),
            _ => Err(self.mismatch(A_CONDITION)),
        }
    }

    /// As in Python, a condition counts as 1 or 0.
    pub(crate) fn number(self) -> Result<Expr, Mistake> {
        let Value::Expr(expr) = self.value else {
            return Err(self.mismatch("a number"));
        };
        let expr = expr.labelled(self.label.clone());
        if !expr.is_condition() {
            return Ok(expr);
        }
        let one = Expr::leaf(Kind::Number(1.0));
        Ok(Expr::new(Kind::When, vec![expr, one]).labelled(self.label))
    }

    pub(crate) fn members(self) -> Result<Vec<Member>, Mistake> {
        match self.value {
            Value::List(members) => Ok(members),
            _ => Err(self.mismatch("a list or a group")),
        }
    }

    /// Points an inlined define, and all in it, at the name that stood for it.
    pub(crate) fn move_to(&mut self, span: &Span) {
        self.span = span.clone();
        if let Value::List(members) = &mut self.value {
            for member in members {
                member.item.move_to(span);
            }
        }
    }

    pub(crate) fn is_text(&self) -> bool {
        matches!(self.value, Value::Text(_) | Value::Choice(_))
    }

    /// How many nodes a copy would make.
    pub(crate) fn size(&self) -> usize {
        match &self.value {
            Value::Expr(expr) => expr.walk().count(),
            Value::List(members) => 1 + members.iter().map(Member::size).sum::<usize>(),
            _ => 1,
        }
    }
}

impl Member {
    pub(crate) fn always(item: Typed) -> Self {
        Self {
            item,
            only_if: None,
        }
    }

    /// The item, where the list must have a fixed length.
    pub(crate) fn certain(self) -> Result<Typed, Mistake> {
        if self.only_if.is_some() {
            let message = "a generator with `if` works only in any, all and sum";
            return Err(Mistake::saying(&self.item.span, message));
        }
        Ok(self.item)
    }

    fn size(&self) -> usize {
        match &self.only_if {
            Some(condition) => self.item.size() + condition.walk().count(),
            None => self.item.size(),
        }
    }
}
