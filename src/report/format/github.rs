//! Annotations for GitHub Actions.

use std::io::{self, Write};

use crate::dataset::Excerpt;
use crate::pipeline::Status;
use crate::report::{Cap, Report};
use crate::text::inert;
use crate::text::words::masked;

/// GitHub shows ten errors for a step, and the verdict takes one.
const MAX_REGRESSIONS: usize = 9;

pub(crate) fn annotate(
    report: &dyn Report,
    calls: &Excerpt,
    out: &mut dyn Write,
) -> io::Result<()> {
    if !matches!(report.status(), Status::Fail | Status::Incomplete) {
        return Ok(());
    }
    let mut messages = vec![report.doc(calls, Cap::fixed(0)).verdict().to_owned()];
    messages.extend(report.regressions(calls, MAX_REGRESSIONS));
    for message in messages {
        let message = inert::line(&masked(&message)).replace('%', "%25");
        writeln!(out, "::error title=guard-eval::{message}")?;
    }
    Ok(())
}
