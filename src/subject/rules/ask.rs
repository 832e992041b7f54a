//! Asks for the answers that are missing, and records each as it arrives.

use std::time::Duration;

use super::answers::Asked;
use super::{Answers, Usage};
use crate::error::Result;
use crate::model::{AskOptions, Client, Endpoint, Event, Recorder, Stop, ask_all};
use crate::subject::Watcher;

/// A pause this long would look like a hang if it went unexplained.
const NOTICEABLE: Duration = Duration::from_secs(5);

/// Whether calls labelled `?` are sent. They may be private, so only `record` sends them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unlabelled {
    Send,
    Keep,
}

/// The calls to ask for: one for each state that has no recorded answer.
pub fn to_ask(answers: &Answers, unlabelled: Unlabelled) -> Vec<usize> {
    let may_send = |call: usize| {
        unlabelled == Unlabelled::Send || answers.dataset.rows[call].want.is_labelled()
    };
    answers.distinct(
        answers
            .dataset
            .indices()
            .filter(|&call| answers.is_unrecorded(call) && may_send(call)),
    )
}

pub fn ask(
    answers: &mut Answers,
    options: AskOptions,
    unlabelled: Unlabelled,
    watcher: &dyn Watcher,
) -> Result<()> {
    if to_ask(answers, unlabelled).is_empty() {
        return Ok(());
    }
    let Some(path) = answers
        .rules
        .recording
        .path()
        .filter(|_| !answers.rules.offline)
    else {
        answers.asked.stopped = Some("Nothing was asked: this run is offline.".into());
        return Ok(());
    };
    let endpoint = match Endpoint::from_env(&answers.rules.model)? {
        Ok(endpoint) => endpoint,
        Err(cause) => {
            answers.asked.stopped = Some(format!("Nothing was asked: {cause}."));
            return Ok(());
        }
    };
    let mut recorder = Recorder::open(path, || {
        watcher.notice("Waiting for another run that is using this recording.")
    })?;
    answers.reload()?;
    let calls = to_ask(answers, unlabelled);
    watcher.begin("asking", calls.len() as u64);
    let asked = ask_for(answers, &calls, endpoint, options, &mut recorder, watcher);
    watcher.end();
    answers.asked = asked?;
    answers.reload()
}

fn ask_for(
    answers: &Answers,
    calls: &[usize],
    endpoint: Endpoint,
    options: AskOptions,
    recorder: &mut Recorder,
    watcher: &dyn Watcher,
) -> Result<Asked> {
    let request = answers.rules.request();
    let client = Client::new(endpoint, &request, options.timeout)?;
    let (mut asked, mut costs, mut announced) = (Asked::default(), Vec::new(), false);
    let state_of = |job: usize| answers.digest(calls[job]);
    let on_event = |event: Event| {
        match event {
            Event::Answered(job, answered) => {
                recorder.add(
                    &request,
                    state_of(job),
                    answers.dataset.id(calls[job]),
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
                if everyone_waits && wait >= NOTICEABLE && !std::mem::replace(&mut announced, true)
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
        |job| answers.state(calls[job]),
        on_event,
    );
    asked.stopped = outcome.err().map(|stop| match stop {
        Stop::Server(cause) => format!("Asking stopped early. {cause}."),
        Stop::Local(error) => format!("Asking stopped early. {}.", error.one_line()),
    });
    asked.usage = (!costs.is_empty()).then(|| Usage::of(&request, &costs));
    Ok(asked)
}
