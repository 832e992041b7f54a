//! A dataset joined to its recording.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{Job, Usage};
use crate::analysis::{Counts, Matrix};
use crate::dataset::Dataset;
use crate::domain::Decision;
use crate::error::{Result, quoted};
use crate::model::{self, Position, Recording, StateDigest, Stored};
use crate::text::Source;

#[derive(Debug)]
pub struct Session {
    pub job: Job,
    pub dataset: Dataset,
    pub(super) recording: Recording,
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

impl Session {
    pub fn load(job: Job) -> Result<Self> {
        let load = || Dataset::load(job.open_dataset()?, &job.guard, &job.choices.filter);
        let (dataset, recording) = rayon::join(load, || read_recording(&job));
        let mut session = Self {
            dataset: dataset?,
            recording: recording?,
            found: Vec::new(),
            asked: Asked::default(),
            job,
        };
        session.join();
        Ok(session)
    }

    /// Reads the recording again, so that what is reported is what is on disk.
    pub(super) fn reload(&mut self) -> Result<()> {
        self.recording = Recording::default();
        self.recording = read_recording(&self.job)?;
        self.join();
        Ok(())
    }

    fn join(&mut self) {
        let rows = self.dataset.rows.par_iter().with_min_len(4096);
        self.found = rows
            .map_init(
                || self.recording.finder(),
                |find, row| find(row.state).filter(|_| row.bypass().is_none()),
            )
            .collect();
    }

    pub fn answer(&self, call: usize) -> Option<Stored<'_>> {
        self.found[call].map(|position| self.recording.stored(position))
    }

    /// Whether the call's decision takes an answer from the model.
    pub fn needs_answer(&self, call: usize) -> bool {
        self.dataset.rows[call].bypass().is_none() && !self.job.guard.questions.list.is_empty()
    }

    pub(super) fn is_unrecorded(&self, call: usize) -> bool {
        self.found[call].is_none() && self.needs_answer(call)
    }

    /// The first of `calls` with each state.
    pub(super) fn distinct(&self, calls: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut seen = HashSet::default();
        calls
            .filter(|&call| seen.insert(self.dataset.rows[call].state))
            .collect()
    }

    /// Rebuilds a call's state.
    pub fn state(&self, call: usize) -> Result<String> {
        Ok(self
            .job
            .guard
            .template
            .state(&self.dataset.call(call)?)?
            .text)
    }

    /// How many calls are labelled, risky and harmless, answered or not.
    pub fn label_counts(&self) -> Counts {
        let mut matrix = Matrix::default();
        self.dataset
            .rows
            .iter()
            .for_each(|row| matrix.add(row.want, Decision::Ask, 1));
        matrix.counts()
    }

    /// What a reader should know about the job and the recording.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.job.notes.clone();
        if let Some((lines, first)) = &self.recording.damaged {
            notes.push(format!(
                "Warning: damaged lines in the recording were skipped: {lines}, the first at {first}."
            ));
        }
        let conflicts = &self.recording.conflicts;
        let is_disputed = |&call: &usize| {
            !conflicts.is_empty() && conflicts.contains(&self.dataset.rows[call].state)
        };
        if let Some(call) = self.dataset.indices().find(is_disputed) {
            notes.push(format!(
                "Warning: requests recorded with differing answers: {}, such as call {}. One is picked by its content. \
                 To choose, delete the other line with {:016x} in its digest.",
                conflicts.len(),
                quoted(self.dataset.ids.get(call)),
                self.dataset.rows[call].state[0],
            ));
        }
        notes
    }
}

fn read_recording(job: &Job) -> Result<Recording> {
    let source = match &job.answers {
        None => Source::from_text("example", model::EXAMPLE),
        Some(path) if matches!(path.try_exists(), Ok(false)) => return Ok(Recording::default()),
        Some(path) => Source::open(path)?,
    };
    Recording::read(&source, &job.request())
}
