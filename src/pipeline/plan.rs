//! The second stage: from what the user named, and the guard's `[eval]` table, to the files and values to use.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::dataset_file::{eval_folder, nothing_to_run};
use super::discovery;
use super::{Assignment, DatasetFile, Hooks, Inputs, ProgramInput};
use crate::error::{Error, Result};
use crate::guard::expr::ParamKey;
use crate::guard::{EvalTable, Guard, Sweep, SweepSpec};
use crate::model::EXAMPLE_MODEL;
use crate::subject::Subject;
use crate::subject::program::{Program, ProgramOptions, ProgramSubject};
use crate::subject::rules::{RecordingFile, Rules};
use crate::subject::setup::{Setup, SetupOptions};

/// The guard, and where its dataset, recording and snapshot are. Only the guard has been read.
#[derive(Debug, Clone)]
pub struct Plan {
    pub(crate) inputs: Inputs,
    pub(crate) subject: Arc<dyn Subject>,
    pub(crate) dataset: DatasetFile,
    /// The built-in example has none, unless one is named.
    pub(crate) snapshot: Option<PathBuf>,
    /// The guard's `[eval]` table if it applies, and else an empty one.
    pub(crate) eval: EvalTable,
    /// What reports must mention about how the plan came about.
    pub(crate) notes: Vec<String>,
}

impl Plan {
    /// Finds and reads the guard, and works out the rest from it.
    pub fn new(inputs: Inputs) -> Result<Self> {
        if let Some(program) = &inputs.program {
            refuse_flags_for_rules(&inputs)?;
            let subject = program_subject(program, &inputs)?;
            return Self::of_subject(inputs, subject);
        }
        let named = DatasetFile::typed(&inputs);
        let found = match (&inputs.guard, &named) {
            (Some(_), _) | (_, Some(DatasetFile::Example)) => discovery::Found::default(),
            (None, dataset) => discovery::find_for(dataset.as_ref().and_then(DatasetFile::path))?,
        };
        let mut plan = match inputs.guard.clone().or(found.guard) {
            Some(path) => {
                let guard = Guard::open(&path)?;
                let folder = eval_folder(&guard, &path, named.as_ref());
                Self::of_guard(inputs, guard, &folder)?
            }
            None => Self::of_guard(inputs, Guard::built_in(), Path::new(""))?,
        };
        for path in found.ignored {
            plan.notes.push(format!(
                "{} was ignored, because it belongs to another user. --guard names it.",
                path.display()
            ));
        }
        Ok(plan)
    }

    /// This plan's dataset as an older `guard` would run it, with that guard's own model and recording.
    pub(super) fn under(&self, guard: Guard) -> Result<Self> {
        let inputs = Inputs {
            dataset: Some(self.dataset.as_typed()),
            program: None,
            guard: Some(guard.path.clone().unwrap_or("OLD_GUARD".into())),
            set: Vec::new(),
            ..self.inputs.clone()
        };
        // A version that was piped in or copied elsewhere still means its paths from the guard's usual place.
        let usual_path = self
            .rules()
            .ok()
            .and_then(|rules| rules.guard.path.as_deref());
        let folder_from = |path: &Path| eval_folder(&guard, path, Some(&self.dataset));
        let own_folder = guard
            .path
            .as_deref()
            .map(folder_from)
            .filter(|folder| self.fits(&guard.eval, folder));
        let folder = own_folder
            .or(usual_path.map(folder_from))
            .unwrap_or_default();
        Self::of_guard(inputs, guard, &folder)
    }

    /// Whether the paths in `eval`, taken from `folder`, lead to this plan's files.
    fn fits(&self, eval: &EvalTable, folder: &Path) -> bool {
        match (&eval.dataset, &eval.answers) {
            (Some(name), _) => DatasetFile::named(name, folder).is_same(&self.dataset),
            (None, Some(answers)) => folder.join(answers).exists(),
            (None, None) => false,
        }
    }

