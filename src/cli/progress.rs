//! Progress on stderr: a bar in a terminal, and a line now and then in a log.

use std::sync::atomic::{AtomicU64, Ordering};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::output;
use crate::subject::Watcher;

const SECONDS_BETWEEN_LINES: u64 = 20;

#[derive(Debug)]
pub(crate) struct Progress {
    bar: ProgressBar,
    /// How many lines have been due since the work began.
    lines: AtomicU64,
}

impl Progress {
    pub(crate) fn new() -> Self {
        Self {
            bar: ProgressBar::hidden(),
            lines: AtomicU64::new(0),
        }
    }
}

impl Watcher for Progress {
    fn begin(&self, what: &'static str, steps: u64) {
        let style = ProgressStyle::with_template("{msg} {bar:30} {percent}%, {eta} left");
        self.bar.set_style(style.expect("the template is valid"));
        self.bar.reset();
        self.lines.store(0, Ordering::Relaxed);
        self.bar.set_length(steps);
        self.bar.set_draw_target(ProgressDrawTarget::stderr());
        self.bar.set_message(what);
    }

    fn advance(&self, steps: u64) {
        self.bar.inc(steps);
        let due = self.bar.elapsed().as_secs() / SECONDS_BETWEEN_LINES;
        if self.bar.is_hidden() && self.lines.fetch_max(due, Ordering::Relaxed) < due {
            let percent = 100 * self.bar.position() / self.bar.length().unwrap_or(0).max(1);
            output::to_stderr(&format!("{}: {percent}%", self.bar.message()));
        }
    }

    fn end(&self) {
        self.bar.finish_and_clear();
    }

    fn notice(&self, text: &str) {
        self.bar.suspend(|| output::to_stderr(text));
    }
}
