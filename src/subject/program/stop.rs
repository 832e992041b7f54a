//! Turns Ctrl-C and its kin into a request to stop, for as long as programs run.
//!
//! Without a sandbox, each session has a real scratch folder. So this process has to outlive the signal,
//! and remove them.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

const CHECK_EVERY: Duration = Duration::from_millis(50);

/// Signal handlers belong to the whole process, so all runs share them.
#[derive(Default)]
struct Signals {
    /// How many runs are under way. It is `None` until the handlers are installed.
    runs: Mutex<Option<usize>>,
    /// While no run is under way, a signal ends the process as usual.
    is_idle: Arc<AtomicBool>,
    arrived: Arc<AtomicBool>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(Signals::default);

/// Listens for signals until it is dropped.
#[derive(Debug)]
pub(crate) struct Stop {
    is_abandoned: AtomicBool,
}

impl Stop {
    pub(crate) fn listen() -> io::Result<Self> {
        let mut runs = SIGNALS.runs.lock().unwrap_or_else(PoisonError::into_inner);
        if runs.is_none() {
            for signal in stopping_signals() {
                flag::register_conditional_default(signal, SIGNALS.is_idle.clone())?;
                flag::register(signal, SIGNALS.arrived.clone())?;
            }
        }
        let others = runs.unwrap_or(0);
        if others == 0 {
            SIGNALS.arrived.store(false, Ordering::SeqCst);
        }
        SIGNALS.is_idle.store(false, Ordering::SeqCst);
        *runs = Some(others + 1);
        Ok(Self {
            is_abandoned: AtomicBool::new(false),
        })
    }

    /// Stops the run from inside, when its result can no longer count.
    pub(crate) fn abandon(&self) {
        self.is_abandoned.store(true, Ordering::SeqCst);
    }

    pub(crate) fn is_signalled(&self) -> bool {
        SIGNALS.arrived.load(Ordering::SeqCst)
    }

    pub(crate) fn is_requested(&self) -> bool {
        self.is_signalled() || self.is_abandoned.load(Ordering::SeqCst)
    }

    /// Ends once a stop is requested.
    pub(crate) async fn requested(&self) {
        while !self.is_requested() {
            tokio::time::sleep(CHECK_EVERY).await;
        }
    }
}

impl Drop for Stop {
    fn drop(&mut self) {
        let mut runs = SIGNALS.runs.lock().unwrap_or_else(PoisonError::into_inner);
        *runs = runs.map(|count| count - 1);
        SIGNALS.is_idle.store(*runs == Some(0), Ordering::SeqCst);
    }
}

fn stopping_signals() -> Vec<i32> {
    let mut signals = vec![SIGINT, SIGTERM];
    // `nohup` takes stderr off the terminal, and a run under it must outlive a hang-up.
    #[cfg(unix)]
    if io::IsTerminal::is_terminal(&io::stderr()) {
        signals.push(signal_hook::consts::SIGHUP);
    }
    signals
}
