//! A progress bar on stderr. indicatif hides it when that is not a terminal.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::output;
use crate::subject::Watcher;

#[derive(Debug)]
pub(crate) struct Progress(ProgressBar);

impl Progress {
    pub(crate) fn new() -> Self {
        Self(ProgressBar::hidden())
    }
}

impl Watcher for Progress {
    fn begin(&self, what: &'static str, steps: u64) {
        let style = ProgressStyle::with_template("{msg} {bar:30} {percent}%, {eta} left");
        self.0.set_style(style.expect("the template is valid"));
        self.0.reset();
        self.0.set_length(steps);
        self.0.set_draw_target(ProgressDrawTarget::stderr());
        self.0.set_message(what);
    }

    fn advance(&self, steps: u64) {
        self.0.inc(steps);
    }

    fn end(&self) {
        self.0.finish_and_clear();
    }

    fn notice(&self, text: &str) {
        self.0.suspend(|| output::to_stderr(text));
    }
}
