//! Asks for the answers that are missing, and records each as it arrives.

use std::time::Duration;

use foldhash::HashMap;

use super::answers::Asked;
use super::provenance::Meter;
use super::{Answers, Demand};
use crate::error::Result;
use crate::model::{
    Access, Answered, AskOptions, Client, Endpoint, Event, Line, Recorder, Request, StateDigest,
    ask_all,
};
use crate::subject::Watcher;

/// A pause this long would look like a hang if it went unexplained.
const NOTICEABLE: Duration = Duration::from_secs(5);

/// Asks for what `answers` lacks of `demand`. A failure to get them is no error: they stay missing.
pub(crate) fn ask(
    answers: &mut Answers,
    options: AskOptions,
    demand: Demand,
    watcher: &dyn Watcher,
) -> Result<()> {
    options.check()?;
    if demand.requests(answers).is_empty() {
        return Ok(());
    }
    let path = match answers.rules.recording.path() {
        Some(path) if !answers.rules.offline => path,
        _ => {
            answers.asked.stopped = Some("Nothing was asked: this run is offline.".into());
            return Ok(());
        }
    };
    let endpoint = match Endpoint::find(&answers.rules.model)? {
        Access::Ready(endpoint) => *endpoint,
        Access::Unavailable(cause) => {
            answers.asked.stopped = Some(format!("Nothing was asked: {cause}."));
            return Ok(());
        }
    };
    let mut recorder = Recorder::open(path, || {
        watcher.notice("Waiting for another run that is using this recording.")
    })?;
    // That run may have got some of the answers.
    answers.reload()?;
    let calls = demand.requests(answers);

    let request = answers.rules.request();
    let client = Client::new(endpoint, &request)?;
    let mut intake = Intake {
        answers,
        calls: &calls,
        request: &request,
        recorder: &mut recorder,
        watcher,
        asked: Asked::default(),
        meter: Meter::default(),
        next_repeats: HashMap::default(),
        has_announced_pause: false,
    };
    watcher.begin("asking", calls.len() as u64);
    let state_of = |job: usize| answers.state(calls[job]);
    let outcome = ask_all(&client, options, calls.len(), state_of, |event| {
        intake.take(event)
    });
    watcher.end();
    answers.asked = intake.finish(outcome);
    answers.reload()
}

/// Takes in what becomes of each request.
struct Intake<'a> {
    answers: &'a Answers,
    /// The call that each job is for.
    calls: &'a [usize],
    request: &'a Request<'a>,
    recorder: &'a mut Recorder,
    watcher: &'a dyn Watcher,
    asked: Asked,
    meter: Meter,
    next_repeats: HashMap<StateDigest, u32>,
    has_announced_pause: bool,
}

impl Intake<'_> {
    fn take(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Answered(job, answered) => {
                self.record(self.calls[job], answered)?;
                self.has_announced_pause = false;
                self.watcher.advance(1);
            }
            Event::Failed(job, cause) => {
                let state = self.answers.digest(self.calls[job]);
                self.asked.failed.insert(state, cause);
                self.watcher.advance(1);
            }
            Event::Retrying {
                wait,
                everyone_waits,
            } => {
                if everyone_waits && wait >= NOTICEABLE && !self.has_announced_pause {
                    self.has_announced_pause = true;
                    let notice = format!("The server is busy. Pausing for {} s.", wait.as_secs());
                    self.watcher.notice(&notice);
                }
            }
        }
        Ok(())
    }

    /// Writes the answer at once, so that a kill loses nothing that was paid for.
    fn record(&mut self, call: usize, answered: Answered) -> Result<()> {
        let answers = self.answers;
        let state = answers.digest(call);
        let mut line = Line::new(self.request, state, answers.dataset.id(call), answered);
        let next_repeat = self
            .next_repeats
            .entry(state)
            .or_insert_with(|| answers.recording.next_repeat(answers.found(call)));
        line.repeat = *next_repeat;
        *next_repeat = next_repeat.saturating_add(1);
        self.recorder.add(&line)?;
        self.recorder.flush()?;
        self.asked.answered.insert(state);
        self.meter.add(line.answered.tokens, line.answered.millis);
        Ok(())
    }

    fn finish(self, outcome: Result<()>) -> Asked {
        let mut asked = self.asked;
        if let Err(error) = outcome {
            asked.stopped = Some(format!("Asking stopped early. {}.", error.one_line()));
        }
        if !asked.answered.is_empty() {
            asked.usage = Some(self.meter.total(self.request));
        }
        asked
    }
}
