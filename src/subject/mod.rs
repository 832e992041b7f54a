//! What is measured: a guard's rules or a hook program. Either turns a dataset into [`Outcomes`].

mod outcomes;
pub(crate) mod program;
pub(crate) mod rules;
mod watcher;

pub(crate) use outcomes::Outcomes;
pub use watcher::{Quiet, Watcher};

use program::{Program, ProgramOptions};
use rules::Rules;

/// A guard that is ready to be measured.
#[derive(Debug, Clone)]
pub(crate) enum Subject {
    Rules(Rules),
    Program(Box<Program>, ProgramOptions),
}

/// The kinds of guard. A snapshot says which made it, so that one can't stand in for another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    BuiltIn,
    GuardFile,
    Program,
}

impl Subject {
    pub(crate) fn kind(&self) -> Kind {
        match self {
            Self::Rules(rules) if rules.is_built_in => Kind::BuiltIn,
            Self::Rules(_) => Kind::GuardFile,
            Self::Program(..) => Kind::Program,
        }
    }

    /// What reports call it.
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Rules(rules) => &rules.guard.name,
            Self::Program(program, _) => &program.name,
        }
    }
}

impl Kind {
    pub(crate) const ALL: [Self; 3] = [Self::BuiltIn, Self::GuardFile, Self::Program];

    /// Snapshots store these words, so they must never change.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::BuiltIn => "the built-in guard",
            Self::GuardFile => "a guard file",
            Self::Program => "a program",
        }
    }
}
