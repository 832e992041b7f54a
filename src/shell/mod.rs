//! A Bash command line, read as the commands that it runs. Nothing is ever run here.
//!
//! `syntax` gets a tree from the parser's crate, `walk` collects the commands in it, `word` removes
//! quotes and finds substitutions, and `wrappers` knows the programs that run other programs.

mod script;
mod syntax;
#[cfg(test)]
mod tests;
mod walk;
mod word;
mod wrappers;

pub(crate) use script::{Command, Script, Unreadable, Word};
pub(crate) use walk::read;

/// The text as one word of a command line.
pub(crate) fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
