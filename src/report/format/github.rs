//! Annotations for GitHub Actions.

use std::io::{self, Write};

use crate::pipeline::Status;
use crate::report::Report;
use crate::text::inert;

/// GitHub shows ten errors for a step, and the verdict takes one.
const MAX_REGRESSIONS: usize = 9;

pub fn annotate(report: &dyn Report, out: &mut dyn Write) -> io::Result<()> {
    if !matches!(report.status(), Status::Fail | Status::Incomplete) {
        return Ok(());
    }
    for message in [report.doc(0)?.verdict().into()]
        .into_iter()
        .chain(report.regressions(MAX_REGRESSIONS)?)
    {
        writeln!(
            out,
            "::error title=guard-eval::{}",
            inert::line(&message).replace('%', "%25")
        )?;
    }
    Ok(())
}
