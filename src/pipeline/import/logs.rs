//! Adds the calls of the hook's logs, and files their answers, a batch of lines at a time.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::ImportOptions;
use super::intake::{Intake, Masked};
use crate::agent::Skip;
use crate::domain::Call;
use crate::error::{Error, Result};
use crate::guard::Template;
use crate::model::{Filer, LoggedAnswer};
use crate::pipeline::hook::log::{self, LogLine};
use crate::pipeline::{Inputs, Plan};
use crate::subject::rules::Rules;
use crate::text::{self, Line, Lines, secrets};

/// How much of a log is in memory at a time.
const BATCH_BYTES: usize = 1 << 20;

/// One line of a log, once the slow work on it is done.
enum Parsed {
    Logged(Box<Logged>),
    Skipped(Skip),
    OfNewerVersion(u64),
}

struct Logged {
    /// Its call has been moved to `masked`.
    entry: LogLine,
    masked: Option<Masked>,
    /// What the model would be shown for the masked call, if the real one has an answer.
    state: Option<String>,
}

struct LogImport<'a> {
    options: &'a ImportOptions,
    intake: &'a mut Intake,
    /// It is opened for the first answer, so that a guard with no questions gets no recording.
    filing: Option<Filing>,
}

/// The dataset's recording, open for logged answers.
struct Filing {
    filer: Filer,
    path: PathBuf,
    /// The guard that `run` would use on the dataset.
    rules: Rules,
    last_answer: Option<LoggedAnswer>,
}

pub(super) fn import(
    paths: &[PathBuf],
    options: &ImportOptions,
    intake: &mut Intake,
) -> Result<()> {
    let mut import = LogImport {
        options,
        intake,
        filing: None,
    };
    for path in paths {
        import.add_log(path)?;
    }
    let Some(filing) = import.filing else {
        return Ok(());
    };
    let request = filing.rules.request();
    if filing
        .last_answer
        .is_some_and(|last| !last.answers(&request))
    {
        intake.import.unanswered_guard = Some(filing.rules.guard.name.clone());
    }
    intake.import.recording = Some(filing.path);
    filing.filer.finish()
}

impl LogImport<'_> {
    fn add_log(&mut self, path: &Path) -> Result<()> {
        self.intake.import.logs += 1;
        let mut batch = Vec::new();
        let mut batch_bytes = 0;
        let mut lines = Lines::open(path)?;
        while let Some(line) = lines.next().transpose()? {
            batch_bytes += match &line {
                Line::Text(text) => text.len(),
                Line::NotText(bytes) => bytes.len(),
                Line::TooLong => 0,
            };
            batch.push((lines.number(), line));
            if batch_bytes >= BATCH_BYTES {
                self.add_batch(&batch, path)?;
                batch.clear();
                batch_bytes = 0;
            }
        }
        self.add_batch(&batch, path)
    }

    /// Each line comes with its number.
    fn add_batch(&mut self, lines: &[(usize, Line)], path: &Path) -> Result<()> {
        let parsed: Vec<Parsed> = lines.par_iter().map(|(_, line)| parse(line)).collect();
        for (&(number, _), line) in lines.iter().zip(parsed) {
            match line {
                Parsed::Logged(logged) => self.add(*logged, path)?,
                Parsed::Skipped(cause) => self.intake.import.skip(cause, path, Some(number)),
                Parsed::OfNewerVersion(version) => {
                    let message = format!(
                        "this log has version {version}, and this guard-eval reads version {}",
                        log::VERSION
                    );
                    return Err(Error::input(message)
                        .at(path.display())
                        .help("upgrade guard-eval"));
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, logged: Logged, path: &Path) -> Result<()> {
        let call = logged.masked.as_ref().map(|masked| &masked.call);
        self.intake.import.activity.count(&logged.entry, call)?;
        let Some(mut masked) = logged.masked else {
            return Ok(());
        };
        self.intake.add(&mut masked, path)?;
        // A known call may still lack its answer, as when it was first logged in an outage.
        if let Some(answer) = logged.entry.answer
            && let Some(state) = &logged.state
            && self.intake.known().has_exactly(masked.content)
        {
            let id = masked.call.id.as_deref().unwrap_or_default();
            self.file(answer, state, id)?;
        }
        Ok(())
    }

    fn file(&mut self, answer: LoggedAnswer, state: &str, id: &str) -> Result<()> {
        let filing = match &mut self.filing {
            Some(filing) => filing,
            None => self.filing.insert(Filing::open(self.options)?),
        };
        if filing.filer.add(&answer, state, id)? {
            self.intake.import.answers_filed += 1;
        }
        filing.last_answer = Some(answer);
        Ok(())
    }
}

impl Filing {
    /// Opens the recording that `run` reads for the dataset.
    fn open(options: &ImportOptions) -> Result<Self> {
        let plan = Plan::new(Inputs {
            dataset: Some(options.output.clone()),
            guard: options.guard.clone(),
            answers: options.answers.clone(),
            ..Inputs::default()
        })?;
        let rules = plan.rules()?.clone();
        let path = match rules.recording.path() {
            Some(path) if !text::is_same(path, &options.output) => path.to_owned(),
            _ => {
                return Err(Error::usage("the logged answers need a file of their own")
                    .help("name one with --answers"));
            }
        };
        Ok(Self {
            filer: Filer::open(&path)?,
            path,
            rules,
            last_answer: None,
        })
    }
}

fn parse(line: &Line) -> Parsed {
    let line = match line {
        Line::Text(text) => text,
        Line::NotText(_) => return Parsed::Skipped(Skip::Unreadable),
        Line::TooLong => return Parsed::Skipped(Skip::Oversized),
    };
    let mut entry = match serde_json::from_str::<LogLine>(line) {
        Ok(entry) if entry.version == log::VERSION => entry,
        _ => {
            return match log::version_of(line) {
                Some(version) if version > log::VERSION => Parsed::OfNewerVersion(version),
                _ => Parsed::Skipped(Skip::Unreadable),
            };
        }
    };
    let masked = entry.call.take().and_then(|logged| {
        let mut real: Call<'_> = logged.into_call();
        real.session = entry.session.as_deref().map(Into::into);
        Masked::of(&real, real.task.as_deref().map(secrets::mask))
    });
    let state = match &masked {
        Some(masked) if entry.answer.is_some() => state_of(masked, entry.template.as_deref()),
        _ => None,
    };
    Parsed::Logged(Box::new(Logged {
        entry,
        masked,
        state,
    }))
}

fn state_of(masked: &Masked, template: Option<&str>) -> Option<String> {
    let template = match template {
        Some(text) => Template::parse(text).ok()?,
        None => Template::default(),
    };
    Some(template.state(&masked.call).ok()?.text)
}
