//! The nouns: calls, labels, questions, decisions and their counts. No I/O.

mod call;
mod decision;
mod matrix;
mod outcome;
mod question;
pub mod tool;

pub use call::{Call, NO_PROJECT, NO_TASK};
pub use decision::{Decision, Label};
pub use matrix::{Counts, Matrix};
pub use outcome::Outcome;
pub use question::{Column, Field, Question, QuestionKind, Questions};
