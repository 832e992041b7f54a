//! When the next request may start. It is told the time, so it can be tested without waiting.

use std::time::{Duration, Instant};

/// Timers fire late. Up to this much is made up on the next request.
const TIMER_SLACK: Duration = Duration::from_millis(2);
/// Keeps that slack and network jitter from putting one request too many into any second.
const RATE_MARGIN: f64 = 1.02;
/// A refused probe costs a pause, so probes are this many pauses apart.
const PAUSES_PER_PROBE: u32 = 10;
const MIN_PROBE_GAP: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(crate) struct Pacer {
    max: usize,
    /// How many requests the server is thought to accept at once.
    accepted: usize,
    /// How many may be in flight now. After an outage it climbs back to `accepted`.
    window: usize,
    in_flight: usize,
    /// The least time between two starts.
    interval: Duration,
    next_start: Instant,
    paused_until: Instant,
    /// The refusals of requests that were in flight together.
    wave: Wave,
    answers_at_this_limit: usize,
    probe_gap: Duration,
    next_probe: Instant,
}

#[derive(Debug, Default)]
struct Wave {
    number: u64,
    size: usize,
    refused: usize,
    accepted_before: usize,
    /// The limit had worked for a while, so a lone refusal is chance.
    was_settled: bool,
}

/// Tells a refusal that belongs to the last wave from one that starts a new one.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ticket(u64);

impl Pacer {
    pub(crate) fn new(concurrency: usize, rate: Option<f64>, now: Instant) -> Self {
        Self {
            max: concurrency,
            accepted: concurrency,
            window: concurrency,
            in_flight: 0,
            interval: rate.map_or(Duration::ZERO, |rate| {
                Duration::from_secs_f64(RATE_MARGIN / rate)
            }),
            next_start: now,
            paused_until: now,
            wave: Wave::default(),
            answers_at_this_limit: 0,
            probe_gap: MIN_PROBE_GAP,
            next_probe: now,
        }
    }

    pub(crate) fn in_flight(&self) -> usize {
        self.in_flight
    }

    /// The earliest start of another request, or `None` until one finishes.
    pub(crate) fn ready_at(&self) -> Option<Instant> {
        if self.in_flight >= self.window {
            return None;
        }
        Some(self.next_start.max(self.paused_until))
    }

    pub(crate) fn start(&mut self, now: Instant) -> Ticket {
        self.in_flight += 1;
        let earliest_counted = now.checked_sub(TIMER_SLACK).unwrap_or(now);
        self.next_start = self.next_start.max(earliest_counted) + self.interval;
        Ticket(self.wave.number)
    }

    pub(crate) fn failed(&mut self) {
        self.in_flight -= 1;
    }

    pub(crate) fn answered(&mut self, now: Instant) {
        self.in_flight -= 1;
        self.answers_at_this_limit += 1;
        // Now and then a quarter more is tried, in case the server's limit has risen.
        if self.accepted < self.max && now >= self.next_probe && self.is_settled() {
            self.accepted = self.max.min(self.accepted + 1 + self.accepted / 4);
            self.answers_at_this_limit = 0;
            self.next_probe = now + self.probe_gap / 4;
        }
        self.window = self.accepted.min(self.window + 1);
    }

    /// Whether the limit has held for two whole rounds of requests.
    fn is_settled(&self) -> bool {
        self.answers_at_this_limit >= 2 * self.accepted
    }

    /// Pauses all requests, and lowers the limit to what the server took of the wave.
    pub(crate) fn refused(&mut self, ticket: Ticket, pause: Duration, now: Instant) {
        if ticket.0 == self.wave.number {
            self.wave = Wave {
                number: ticket.0 + 1,
                size: self.in_flight,
                refused: 0,
                accepted_before: self.accepted,
                was_settled: self.is_settled(),
            };
        }
        self.in_flight -= 1;
        self.wave.refused += 1;
        self.paused_until = self.paused_until.max(now + pause);
        if self.wave.was_settled && self.wave.refused == 1 {
            // A second refusal soon after would not be chance.
            self.answers_at_this_limit = 0;
            return;
        }
        // A server that refuses everything is down, and that says nothing about its limit.
        let taken = self.wave.size.saturating_sub(self.wave.refused);
        self.accepted = if taken == 0 {
            self.wave.accepted_before
        } else {
            taken.min(self.wave.accepted_before)
        };
        self.window = taken.clamp(1, self.accepted);
        self.answers_at_this_limit = 0;
        self.probe_gap = MIN_PROBE_GAP.max(pause * PAUSES_PER_PROBE);
        self.next_probe = self.paused_until + self.probe_gap;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAUSE: Duration = Duration::from_secs(2);

    fn fill(pacer: &mut Pacer, now: Instant) -> Vec<Ticket> {
        let mut tickets = Vec::new();
        while pacer.ready_at().is_some_and(|ready| ready <= now) {
            tickets.push(pacer.start(now));
        }
        tickets
    }

    /// Sends as many as allowed to a server that takes `limit` at once, and returns how many.
    fn round(pacer: &mut Pacer, limit: usize, now: Instant) -> usize {
        let tickets = fill(pacer, now);
        for &ticket in tickets.iter().skip(limit) {
            pacer.refused(ticket, PAUSE, now);
        }
        for _ in tickets.iter().take(limit) {
            pacer.answered(now);
        }
        tickets.len()
    }

    #[test]
    fn refusals_pause_everyone_and_settle_on_what_was_accepted() {
        let start = Instant::now();
        let mut pacer = Pacer::new(16, None, start);
        assert_eq!(round(&mut pacer, 5, start), 16);
        assert_eq!(round(&mut pacer, 5, start + PAUSE / 2), 0);
        for second in 2..20 {
            assert_eq!(round(&mut pacer, 5, start + Duration::from_secs(second)), 5);
        }
    }

    #[test]
    fn a_lifted_limit_is_found_again() {
        let start = Instant::now();
        let mut pacer = Pacer::new(16, None, start);
        round(&mut pacer, 5, start);
        let sent =
            (2..120).map(|second| round(&mut pacer, 99, start + Duration::from_secs(second)));
        assert_eq!(sent.last(), Some(16));
    }

    #[test]
    fn an_outage_does_not_lower_the_limit() {
        let start = Instant::now();
        let mut pacer = Pacer::new(16, None, start);
        round(&mut pacer, 0, start);
        let sent: Vec<_> = (0..5)
            .map(|_| round(&mut pacer, 99, start + PAUSE))
            .collect();
        assert_eq!(sent, [1, 2, 4, 8, 16]);
    }

    #[test]
    fn no_second_holds_more_than_the_rate_however_late_the_timer() {
        let mut now = Instant::now();
        let mut pacer = Pacer::new(16, Some(50.0), now);
        let mut rng = fastrand::Rng::with_seed(1);
        let mut starts = Vec::new();
        for _ in 0..500 {
            now = now.max(pacer.ready_at().unwrap()) + Duration::from_micros(rng.u64(..3000));
            pacer.start(now);
            pacer.answered(now);
            starts.push(now);
        }
        assert!(
            starts
                .windows(51)
                .all(|run| run[50] - run[0] > Duration::from_secs(1))
        );
        assert!(starts[499] - starts[0] < Duration::from_secs(11));
    }
}
