//! A guard file as a subject. [`Rules`] and a dataset give [`Answers`], and those give [`RuleOutcomes`].

mod account;
mod answers;
mod ask;
mod demand;
mod missing;
mod outcomes;
mod provenance;
mod readings;
mod share;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use account::{MADE_UP, account};
pub(crate) use answers::Answers;
pub(crate) use ask::ask;
pub(crate) use demand::{Demand, Unlabelled};
pub(crate) use missing::{Missing, Why};
pub(crate) use outcomes::RuleOutcomes;
pub(crate) use provenance::{Provenance, Usage};
pub(crate) use share::ModelShare;

use super::{Fact, Kind, Outcomes, Subject, Watcher};
use crate::dataset::Dataset;
use crate::error::Result;
use crate::guard::{Guard, Settings};
use crate::model::Request;

/// A guard with its thresholds, its model and the place of its answers.
#[derive(Debug, Clone)]
pub(crate) struct Rules {
    pub guard: Arc<Guard>,
    pub is_built_in: bool,
    pub settings: Settings,
    pub model: String,
    pub recording: RecordingFile,
    /// No connection may be opened.
    pub offline: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum RecordingFile {
    /// The made-up answers that come with the built-in example.
    Example,
    Path(PathBuf),
}

impl Rules {
    /// A guard without questions decides on the call's text alone, and has no use for a model.
    pub(crate) fn has_questions(&self) -> bool {
        !self.guard.questions.list.is_empty()
    }

    pub(crate) fn request(&self) -> Request<'_> {
        Request::new(&self.guard, &self.model)
    }
}

impl Subject for Rules {
    fn kind(&self) -> Kind {
        if self.is_built_in {
            Kind::BuiltIn
        } else {
            Kind::GuardFile
        }
    }

    fn name(&self) -> &str {
        &self.guard.name
    }

    fn files(&self) -> Vec<&Path> {
        let files = [self.guard.path.as_deref(), self.recording.path()];
        files.into_iter().flatten().collect()
    }

    fn terms(&self) -> Vec<Fact> {
        let mut terms = self.guard.hook_table();
        if self.has_questions() {
            terms.push(("model", self.guard.model.clone()));
        }
        terms
    }

    /// It uses the recorded answers, and asks for none.
    fn measure(&self, dataset: &Arc<Dataset>, _watcher: &dyn Watcher) -> Result<Outcomes> {
        let answers = Answers::of(self.clone(), dataset.clone())?;
        Ok(Outcomes::of_rules(RuleOutcomes::new(answers)?.into()))
    }

    fn rules(&self) -> Option<&Rules> {
        Some(self)
    }
}

impl RecordingFile {
    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::Example => None,
            Self::Path(path) => Some(path),
        }
    }
}
