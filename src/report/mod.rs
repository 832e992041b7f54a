//! What commands tell people and programs. Nothing here opens a file: it only fills a `Write`.
//!
//! Each command's result is a [`Report`]. Its words are built once, as a [`Doc`], which the terminal,
//! Markdown and HTML each lay out in their own way.

pub(crate) mod command;
mod command_line;
mod doc;
pub(crate) mod format;
pub(crate) mod html;
mod section;
pub(crate) mod test_case;

use std::io::{self, Write};

pub(crate) use doc::{Block, Cap, Doc, Tone};

use crate::dataset::Excerpt;
use crate::pipeline::Status;
use test_case::Test;

pub(crate) trait Report {
    fn status(&self) -> Status;

    /// The calls whose text the report shows when its lists stop after `cap` items. The methods
    /// below are handed those, as `calls`.
    fn shown_calls(&self, _cap: usize) -> Vec<usize> {
        Vec::new()
    }

    /// The report in words.
    fn doc(&self, calls: &Excerpt, cap: Cap) -> Doc;

    fn json(&self, out: &mut dyn Write) -> io::Result<()>;

    /// The JUnit cases. Unless a command has finer ones, the verdict is the only case.
    fn tests(&self, calls: &Excerpt) -> Vec<Test> {
        vec![Test::of_verdict(
            self.status(),
            &self.doc(calls, Cap::fixed(test_case::LIST_CAP)),
        )]
    }

    /// What its HTML page lets the reader explore, beyond its words.
    fn page(&self) -> Option<html::Page<'_>> {
        None
    }

    /// The words of its HTML page.
    fn page_doc(&self, calls: &Excerpt, cap: Cap) -> Doc {
        self.doc(calls, cap)
    }

    /// A line on each of the first `cap` calls that got worse.
    fn regressions(&self, _calls: &Excerpt, _cap: usize) -> Vec<String> {
        Vec::new()
    }
}
