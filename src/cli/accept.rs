use super::flags::{Listing, Target};
use super::output::show;
use crate::error::Result;
use crate::pipeline::accept::{accept, target};
use crate::pipeline::{Evaluation, Status};
use crate::report::{Acceptance, Incomplete, Report};
use crate::text::Replacement;

/// Write the golden snapshot from the recorded answers
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  guard-eval accept\n  guard-eval accept calls.jsonl --id 12 --id 40"
)]
pub struct Args {
    /// Accept only this call's change; repeatable
    #[arg(long)]
    id: Vec<String>,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    listing: Listing,
}

impl Args {
    pub fn execute(self) -> Result<Status> {
        let job = self.target.job()?;
        Replacement::prepare(target(&job)?)?;
        let (evaluation, cap) = (Evaluation::replay(job)?, self.listing.cap());
        if !evaluation.is_complete() {
            return show(&Incomplete(&evaluation).doc(cap)?).map(|()| Status::Incomplete);
        }
        show(&Acceptance(&evaluation, &accept(&evaluation, &self.id)?).doc(cap)?)
            .map(|()| Status::Pass)
    }
}
