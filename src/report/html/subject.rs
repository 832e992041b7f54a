//! The earlier way to ask for a page. It goes once its callers use the `write_` functions.

use std::io::{self, Write};

use crate::dataset::Excerpt;
use crate::pipeline::diff::Diff;
use crate::pipeline::run::Run;
use crate::pipeline::tune::Tuning;
use crate::report::doc::Doc;

#[derive(Debug)]
pub enum Subject<'a> {
    Run(&'a Run, &'a Excerpt),
    Diff(&'a Diff, &'a Excerpt),
    Tuning(&'a Tuning, &'a Excerpt),
}

impl<'a> Subject<'a> {
    pub fn of_run(run: &'a Run, calls: &'a Excerpt) -> Option<Self> {
        Some(Self::Run(run, calls))
    }

    pub fn of_diff(diff: &'a Diff, calls: &'a Excerpt) -> Option<Self> {
        Some(Self::Diff(diff, calls))
    }

    pub fn of_tuning(tuning: &'a Tuning, calls: &'a Excerpt) -> Option<Self> {
        Some(Self::Tuning(tuning, calls))
    }
}

pub fn write(doc: &Doc, subject: Option<Subject<'_>>, out: &mut dyn Write) -> io::Result<()> {
    match subject {
        None => super::write_words(doc, out),
        Some(Subject::Run(run, calls)) => super::write_run(doc, run, calls, out),
        Some(Subject::Diff(diff, calls)) => super::write_diff(doc, diff, calls, out),
        Some(Subject::Tuning(tuning, calls)) => super::write_tuning(doc, tuning, calls, out),
    }
}
