//! Answers that a hook has logged, and filing them in a recording so that none is paid for twice.

use std::path::Path;

use foldhash::HashSet;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use super::line::{Line, id_hash};
use super::survey::{Verdict, survey};
use super::{Answered, Recorder, Request, StateDigest, state_digest};
use crate::error::Result;
use crate::text::Source;

/// An answer with all that is needed to file it later, without the guard. Its JSON is a recording's line.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct LoggedAnswer(Line);

impl LoggedAnswer {
    pub(crate) fn new(request: &Request<'_>, state: &str, answered: &Answered) -> Self {
        // The call gets its id when it is imported.
        let line = Line::new(request, state_digest(state), "", answered.clone());
        Self(line)
    }

    /// Whether it answers the questions of `request`, from the same model.
    pub(crate) fn answers(&self, request: &Request<'_>) -> bool {
        self.0.request == request.digest
    }
}

impl<'de> Deserialize<'de> for LoggedAnswer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Value::deserialize(deserializer)?.to_string();
        let mut line = Line::default();
        match line.read(&json) {
            Some(()) => Ok(Self(line)),
            None => Err(de::Error::custom("the logged answer is damaged")),
        }
    }
}

/// Appends logged answers to a recording, which it keeps locked. It holds only digests in memory.
#[derive(Debug)]
pub(crate) struct Filer {
    recorder: Recorder,
    answered: HashSet<(u64, StateDigest)>,
}

impl Filer {
    /// Opens or creates the recording.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let mut recorder = Recorder::lock(path, || ())?;
        let mut answered = HashSet::default();
        let note = |digests: &mut Vec<_>, line: &Line| {
            digests.push((line.request, line.state));
            Verdict::Sound
        };
        survey(&Source::open(path)?, note, |digests| {
            answered.extend(digests)
        })?;
        recorder.mend_end()?;
        Ok(Self { recorder, answered })
    }

    /// Files `answer` for the call with this state and id, unless that has one. Returns whether it did.
    /// If the model saw another state, as when the call was masked since, the answer is marked as imported.
    pub(crate) fn add(&mut self, answer: &LoggedAnswer, state: &str, id: &str) -> Result<bool> {
        let logged = &answer.0;
        let state = state_digest(state);
        if !self.answered.insert((logged.request, state)) {
            return Ok(false);
        }
        let mut line = logged.clone();
        line.answered.origin.imported |= state != logged.state;
        line.state = state;
        line.call = id_hash(id);
        self.recorder.add(&line)?;
        Ok(true)
    }

    /// Writes what is still queued, and unlocks the recording.
    pub(crate) fn finish(mut self) -> Result<()> {
        self.recorder.flush()
    }
}
