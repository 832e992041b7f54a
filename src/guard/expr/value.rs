//! What a piece of syntax stands for while it is being checked.

use std::ops::Range;
use std::sync::Arc;

use super::parse::Mistake;
use super::tree::{Expr, Kind};
use crate::error::{Error, quoted};
use crate::guard::facts::Text;

#[derive(Debug, Clone)]
pub struct Typed {
    pub value: Value,
    pub label: Arc<str>,
    pub span: Range<usize>,
}

#[derive(Debug, Clone)]
pub enum Value {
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
pub struct Member {
    pub item: Typed,
    pub only_if: Option<Expr>,
}

impl Typed {
    pub fn mismatch(&self, expected: &str) -> Mistake {
        let label = &self.label;
        let (found, help) = match &self.value {
            Value::Expr(expr) if expr.is_condition() => ("a condition", None),
            Value::Expr(_) if expected == "a condition" => {
                ("a number", Some(format!("compare it: `{label} >= 0.5`")))
            }
            Value::Expr(_) => ("a number", None),
            Value::Text(_) | Value::Choice(_) => (
                "text",
                Some("text works with ==, !=, in and matches()".into()),
            ),
            Value::Question(_) => (
                "a whole answer",
                Some("pick .choice, .score, .confidence or .probabilities[\"id\"]".into()),
            ),
            Value::Probabilities(_) => ("a table", Some(format!("pick one: `{label}[\"id\"]`"))),
            Value::List(_) => (
                "a list",
                Some(format!("go through it: `any(q >= 0.5 for q in {label})`")),
            ),
        };
        let error = Error::input(format!(
            "expected {expected}, but {} is {found}",
            quoted(label)
        ));
        (self.span.clone(), help.into_iter().fold(error, Error::help))
    }

    pub fn condition(self) -> Result<Expr, Mistake> {
        match self.value {
            Value::Expr(expr) if expr.is_condition() => Ok(Expr {
                label: self.label,
                ..expr
            }),
            _ => Err(self.mismatch("a condition")),
        }
    }

    /// As in Python, a condition counts as 1 or 0.
    pub fn number(self) -> Result<Expr, Mistake> {
        let Value::Expr(expr) = self.value else {
            return Err(self.mismatch("a number"));
        };
        let expr = Expr {
            label: self.label.clone(),
            ..expr
        };
        if !expr.is_condition() {
            return Ok(expr);
        }
        Ok(Expr {
            label: self.label,
            ..Expr::new(Kind::When, vec![expr, Expr::leaf(Kind::Number(1.0))])
        })
    }

    pub fn members(self) -> Result<Vec<Member>, Mistake> {
        match self.value {
            Value::List(members) => Ok(members),
            _ => Err(self.mismatch("a list or a group")),
        }
    }

    /// Points an inlined define, and all in it, at the name that stood for it.
    pub fn move_to(&mut self, span: &Range<usize>) {
        self.span = span.clone();
        if let Value::List(members) = &mut self.value {
            members
                .iter_mut()
                .for_each(|member| member.item.move_to(span));
        }
    }

    pub fn is_text(&self) -> bool {
        matches!(self.value, Value::Text(_) | Value::Choice(_))
    }

    /// How many nodes a copy would make.
    pub fn size(&self) -> usize {
        match &self.value {
            Value::Expr(expr) => expr.walk().count(),
            Value::List(members) => {
                let size = |member: &Member| {
                    member.item.size() + member.only_if.iter().flat_map(Expr::walk).count()
                };
                1 + members.iter().map(size).sum::<usize>()
            }
            _ => 1,
        }
    }
}

impl Member {
    pub fn always(item: Typed) -> Self {
        Self {
            item,
            only_if: None,
        }
    }

    /// The item, where the list must have a fixed length.
    pub fn certain(self) -> Result<Typed, Mistake> {
        match self.only_if {
            None => Ok(self.item),
            Some(_) => Err((
                self.item.span,
                Error::input("a generator with `if` works only in any, all and sum"),
            )),
        }
    }
}
