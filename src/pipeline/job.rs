//! From what the user named, and the guard's `[eval]` table, to the files and values to use.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::fetch;
use crate::dataset::{self, Filter, Format, Reader};
use crate::error::{Error, Result, quoted};
use crate::guard::{Axis, EvalTable, Guard, Settings, Sweep};
use crate::model::{EXAMPLE_MODEL, Request};
use crate::text::Source;

const EXAMPLE: &str = "example";
const COOKBOOK: &str = "cookbook";

/// What the user named. Each field is the flag of the same name.
#[derive(Debug, Clone, Default)]
pub struct Choices {
    /// A path, `cookbook` or `example`.
    pub dataset: Option<PathBuf>,
    pub guard: Option<PathBuf>,
    pub answers: Option<PathBuf>,
    pub golden: Option<PathBuf>,
    pub model: Option<String>,
    /// Each is `NAME=VALUE`.
    pub set: Vec<String>,
    pub filter: Filter,
    pub offline: bool,
}

#[derive(Debug, Clone)]
pub struct Job {
    pub choices: Choices,
    pub guard: Arc<Guard>,
    pub settings: Settings,
    /// `None` is the built-in example.
    pub dataset: Option<PathBuf>,
    /// `None` is the built-in example's recording.
    pub answers: Option<PathBuf>,
    pub golden: Option<PathBuf>,
    pub model: String,
    /// The guard's `[eval]` table if it applies, and else an empty one.
    pub eval: EvalTable,
    /// What reports must mention about how the job was set up.
    pub notes: Vec<String>,
}

impl Job {
    pub fn new(choices: Choices) -> Result<Self> {
        let local = Path::new("guard.toml");
        let guard = match &choices.guard {
            Some(path) => Guard::open(path)?,
            None if choices.dataset.as_deref() != Some(Path::new(EXAMPLE))
                && local.symlink_metadata().is_ok() =>
            {
                Guard::open(local)?
            }
            None => Guard::built_in(),
        };
        let folder = folder_of(&guard).to_owned();
        Self::with_guard(choices, guard, &folder)
    }

    /// This job's dataset as `guard` would run it, with that guard's own model and recording.
    pub(super) fn under(&self, guard: Guard) -> Result<Self> {
        let mut choices = Choices {
            set: Vec::new(),
            ..self.choices.clone()
        };
        choices.dataset = Some(self.dataset.clone().unwrap_or(EXAMPLE.into()));
        choices.guard = Some(guard.path.clone().unwrap_or("OLD_GUARD".into()));
        // An old version that was piped in or copied elsewhere still means its paths from the guard's place.
        let is_own_table = |folder: &Path| match (&guard.eval.dataset, &guard.eval.answers) {
            (Some(name), _) => is_same(
                locate(Path::new(name), folder).as_deref(),
                self.dataset.as_deref(),
            ),
            (None, answers) => answers
                .as_ref()
                .is_some_and(|path| folder.join(path).exists()),
        };
        let is_in_place = guard.path.is_some() && is_own_table(folder_of(&guard));
        let folder = folder_of(if is_in_place { &guard } else { &self.guard }).to_owned();
        Self::with_guard(choices, guard, &folder)
    }

    /// `folder` is where the paths under `[eval]` start.
    fn with_guard(choices: Choices, guard: Guard, folder: &Path) -> Result<Self> {
        let own = guard
            .eval
            .dataset
            .as_deref()
            .map(|name| locate(Path::new(name), folder));
        let named = choices
            .dataset
            .as_deref()
            .map(|name| locate(name, Path::new("")));
        let dataset = named.or(own.clone()).ok_or_else(|| {
            Error::usage("nothing to run").help(
                "name a dataset file, `cookbook` or `example`, or set `dataset` under [eval] in guard.toml \
                 (`guard-eval init` does)",
            )
        })?;

        let applies = own.map_or(dataset.is_some(), |own| {
            is_same(own.as_deref(), dataset.as_deref())
        });
        let eval = if applies {
            guard.eval.clone()
        } else {
            EvalTable::default()
        };
        let path = |flag: &Option<PathBuf>, table: &Option<PathBuf>, extension: &str| {
            let beside = || {
                dataset
                    .as_ref()
                    .map(|dataset| dataset.with_extension(extension))
            };
            flag.clone()
                .or(table.as_ref().map(|path| folder.join(path)))
                .or_else(beside)
        };
        let mut job = Self {
            settings: guard.settings.clone(),
            answers: path(&choices.answers, &eval.answers, "answers.jsonl"),
            golden: path(&choices.golden, &eval.golden, "golden.tsv"),
            model: choices
                .model
                .clone()
                .or(eval.model.clone())
                .unwrap_or(guard.model.clone()),
            notes: Vec::new(),
            guard: Arc::new(guard),
            dataset,
            eval,
            choices,
        };
        if job.eval != job.guard.eval {
            job.notes.push(
                "The guard's [eval] table is not for this dataset, so its gates and snapshot don't apply."
                    .into(),
            );
        }
        job.settle_example()?;
        job.apply_overrides()?;
        Ok(job)
    }

    fn settle_example(&mut self) -> Result<()> {
        if self.dataset.is_none() {
            if self.answers.is_none()
                && self
                    .choices
                    .model
                    .as_ref()
                    .is_some_and(|model| model != EXAMPLE_MODEL)
            {
                return Err(Error::usage(
                    "the built-in example has answers from model `example` only",
                )
                .help(
                    "`guard-eval init DIR` writes its calls to a file that any model can answer",
                ));
            }
            self.model = self.choices.model.clone().unwrap_or(EXAMPLE_MODEL.into());
        }
        Ok(())
    }

