use std::path::PathBuf;

use super::flags::parsed;
use super::output::show;
use crate::dataset::{Conversion, FieldSource, LabelRename};
use crate::error::Result;
use crate::pipeline::Status;
use crate::pipeline::import::{ImportOptions, import};
use crate::report::command::import::imported;

const EXAMPLES: &str = "\
Examples:
  guard-eval import ~/.local/state/guard-eval/log -o calls.jsonl
  guard-eval import ~/.claude/projects ~/.codex/sessions -o calls.csv
  guard-eval import theirs.jsonl -o calls.jsonl --field want=verdict --label 'block=ask|deny'";

/// Add calls to a dataset from the hook's log, agents' transcripts or another team's set
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Logs, transcripts or a set to convert, or folders to search
    #[arg(required = true)]
    path: Vec<PathBuf>,
    /// A .json, .jsonl, .csv or .tsv file. Calls already in it stay as they are
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Take a field from a dotted path, as in want=expected.verdict. Repeats
    #[arg(long, value_name = "FIELD=PATH", value_parser = parsed::<FieldSource>, help_heading = "Converting a set")]
    field: Vec<FieldSource>,
    /// Rename a label, as in 'block=ask|deny'. Repeats
    #[arg(long, value_name = "THEIRS=OURS", value_parser = parsed::<LabelRename>, help_heading = "Converting a set")]
    label: Vec<LabelRename>,
    /// The recording for logged answers [default: the one that `run` reads for this dataset]
    #[arg(long, value_name = "FILE", help_heading = "Importing a log")]
    answers: Option<PathBuf>,
    /// The guard whose [eval] table names that recording [default: the nearest guard.toml]
    #[arg(long, value_name = "FILE", help_heading = "Importing a log")]
    guard: Option<PathBuf>,
}

impl Args {
    pub(crate) fn execute(self) -> Result<Status> {
        let options = ImportOptions {
            paths: self.path,
            output: self.output,
            conversion: Conversion {
                fields: self.field,
                labels: self.label,
            },
            guard: self.guard,
            answers: self.answers,
        };
        show(&imported(&import(&options)?, &options))?;
        Ok(Status::Pass)
    }
}
