use super::flags::{Listing, Pace, TargetWithSnapshot};
use super::output::show;
use super::programs::ProgramFlags;
use super::progress::Progress;
use crate::dataset::Excerpt;
use crate::error::Result;
use crate::pipeline::Status;
use crate::pipeline::accept::{Acceptance, accept};
use crate::report::Report;
use crate::report::command::accept as report;
use crate::report::command::incomplete::Incomplete;

/// Save the present decisions as the snapshot that `run` checks against
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  guard-eval accept\n  guard-eval accept calls.jsonl --id 12 --id 40\n  guard-eval accept calls.jsonl --program './my-hook'"
)]
pub(crate) struct Args {
    /// Accept only this call's change; repeatable
    #[arg(long)]
    id: Vec<String>,
    #[command(flatten)]
    target: TargetWithSnapshot,
    #[command(flatten)]
    program: ProgramFlags,
    #[command(flatten)]
    pace: Pace,
    #[command(flatten)]
    listing: Listing,
}

impl Args {
    pub(crate) fn execute(self) -> Result<Status> {
        let plan = self.program.plan(self.target.inputs(), &self.pace)?;
        let Acceptance { scored, written } = accept(plan, &self.id, &Progress::new())?;
        let cap = self.listing.cap();
        let Some(written) = written else {
            show(&Incomplete(&scored).doc(&Excerpt::default(), cap))?;
            return Ok(Status::Incomplete);
        };
        let calls = scored
            .dataset
            .excerpt(report::shown_calls(&written, cap.items))?;
        show(&report::doc(&scored, &written, &calls, cap))?;
        Ok(Status::Pass)
    }
}
