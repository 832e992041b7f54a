//! Tells a server that is gone from a few calls that fail.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::failure::Setback;

/// So many different calls failing in a row blames the server, whatever the failure.
const MANY_CALLS: usize = 16;
/// So many refused or unconnected attempts in a row blame the server. Those are never about one call.
const MANY_ATTEMPTS: usize = 6;
/// A server that had too much to do gets this many more timeouts to finish what was given up on.
const TIMEOUTS_TO_RECOVER: usize = 4;
/// How long a server may be down, as for a restart, before asking stops.
const PATIENCE: Duration = Duration::from_secs(10);

/// The failures since the last answer.
#[derive(Debug)]
pub(crate) struct Outage {
    concurrency: usize,
    since: Option<Instant>,
    attempts: usize,
    jobs: BTreeSet<usize>,
}

impl Outage {
    pub(crate) fn new(concurrency: usize) -> Self {
        Self {
            concurrency,
            since: None,
            attempts: 0,
            jobs: BTreeSet::new(),
        }
    }

    pub(crate) fn add(&mut self, job: usize, now: Instant) {
        self.since.get_or_insert(now);
        self.attempts += 1;
        self.jobs.insert(job);
    }

    pub(crate) fn end(&mut self) {
        *self = Self::new(self.concurrency);
    }

    pub(crate) fn is_widespread(&self) -> bool {
        self.jobs.len() >= MANY_CALLS.max(self.concurrency)
    }

    /// Whether the server, and not the call, is the cause of a failure of this kind.
    pub(crate) fn blames_server(&self, kind: Setback) -> bool {
        match kind {
            Setback::Refused | Setback::Unreachable => {
                self.attempts >= MANY_ATTEMPTS && self.jobs.len() > 1
            }
            // After timeouts the calls are tried one at a time, so waiting for many calls would take hours.
            Setback::TimedOut => {
                let first_wave = MANY_CALLS.max(self.concurrency);
                self.attempts >= first_wave.saturating_add(TIMEOUTS_TO_RECOVER)
                    && self.jobs.len() > 1
            }
            _ => self.is_widespread(),
        }
    }

    pub(crate) fn has_lasted_too_long(&self, now: Instant) -> bool {
        self.since.is_some_and(|since| now - since > PATIENCE)
    }
}