    /// `folder` is where the paths under `[eval]` start.
    fn of_guard(inputs: Inputs, guard: Guard, folder: &Path) -> Result<Self> {
        let own = DatasetFile::of_guard(&guard, folder);
        let dataset = DatasetFile::typed(&inputs)
            .or(own.clone())
            .ok_or_else(nothing_to_run)?;
        let table_applies = match &own {
            Some(own) => own.is_same(&dataset),
            None => dataset != DatasetFile::Example,
        };
        let eval = if table_applies {
            guard.eval.clone()
        } else {
            EvalTable::default()
        };
        let mut notes = Vec::new();
        if eval != guard.eval {
            notes.push("The guard's [eval] table is not for this dataset, so its gates and snapshot don't apply.".into());
        }

        let locate = |flag: &Option<PathBuf>, key: &Option<PathBuf>, extension: &str| {
            let from_table = key.as_ref().map(|path| folder.join(path));
            flag.clone()
                .or(from_table)
                .or_else(|| dataset.beside(extension))
        };
        let snapshot = locate(&inputs.golden, &eval.golden, "golden.tsv");
        let recording = locate(&inputs.answers, &eval.answers, "answers.jsonl")
            .map_or(RecordingFile::Example, RecordingFile::Path);
        let model = match dataset {
            DatasetFile::Example => example_model(&inputs, &recording)?,
            _ => inputs
                .model
                .clone()
                .or(eval.model.clone())
                .unwrap_or(guard.model.clone()),
        };
        let mut rules = Rules {
            is_built_in: inputs.guard.is_none() && guard.path.is_none(),
            settings: guard.settings.clone(),
            guard: Arc::new(guard),
            model,
            recording,
            offline: inputs.offline || dataset == DatasetFile::Example,
        };
        for assignment in &inputs.set {
            let key = checked_key(&rules, assignment)
                .map_err(|error| error.at(format!("--set {assignment}")))?;
            notes.extend(replacement_note(&rules, "--set", key));
            rules.settings.set(key, assignment.value);
        }
        Ok(Self {
            inputs,
            subject: Arc::new(rules),
            dataset,
            snapshot,
            eval,
            notes,
        })
    }

    /// The plan for a subject that is no guard file.
    fn of_subject(inputs: Inputs, subject: Arc<dyn Subject>) -> Result<Self> {
        let dataset = DatasetFile::find(&inputs)?;
        let mut notes = Vec::new();
        // This run does not use the guard file, so a fault in it is no error here.
        let under_the_guard = Self::new(Inputs {
            dataset: inputs.dataset.clone(),
            guard: inputs.guard.clone(),
            ..Inputs::default()
        });
        if let Ok(other) = under_the_guard
            && (!other.eval.gates.is_empty() || other.eval.fail_on.is_some())
        {
            notes.push(format!(
                "The gates and `fail_on` under [eval] in {} are for that guard, and are not \
                 checked here. Give this run's as flags.",
                other.subject.name()
            ));
        }
        let default_snapshot = dataset.beside(subject.kind().snapshot_extension());
        Ok(Self {
            snapshot: inputs.golden.clone().or(default_snapshot),
            eval: EvalTable::default(),
            notes,
            subject,
            dataset,
            inputs,
        })
    }

    /// The subject, for a command that works on rules only.
    pub(crate) fn rules(&self) -> Result<&Rules> {
        self.subject.rules().ok_or_else(|| {
            let kind = self.subject.kind().name();
            Error::usage(format!(
                "{kind} has no rules, thresholds or recorded answers"
            ))
            .help("this works on a guard file only")
        })
    }

    /// The sweep that `specs` describe, or else the guard's.
    pub(crate) fn sweep_of(&mut self, specs: &[SweepSpec]) -> Result<Sweep> {
        let rules = self.rules()?;
        let sweep = if specs.is_empty() {
            rules.guard.sweep.clone()
        } else {
            Sweep::of(&rules.guard.params, specs)?
        };
        let notes: Vec<String> = sweep
            .keys()
            .into_iter()
            .filter_map(|key| replacement_note(rules, "Sweeping", key))
            .collect();
        self.notes.extend(notes);
        Ok(sweep)
    }

