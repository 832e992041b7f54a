//! The flags that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;

use crate::analysis::slices::By;
use crate::dataset::Filter;
use crate::error::{Error, Result};
use crate::model::AskOptions;
use crate::pipeline::{Assignment, Inputs, Plan};
use crate::report::Cap;

const MAX_CONCURRENCY: usize = 10_000;
const SHORT_LIST: usize = 10;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "What to measure")]
pub(crate) struct Target {
    /// A .json, .jsonl, .csv or .tsv file, `cookbook` or `example` [default: the guard's [eval] dataset]
    #[arg(help_heading = None)]
    dataset: Option<PathBuf>,
    /// The guard [default: the nearest guard.toml, else the built-in cookbook guard]
    #[arg(long, value_name = "FILE")]
    guard: Option<PathBuf>,
    /// The recording [default: NAME.answers.jsonl beside the dataset]
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    /// Whose answers [default: the guard's model]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    model: Option<String>,
    /// Override a parameter, as in SURE=0.8 or SURE.secrets=0.55; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = parsed::<Assignment>)]
    set: Vec<Assignment>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "What to measure")]
pub(crate) struct Selection {
    /// Only calls of this tool; repeatable
    #[arg(long, value_name = "NAME")]
    tool: Vec<String>,
    /// Only calls with this tag; repeatable
    #[arg(long, value_name = "NAME")]
    tag: Vec<String>,
    /// Only about N calls, in whole sessions, and the same ones each time
    #[arg(long, value_name = "N", value_parser = count)]
    sample: Option<NonZeroUsize>,
    /// Ask no model, and download nothing
    #[arg(long)]
    offline: bool,
}

/// Only the commands that use a snapshot take this. On any other it would suggest a check.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "What to measure")]
pub(crate) struct TargetWithSnapshot {
    #[command(flatten)]
    target: Target,
    /// The snapshot [default: NAME.golden.tsv beside the dataset; NAME.program.golden.tsv for a program, NAME.setup.golden.tsv for a setup]
    #[arg(long, value_name = "FILE")]
    golden: Option<PathBuf>,
}

impl TargetWithSnapshot {
    pub(crate) fn inputs(self) -> Inputs {
        Inputs {
            golden: self.golden,
            ..self.target.inputs()
        }
    }
}

impl Target {
    pub(crate) fn inputs(self) -> Inputs {
        Inputs {
            dataset: self.dataset,
            guard: self.guard,
            answers: self.answers,
            model: self.model,
            set: self.set,
            ..self.selection.inputs()
        }
    }

    pub(crate) fn plan(self) -> Result<Plan> {
        Plan::new(self.inputs())
    }
}

impl Selection {
    pub(crate) fn inputs(self) -> Inputs {
        Inputs {
            filter: Filter {
                tools: self.tool,
                tags: self.tag,
                sample: self.sample,
            },
            offline: self.offline,
            ..Inputs::default()
        }
    }
}

/// The values of `--by`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Slicer {
    Tool,
    Project,
    Tag,
    Command,
    Cause,
    Question,
}

impl Slicer {
    /// Those of `typed` that divide the calls, each once.
    pub(crate) fn of_calls(typed: &[Self]) -> Vec<By> {
        let mut kinds = Vec::new();
        for slicer in typed {
            let by = match slicer {
                Self::Tool => By::Tool,
                Self::Project => By::Project,
                Self::Tag => By::Tag,
                Self::Command => By::Command,
                Self::Cause => By::Cause,
                Self::Question => continue,
            };
            if !kinds.contains(&by) {
                kinds.push(by);
            }
        }
        kinds
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Pace")]
pub(crate) struct Pace {
    /// Most requests or programs at once [default: 16 requests; a program for each core]
    #[arg(long, value_name = "N", value_parser = concurrency)]
    pub concurrency: Option<usize>,
    /// Seconds for each attempt [default: 120 for a request or a step of --setup, 60 for --program, and a hook's own for --settings]
    #[arg(long, value_name = "S", value_parser = positive)]
    timeout: Option<f64>,
}

impl Pace {
    pub(crate) fn timeout(&self) -> Option<Duration> {
        self.timeout.map(Duration::from_secs_f64)
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Pace")]
pub(crate) struct Asking {
    #[command(flatten)]
    pub pace: Pace,
    /// Most requests a second, evenly spaced, retries included [default: the server sets the pace]
    #[arg(long, value_name = "N", value_parser = positive)]
    rate: Option<f64>,
    /// Retries for each request
    #[arg(long, value_name = "N", default_value_t = AskOptions::default().retries)]
    retries: u32,
}

impl Asking {
    pub(crate) fn options(&self) -> AskOptions {
        let usual = AskOptions::default();
        AskOptions {
            concurrency: self.pace.concurrency.unwrap_or(usual.concurrency),
            timeout: self.pace.timeout().unwrap_or(usual.timeout),
            rate: self.rate,
            retries: self.retries,
        }
    }
}

#[derive(Debug, Clone, Copy, clap::Args)]
pub(crate) struct Listing {
    /// Show long lists whole
    #[arg(long, help_heading = "Reports")]
    all: bool,
}

impl Listing {
    pub(crate) fn cap(self) -> Cap {
        Cap::at(if self.all { usize::MAX } else { SHORT_LIST })
    }
}

/// Parses a flag's value as the library does. clap adds the flag's name to the message.
pub(crate) fn parsed<T: FromStr<Err = Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: Error| error.with_help())
}

fn number<T: FromStr>(
    text: &str,
    is_valid: impl Fn(&T) -> bool,
    expected: &str,
) -> Result<T, String> {
    text.parse()
        .ok()
        .filter(is_valid)
        .ok_or_else(|| format!("expected {expected}"))
}

fn count(text: &str) -> Result<NonZeroUsize, String> {
    number(text, |_| true, "a whole number above 0")
}

pub(crate) fn concurrency(text: &str) -> Result<usize, String> {
    number(
        text,
        |n| (1..=MAX_CONCURRENCY).contains(n),
        "a whole number from 1 to 10000",
    )
}

pub(crate) fn positive(text: &str) -> Result<f64, String> {
    number(
        text,
        |n| (0.001..=1e6).contains(n),
        "a number from 0.001 to 1000000",
    )
}

pub(crate) fn share(text: &str) -> Result<f64, String> {
    number(
        text,
        |n| (0.0..=1.0).contains(n),
        "a number from 0 to 1: write 5% as 0.05",
    )
}

pub(crate) fn inner_share(text: &str) -> Result<f64, String> {
    number(
        text,
        |&n| 0.0 < n && n < 1.0,
        "a number above 0 and below 1: write 5% as 0.05",
    )
}
