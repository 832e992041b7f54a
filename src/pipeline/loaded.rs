//! The third stage: the files are read and checked, and nothing has been asked or run yet.

use std::path::Path;
use std::sync::Arc;

use super::{DatasetFile, Plan, Scored};
use crate::dataset::{Dataset, Reader};
use crate::error::Result;
use crate::model::AskOptions;
use crate::subject::rules::{self, Answers, Demand, RuleOutcomes};
use crate::subject::{Outcomes, Watcher};

#[derive(Debug)]
pub(crate) struct Loaded {
    plan: Plan,
    pub dataset: Arc<Dataset>,
    /// Only rules have answers, which can be asked for before the calls are scored.
    answers: Option<Answers>,
}

impl Loaded {
    /// It refuses rules whose result rests on a relative path, since no check may rest on that.
    pub(crate) fn new(plan: Plan) -> Result<Self> {
        let loaded = Self::unchecked(plan)?;
        loaded.refuse_relative_paths()?;
        Ok(loaded)
    }

    /// Like [`Self::new`], for a plain measurement, which only warns of such rules.
    pub(super) fn unchecked(plan: Plan) -> Result<Self> {
        if plan.subject.rules().is_none() {
            let dataset = Dataset::load(open_dataset(&plan)?, &plan.inputs.filter)?;
            return Self::sharing(plan, dataset.into());
        }
        let answers = load_answers(&plan)?;
        Ok(Self {
            plan,
            dataset: answers.dataset.clone(),
            answers: Some(answers),
        })
    }

    /// Like [`Self::new`], for a dataset that is loaded already.
    pub(crate) fn sharing(plan: Plan, dataset: Arc<Dataset>) -> Result<Self> {
        let rules = plan.subject.rules();
        let answers = rules.map(|rules| Answers::of(rules.clone(), dataset.clone()));
        let loaded = Self {
            answers: answers.transpose()?,
            plan,
            dataset,
        };
        loaded.refuse_relative_paths()?;
        Ok(loaded)
    }

    /// Asks the model for the labelled calls that have no recorded answer.
    pub(crate) fn ask(&mut self, options: AskOptions, watcher: &dyn Watcher) -> Result<()> {
        match &mut self.answers {
            Some(answers) => rules::ask(answers, options, Demand::FOR_DECISIONS, watcher),
            None => Ok(()),
        }
    }

    /// Leaves each call equally many answers on every side, since the worst of three is worse than one.
    pub(crate) fn equalise(sides: Vec<&mut Self>) {
        let sides = sides.into_iter();
        let mut answers: Vec<_> = sides.filter_map(|side| side.answers.as_mut()).collect();
        Answers::equalise(&mut answers);
    }

    /// Gets the outcome of each call.
    pub(crate) fn score(self, watcher: &dyn Watcher) -> Result<Scored> {
        let outcomes = match self.answers {
            Some(answers) => Outcomes::of_rules(RuleOutcomes::new(answers)?.into()),
            None => self.plan.subject.measure(&self.dataset, watcher)?,
        };
        Ok(Scored::new(self.plan, self.dataset, outcomes))
    }

    /// See [`Answers::refuse_relative_paths`]. Other subjects see absolute paths, as in the agent.
    pub(super) fn refuse_relative_paths(&self) -> Result<()> {
        let answers = self.answers.as_ref();
        answers.map_or(Ok(()), Answers::refuse_relative_paths)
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
        Outcomes::of_rules(rules.clone()),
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
