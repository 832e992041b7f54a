//! The third stage: the files are read and checked, and nothing has been asked or run yet.

use std::sync::Arc;

use super::plan::EXAMPLE;
use super::{DatasetFile, Plan, Scored, fetch};
use crate::dataset::{self, Dataset, Format, Reader};
use crate::error::{Error, Result};
use crate::model::AskOptions;
use crate::subject::rules::{self, Answers, RuleOutcomes, Unlabelled};
use crate::subject::{Outcomes, Subject, Watcher};
use crate::text::Source;

#[derive(Debug)]
pub struct Loaded {
    plan: Plan,
    pub dataset: Arc<Dataset>,
    ready: Ready,
}

#[derive(Debug)]
enum Ready {
    Rules(Box<Answers>),
}

impl Loaded {
    pub fn new(plan: Plan) -> Result<Self> {
        match &plan.subject {
            Subject::Rules(_) => {
                let answers = load_answers(&plan)?;
                Ok(Self {
                    plan,
                    dataset: answers.dataset.clone(),
                    ready: Ready::Rules(answers.into()),
                })
            }
        }
    }

    /// Loads another subject for a dataset that is loaded already.
    pub fn sharing(plan: Plan, dataset: Arc<Dataset>) -> Result<Self> {
        let ready = match &plan.subject {
            Subject::Rules(rules) => {
                Ready::Rules(Answers::of(rules.clone(), dataset.clone())?.into())
            }
        };
        Ok(Self {
            plan,
            dataset,
            ready,
        })
    }

    /// Asks the model for the labelled calls that have no recorded answer.
    pub fn ask(&mut self, options: AskOptions, watcher: &dyn Watcher) -> Result<()> {
        match &mut self.ready {
            Ready::Rules(answers) => rules::ask(answers, options, Unlabelled::Keep, watcher),
        }
    }

    /// Gets the outcome of each call.
    pub fn score(self, _watcher: &dyn Watcher) -> Result<Scored> {
        let outcomes = match self.ready {
            Ready::Rules(answers) => Outcomes::Rules(RuleOutcomes::new(*answers)?.into()),
        };
        Ok(Scored::new(self.plan, self.dataset, outcomes))
    }
}

/// Rules scored on their recorded answers, for a command that works on rules only.
#[derive(Debug)]
pub struct Replayed {
    pub scored: Scored,
    pub rules: Arc<RuleOutcomes>,
}

pub fn replay(plan: Plan) -> Result<Replayed> {
    let rules = Arc::new(RuleOutcomes::new(load_answers(&plan)?)?);
    let scored = Scored::new(
        plan,
        rules.answers.dataset.clone(),
        Outcomes::Rules(rules.clone()),
    );
    Ok(Replayed { scored, rules })
}

/// The plan's dataset, joined to its recording.
pub fn load_answers(plan: &Plan) -> Result<Answers> {
    Answers::load(
        plan.rules()?.clone(),
        open_dataset(plan)?,
        &plan.inputs.filter,
    )
}

pub(super) fn open_dataset(plan: &Plan) -> Result<Reader> {
    match &plan.dataset {
        DatasetFile::Example => {
            Reader::new(Source::from_text(EXAMPLE, dataset::EXAMPLE), Format::Json)
        }
        DatasetFile::Cookbook(path) if !path.exists() => {
            if plan.inputs.offline {
                return Err(Error::usage("the cookbook's calls are not here yet")
                    .at(path.display())
                    .help("run `guard-eval fetch`"));
            }
            fetch::fetch(path)?;
            Reader::open(path)
        }
        DatasetFile::Cookbook(path) | DatasetFile::Path(path) => Reader::open(path),
    }
}
