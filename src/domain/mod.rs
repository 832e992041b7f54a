//! The nouns: calls, labels, questions, decisions and their counts. No I/O.

mod call;
mod decision;
mod gate;
mod matrix;
mod outcome;
mod percentiles;
mod question;
pub(crate) mod tool;

pub(crate) use call::{Call, NO_PROJECT};
pub use decision::{Decision, Label};
pub use gate::{GateKind, Gates};
pub use matrix::{Counts, Matrix};
pub use outcome::Outcome;
pub(crate) use percentiles::Percentiles;
pub(crate) use question::{Column, Field, Question, QuestionKind, Questions};
