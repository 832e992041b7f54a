//! Asks for many states at once, with retries, and gives up early on a server that is gone.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::pin::pin;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::backlog::{Backlog, Place};
use super::failure::{Failure, Setback};
use super::outage::Outage;
use super::pacer::{Pacer, Ticket};
use super::{Answered, Client, http};
use crate::error::{Error, Result};

/// After a fatal error, answers still in flight are paid for, so they get this long to arrive.
const LAST_CALL: Duration = Duration::from_secs(2);
/// For a rate in requests a second, and for a timeout in seconds.
const SANE_RANGE: RangeInclusive<f64> = 0.001..=1e6;
const FIRST_BACKOFF: Duration = Duration::from_millis(200);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);

/// How hard to press a model's server.
#[derive(Debug, Clone, Copy)]
pub struct AskOptions {
    /// The most requests in flight.
    pub concurrency: usize,
    /// The most requests a second, retries included.
    pub rate: Option<f64>,
    /// How long an attempt may take, not counting its wait behind other requests.
    pub timeout: Duration,
    /// How often a call is tried again.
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

impl AskOptions {
    /// Refuses values with which asking would hang, or its clock would overflow.
    pub(crate) fn check(&self) -> Result<()> {
        let refusal = |name: &str| Error::usage(format!("`{name}` must be from 0.001 to 1000000"));
        if self.concurrency == 0 {
            return Err(Error::usage("`concurrency` must be at least 1"));
        }
        if self.rate.is_some_and(|rate| !SANE_RANGE.contains(&rate)) {
            return Err(refusal("rate"));
        }
        if !SANE_RANGE.contains(&self.timeout.as_secs_f64()) {
            return Err(refusal("timeout"));
        }
        Ok(())
    }
}

/// What happened to the job with this number.
#[derive(Debug)]
pub(crate) enum Event {
    Answered(usize, Answered),
    /// It will not be tried again.
    Failed(usize, String),
    /// It will be tried again after this long.
    Retrying {
        wait: Duration,
        everyone_waits: bool,
    },
}

/// Asks for `state(job)` for each job below `jobs`. An error says why not every job had its turn.
pub(crate) fn ask_all(
    client: &Client<'_>,
    options: AskOptions,
    jobs: usize,
    state: impl Fn(usize) -> Result<String>,
    on_event: impl FnMut(Event) -> Result<()>,
) -> Result<()> {
    let backlog = RefCell::new(Backlog::new(options.concurrency, options.timeout));
    let mut asker = Asker {
        max_retries: options.retries,
        jobs,
        next_job: 0,
        waiting: BTreeMap::new(),
        pacer: Pacer::new(options.concurrency, options.rate, Instant::now()),
        backlog: &backlog,
        outage: Outage::new(options.concurrency),
        ending: None,
    };
    let runtime = http::runtime()?;
    let outcome = runtime.block_on(asker.run(client, state, on_event));
    // A name lookup that hangs must not keep the process alive.
    runtime.shutdown_background();
    outcome?;
    match asker.ending {
        Some(Ending::Outage { cause } | Ending::Fatal { cause, .. }) => Err(Error::network(cause)),
        None => Ok(()),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Attempt {
    job: usize,
    retries: u32,
}

/// An attempt that is in flight.
#[derive(Debug, Clone, Copy)]
struct Flight {
    attempt: Attempt,
    ticket: Ticket,
    place: Place,
}

/// Why no more requests are sent.
#[derive(Debug)]
enum Ending {
    /// The server seems gone. An answer to a request that is still in flight takes this back.
    Outage { cause: String },
    /// The server will answer no new call. Those in flight are awaited until `last_call`.
    Fatal { cause: String, last_call: Instant },
}

struct Asker<'a> {
    max_retries: u32,
    jobs: usize,
    next_job: usize,
    /// Retries, by when they are due, and why each is needed.
    waiting: BTreeMap<(Instant, Attempt), String>,
    pacer: Pacer,
    /// It is shared with the requests in flight, which read their deadlines from it.
    backlog: &'a RefCell<Backlog>,
    outage: Outage,
    ending: Option<Ending>,
}

impl Asker<'_> {
    async fn run(
        &mut self,
        client: &Client<'_>,
        state_of: impl Fn(usize) -> Result<String>,
        mut on_event: impl FnMut(Event) -> Result<()>,
    ) -> Result<()> {
        let mut in_flight = FuturesUnordered::new();
        loop {
            let next_start = self.next_start();
            if next_start.is_some_and(|start| start <= Instant::now()) {
                let flight = self.start();
                let state = state_of(flight.attempt.job)?;
                in_flight.push(fly(flight, state, client, self.backlog));
                continue;
            }
            if next_start.is_none() && in_flight.is_empty() {
                break;
            }
            tokio::select! {
                Some((flight, outcome)) = in_flight.next() => on_event(self.land(flight, outcome))?,
                () = sleep_until(next_start) => {}
                () = sleep_until(self.last_call()) => break,
            }
        }
        for ((_, attempt), cause) in std::mem::take(&mut self.waiting) {
            on_event(Event::Failed(attempt.job, cause))?;
        }
        Ok(())
    }

    fn last_call(&self) -> Option<Instant> {
        match self.ending {
            Some(Ending::Fatal { last_call, .. }) => Some(last_call),
            _ => None,
        }
    }

    fn first_due(&self) -> Option<Instant> {
        self.waiting.keys().next().map(|&(due, _)| due)
    }

    /// When another request may start, or `None` if that waits for one in flight or will never be.
    fn next_start(&self) -> Option<Instant> {
        let in_flight = self.pacer.in_flight();
        if self.ending.is_some() || !self.backlog.borrow().has_room(in_flight) {
            return None;
        }
        let ready = self.pacer.ready_at()?;
        let retry_due = self.first_due().map(|due| due.max(ready));
        // While everything fails, the calls that already did are enough to tell when that ends.
        let holds_back = self.outage.is_widespread() && (retry_due.is_some() || in_flight > 0);
        if self.next_job < self.jobs && !holds_back {
            Some(ready)
        } else {
            retry_due
        }
    }

    fn start(&mut self) -> Flight {
        let now = Instant::now();
        let place = self.backlog.borrow().join(self.pacer.in_flight(), now);
        Flight {
            attempt: self.take_attempt(now),
            ticket: self.pacer.start(now),
            place,
        }
    }

    /// A retry that is due, or else the next new job.
    fn take_attempt(&mut self, now: Instant) -> Attempt {
        if self.first_due().is_some_and(|due| due <= now)
            && let Some(((_, attempt), _)) = self.waiting.pop_first()
        {
            return attempt;
        }
        let job = self.next_job;
        self.next_job += 1;
        Attempt { job, retries: 0 }
    }

    fn land(&mut self, flight: Flight, outcome: Result<Answered, Failure>) -> Event {
        let now = Instant::now();
        let job = flight.attempt.job;
        let failure = match outcome {
            Ok(answered) => {
                self.pacer.answered(now);
                self.backlog.borrow_mut().answered(flight.place, now);
                self.outage.end();
                if matches!(self.ending, Some(Ending::Outage { .. })) {
                    self.ending = None;
                }
                return Event::Answered(job, answered);
            }
            Err(failure) => failure,
        };

        let wait = failure
            .retry_after
            .unwrap_or_else(|| backoff(flight.attempt.retries));
        if failure.kind == Setback::Refused {
            self.pacer.refused(flight.ticket, wait, now);
        } else {
            self.pacer.failed();
        }
        if failure.kind == Setback::TimedOut {
            self.backlog.borrow_mut().timed_out(self.pacer.in_flight());
        }

        match failure.kind {
            Setback::Fatal => {
                if self.last_call().is_none() {
                    self.ending = Some(Ending::Fatal {
                        cause: failure.message.clone(),
                        last_call: now + LAST_CALL,
                    });
                }
                Event::Failed(job, failure.message)
            }
            Setback::Rejected => Event::Failed(job, failure.message),
            _ => self.retry_or_fail(flight.attempt, failure, wait),
        }
    }

    fn retry_or_fail(&mut self, attempt: Attempt, failure: Failure, wait: Duration) -> Event {
        let now = Instant::now();
        let everyone_waits = failure.kind == Setback::Refused;
        let is_last_attempt =
            attempt.retries >= self.max_retries || failure.kind == Setback::Forbidden;

        self.outage.add(attempt.job, now);
        // A server that says when to come back is waited for, however long that takes.
        let is_out_of_patience = self.outage.has_lasted_too_long(now) && !everyone_waits;
        if self.ending.is_none()
            && self.outage.blames_server(failure.kind)
            && (is_last_attempt || is_out_of_patience)
        {
            let cause = failure.message.clone();
            self.ending = Some(Ending::Outage { cause });
        }
        if is_last_attempt {
            return Event::Failed(attempt.job, failure.message);
        }

        let due = if everyone_waits {
            // The pacer does the waiting, and then the earliest call goes first.
            self.first_due().map_or(now, |first| first.min(now))
        } else {
            now + wait
        };
        let retry = Attempt {
            job: attempt.job,
            retries: attempt.retries + 1,
        };
        self.waiting.insert((due, retry), failure.message);
        Event::Retrying {
            wait,
            everyone_waits,
        }
    }
}

/// Sends one request and waits for it until its deadline, which moves while the server's queue does.
async fn fly(
    flight: Flight,
    state: String,
    client: &Client<'_>,
    backlog: &RefCell<Backlog>,
) -> (Flight, Result<Answered, Failure>) {
    let mut asking = pin!(client.ask(&state));
    loop {
        let deadline = backlog.borrow().deadline(flight.place);
        if let Ok(outcome) = tokio::time::timeout_at(deadline.into(), &mut asking).await {
            return (flight, outcome);
        }
        if backlog.borrow().deadline(flight.place) == deadline {
            let message =
                "no reply: timed out (for a slow server, raise --timeout or lower --concurrency)";
            return (flight, Err(Failure::new(Setback::TimedOut, message)));
        }
    }
}

/// With no time to wake at, it sleeps for ever.
async fn sleep_until(time: Option<Instant>) {
    match time {
        Some(time) => tokio::time::sleep_until(time.into()).await,
        None => std::future::pending().await,
    }
}

/// Doubles with each retry, less up to half at random so that retries don't come together.
fn backoff(retries: u32) -> Duration {
    let doubled = FIRST_BACKOFF.saturating_mul(2_u32.saturating_pow(retries));
    let jitter = 1.0 - fastrand::f64() / 2.0;
    doubled.min(LONGEST_BACKOFF).mul_f64(jitter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_that_would_hang_or_overflow_are_refused() {
        let usual = AskOptions::default();
        assert!(usual.check().is_ok());
        assert!(
            AskOptions {
                concurrency: 0,
                ..usual
            }
            .check()
            .is_err()
        );
        for rate in [0.0, -1.0, 1e-300, f64::NAN].map(Some) {
            assert!(AskOptions { rate, ..usual }.check().is_err());
        }
        for timeout in [Duration::ZERO, Duration::MAX] {
            assert!(AskOptions { timeout, ..usual }.check().is_err());
        }
    }
}
