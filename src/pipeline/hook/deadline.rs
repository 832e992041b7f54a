//! Work on a thread of its own, so that neither a hang nor a crash keeps the hook from answering.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Instant;

use crate::error::{Error, Result};

type Job = Box<dyn FnOnce() + Send>;

/// A thread that does one job after another. Starting one for each step costs more than the step.
pub(crate) struct Worker(Sender<Job>);

/// Work that has been started.
#[derive(Debug)]
pub(crate) struct Started<T>(Receiver<Result<T>>);

impl Worker {
    pub(crate) fn new() -> Self {
        let (sender, jobs) = mpsc::channel::<Job>();
        // If no thread can be made, each job is dropped, which reads as a crash.
        _ = thread::Builder::new().spawn(move || {
            for job in jobs {
                _ = catch_unwind(AssertUnwindSafe(job));
            }
        });
        Self(sender)
    }

    pub(crate) fn start<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Started<T> {
        let (sender, receiver) = mpsc::channel();
        _ = self.0.send(Box::new(move || _ = sender.send(work())));
        Started(receiver)
    }

    /// Does `work` by `deadline`. After an error the thread may be stuck, so it is replaced.
    pub(crate) fn run<T: Send + 'static>(
        &mut self,
        deadline: Instant,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let result = self.start(work).finish_by(deadline);
        if result.is_err() {
            *self = Self::new();
        }
        result
    }
}

impl<T> Started<T> {
    /// Waits for the result. Work that is still going at `deadline` is left behind.
    pub(crate) fn finish_by(self, deadline: Instant) -> Result<T> {
        let time_left = deadline.saturating_duration_since(Instant::now());
        match self.0.recv_timeout(time_left) {
            Ok(result) => result,
            Err(RecvTimeoutError::Timeout) => Err(Error::io("timed out")),
            Err(RecvTimeoutError::Disconnected) => Err(Error::io("guard-eval crashed")),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_crash_or_a_hang_is_an_error_and_the_next_job_is_done() {
        let later = Instant::now() + Duration::from_secs(600);
        let mut worker = Worker::new();
        let crashed = worker.run::<()>(later, || panic!("a bug"));
        assert_eq!(crashed.unwrap_err().one_line(), "guard-eval crashed");

        let (_never_sent, receiver) = mpsc::channel::<()>();
        let hung = worker.run(Instant::now(), move || receiver.recv().map_err(Error::io));
        assert_eq!(hung.unwrap_err().one_line(), "timed out");
        assert_eq!(worker.run(later, || Ok(1)).unwrap(), 1);
    }

    /// Tests always unwind, so the others can't notice a release build that aborts.
    #[test]
    fn the_release_build_survives_a_crash() {
        let manifest: toml::Table = include_str!("../../../Cargo.toml").parse().unwrap();
        assert_eq!(
            manifest["profile"]["release"]["panic"].as_str(),
            Some("unwind")
        );
    }
}
