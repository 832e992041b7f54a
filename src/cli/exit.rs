//! Exit codes. Scripts rely on them: see docs/exit-codes.md.

use std::process::ExitCode;

use super::output;
use crate::error::Result;
use crate::pipeline::Status;

/// Bad usage or input.
pub const ERROR: u8 = 2;

pub fn code(outcome: Result<Status>) -> ExitCode {
    ExitCode::from(match outcome {
        Ok(Status::Pass | Status::Unchecked) => 0,
        Ok(Status::Fail) => 1,
        Err(error) => {
            output::to_stderr(&error.to_string());
            ERROR
        }
        Ok(Status::Incomplete) => 3,
    })
}
