//! Asks for the answers that a session lacks, and records each as it arrives.

use std::time::Duration;

use super::session::Asked;
use super::{Session, Usage};
use crate::error::Result;
use crate::model::{AskOptions, Client, Endpoint, Event, Recorder, Stop, ask_all};

use crate::subject::Watcher;

/// A pause this long would look like a hang if it went unexplained.
const NOTICEABLE: Duration = Duration::from_secs(5);

impl Session {
    /// The calls to ask for: one for each state that has no recorded answer.
    pub(super) fn to_ask(&self, with_unlabelled: bool) -> Vec<usize> {
        let may_send = |call: usize| with_unlabelled || self.dataset.rows[call].want.is_labelled();
        self.distinct(
            self.dataset
                .indices()
                .filter(|&call| self.is_unrecorded(call) && may_send(call)),
        )
    }

    /// Unlabelled calls may be private, so they are sent only `with_unlabelled`.
    pub fn ask(
        &mut self,
        options: AskOptions,
        with_unlabelled: bool,
        watcher: &dyn Watcher,
    ) -> Result<()> {
        if self.to_ask(with_unlabelled).is_empty() {
            return Ok(());
        }
        let Some(path) = self.job.answers.clone().filter(|_| !self.job.is_offline()) else {
            self.asked.stopped = Some("Nothing was asked: this run is offline.".into());
            return Ok(());
        };
        let endpoint = match Endpoint::from_env(&self.job.model)? {
            Ok(endpoint) => endpoint,
            Err(cause) => {
                self.asked.stopped = Some(format!("Nothing was asked: {cause}."));
                return Ok(());
            }
        };
        let mut recorder = Recorder::open(&path, || {
            watcher.notice("Waiting for another run that is using this recording.")
        })?;
        self.reload()?;
        let calls = self.to_ask(with_unlabelled);
        watcher.begin("asking", calls.len() as u64);
        let asked = self.ask_for(&calls, endpoint, options, &mut recorder, watcher);
        watcher.end();
        self.asked = asked?;
        self.reload()
    }

    fn ask_for(
        &self,
        calls: &[usize],
        endpoint: Endpoint,
        options: AskOptions,
        recorder: &mut Recorder,
        watcher: &dyn Watcher,
    ) -> Result<Asked> {
        let request = self.job.request();
        let client = Client::new(endpoint, &request, options.timeout)?;
        let (mut asked, mut costs, mut announced) = (Asked::default(), Vec::new(), false);
        let state_of = |job: usize| self.dataset.rows[calls[job]].state;
        let on_event = |event: Event| {
            match event {
                Event::Answered(job, answered) => {
                    recorder.add(
                        &request,
                        state_of(job),
                        self.dataset.ids.get(calls[job]),
                        &answered,
                    );
                    recorder.flush()?;
                    asked.answered.insert(state_of(job));
                    costs.push((answered.tokens, answered.millis));
                    announced = false;
                    watcher.advance(1);
                }
                Event::Failed(job, cause) => {
                    asked.failed.insert(state_of(job), cause);
                    watcher.advance(1);
                }
                Event::Retrying {
                    wait,
                    everyone_waits,
                } => {
                    if everyone_waits
                        && wait >= NOTICEABLE
                        && !std::mem::replace(&mut announced, true)
                    {
                        watcher.notice(&format!(
                            "The server is busy. Pausing for {} s.",
                            wait.as_secs()
                        ));
                    }
                }
            }
            Ok(())
        };
        let outcome = ask_all(
            &client,
            options,
            calls.len(),
            |job| self.state(calls[job]),
            on_event,
        );
        asked.stopped = outcome.err().map(|stop| match stop {
            Stop::Server(cause) => format!("Asking stopped early. {cause}."),
            Stop::Local(error) => format!("Asking stopped early. {}.", error.one_line()),
        });
        asked.usage = (!costs.is_empty()).then(|| Usage::of(&request, &costs));
        Ok(asked)
    }
}
