//! What the logs say that the hook did, or would have done. Every logged call counts, duplicates too.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::num::NonZeroU64;

use xxhash_rust::xxh3::xxh3_64;

use crate::analysis::slices::commands_of;
use crate::analysis::stops::{EXAMPLE_CHARS, Stops};
use crate::domain::{Call, Decision};
use crate::error::Result;
use crate::pipeline::hook::log::LogLine;
use crate::text::words::clipped;

const MAX_FAILURE_CHARS: usize = 200;

#[derive(Debug, Default)]
pub(crate) struct Activity {
    pub calls: usize,
    /// Calls that were logged in shadow mode.
    pub shadowed: usize,
    /// Lines with a decision and no call to import.
    pub without_call: usize,
    /// A stop's cause is the call's command, since a model's rule says little about it.
    pub stops: Stops,
    /// How many calls took each number of milliseconds.
    latencies: BTreeMap<u32, usize>,
    failures: BTreeMap<String, usize>,
}

impl Activity {
    /// `call` is the line's call, masked.
    pub(super) fn count(&mut self, line: &LogLine, call: Option<&Call<'_>>) -> Result<()> {
        self.calls += 1;
        self.shadowed += usize::from(line.shadow);
        self.without_call += usize::from(call.is_none());
        *self.latencies.entry(line.ms).or_default() += 1;
        if let Some(cause) = &line.failure {
            let cause = clipped(cause, MAX_FAILURE_CHARS);
            *self.failures.entry(cause).or_default() += 1;
        }
        let session = line.session.as_ref().map(|id| xxh3_64(id.as_bytes()));
        self.stops
            .add(line.decision, session.and_then(NonZeroU64::new), false);
        let Some(call) = call.filter(|_| line.decision != Decision::Allow) else {
            return Ok(());
        };
        // Agents often go to a folder first, which says nothing about the call.
        let command = commands_of(call).into_iter().find(|name| name != "cd");
        let example = || Ok(call.preview(EXAMPLE_CHARS));
        self.stops
            .blame(command.unwrap_or("cd".into()), line.decision, example)
    }

    /// The milliseconds within which the hook answered `percent` of the calls.
    pub(crate) fn latency(&self, percent: usize) -> u32 {
        let wanted = (self.calls * percent).div_ceil(100);
        let mut seen = 0;
        for (&millis, &calls) in &self.latencies {
            seen += calls;
            if seen >= wanted {
                return millis;
            }
        }
        0
    }

    /// Each cause of a failure, and how many calls failed of it. The commonest is first.
    pub(crate) fn failures(&self) -> Vec<(&String, &usize)> {
        let mut failures: Vec<_> = self.failures.iter().collect();
        failures.sort_by_key(|&(_, calls)| Reverse(calls));
        failures
    }
}
