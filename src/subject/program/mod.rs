//! A hook program as the subject: it is run on each call as its agent would run it.
//!
//! A [`Program`] says what to run. A [`Runner`] shows it calls, and watches for signs that it is broken.
//! [`ProgramSubject`] does that for a whole dataset, and gives [`ProgramOutcomes`].

mod account;
mod cause;
mod health;
mod hooks;
mod outcomes;
mod paths;
mod process;
mod runner;
mod scratch;
mod stage;
mod stop;
mod trial;
mod words;

pub(crate) use health::{Broken, Symptom};
pub(crate) use hooks::Program;
pub(crate) use outcomes::{ProgramOutcomes, ProgramSubject};
pub(crate) use runner::{ProgramOptions, Runner, Setup};
pub(crate) use trial::{Failure, FailureKind, Trial};
