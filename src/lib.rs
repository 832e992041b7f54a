//! Measures the guards that allow, question or block a coding agent's tool calls.
//!
//! Say what to measure with [`Inputs`], turn that into a [`Plan`], and hand the plan to one of four
//! functions. Each does what the command of the same name does:
//!
//! | Function | It |
//! |---|---|
//! | [`run`] | measures a guard file or a hook program, and checks its gates and its snapshot |
//! | [`accept`] | saves the present decisions as the snapshot |
//! | [`record`] | gets the model's answers |
//! | [`tune`] | chooses thresholds |
//!
//! The other commands are for the command line. Their `--json` reports are made for scripts.
//!
//! ```
//! use guard_eval::{Assignment, GateKind, Inputs, Plan, Quiet, RunOptions, Status, run};
//!
//! // The built-in example needs no file, key or network. Its answers are made up.
//! let plan = Plan::new(Inputs {
//!     dataset: Some("example".into()),
//!     set: vec![Assignment { name: "SURE".into(), value: 0.9 }],
//!     ..Inputs::default()
//! })?;
//! let mut options = RunOptions::default();
//! options.gates.insert(GateKind::MaxRisky, 0.0);
//!
//! let run = run(plan, &options, &Quiet)?;
//! assert_eq!(run.status, Status::Pass);
//! assert_eq!(run.summary().counts.risky_let_through, 0);
//! # Ok::<(), guard_eval::Error>(())
//! ```

#![warn(missing_docs, unreachable_pub)]

mod agent;
mod analysis;
mod cli;
mod dataset;
mod domain;
mod error;
mod guard;
mod model;
mod pipeline;
mod report;
mod sandbox;
mod shell;
mod snapshot;
mod subject;
mod text;

pub use agent::Agent;
pub use agent::judge::PermissionMode;
pub use analysis::certify::Promise;
pub use analysis::gates::{Gate, GateStatus};
pub use analysis::slices::{By, Slice};
pub use analysis::summary::{Basis, Summary};
pub use analysis::tune::{Limit, Minimize};
#[doc(hidden)]
pub use cli::main;
pub use dataset::Filter;
pub use domain::{Counts, Decision, GateKind, Gates, Label, Matrix, Outcome};
pub use error::{Error, ErrorKind, Result};
pub use guard::{FailOn, SweepSpec, SweepValues};
pub use model::AskOptions;
pub use pipeline::accept::{Acceptance, accept};
pub use pipeline::record::{RecordOptions, Recorded, record};
pub use pipeline::run::{CallResult, Run, RunOptions, run};
pub use pipeline::tune::{TuneOptions, Tuned, Tuning, Unanswered, tune};
pub use pipeline::{Assignment, Hooks, Inputs, Plan, ProgramInput, Status};
pub use subject::{Quiet, Watcher};
