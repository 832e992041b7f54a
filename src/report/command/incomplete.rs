//! What a command that needs every decision reports in place of its result.

use std::io::{self, Write};

use crate::dataset::Excerpt;
use crate::pipeline::{Scored, Status};
use crate::report::format::json;
use crate::report::section::{context, undecided};
use crate::report::{Cap, Doc, Report};

#[derive(Debug)]
pub(crate) struct Incomplete<'a>(pub &'a Scored);

impl Report for Incomplete<'_> {
    fn status(&self) -> Status {
        Status::Incomplete
    }

    fn doc(&self, _calls: &Excerpt, cap: Cap) -> Doc {
        let scored = self.0;
        let mut doc = context::open(Status::Incomplete, undecided::verdict(scored), scored, cap);
        undecided::add(&mut doc, "Unanswered", scored);
        undecided::advise(&mut doc, scored);
        doc
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        json::report(Status::Incomplete, context::json(self.0), out)
    }
}
