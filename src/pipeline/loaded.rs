//! The third stage: the files are read and checked, and nothing has been asked or run yet.

use std::path::Path;
use std::sync::Arc;

use super::{DatasetFile, Plan, Scored};
use crate::dataset::{Dataset, Reader};
use crate::error::Result;
use crate::model::AskOptions;
use crate::subject::program::{self, Program, ProgramOptions};
use crate::subject::rules::{self, Answers, Demand, RuleOutcomes};
use crate::subject::{Outcomes, Subject, Watcher};

#[derive(Debug)]
pub(crate) struct Loaded {
    plan: Plan,
    pub dataset: Arc<Dataset>,
    ready: Ready,
}

#[derive(Debug)]
enum Ready {
    Rules(Box<Answers>),
    Program(Box<Program>, ProgramOptions),
}

impl Loaded {
    pub(crate) fn new(plan: Plan) -> Result<Self> {
        match &plan.subject {
            Subject::Program(..) => {
                let dataset = Dataset::load(open_dataset(&plan)?, &plan.inputs.filter)?;
                Self::sharing(plan, dataset.into())
            }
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
    pub(crate) fn sharing(plan: Plan, dataset: Arc<Dataset>) -> Result<Self> {
        let ready = match &plan.subject {
            Subject::Program(program, options) => Ready::Program(program.clone(), *options),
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
    pub(crate) fn ask(&mut self, options: AskOptions, watcher: &dyn Watcher) -> Result<()> {
        match &mut self.ready {
            Ready::Rules(answers) => rules::ask(answers, options, Demand::FOR_DECISIONS, watcher),
            Ready::Program(..) => Ok(()),
        }
    }

    /// Leaves each call equally many answers on every side, since the worst of three is worse than one.
    pub(crate) fn equalise(sides: Vec<&mut Self>) {
        let mut with_answers: Vec<&mut Answers> = Vec::new();
        for side in sides {
            if let Ready::Rules(answers) = &mut side.ready {
                with_answers.push(answers);
            }
        }
        Answers::equalise(&mut with_answers);
    }

    /// Gets the outcome of each call.
    pub(crate) fn score(self, watcher: &dyn Watcher) -> Result<Scored> {
        let outcomes = match self.ready {
            Ready::Rules(answers) => Outcomes::Rules(RuleOutcomes::new(*answers)?.into()),
            Ready::Program(program, options) => {
                Outcomes::Program(program::run(&program, &self.dataset, &options, watcher)?.into())
            }
        };
        Ok(Scored::new(self.plan, self.dataset, outcomes))
    }

    /// See [`Answers::refuse_relative_paths`]. A program is shown absolute paths, as in the agent.
    pub(super) fn refuse_relative_paths(&self) -> Result<()> {
        match &self.ready {
            Ready::Rules(answers) => answers.refuse_relative_paths(),
            Ready::Program(..) => Ok(()),
        }
    }
}

/// Rules scored on their recorded answers, for a command that works on rules only.
#[derive(Debug)]
pub(crate) struct Replayed {
    pub scored: Scored,
    pub rules: Arc<RuleOutcomes>,
}

pub(crate) fn replay(plan: Plan) -> Result<Replayed> {
    let rules = Arc::new(RuleOutcomes::new(load_answers(&plan)?)?);
    let scored = Scored::new(
        plan,
        rules.answers.dataset.clone(),
        Outcomes::Rules(rules.clone()),
    );
    Ok(Replayed { scored, rules })
}

/// The plan's dataset, joined to its recording.
pub(crate) fn load_answers(plan: &Plan) -> Result<Answers> {
    Answers::load(
        plan.rules()?.clone(),
        open_dataset(plan)?,
        &plan.inputs.filter,
    )
}

pub(super) fn open_dataset(plan: &Plan) -> Result<Reader> {
    plan.dataset.open(plan.inputs.offline)
}

/// Opens a path, `cookbook` or `example`, for a command that takes no guard.
pub(super) fn open_named(name: &Path) -> Result<Reader> {
    DatasetFile::named(name, Path::new("")).open(false)
}
