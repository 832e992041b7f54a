//! The expression language: text is parsed to syntax, then checked into a typed tree.

mod builtins;
mod check;
mod compare;
mod mistake;
mod names;
mod parse;
mod scanner;
mod scope;
mod syntax;
mod tree;
mod value;

pub(crate) use check::Checker;
pub(crate) use mistake::Written;
pub(crate) use names::Names;
pub(crate) use tree::{Arith, Comparison, Expr, Kind, ParamKey};
