//! Asks for many states at once, with retries, and gives up early on a server that is gone.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::client::FailureKind;
use super::pacer::{Pacer, Ticket};
use super::{Answered, Client, Failure, http};
use crate::error::{Error, Result};

/// So many different calls failing in a row blames the server, not the calls.
const OUTAGE_CALLS: usize = 16;
const OUTAGE_ATTEMPTS: usize = 6;
const OUTAGE_PATIENCE: Duration = Duration::from_secs(10);
/// After a fatal error, answers still in flight are paid for, so they get this long to arrive.
const LAST_CALL: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy)]
pub struct AskOptions {
    pub concurrency: usize,
    /// Requests a second, retries included.
    pub rate: Option<f64>,
    pub timeout: Duration,
    pub retries: u32,
}

impl Default for AskOptions {
    fn default() -> Self {
        Self {
            concurrency: 16,
            rate: None,
            timeout: Duration::from_secs(120),
            retries: 5,
        }
    }
}

/// What happened to the job with this number.
#[derive(Debug)]
pub enum Event {
    Answered(usize, Answered),
    /// It will not be tried again.
    Failed(usize, String),
    /// It will be, after this long.
    Retrying {
        wait: Duration,
        everyone_waits: bool,
    },
}

/// Why asking ended before every job had its turn.
#[derive(Debug)]
pub enum Stop {
    Server(String),
    /// `state` or `on_event` failed.
    Local(Error),
}

