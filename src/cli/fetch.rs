use std::path::Path;

use super::output::show;
use crate::error::Result;
use crate::pipeline::Status;
use crate::pipeline::fetch::{COOKBOOK_PATH, fetch};
use crate::report::{Cap, Doc, Tone};
use crate::text::words::counted;

/// Download the labelled calls of Wity's cookbook to datasets/cookbook.json
#[derive(Debug, clap::Args)]
#[command(
    after_help = "COOKBOOK_URL names another folder to get calls.json from.\n\nExamples:\n  guard-eval fetch"
)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn execute(self) -> Result<Status> {
        let (calls, mut doc) = (fetch(Path::new(COOKBOOK_PATH))?, Doc::new(Cap::at(0)));
        doc.line(
            Tone::Good,
            format!("Wrote {} to {COOKBOOK_PATH}.", counted(calls, "call")),
        );
        doc.commands(
            "Next, with WITY_API_KEY set:",
            ["guard-eval run cookbook".into()],
        );
        show(&doc).map(|()| Status::Pass)
    }
}
