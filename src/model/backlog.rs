//! Lets requests wait their turn at a server that works through a queue.
//!
//! Such a server often finishes a request that the client gave up on, so timing out and sending it
//! again only makes the queue longer. A request's clock therefore starts again whenever the server
//! answers another one, and fewer are sent at once when answers come late.
//! This is told the time, so it can be tested without waiting.

use std::time::{Duration, Instant};

/// A queue need not be fair, so a request may see each place in it served this often before its own turn.
const TURNS_PER_PLACE: usize = 2;
/// The limit rises only while answers are expected within this share of the timeout.
const SAFE_SHARE: f64 = 0.75;

#[derive(Debug)]
pub(crate) struct Backlog {
    timeout: Duration,
    concurrency: usize,
    /// How many requests the server is thought to finish within the timeout.
    limit: usize,
    answer_times: Vec<Instant>,
}

/// When a request joined the server's queue.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Place {
    sent: Instant,
    answers_before: usize,
    /// How many requests were in flight, this one included.
    load: usize,
}

impl Backlog {
    pub(crate) fn new(concurrency: usize, timeout: Duration) -> Self {
        Self {
            timeout,
            concurrency,
            limit: concurrency,
            answer_times: Vec::new(),
        }
    }

    pub(crate) fn has_room(&self, in_flight: usize) -> bool {
        in_flight < self.limit
    }

    pub(crate) fn join(&self, in_flight: usize, now: Instant) -> Place {
        Place {
            sent: now,
            answers_before: self.answer_times.len(),
            load: in_flight + 1,
        }
    }

    /// When to give up on a request, unless the server answers another before then.
    /// Only so many answers count, since a request that all others overtake is lost and not queued.
    pub(crate) fn deadline(&self, place: Place) -> Instant {
        let since = &self.answer_times[place.answers_before..];
        let counted = since
            .len()
            .min(self.concurrency.saturating_mul(TURNS_PER_PLACE));
        let last_progress = since[..counted].last().unwrap_or(&place.sent);
        *last_progress + self.timeout
    }

    pub(crate) fn answered(&mut self, place: Place, now: Instant) {
        self.answer_times.push(now);
        let taken = now - place.sent;
        // At worst, the time grows in step with the number of requests.
        let with_one_more = taken.mul_f64((self.limit + 1) as f64 / place.load as f64);
        if taken > self.timeout {
            self.limit = (self.limit - 1).max(1);
        } else if with_one_more <= self.timeout.mul_f64(SAFE_SHARE) {
            self.limit = (self.limit + 1).min(self.concurrency);
        }
    }

    /// The server may still be working on the request, so none is sent in its place.
    pub(crate) fn timed_out(&mut self, still_in_flight: usize) {
        self.limit = still_in_flight.clamp(1, self.limit);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    const TIMEOUT: Duration = Duration::from_secs(2);

    #[test]
    fn no_request_times_out_in_the_queue_of_a_server_that_takes_one_at_a_time() {
        for millis_each in [10, 400, 1900] {
            let mut now = Instant::now();
            let mut backlog = Backlog::new(16, TIMEOUT);
            let mut queue = VecDeque::new();
            for _ in 0..200 {
                while backlog.has_room(queue.len()) {
                    queue.push_back(backlog.join(queue.len(), now));
                }
                now += Duration::from_millis(millis_each);
                assert!(queue.iter().all(|&place| backlog.deadline(place) > now));
                backlog.answered(queue.pop_front().unwrap(), now);
            }
        }
    }

    #[test]
    fn a_request_that_all_others_overtake_still_times_out() {
        let start = Instant::now();
        let mut backlog = Backlog::new(16, TIMEOUT);
        let lost = backlog.join(0, start);
        for tick in 1..1000 {
            let now = start + Duration::from_millis(10 * tick);
            backlog.answered(backlog.join(1, now), now);
        }
        let waited = backlog.deadline(lost) - start;
        assert_eq!(waited, TIMEOUT + Duration::from_millis(320));
    }

    #[test]
    fn after_timeouts_only_as_many_are_sent_as_the_server_can_finish_in_time() {
        let now = Instant::now();
        let mut backlog = Backlog::new(16, TIMEOUT);
        for still_in_flight in (0..16).rev() {
            backlog.timed_out(still_in_flight);
        }
        assert!(backlog.has_room(0) && !backlog.has_room(1));
        // This server shares its time, so that each request takes 0.4 s for each one in flight.
        for _ in 0..99 {
            let load = backlog.limit;
            let taken = Duration::from_millis(400 * load as u64);
            backlog.answered(backlog.join(load - 1, now), now + taken);
        }
        assert_eq!(backlog.limit, 3);
        for _ in 0..99 {
            let place = backlog.join(backlog.limit - 1, now);
            backlog.answered(place, now + Duration::from_millis(400));
        }
        assert!(backlog.has_room(15) && !backlog.has_room(16));
    }
}
