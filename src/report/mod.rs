//! What commands tell people and programs. Nothing here opens a file: it only fills a `Write`.
//!
//! Each command's result is a [`Report`]. Its words are built once, as a [`Doc`], which the terminal,
//! Markdown and HTML each lay out in their own way.

pub mod command;
mod doc;
pub mod format;
mod html;
mod section;
mod words;

use std::io::{self, Write};

pub use command::{Acceptance, Coverage, Incomplete, imported, initialised, recorded};
pub use doc::{Block, Doc, Tone};
pub use words::counted;

use crate::error::Result;
use crate::pipeline::Status;
use format::junit::Test;

pub trait Report {
    fn status(&self) -> Status;

    /// The report in words. Lists stop after `cap` items.
    fn doc(&self, cap: usize) -> Result<Doc>;

    fn json(&self, out: &mut dyn Write) -> io::Result<()>;

    /// The JUnit cases. Unless a command has finer ones, the verdict is the only case.
    fn tests(&self) -> Result<Vec<Test>> {
        Ok(vec![Test::of_verdict(
            self.status(),
            self.doc(0)?.verdict(),
        )])
    }

    fn html(&self, out: &mut dyn Write) -> io::Result<()> {
        html::write(&self.doc(html::LIST_CAP)?, None, out)
    }

    /// A line on each of the first `cap` calls that got worse.
    fn regressions(&self, _cap: usize) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}