    fn apply_overrides(&mut self) -> Result<()> {
        for assignment in self.choices.set.clone() {
            let parsed = split(&assignment, "VALUE").and_then(|(name, value)| {
                let number = value.parse().ok().filter(|number: &f64| number.is_finite());
                Ok((
                    self.guard.params.key(name)?,
                    number.ok_or_else(|| {
                        Error::usage(format!("{} is not a number", quoted(value)))
                    })?,
                ))
            });
            let (key, value) = parsed.map_err(|error| error.at(format!("--set {assignment}")))?;
            self.note_replaced("--set", key);
            self.settings.set(key, value);
        }
        Ok(())
    }

    fn note_replaced(&mut self, by: &str, key: crate::guard::expr::ParamKey) {
        let params = &self.guard.params;
        let replaced: Vec<String> = self
            .settings
            .replaced_by(key)
            .into_iter()
            .map(|key| params.name(key))
            .collect();
        if !replaced.is_empty() {
            self.notes.push(format!(
                "{by} {} replaces the file's per-question values: {}.",
                params.name(key),
                replaced.join(", ")
            ));
        }
    }

    /// The sweep that `specs` (each `NAME=SPEC`) describe, or else the guard's.
    pub fn sweep(&mut self, specs: &[String]) -> Result<Sweep> {
        let mut sweep = if specs.is_empty() {
            self.guard.sweep.clone()
        } else {
            Sweep::default()
        };
        for spec in specs {
            let axis = split(spec, "SPEC")
                .and_then(|(name, values)| Axis::parse(&self.guard.params, name, values));
            axis.and_then(|axis| sweep.add(axis))
                .map_err(|error| error.at(format!("--sweep {spec}")))?;
        }
        sweep
            .keys()
            .into_iter()
            .for_each(|key| self.note_replaced("Sweeping", key));
        Ok(sweep)
    }

    pub fn request(&self) -> Request<'_> {
        Request::new(&self.guard, &self.model)
    }

    /// Whether no connection may be opened.
    pub fn is_offline(&self) -> bool {
        self.choices.offline || self.dataset.is_none()
    }

    /// Whether the snapshot was asked for by name, so that its absence is a failure.
    pub fn names_golden(&self) -> bool {
        self.choices.golden.is_some() || self.eval.golden.is_some()
    }

    /// The files that the job reads.
    pub fn inputs(&self) -> Vec<&Path> {
        [&self.guard.path, &self.dataset, &self.answers, &self.golden]
            .into_iter()
            .filter_map(Option::as_deref)
            .collect()
    }

    pub(super) fn open_dataset(&self) -> Result<Reader> {
        let Some(path) = &self.dataset else {
            return Reader::new(Source::from_text(EXAMPLE, dataset::EXAMPLE), Format::Json);
        };
        let typed = self
            .choices
            .dataset
            .as_deref()
            .or(self.eval.dataset.as_deref().map(Path::new));
        if typed == Some(Path::new(COOKBOOK)) && !path.exists() {
            if self.choices.offline {
                return Err(Error::usage("the cookbook's calls are not here yet")
                    .at(path.display())
                    .help("run `guard-eval fetch`"));
            }
            fetch::fetch(path)?;
        }
        Reader::open(path)
    }

    /// The command line that does `verb` on this job's calls.
    pub fn command(&self, verb: &str) -> String {
        let Choices {
            dataset,
            guard,
            answers,
            golden,
            model,
            set,
            filter,
            ..
        } = &self.choices;
        let text = |path: &Option<PathBuf>| {
            path.iter()
                .map(|path| path.display().to_string())
                .collect::<Vec<_>>()
        };
        let flags = [
            ("--guard", text(guard)),
            ("--answers", text(answers)),
            (
                "--golden",
                if verb == "accept" {
                    text(golden)
                } else {
                    Vec::new()
                },
            ),
            ("--model", model.iter().cloned().collect()),
            (
                "--set",
                if verb == "record" {
                    Vec::new()
                } else {
                    set.clone()
                },
            ),
            ("--tool", filter.tools.clone()),
            ("--tag", filter.tags.clone()),
        ];
        let flags = flags.into_iter().flat_map(|(flag, values)| {
            values
                .into_iter()
                .flat_map(move |value| [flag.into(), value])
        });
        let words = text(dataset).into_iter().chain(flags);
        format!(
            "guard-eval {verb}{}",
            words
                .map(|word| format!(" {}", shell_word(&word)))
                .collect::<String>()
        )
    }
}

/// `word` as a shell needs it typed.
pub fn shell_word(word: &str) -> String {
    let quote = |text: &str| shlex::try_quote(text).map_or(text.to_owned(), Into::into);
    // Shells take `A=b` as one plain word, which shlex would quote.
    if word.split('=').all(|part| quote(part) == part) {
        word.into()
    } else {
        quote(word)
    }
}

fn folder_of(guard: &Guard) -> &Path {
    guard
        .path
        .as_deref()
        .and_then(Path::parent)
        .unwrap_or(Path::new(""))
}

/// The file that a dataset's name stands for. The example has none.
fn locate(name: &Path, folder: &Path) -> Option<PathBuf> {
    match name.to_str() {
        Some(EXAMPLE) => None,
        Some(COOKBOOK) => Some(folder.join(fetch::COOKBOOK_PATH)),
        _ => Some(folder.join(name)),
    }
}

pub(super) fn is_same(left: Option<&Path>, right: Option<&Path>) -> bool {
    left == right
        || left
            .zip(right)
            .is_some_and(|(left, right)| crate::text::is_same(left, right))
}

fn split<'a>(assignment: &'a str, what: &str) -> Result<(&'a str, &'a str)> {
    let parts = assignment
        .split_once('=')
        .map(|(name, value)| (name.trim(), value.trim()));
    parts.ok_or_else(|| Error::usage(format!("expected NAME={what}")))
}
