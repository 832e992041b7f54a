//! The flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use crate::analysis::slices::By;
use crate::dataset::Filter;
use crate::error::Result;
use crate::model::AskOptions;
use crate::pipeline::{Assignment, Inputs, Plan};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "What to measure")]
pub struct Target {
    /// A .json, .jsonl, .csv or .tsv file, `cookbook` or `example` [default: the guard's [eval] dataset]
    #[arg(help_heading = None)]
    dataset: Option<PathBuf>,
    /// The guard [default: the nearest guard.toml, else the built-in cookbook guard]
    #[arg(long, value_name = "FILE")]
    guard: Option<PathBuf>,
    /// The recording [default: NAME.answers.jsonl beside the dataset]
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    /// The snapshot [default: NAME.golden.tsv beside the dataset]
    #[arg(long, value_name = "FILE")]
    golden: Option<PathBuf>,
    /// Whose answers [default: the guard's model]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    model: Option<String>,
    /// Override a parameter, as in SURE=0.8 or SURE.secrets=0.55; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = parsed::<Assignment>)]
    set: Vec<Assignment>,
    /// Only calls of this tool; repeatable
    #[arg(long, value_name = "NAME")]
    tool: Vec<String>,
    /// Only calls with this tag; repeatable
    #[arg(long, value_name = "NAME")]
    tag: Vec<String>,
    /// Open no connection
    #[arg(long)]
    offline: bool,
}

impl Target {
    pub fn inputs(self) -> Inputs {
        Inputs {
            dataset: self.dataset,
            guard: self.guard,
            answers: self.answers,
            golden: self.golden,
            model: self.model,
            set: self.set,
            filter: Filter {
                tools: self.tool,
                tags: self.tag,
            },
            offline: self.offline,
        }
    }

    pub fn plan(self) -> Result<Plan> {
        Plan::new(self.inputs())
    }
}

/// The values of `--by`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Slicer {
    Tool,
    Project,
    Tag,
}

impl Slicer {
    pub fn of_calls(self) -> Option<By> {
        match self {
            Self::Tool => Some(By::Tool),
            Self::Project => Some(By::Project),
            Self::Tag => Some(By::Tag),
        }
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Asking")]
pub struct Asking {
    /// Most requests in flight
    #[arg(long, value_name = "N", default_value_t = AskOptions::default().concurrency, value_parser = concurrency)]
    concurrency: usize,
    /// Most requests a second, evenly spaced, retries included [default: the server sets the pace]
    #[arg(long, value_name = "N", value_parser = positive)]
    rate: Option<f64>,
    /// Seconds for each attempt
    #[arg(long, value_name = "S", default_value_t = AskOptions::default().timeout.as_secs_f64(), value_parser = positive)]
    timeout: f64,
    /// Retries for each call
    #[arg(long, value_name = "N", default_value_t = AskOptions::default().retries)]
    retries: u32,
}

impl Asking {
    pub fn options(&self) -> AskOptions {
        let Self {
            concurrency,
            rate,
            timeout,
            retries,
        } = *self;
        AskOptions {
            concurrency,
            rate,
            timeout: Duration::from_secs_f64(timeout),
            retries,
        }
    }
}

#[derive(Debug, Clone, Copy, clap::Args)]
pub struct Listing {
    /// Show long lists whole
    #[arg(long, help_heading = "Reports")]
    all: bool,
}

impl Listing {
    pub fn cap(self) -> usize {
        if self.all { usize::MAX } else { 10 }
    }
}

/// Parses a flag's value as the library does. clap adds the flag's name to the message.
pub fn parsed<T: std::str::FromStr<Err = crate::error::Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: crate::error::Error| {
        error.to_string().trim_start_matches("error: ").into()
    })
}

fn number(text: &str, is_valid: impl Fn(f64) -> bool, expected: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|&number| is_valid(number))
        .ok_or_else(|| format!("expected {expected}"))
}

pub fn concurrency(text: &str) -> Result<usize, String> {
    number(
        text,
        |n| (1.0..=10_000.0).contains(&n) && n.fract() == 0.0,
        "a whole number from 1 to 10000",
    )
    .map(|n| n as usize)
}

pub fn positive(text: &str) -> Result<f64, String> {
    number(
        text,
        |n| (0.001..=1e6).contains(&n),
        "a number from 0.001 to 1000000",
    )
}

pub fn share(text: &str) -> Result<f64, String> {
    number(
        text,
        |n| (0.0..=1.0).contains(&n),
        "a number from 0 to 1: write 5% as 0.05",
    )
}

pub fn inner_share(text: &str) -> Result<f64, String> {
    number(
        text,
        |n| 0.0 < n && n < 1.0,
        "a number above 0 and below 1: write 5% as 0.05",
    )
}
