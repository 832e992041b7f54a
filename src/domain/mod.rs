//! The nouns: calls, labels, questions and decisions. No I/O.

mod call;
mod decision;
pub mod inert;
mod json_text;
mod lossy;
mod python_json;
mod question;
pub mod secrets;
mod strings;

pub use call::{Call, NO_PROJECT, NO_TASK};
pub use decision::{Decision, Label};
pub use json_text::JsonText;
pub use lossy::Lossy;
pub use python_json::{past_limit, print_next_value, write_python_json};
pub use question::{Column, Field, Question, QuestionKind, Questions};
pub use strings::Strings;
