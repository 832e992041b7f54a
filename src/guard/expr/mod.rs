//! The expression language: text is parsed to syntax, then checked into a typed tree.

mod builtins;
mod check;
mod compare;
mod parse;
mod tree;
mod value;

pub use check::{Checker, Names, Written};
pub use tree::{Arith, Comparison, Expr, Kind, ParamKey};