    /// Whether the snapshot was asked for by name, so that its absence is a failure.
    pub(crate) fn names_snapshot(&self) -> bool {
        self.inputs.golden.is_some() || self.eval.golden.is_some()
    }

    /// The files that the plan reads.
    pub(crate) fn files(&self) -> Vec<&Path> {
        let mut files = self.subject.files();
        files.extend(self.dataset.path());
        files.extend(self.snapshot.as_deref());
        files
    }
}

fn program_subject(input: &ProgramInput, inputs: &Inputs) -> Result<Arc<dyn Subject>> {
    let program = match &input.hooks {
        Hooks::Command(command) => Program::from_command(command, input.agent)?,
        Hooks::Settings(path) => Program::from_settings(path, input.agent)?,
        Hooks::Setup { path, mode } => {
            refuse_flags_for_programs(inputs)?;
            let options = SetupOptions {
                agent: input.agent,
                mode: *mode,
                concurrency: input.concurrency,
                timeout: input.timeout,
            };
            return Ok(Arc::new(Setup::open(path, options)?));
        }
    };
    let options = ProgramOptions {
        concurrency: input.concurrency,
        timeout: input.timeout,
        no_sandbox: inputs.no_sandbox,
    };
    Ok(Arc::new(ProgramSubject {
        program,
        options,
        repeat: inputs.repeat.unwrap_or(1),
    }))
}

fn refuse_flags_for_programs(inputs: &Inputs) -> Result<()> {
    if inputs.no_sandbox {
        return Err(Error::usage(
            "--setup needs a sandbox, since the agent carries out what it allows",
        )
        .help("leave out --no-sandbox"));
    }
    if inputs.repeat.is_some() {
        return Err(Error::usage(
            "--repeat is for --program and --settings, and not for --setup",
        ));
    }
    Ok(())
}

/// Ignoring one of these would measure something else than the user thinks.
fn refuse_flags_for_rules(inputs: &Inputs) -> Result<()> {
    let flags = [
        // Without a dataset, a guard file still says which one is meant.
        (
            "--guard",
            inputs.guard.is_some() && inputs.dataset.is_some(),
        ),
        ("--answers", inputs.answers.is_some()),
        ("--model", inputs.model.is_some()),
        ("--set", !inputs.set.is_empty()),
    ];
    match flags.into_iter().find(|(_, is_given)| *is_given) {
        Some((flag, _)) => Err(Error::usage(format!(
            "{flag} is for a guard file, and this run measures a program or a setup"
        ))
        .help("leave it out, or set the two side by side with `compare`")),
        None => Ok(()),
    }
}

fn example_model(inputs: &Inputs, recording: &RecordingFile) -> Result<String> {
    let model = inputs.model.as_deref().unwrap_or(EXAMPLE_MODEL);
    if *recording == RecordingFile::Example && model != EXAMPLE_MODEL {
        return Err(
            Error::usage("the built-in example has answers from model `example` only")
                .help("`guard-eval init DIR` writes its calls to a file that any model can answer"),
        );
    }
    Ok(model.into())
}

fn checked_key(rules: &Rules, assignment: &Assignment) -> Result<ParamKey> {
    if !assignment.value.is_finite() {
        return Err(Error::usage(format!(
            "`{}` is not a number",
            assignment.value
        )));
    }
    rules.guard.params.key(&assignment.name)
}

/// Says which of the file's per-question values are lost when `key` gets a value of its own.
fn replacement_note(rules: &Rules, action: &str, key: ParamKey) -> Option<String> {
    let params = &rules.guard.params;
    let replaced: Vec<String> = rules
        .settings
        .replaced_by(key)
        .into_iter()
        .map(|key| params.name(key))
        .collect();
    if replaced.is_empty() {
        return None;
    }
    Some(format!(
        "{action} {} replaces the file's per-question values: {}.",
        params.name(key),
        replaced.join(", ")
    ))
}
