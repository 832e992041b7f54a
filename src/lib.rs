//! Measures tool-call guards for coding agents.
//!
//! A guard asks a decision model a few questions about a tool call, and threshold rules turn the
//! answers into allow, ask or deny. This library loads labelled calls, replays or asks for their
//! answers, and scores the rules. Start at [`pipeline`], which has a function for each command.
//!
//! ```
//! use guard_eval::domain::GateKind;
//! use guard_eval::pipeline::run::{RunOptions, run};
//! use guard_eval::pipeline::{Assignment, Inputs, Plan, Status};
//! use guard_eval::subject::Quiet;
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
//! # Ok::<(), guard_eval::error::Error>(())
//! ```

pub mod agent;
pub mod analysis;
#[doc(hidden)]
pub mod cli;
pub mod dataset;
pub mod domain;
pub mod error;
pub mod guard;
pub mod model;
pub mod pipeline;
pub mod report;
pub mod snapshot;
pub mod subject;
pub mod text;
