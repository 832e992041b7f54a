//! The hook's log: a file a day, and a line for each call as it was judged.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::judge::Verdict;
use super::state;
use crate::agent::Agent;
use crate::domain::{Call, Decision};
use crate::error::Result;
use crate::guard::Template;
use crate::model::LoggedAnswer;
use crate::text::{MAX_LINE_BYTES, io_error};

/// Each line carries the version, so that the logs of different releases can be joined.
pub(crate) const VERSION: u64 = 1;
/// After this long, whatever holds the lock is taken to be stuck.
const LOCK_WAIT: Duration = Duration::from_secs(1);

/// One line of the log.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LogLine {
    #[serde(rename = "guard_eval_log")]
    pub version: u64,
    pub time: String,
    pub agent: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    pub shadow: bool,
    /// What the agent was told, or would have been. Silence counts as `allow`.
    pub decision: Decision,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// How long the hook took over the event.
    pub ms: u32,
    /// Absent when the event could not be read, or the call is too large for a dataset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<LoggedCall>,
    /// The guard's `state`, unless it is the default. It lets `import` rebuild a masked call's state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<LoggedAnswer>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LoggedCall {
    project: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<String>,
    tool: String,
    input: Box<RawValue>,
    /// Only where the start of `project` doesn't give it.
    #[serde(skip_serializing_if = "Option::is_none")]
    cwd: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    branch: Option<String>,
}

impl LoggedCall {
    fn of(call: &Call<'_>) -> Option<Self> {
        // In JSON a line break can only be space between values, and here it would end the line.
        let input = call.input.replace(['\r', '\n'], "");
        let cwd = call
            .cwd
            .as_deref()
            .filter(|&cwd| cwd != call.project_start());
        Some(Self {
            project: call.project_text().into(),
            task: call.task.as_deref().map(String::from),
            tool: call.tool.to_string(),
            input: RawValue::from_string(input).ok()?,
            cwd: cwd.map(String::from),
            branch: call.branch.as_deref().map(String::from),
        })
    }

    pub(crate) fn into_call(self) -> Call<'static> {
        let mut call = Call::new(self.tool, self.input.get().to_owned());
        call.project = Some(self.project.into());
        call.task = self.task.map(Into::into);
        // The hook starts every project's text with the folder.
        let cwd = self.cwd.unwrap_or_else(|| call.project_start().into());
        call.cwd = Some(cwd.into());
        call.branch = self.branch.map(Into::into);
        call
    }
}

/// The version of a line, if it is a line of a log.
pub(crate) fn version_of(line: &str) -> Option<u64> {
    #[derive(Deserialize)]
    struct Versioned {
        guard_eval_log: u64,
    }
    // Serde would also read a list of one number as this struct.
    if !line.trim_start().starts_with('{') {
        return None;
    }
    let versioned: Versioned = serde_json::from_str(line).ok()?;
    Some(versioned.guard_eval_log)
}

/// What the calls of one event share.
#[derive(Debug)]
pub(super) struct Occasion {
    pub agent: Agent,
    pub session: Option<String>,
    pub shadow: bool,
    pub took: Duration,
    pub template: Option<Template>,
}

/// A line for each verdict.
pub(super) fn lines(occasion: &Occasion, verdicts: Vec<Verdict>) -> String {
    let mut lines = String::new();
    for verdict in verdicts {
        let mut entry = LogLine {
            version: VERSION,
            time: format!("{:.3}", Timestamp::now()),
            agent: occasion.agent.name().into(),
            session: occasion.session.clone(),
            shadow: occasion.shadow,
            decision: verdict.decision,
            rule: verdict.rule,
            failure: verdict.failure,
            ms: occasion.took.as_millis().try_into().unwrap_or(u32::MAX),
            call: verdict.call.as_ref().and_then(LoggedCall::of),
            template: occasion.template.as_ref().map(|it| it.text().to_owned()),
            answer: verdict.answer,
        };
        let mut line = serde_json::to_string(&entry).unwrap_or_default();
        if line.len() > MAX_LINE_BYTES {
            entry.call = None;
            line = serde_json::to_string(&entry).unwrap_or_default();
        }
        lines.push_str(&line);
        lines.push('\n');
    }
    lines
}

/// Appends `lines` to today's file, whole or not at all.
pub(super) fn append(lines: &str) -> Result<()> {
    let folder = state::log_folder()?;
    state::create_private(&folder)?;
    let path = folder.join(format!("{}.jsonl", Timestamp::now().strftime("%Y-%m-%d")));
    append_to(&path, lines).map_err(|cause| io_error("write", &path, cause))
}

fn append_to(path: &Path, lines: &str) -> io::Result<()> {
    let mut options = File::options();
    options.read(true).append(true).create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.open(path)?;
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    // One write in append mode is whole even without the lock. The lock is for undoing a failed one.
    let is_locked = lock(&file);
    let length = file.metadata()?.len();
    let mut text = lines.to_owned();
    if !ends_a_line(&mut file, length)? {
        // A hook was killed while it wrote. Its half line must not spoil this one too.
        text.insert(0, '\n');
    }
    if length + text.len() as u64 > state::max_file_bytes() {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let written = file.write_all(text.as_bytes());
    if written.is_err() && is_locked {
        file.set_len(length)?;
    }
    written
}

fn lock(file: &File) -> bool {
    let give_up = Instant::now() + LOCK_WAIT;
    loop {
        match file.try_lock() {
            Ok(()) => return true,
            Err(std::fs::TryLockError::WouldBlock) if Instant::now() < give_up => {
                std::thread::sleep(Duration::from_millis(1));
            }
            Err(_) => return false,
        }
    }
}

fn ends_a_line(file: &mut File, length: u64) -> io::Result<bool> {
    if length == 0 {
        return Ok(true);
    }
    let mut last = [0];
    file.seek(SeekFrom::Start(length - 1))?;
    file.read_exact(&mut last)?;
    Ok(last == *b"\n")
}
