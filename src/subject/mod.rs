//! What is measured: a guard's rules, a hook program or a whole setup. Each turns a dataset into
//! [`Outcomes`].

mod account;
mod outcomes;
pub(crate) mod program;
pub(crate) mod rules;
pub(crate) mod setup;
mod watcher;

use std::path::Path;
use std::sync::Arc;

pub(crate) use account::{Account, Fact, Listing, Remark};
pub(crate) use outcomes::{Judged, Outcomes};
pub use watcher::{Quiet, Watcher};

use crate::dataset::Dataset;
use crate::error::Result;
use rules::Rules;

/// A guard that is ready to be measured.
pub(crate) trait Subject: std::fmt::Debug + Send + Sync {
    fn kind(&self) -> Kind;

    /// What reports call it.
    fn name(&self) -> &str;

    /// The files that it reads, which no report may replace.
    fn files(&self) -> Vec<&Path>;

    /// Its settings that decide in ways that no call shows. A snapshot holds them.
    fn terms(&self) -> Vec<Fact> {
        Vec::new()
    }

    /// The name under which stops with this cause are counted together.
    fn kind_of_cause(&self, cause: &str) -> String {
        cause.into()
    }

    /// Gets an outcome for each call.
    fn measure(&self, dataset: &Arc<Dataset>, watcher: &dyn Watcher) -> Result<Outcomes>;

    /// The rules behind it, for work that needs thresholds or a model's answers.
    fn rules(&self) -> Option<&Rules> {
        None
    }
}

/// The kinds of guard. A snapshot says which made it, so that one can't stand in for another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    BuiltIn,
    GuardFile,
    Program,
    Setup,
}

impl Kind {
    pub(crate) const ALL: [Self; 4] = [Self::BuiltIn, Self::GuardFile, Self::Program, Self::Setup];

    /// Snapshots store these words, so they must never change.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::BuiltIn => "the built-in guard",
            Self::GuardFile => "a guard file",
            Self::Program => "a program",
            Self::Setup => "a setup",
        }
    }

    /// What follows the dataset's name in that of its default snapshot.
    pub(crate) fn snapshot_extension(self) -> &'static str {
        match self {
            Self::BuiltIn | Self::GuardFile => "golden.tsv",
            Self::Program => "program.golden.tsv",
            Self::Setup => "setup.golden.tsv",
        }
    }
}
