//! The flags of `record`.

use std::path::PathBuf;

use super::flags::{Asking, Listing, Target};
use super::output::show;
use super::progress::Progress;
use crate::error::Result;
use crate::pipeline::Status;
use crate::pipeline::record::{RecordOptions, record};
use crate::report::command::record::recorded;

const EXAMPLES: &str = "\
Examples:
  guard-eval record calls.jsonl --dry-run
  guard-eval record calls.jsonl --rate 20 --prune
  guard-eval record calls.jsonl --repeat 3
  guard-eval record calls.jsonl --model jev --from given.csv";

/// Only get answers, for unlabelled calls too
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Count the requests and estimate their cost; send and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Ask until each request has N answers; a call then counts by its worst
    #[arg(long, value_name = "N", default_value_t = 1)]
    repeat: usize,
    /// Also send the calls that a text rule settles, so that the rule can be removed later without a key
    #[arg(long, conflicts_with = "from")]
    all_calls: bool,
    /// Remove this model's answers that the guard and dataset no longer use
    #[arg(long)]
    prune: bool,
    /// Prune a recording that another dataset could share
    #[arg(long, requires = "prune")]
    force: bool,
    /// File answers got elsewhere: JSON Lines or CSV, by call id
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    listing: Listing,
}

impl Args {
    pub(crate) fn execute(self) -> Result<Status> {
        let options = RecordOptions {
            dry_run: self.dry_run,
            repeat: self.repeat,
            all_calls: self.all_calls,
            prune: self.prune,
            force: self.force,
            from: self.from,
            ask: self.asking.options(),
        };
        let outcome = record(self.target.plan()?, options, &Progress::new())?;
        show(&recorded(&outcome, self.listing.cap()))?;
        Ok(outcome.status)
    }
}
