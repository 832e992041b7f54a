//! A hook program as the subject: it is run on each call as its agent would run it.
//!
//! A [`Program`] says what to run. A [`Runner`] shows it calls, each `session` on a `stage` of its own, and its
//! `checkup` tells whether it is broken. [`ProgramSubject`] does that for a whole dataset.

mod account;
mod cause;
mod checkup;
mod health;
mod hooks;
mod measure;
mod paths;
mod place;
mod process;
mod runner;
mod session;
mod stage;
mod stop;
mod trial;

pub(crate) use account::outcomes;
pub(crate) use cause::{Tidier, without_particulars};
pub(crate) use health::{harmless_calls, is_flat_refusal, is_missing_script};
pub(crate) use hooks::Program;
pub(crate) use measure::{ProgramSubject, UNMEASURED};
pub(crate) use runner::{ProgramOptions, Runner};
pub(crate) use stage::Overrides;
pub(crate) use trial::Trial;
