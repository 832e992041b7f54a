//! From the contenders that the user named to a plan and a name for each.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::stored::Stored;
use crate::dataset::Dataset;
use crate::error::{Error, Result, quoted};
use crate::guard::EvalTable;
use crate::pipeline::{DatasetFile, Inputs, Plan, ProgramInput};

/// A contender as the user named it.
#[derive(Debug, Clone)]
pub(crate) enum Entrant {
    Guard(PathBuf),
    /// The guard that `run` would find.
    FoundGuard,
    Program(ProgramInput),
    Snapshot(PathBuf),
}

/// The contenders, and the dataset that they share.
#[derive(Debug)]
pub(crate) struct Field {
    shared: Inputs,
    dataset: DatasetFile,
    pub(super) plans: Vec<Plan>,
    pub(super) names: Vec<String>,
}

impl Field {
    /// Each guard enters once for each of `models`. `names` replace the contenders' own, from the first on.
    pub(crate) fn new(
        mut shared: Inputs,
        entrants: Vec<Entrant>,
        models: &[String],
        names: Vec<String>,
    ) -> Result<Self> {
        if entrants.is_empty() {
            return Err(Error::usage("nothing to compare").help(
                "add contenders with --guard, --model, --program, --settings or --snapshot",
            ));
        }
        let first_guard = entrants.iter().find_map(|entrant| match entrant {
            Entrant::Guard(path) => Some(path.clone()),
            _ => None,
        });
        let has_guard = first_guard.is_some()
            || entrants
                .iter()
                .any(|entrant| matches!(entrant, Entrant::FoundGuard));
        if !has_guard && (shared.answers.is_some() || !shared.set.is_empty()) {
            return Err(Error::usage(
                "--answers and --set are for guard files, and no contender is one",
            ));
        }
        let dataset = DatasetFile::find(&Inputs {
            guard: first_guard,
            ..shared.clone()
        })?;
        shared.dataset.get_or_insert_with(|| dataset.as_typed());

        let mut field = Self {
            shared,
            dataset,
            plans: Vec::new(),
            names: Vec::new(),
        };
        for entrant in entrants {
            match entrant {
                Entrant::Guard(path) => field.add_guard(Some(&path), models)?,
                Entrant::FoundGuard => field.add_guard(None, models)?,
                Entrant::Program(program) => {
                    let plan = Plan::new(field.shared.with_program(program))?;
                    // A folder's name, such as `.`, doesn't read as a name in a sentence.
                    let name = match plan.subject.name() {
                        folder if Path::new(folder).is_dir() => format!("setup {folder}"),
                        name => name.into(),
                    };
                    field.add(name, plan);
                }
                Entrant::Snapshot(path) => field.add_snapshot(path)?,
            }
        }
        field.rename(names)?;
        Ok(field)
    }

    fn add_guard(&mut self, path: Option<&Path>, models: &[String]) -> Result<()> {
        let inputs = Inputs {
            guard: path.map(Into::into),
            ..self.shared.clone()
        };
        if models.is_empty() {
            let plan = Plan::new(inputs)?;
            self.add(plan.subject.name().into(), plan);
            return Ok(());
        }
        for model in models {
            let plan = Plan::new(Inputs {
                model: Some(model.clone()),
                ..inputs.clone()
            })?;
            self.add(format!("{} ({model})", plan.subject.name()), plan);
        }
        Ok(())
    }

    fn add_snapshot(&mut self, path: PathBuf) -> Result<()> {
        let plan = Plan {
            inputs: self.shared.clone(),
            subject: Arc::new(Stored::open(path)?),
            dataset: self.dataset.clone(),
            snapshot: None,
            eval: EvalTable::default(),
            notes: Vec::new(),
        };
        self.add(plan.subject.name().into(), plan);
        Ok(())
    }

    /// A name that is taken gets the contender's number.
    fn add(&mut self, mut name: String, plan: Plan) {
        if self.names.contains(&name) {
            name = format!("{name} ({})", self.names.len() + 1);
        }
        self.names.push(name);
        self.plans.push(plan);
    }

    fn rename(&mut self, names: Vec<String>) -> Result<()> {
        if names.len() > self.names.len() {
            let message = format!(
                "there are more names ({}) than contenders ({})",
                names.len(),
                self.names.len()
            );
            return Err(Error::usage(message).at("--name"));
        }
        for (own, given) in self.names.iter_mut().zip(names) {
            *own = given;
        }
        for (at, name) in self.names.iter().enumerate() {
            if self.names[..at].contains(name) {
                return Err(
                    Error::usage(format!("two contenders are called {}", quoted(name)))
                        .at("--name"),
                );
            }
        }
        Ok(())
    }

    /// The files that the comparison reads.
    pub(crate) fn files(&self) -> Vec<&Path> {
        let mut files: Vec<&Path> = self.dataset.path().into_iter().collect();
        files.extend(self.plans.iter().flat_map(Plan::files));
        files
    }

    pub(super) fn load_dataset(&self) -> Result<Dataset> {
        Dataset::load(self.dataset.open(self.shared.offline)?, &self.shared.filter)
    }
}
