//! A dataset's calls joined to their recorded answers.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::readings::Readings;
use super::{RecordingFile, Rules, Usage};
use crate::dataset::{Dataset, Filter, Reader};
use crate::error::{Result, quoted};
use crate::guard::eval::Cause;
use crate::model::{self, Position, Recording, StateDigest, Stored};
use crate::text::Source;

#[derive(Debug)]
pub struct Answers {
    pub rules: Rules,
    pub dataset: Arc<Dataset>,
    pub(super) readings: Readings,
    pub recording: Recording,
    /// Where each call's answer is.
    found: Vec<Option<Position>>,
    /// What asking added in this run.
    pub(super) asked: Asked,
}

#[derive(Debug, Default)]
pub(super) struct Asked {
    pub answered: HashSet<StateDigest>,
    pub failed: HashMap<StateDigest, String>,
    /// Why the remaining calls were not asked.
    pub stopped: Option<String>,
    pub usage: Option<Usage>,
}

impl Answers {
    /// Loads the dataset and the recording side by side.
    pub fn load(rules: Rules, reader: Reader, filter: &Filter) -> Result<Self> {
        let (loaded, recording) = rayon::join(
            || Readings::load(reader, filter, &rules.guard),
            || read_recording(&rules),
        );
        let (dataset, readings) = loaded?;
        Ok(Self::new(rules, Arc::new(dataset), readings, recording?))
    }

    /// Like [`Self::load`], for a dataset that another subject has loaded.
    pub fn of(rules: Rules, dataset: Arc<Dataset>) -> Result<Self> {
        let (readings, recording) = rayon::join(
            || Readings::of(&dataset, &rules.guard),
            || read_recording(&rules),
        );
        Ok(Self::new(rules, dataset, readings?, recording?))
    }

    fn new(rules: Rules, dataset: Arc<Dataset>, readings: Readings, recording: Recording) -> Self {
        let mut answers = Self {
            rules,
            dataset,
            readings,
            recording,
            found: Vec::new(),
            asked: Asked::default(),
        };
        answers.join();
        answers
    }

    /// Reads the recording again, so that what is reported is what is on disk.
    pub fn reload(&mut self) -> Result<()> {
        // Dropping the old one first keeps two large recordings from being held at once.
        self.recording = Recording::default();
        self.recording = read_recording(&self.rules)?;
        self.join();
        Ok(())
    }

    fn join(&mut self) {
        let calls = self.dataset.indices().into_par_iter().with_min_len(4096);
        self.found = calls
            .map_init(
                || self.recording.finder(),
                |find, call| find(self.digest(call)).filter(|_| self.bypass(call).is_none()),
            )
            .collect();
    }

    /// The digest of the call's state.
    pub fn digest(&self, call: usize) -> StateDigest {
        self.readings.states[call]
    }

    /// Why the call is decided without the model, if it is.
    pub fn bypass(&self, call: usize) -> Option<Cause> {
        self.readings.bypasses[call]
    }

    pub fn answer(&self, call: usize) -> Option<Stored<'_>> {
        self.found[call].map(|position| self.recording.stored(position))
    }

    /// Whether the call's decision takes an answer from the model.
    pub fn needs_answer(&self, call: usize) -> bool {
        self.bypass(call).is_none() && self.rules.has_questions()
    }

    pub(super) fn is_unrecorded(&self, call: usize) -> bool {
        self.found[call].is_none() && self.needs_answer(call)
    }

    /// The first of `calls` with each state.
    pub(super) fn distinct(&self, calls: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut seen = HashSet::default();
        calls
            .filter(|&call| seen.insert(self.digest(call)))
            .collect()
    }

    /// Rebuilds a call's state.
    pub fn state(&self, call: usize) -> Result<String> {
        Ok(self
            .rules
            .guard
            .template
            .state(&self.dataset.call(call)?)?
            .text)
    }

    /// The columns that rules read and that an answer may leave out.
    pub fn optional_columns(&self) -> Vec<usize> {
        let guard = &self.rules.guard;
        let mut columns = guard.columns_read();
        columns.retain(|&column| !guard.questions.columns[column].is_main());
        columns
    }

    /// The first of the `optional` columns that the call's answer leaves out.
    pub(super) fn lacking(&self, call: usize, optional: &[usize]) -> Option<usize> {
        let is_absent = |column: &usize| {
            self.answer(call)
                .is_some_and(|answer| answer.values[*column].is_nan())
        };
        optional.iter().copied().find(is_absent)
    }

    /// What a reader should know about the recording.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some((lines, first)) = &self.recording.damaged {
            notes.push(format!("Warning: damaged lines in the recording were skipped: {lines}, the first at {first}."));
        }
        let conflicts = &self.recording.conflicts;
        let is_disputed =
            |&call: &usize| !conflicts.is_empty() && conflicts.contains(&self.digest(call));
        if let Some(call) = self.dataset.indices().find(is_disputed) {
            notes.push(format!(
                "Warning: requests recorded with differing answers: {}, such as call {}. One is picked by its content. \
                 To choose, delete the other line with {:016x} in its digest.",
                conflicts.len(),
                quoted(self.dataset.id(call)),
                self.digest(call)[0],
            ));
        }
        notes
    }
}

fn read_recording(rules: &Rules) -> Result<Recording> {
    let source = match &rules.recording {
        RecordingFile::Example => Source::from_text("example", model::EXAMPLE),
        RecordingFile::Path(path) if matches!(path.try_exists(), Ok(false)) => {
            return Ok(Recording::default());
        }
        RecordingFile::Path(path) => Source::open(path)?,
    };
    Recording::read(&source, &rules.request())
}
