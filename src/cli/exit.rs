//! Exit codes. Scripts rely on them: see docs/exit-codes.md.

use std::process::ExitCode;

use super::output;
use crate::error::Result;
use crate::pipeline::Status;

pub fn code(outcome: Result<Status>) -> ExitCode {
    ExitCode::from(match outcome {
        Ok(Status::Pass | Status::Unchecked) => 0,
        Ok(Status::Fail) => 1,
        Err(error) => {
            output::to_stderr(&error.to_string());
            2
        }
        Ok(Status::Incomplete) => 3,
    })
}
