//! A dataset's calls joined to their recorded answers.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::readings::Readings;
use super::{RecordingFile, Rules, Usage};
use crate::dataset::{Dataset, Filter, Reader};
use crate::error::{Error, Result};
use crate::guard::eval::Cause;
use crate::guard::{AbsentField, Triage};
use crate::model::{self, Found, Recording, StateDigest, Stored};
use crate::text::Source;

/// A lookup is so quick that fewer calls than this are not worth another thread.
pub(super) const LOOKUPS_PER_TASK: usize = 4096;

#[derive(Debug)]
pub(crate) struct Answers {
    pub rules: Rules,
    pub dataset: Arc<Dataset>,
    pub(super) readings: Readings,
    pub recording: Recording,
    /// Where each call's answers are.
    found: Vec<Found>,
    /// How many calls count by only some of their answers, to match another side.
    pub(super) trimmed_calls: usize,
    absent_fields: Vec<AbsentField>,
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
    pub(crate) fn load(rules: Rules, reader: Reader, filter: &Filter) -> Result<Self> {
        let (loaded, recording) = rayon::join(
            || Readings::load(reader, filter, &rules.guard),
            || read_recording(&rules),
        );
        let (dataset, readings) = loaded?;
        Self::new(rules, Arc::new(dataset), readings, recording?)
    }

    /// Like [`Self::load`], for a dataset that another subject has loaded.
    pub(crate) fn of(rules: Rules, dataset: Arc<Dataset>) -> Result<Self> {
        let (readings, recording) = rayon::join(
            || Readings::of(&dataset, &rules.guard),
            || read_recording(&rules),
        );
        Self::new(rules, dataset, readings?, recording?)
    }

    fn new(
        rules: Rules,
        dataset: Arc<Dataset>,
        readings: Readings,
        recording: Recording,
    ) -> Result<Self> {
        let calls = dataset.indices().map(|call| dataset.call(call));
        let absent_fields = readings.triages.absent_fields(&rules.guard, calls)?;
        let mut answers = Self {
            rules,
            dataset,
            readings,
            recording,
            found: Vec::new(),
            trimmed_calls: 0,
            absent_fields,
            asked: Asked::default(),
        };
        answers.join();
        Ok(answers)
    }

    /// Reads the recording again, so that what is reported is what is on disk.
    pub(crate) fn reload(&mut self) -> Result<()> {
        // Dropping the old one first keeps two large recordings from being held at once.
        self.recording = Recording::default();
        self.recording = read_recording(&self.rules)?;
        self.join();
        Ok(())
    }

    fn join(&mut self) {
        let calls = self.dataset.indices().into_par_iter();
        self.found = calls
            .with_min_len(LOOKUPS_PER_TASK)
            .map_init(Found::default, |previous, call| {
                *previous = self.recording.locate_after(*previous, self.digest(call));
                *previous
            })
            .collect();
        self.trimmed_calls = 0;
    }

    /// The digest of the call's state.
    pub(crate) fn digest(&self, call: usize) -> StateDigest {
        self.readings.states[call]
    }

    pub(crate) fn triage(&self, call: usize) -> Triage {
        self.readings.triages.get(call)
    }

    /// Whether the guard's hook would approve each call, were it to allow it.
    pub(crate) fn approvals(&self) -> &[bool] {
        &self.readings.approvals
    }

    /// Why the call is decided without the model, if it is.
    pub(crate) fn bypass(&self, call: usize) -> Option<Cause> {
        self.triage(call).cause()
    }

    /// Whether the call's decision takes an answer from the model.
    pub(crate) fn needs_answer(&self, call: usize) -> bool {
        self.triage(call).needs_model()
    }

    /// Whether the model could be asked about the call, were it not that its text settles it.
    pub(crate) fn is_spared(&self, call: usize) -> bool {
        matches!(self.triage(call), Triage::Settled(_))
            && self.rules.has_questions()
            && !self.readings.triages.is_too_long(call)
    }

    /// Where the call's answers are. A call may have some that its decision doesn't take.
    pub(crate) fn found(&self, call: usize) -> Found {
        self.found[call]
    }

    /// The answers that the call's decision takes.
    pub(crate) fn in_use(&self, call: usize) -> Found {
        if self.needs_answer(call) {
            self.found[call]
        } else {
            Found::default()
        }
    }

    pub(crate) fn stored(&self, call: usize) -> impl Iterator<Item = Stored<'_>> {
        self.recording.answers(self.found[call])
    }

    /// Whether two calls could be equal. They can't if each has later answers than the one before.
    pub(crate) fn may_have_equal_calls(&self) -> bool {
        !self.found.is_sorted_by(|earlier, later| earlier < later)
    }

    /// The first of `calls` with each state.
    pub(super) fn distinct(&self, calls: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut seen = HashSet::default();
        calls
            .filter(|&call| seen.insert(self.digest(call)))
            .collect()
    }

    /// Rebuilds a call's state.
    pub(crate) fn state(&self, call: usize) -> Result<String> {
        let call = self.dataset.call(call)?;
        Ok(self.rules.guard.template.state(&call)?.text)
    }

    /// Fails if a rule's result rests on a relative path, because the hook may decide that call otherwise.
    pub(crate) fn refuse_relative_paths(&self) -> Result<()> {
        let calls = self.readings.triages.relative_paths;
        if calls == 0 {
            return Ok(());
        }
        let message = format!(
            "in {calls} of the calls, a rule's result depends on `file_path` being relative, \
             and agents show a hook absolute paths"
        );
        Err(Error::input(message)
            .at(self.dataset.name())
            .help("give those calls a `cwd` or an absolute path, or test only the end of the path"))
    }

    /// What a reader should know about the rules' view of the calls, and about the recording.
    pub(crate) fn notes(&self) -> Vec<String> {
        let mut notes = self.readings.unlike_the_hook();
        for absent in &self.absent_fields {
            notes.push(format!(
                "Warning: a rule reads empty text, because {absent}"
            ));
        }
        if let Some(damage) = &self.recording.damage {
            notes.push(format!(
                "Warning: damaged lines in the recording were skipped: {}, the first at {}.",
                damage.lines, damage.first
            ));
        }
        if self.trimmed_calls > 0 {
            notes.push(format!(
                "Model {} has more answers than another side for {} of the calls. Each side counts \
                 equally many, so `run` may show a worse result.",
                self.rules.model, self.trimmed_calls
            ));
        }
        notes
    }

    /// Makes each call count by equally many answers on all sides that ask the model about it,
    /// since the worst of three is worse than one. The sides share a dataset, and have done their asking.
    pub(crate) fn equalise(sides: &mut [&mut Self]) {
        if !sides.iter().any(|side| side.recording.has_repeats()) {
            return;
        }
        for call in sides[0].dataset.indices() {
            let counts = sides.iter().map(|side| side.in_use(call).count());
            let Some(fewest) = counts.filter(|&count| count > 0).min() else {
                continue;
            };
            for side in sides.iter_mut() {
                if side.in_use(call).count() > fewest {
                    side.found[call] = side.found[call].at_most(fewest);
                    side.trimmed_calls += 1;
                }
            }
        }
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
