//! Work on a thread of its own, so that neither a hang nor a crash keeps the hook from answering.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Instant;

use crate::error::{Error, Result};

/// Work that has been started.
#[derive(Debug)]
pub(crate) struct Started<T>(Receiver<Result<T>>);

pub(crate) fn start<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Started<T> {
    let (sender, receiver) = mpsc::channel();
    // If no thread can be made, the sender is dropped, which reads as a crash.
    _ = thread::Builder::new().spawn(move || _ = sender.send(work()));
    Started(receiver)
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
    fn a_crash_is_an_error() {
        let later = Instant::now() + Duration::from_secs(600);
        let crashed = start::<()>(|| panic!("a bug")).finish_by(later);
        assert_eq!(crashed.unwrap_err().one_line(), "guard-eval crashed");
    }

    #[test]
    fn a_hang_is_an_error() {
        let (_never_sent, receiver) = mpsc::channel::<()>();
        let hung = start(move || receiver.recv().map_err(Error::io)).finish_by(Instant::now());
        assert_eq!(hung.unwrap_err().one_line(), "timed out");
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
