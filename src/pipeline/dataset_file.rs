//! Which dataset is meant, and where it is.

use std::path::{Path, PathBuf};

use super::{Inputs, discovery, fetch};
use crate::dataset::{self, Format, Reader};
use crate::error::{Error, Result};
use crate::guard::Guard;
use crate::text::{self, Source};

const EXAMPLE: &str = "example";
const COOKBOOK: &str = "cookbook";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum DatasetFile {
    Example,
    /// The cookbook's calls, which are downloaded to this path on first use.
    Cookbook(PathBuf),
    Path(PathBuf),
}

impl DatasetFile {
    /// What `name` stands for, where relative paths start at `folder`.
    pub(super) fn named(name: &Path, folder: &Path) -> Self {
        match name.to_str() {
            Some(EXAMPLE) => Self::Example,
            Some(COOKBOOK) => Self::Cookbook(folder.join(fetch::COOKBOOK_PATH)),
            _ => Self::Path(folder.join(name)),
        }
    }

    /// The dataset on the command line, if there is one.
    pub(super) fn typed(inputs: &Inputs) -> Option<Self> {
        Some(Self::named(inputs.dataset.as_deref()?, Path::new("")))
    }

    /// The dataset that the guard's `[eval]` table names, whose paths start at `folder`.
    pub(super) fn of_guard(guard: &Guard, folder: &Path) -> Option<Self> {
        Some(Self::named(guard.eval.dataset.as_deref()?, folder))
    }

    /// The dataset for a subject that is no guard file. A guard is read only to see which it names.
    pub(super) fn find(inputs: &Inputs) -> Result<Self> {
        if let Some(typed) = Self::typed(inputs) {
            return Ok(typed);
        }
        let path = match &inputs.guard {
            Some(path) => path.clone(),
            None => discovery::find_for(None)?
                .guard
                .ok_or_else(nothing_to_run)?,
        };
        let guard = Guard::open(&path)?;
        Self::of_guard(&guard, &eval_folder(&guard, &path, None)).ok_or_else(nothing_to_run)
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::Example => None,
            Self::Cookbook(path) | Self::Path(path) => Some(path),
        }
    }

    /// What to type on a command line to name it.
    pub(super) fn as_typed(&self) -> PathBuf {
        self.path().unwrap_or(Path::new(EXAMPLE)).into()
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        match (self.path(), other.path()) {
            (Some(own), Some(other)) => text::is_same(own, other),
            (own, other) => own == other,
        }
    }

    pub(super) fn beside(&self, extension: &str) -> Option<PathBuf> {
        Some(self.path()?.with_extension(extension))
    }

    pub(super) fn open(&self, offline: bool) -> Result<Reader> {
        match self {
            Self::Example => {
                Reader::new(Source::from_text(EXAMPLE, dataset::EXAMPLE), Format::Json)
            }
            Self::Cookbook(path) if !path.exists() => {
                if offline {
                    return Err(Error::usage("the cookbook's calls are not here yet")
                        .at(path.display())
                        .help("run `guard-eval fetch`"));
                }
                fetch::fetch(path)?;
                Reader::open(path)
            }
            Self::Cookbook(path) | Self::Path(path) => Reader::open(path),
        }
    }
}

/// Where the paths under `[eval]` start, for a guard at `path`. A link may stand for a project's guard,
/// or lend a shared guard to a project, so the side on which the dataset is found decides.
pub(super) fn eval_folder(guard: &Guard, path: &Path, typed: Option<&DatasetFile>) -> PathBuf {
    let leads_to_dataset = |folder: &Path| match (DatasetFile::of_guard(guard, folder), typed) {
        (Some(own), Some(typed)) => own.is_same(typed),
        (Some(own), None) => own.path().is_some_and(Path::exists),
        (None, _) => false,
    };
    match discovery::folders_of(path) {
        (named, Some(real)) if !leads_to_dataset(&named) && leads_to_dataset(&real) => real,
        (named, _) => named,
    }
}

pub(super) fn nothing_to_run() -> Error {
    Error::usage("nothing to run").help(
        "name a dataset file, `cookbook` or `example`, or set `dataset` under [eval] in guard.toml \
         (`guard-eval init` does)",
    )
}
