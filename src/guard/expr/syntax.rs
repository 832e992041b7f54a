//! An expression as it was written, before its names are resolved.

use super::mistake::Span;
use super::tree::{Arith, Comparison};

#[derive(Debug)]
pub(crate) struct Syntax {
    pub span: Span,
    pub form: Form,
}

#[derive(Debug)]
pub(crate) enum Form {
    Number(f64),
    Text(String),
    Name(String),
    List(Vec<Syntax>),
    /// `owner.name`
    Attribute(Box<Syntax>, String),
    /// `owner[key]`
    Index(Box<Syntax>, Box<Syntax>),
    Call(String, Vec<Syntax>),
    Generator(Box<Generator>),
    Negative(Box<Syntax>),
    /// The first operand, then each operator with the operand after it.
    Arithmetic(Box<Syntax>, Vec<(Arith, Syntax)>),
    Compare(Box<Syntax>, Vec<(Relation, Syntax)>),
    Not(Box<Syntax>),
    And(Vec<Syntax>),
    Or(Vec<Syntax>),
}

/// `item for variable in over if only_if`
#[derive(Debug)]
pub(crate) struct Generator {
    pub item: Syntax,
    pub variable: String,
    pub over: Syntax,
    pub only_if: Option<Syntax>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relation {
    Is(Comparison),
    In,
    NotIn,
}
