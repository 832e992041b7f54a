mod keys;
mod page;
mod screen;

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ArgGroup;

use super::flags::{Target, parsed};
use super::output;
use crate::domain::Label;
use crate::error::{Error, Result};
use crate::pipeline::label::{Order, Queue, Session, set_label};
use crate::pipeline::{Plan, Status};
use crate::report::Doc;
use crate::report::command::label as words;

const EXAMPLES: &str = "\
Examples:
  guard-eval label calls.jsonl                     one key a call, saved as you go
  guard-eval label calls.jsonl --random            a sample that a bound can rest on
  guard-eval label calls.jsonl --next 20 --json -
  guard-eval label calls.jsonl --id 17 --want 'ask|deny'";

/// Label calls, the most useful first
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, group(ArgGroup::new("script").args(["next", "id"])))]
pub(crate) struct Args {
    /// Go through all calls in a random order, for a sample that bounds can use
    #[arg(long, conflicts_with = "review")]
    random: bool,
    /// Which random order. Keep to one for a dataset
    #[arg(long, value_name = "N", default_value_t = 0, requires = "random")]
    seed: u64,
    /// Look again at the labels that are likeliest to be mistakes
    #[arg(long)]
    review: bool,
    /// List the next N calls, and change nothing
    #[arg(long, value_name = "N", help_heading = "For scripts")]
    next: Option<NonZeroUsize>,
    /// Label this call
    #[arg(long, requires = "want", help_heading = "For scripts")]
    #[arg(conflicts_with_all = ["random", "review", "tool", "tag"])]
    id: Option<String>,
    /// Its label: allow, ask, deny, several as in 'ask|deny', or '?' for none
    #[arg(
        long,
        value_name = "LABEL",
        requires = "id",
        help_heading = "For scripts"
    )]
    #[arg(value_parser = parsed::<Label>, conflicts_with = "next")]
    want: Option<Label>,
    /// Also tag it `picked`, so that it tightens no bound
    #[arg(
        long,
        requires = "id",
        conflicts_with = "next",
        help_heading = "For scripts"
    )]
    picked: bool,
    /// Write JSON. `-` is stdout, which then holds nothing else
    #[arg(
        long,
        value_name = "FILE",
        requires = "script",
        help_heading = "For scripts"
    )]
    json: Option<PathBuf>,
    #[command(flatten)]
    target: Target,
}

impl Args {
    pub(crate) fn execute(self) -> Result<Status> {
        let order = if self.random {
            Order::Random { seed: self.seed }
        } else if self.review {
            Order::Review
        } else {
            Order::Picked
        };
        let plan = self.target.plan()?;
        let stdout_is_taken = output::check_paths(&plan.files(), &[&self.json])?;
        let deliver = |doc: Doc, json: serde_json::Value| {
            if !stdout_is_taken {
                output::show(&doc)?;
            }
            output::write(&self.json, |out| writeln!(out, "{json}"))
        };
        if let (Some(id), Some(want)) = (&self.id, self.want) {
            let set = set_label(&plan, id, want, self.picked)?;
            deliver(words::label_set(&set), serde_json::json!(set))?;
        } else if let Some(count) = self.next {
            let queue = Queue::load(plan, order)?;
            let next: Vec<usize> = queue.waiting().take(count.get()).collect();
            let calls = queue.dataset().excerpt(next.clone())?;
            deliver(
                words::listed(&queue, &next, &calls),
                words::listed_as_json(&queue, &next),
            )?;
        } else {
            label_in_terminal(plan, order)?;
        }
        Ok(Status::Pass)
    }
}

fn label_in_terminal(plan: Plan, order: Order) -> Result<()> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Err(Error::usage("labelling by keys needs a terminal")
            .help("a script lists calls with --next N, and labels one with --id ID --want LABEL"));
    }
    let mut session = Session::start(plan, order)?;
    let mut ending = Ok(());
    if session.current().is_some() {
        ending = screen::run(&mut session);
    }
    // After a failure too, the user needs to know what was saved.
    output::show(&words::finished(&session))?;
    ending
}
