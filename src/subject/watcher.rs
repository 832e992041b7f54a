//! How slow work tells its caller that it is getting on.

/// Is told how slow work is going. Every method does nothing unless it is overridden.
pub trait Watcher: Sync {
    /// Work of `steps` steps begins.
    fn begin(&self, _what: &'static str, _steps: u64) {}
    /// So many more steps are done.
    fn advance(&self, _steps: u64) {}
    /// The work is over.
    fn end(&self) {}
    /// Something that the user should know now, such as the reason for a wait.
    fn notice(&self, _text: &str) {}
}

/// A [`Watcher`] that shows nothing.
#[derive(Debug, Clone, Copy)]
pub struct Quiet;

impl Watcher for Quiet {}
