//! Exit codes. Scripts rely on them: see docs/ci.md.

use std::process::ExitCode;

use super::output;
use crate::error::{ErrorKind, Result};
use crate::pipeline::Status;

const PASSED: u8 = 0;
const FAILED: u8 = 1;
/// Bad usage or input.
pub(crate) const ERROR: u8 = 2;
const INCOMPLETE: u8 = 3;
/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

pub(crate) fn code(outcome: Result<Status>) -> ExitCode {
    ExitCode::from(match outcome {
        Ok(Status::Pass | Status::Unchecked) => PASSED,
        Ok(Status::Fail) => FAILED,
        Ok(Status::Incomplete) => INCOMPLETE,
        Err(error) => {
            output::to_stderr(&error.to_string());
            if error.kind() == ErrorKind::Interrupted {
                INTERRUPTED
            } else {
                ERROR
            }
        }
    })
}