/// Asks for `state(job)` for each job below `jobs`.
pub fn ask_all(
    client: &Client<'_>,
    options: AskOptions,
    jobs: usize,
    state: impl Fn(usize) -> Result<String>,
    on_event: impl FnMut(Event) -> Result<()>,
) -> Result<(), Stop> {
    let mut asker = Asker {
        options,
        jobs,
        next_job: 0,
        waiting: BTreeMap::new(),
        fatal: None,
        pacer: Pacer::new(options.concurrency, options.rate, Instant::now()),
        outage: Outage::default(),
        on_event,
    };
    let runtime = http::runtime().map_err(Stop::Local)?;
    let outcome = runtime.block_on(asker.run(client, state));
    // A name lookup that hangs must not keep the process alive.
    runtime.shutdown_background();
    outcome
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Attempt {
    job: usize,
    retries: u32,
}

/// The failures since the last answer.
#[derive(Debug, Default)]
struct Outage {
    since: Option<Instant>,
    attempts: usize,
    jobs: BTreeSet<usize>,
    /// Set once the server seems gone. An answer to a request still in flight clears it.
    verdict: Option<String>,
}

struct Asker<F> {
    options: AskOptions,
    jobs: usize,
    next_job: usize,
    /// Retries, by when they are due, and why each is needed.
    waiting: BTreeMap<(Instant, Attempt), String>,
    /// When to stop, and why.
    fatal: Option<(Instant, String)>,
    pacer: Pacer,
    outage: Outage,
    on_event: F,
}

impl<F: FnMut(Event) -> Result<()>> Asker<F> {
    async fn run(
        &mut self,
        client: &Client<'_>,
        state: impl Fn(usize) -> Result<String>,
    ) -> Result<(), Stop> {
        let mut in_flight = FuturesUnordered::new();
        loop {
            let next_start = self.next_start();
            if next_start.is_some_and(|start| start <= Instant::now()) {
                let attempt = self.take_attempt();
                let state = state(attempt.job).map_err(Stop::Local)?;
                let ticket = self.pacer.start(Instant::now());
                in_flight.push(async move { (attempt, ticket, client.ask(&state).await) });
                continue;
            }
            let last_call = self
                .fatal
                .as_ref()
                .map(|&(end, _)| end)
                .filter(|_| !in_flight.is_empty());
            let sleep = |until: Option<Instant>| {
                tokio::time::sleep_until(until.unwrap_or_else(Instant::now).into())
            };
            tokio::select! {
                Some((attempt, ticket, outcome)) = in_flight.next() => self.settle(attempt, ticket, outcome)?,
                () = sleep(next_start), if next_start.is_some() => {}
                () = sleep(last_call), if last_call.is_some() => break,
                else => break,
            }
        }
        for ((_, attempt), cause) in std::mem::take(&mut self.waiting) {
            (self.on_event)(Event::Failed(attempt.job, cause)).map_err(Stop::Local)?;
        }
        let cause = self
            .fatal
            .take()
            .map(|(_, cause)| cause)
            .or(self.outage.verdict.take());
        cause.map_or(Ok(()), |cause| Err(Stop::Server(cause)))
    }

    fn first_due(&self) -> Option<Instant> {
        self.waiting.keys().next().map(|&(due, _)| due)
    }

    fn is_widespread(&self) -> bool {
        self.outage.jobs.len() >= OUTAGE_CALLS.max(self.options.concurrency)
    }

    fn next_start(&self) -> Option<Instant> {
        let ready = self
            .pacer
            .ready_at()
            .filter(|_| self.outage.verdict.is_none() && self.fatal.is_none())?;
        let retry_due = self.first_due().map(|due| due.max(ready));
        // While everything fails, the calls that already did are enough to tell when that ends.
        let held_back = self.is_widespread() && (retry_due.is_some() || self.pacer.in_flight > 0);
        if self.next_job < self.jobs && !held_back {
            Some(ready)
        } else {
            retry_due
        }
    }

    fn take_attempt(&mut self) -> Attempt {
        if self.first_due().is_some_and(|due| due <= Instant::now())
            && let Some(((_, attempt), _)) = self.waiting.pop_first()
        {
            return attempt;
        }
        self.next_job += 1;
        Attempt {
            job: self.next_job - 1,
            retries: 0,
        }
    }

    fn settle(
        &mut self,
        attempt: Attempt,
        ticket: Ticket,
        outcome: Result<Answered, Failure>,
    ) -> Result<(), Stop> {
        let event = match outcome {
            Ok(answered) => {
                self.pacer.answered(Instant::now());
                self.outage = Outage::default();
                Event::Answered(attempt.job, answered)
            }
            Err(Failure {
                kind: FailureKind::Fatal,
                message,
                ..
            }) => {
                self.pacer.failed();
                self.fatal
                    .get_or_insert((Instant::now() + LAST_CALL, message.clone()));
                Event::Failed(attempt.job, message)
            }
            Err(Failure {
                kind: FailureKind::Rejected,
                message,
                ..
            }) => {
                self.pacer.failed();
                Event::Failed(attempt.job, message)
            }
            Err(failure) => self.retry_or_fail(attempt, ticket, failure),
        };
        (self.on_event)(event).map_err(Stop::Local)
    }

    fn retry_or_fail(&mut self, attempt: Attempt, ticket: Ticket, failure: Failure) -> Event {
        let now = Instant::now();
        let everyone_waits = failure.kind == FailureKind::Refused;
        let wait = failure
            .retry_after
            .unwrap_or_else(|| backoff(attempt.retries));
        if everyone_waits {
            self.pacer.refused(ticket, wait, now)
        } else {
            self.pacer.failed()
        }

        self.outage.attempts += 1;
        self.outage.jobs.insert(attempt.job);
        let lasted = now - *self.outage.since.get_or_insert(now);
        let exhausted =
            attempt.retries >= self.options.retries || failure.kind == FailureKind::Forbidden;
        let blames_server = match failure.kind {
            FailureKind::Transient | FailureKind::Forbidden => self.is_widespread(),
            _ => self.outage.attempts >= OUTAGE_ATTEMPTS && self.outage.jobs.len() > 1,
        };
        if blames_server && (exhausted || (lasted > OUTAGE_PATIENCE && !everyone_waits)) {
            self.outage.verdict = Some(failure.message.clone());
        }
        if exhausted {
            return Event::Failed(attempt.job, failure.message);
        }
        // After a refusal the pacer does the waiting, and the earliest call goes first.
        let due = if everyone_waits {
            self.first_due().map_or(now, |first| first.min(now))
        } else {
            now + wait
        };
        self.waiting.insert(
            (
                due,
                Attempt {
                    retries: attempt.retries + 1,
                    ..attempt
                },
            ),
            failure.message,
        );
        Event::Retrying {
            wait,
            everyone_waits,
        }
    }
}

/// Doubles from 0.2 s to 8 s, less up to half at random.
fn backoff(retries: u32) -> Duration {
    Duration::from_secs_f64(
        (0.2 * f64::from(1 << retries.min(6))).min(8.0) * (1.0 - fastrand::f64() / 2.0),
    )
}
