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

pub use check::Checker;
pub use mistake::Written;
pub use names::Names;
pub use tree::{Arith, Comparison, Expr, Kind, ParamKey};
