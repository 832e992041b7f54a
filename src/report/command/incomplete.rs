//! What a command that needs every answer reports in place of its result.

use std::io::{self, Write};

use crate::error::Result;
use crate::pipeline::{Evaluation, Status};
use crate::report::format::json;
use crate::report::section::{context, missing};
use crate::report::{Doc, Report};

#[derive(Debug)]
pub struct Incomplete<'a>(pub &'a Evaluation);

impl Report for Incomplete<'_> {
    fn status(&self) -> Status {
        Status::Incomplete
    }

    fn doc(&self, cap: usize) -> Result<Doc> {
        let (evaluation, gaps) = (self.0, &self.0.missing);
        let mut doc = context::open(
            Status::Incomplete,
            missing::verdict(evaluation, gaps),
            evaluation,
            cap,
        );
        missing::add(&mut doc, "Unanswered", evaluation, gaps)?;
        missing::advise(&mut doc, evaluation, gaps);
        Ok(doc)
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        json::report(Status::Incomplete, context::json(self.0), out)
    }
}
