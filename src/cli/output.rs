//! Where reports go: files, stdout, the terminal and GitHub Actions.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::flags::Listing;
use crate::dataset::{Dataset, Excerpt};
use crate::error::{Error, Result};
use crate::model::http::variable;
use crate::pipeline::Status;
use crate::report::format::{github, junit, markdown, terminal};
use crate::report::{Cap, Doc, Report};
use crate::report::{html, test_case};
use crate::text::{self, Replacement, inert, io_error, secrets};

const STDOUT: &str = "-";
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Reports")]
pub(crate) struct Outputs {
    /// Write JSON. Every report takes `-` for stdout, which then holds nothing else
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write Markdown that fits a pull-request comment
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    listing: Listing,
}

/// The outputs, once it is known that each can be written.
#[derive(Debug)]
pub(crate) struct Sinks {
    outputs: Outputs,
    stdout_is_taken: bool,
}

impl Outputs {
    /// Checks these paths and the command's `own`, before the slow work. None may be one of `inputs`.
    pub(crate) fn prepare(self, inputs: &[&Path], own: &[&Option<PathBuf>]) -> Result<Sinks> {
        let mut paths = vec![&self.json, &self.markdown, &self.junit, &self.html];
        paths.extend(own);
        let stdout_is_taken = check_paths(inputs, &paths)?;
        Ok(Sinks {
            outputs: self,
            stdout_is_taken,
        })
    }
}

/// Checks that a report can go to each of `paths`, and returns whether one goes to stdout.
/// Earlier reports there are emptied, so that not even a kill leaves a stale pass behind.
pub(crate) fn check_paths(inputs: &[&Path], paths: &[&Option<PathBuf>]) -> Result<bool> {
    let mut taken: Vec<&Path> = Vec::new();
    for path in paths.iter().filter_map(|path| path.as_deref()) {
        if path == "/dev/null" {
            continue;
        }
        let path = if path == "/dev/stdout" {
            Path::new(STDOUT)
        } else {
            path
        };
        if taken.iter().any(|other| text::is_same(path, other)) {
            return Err(refusal(path, "two reports would go to one place"));
        }
        if path != STDOUT {
            make_room(path, inputs)?;
        }
        taken.push(path);
    }
    Ok(taken.contains(&Path::new(STDOUT)))
}

fn make_room(path: &Path, inputs: &[&Path]) -> Result<()> {
    if inputs.iter().any(|input| text::is_same(path, input)) {
        return Err(refusal(path, "a report would overwrite this input"));
    }
    // A stream is appended to, so nothing behind it is lost.
    let replacement = Replacement::prepare(path)?;
    if replacement.is_stream() || !path.exists() {
        return Ok(());
    }
    if !text::is_report_or_blank(path) {
        let cause = "this file is not a guard-eval report, and a report would overwrite it";
        return Err(refusal(path, cause).help(
            "this flag names a file to write: name another, or delete this one first. \
             A dataset to read goes first, with no flag",
        ));
    }
    // A read-only report can still be replaced, so failing to empty it is no error.
    _ = std::fs::write(path, "");
    Ok(())
}

fn refusal(path: &Path, cause: &str) -> Error {
    Error::usage(cause)
        .at(path.display())
        .help("name another file")
}

impl Sinks {
    /// Hands the report the calls of `dataset` that it shows, writes each format that was asked for,
    /// and shows the one for people.
    pub(crate) fn deliver(&self, report: &dyn Report, dataset: &Dataset) -> Result<Status> {
        let Outputs {
            json,
            markdown,
            junit,
            html,
            listing,
        } = &self.outputs;
        let on_github = variable("GITHUB_ACTIONS").as_deref() == Some("true");
        let page_cap = listing.cap().items.max(html::LIST_CAP);
        let longest_list = page_cap
            .max(test_case::LIST_CAP)
            .max(markdown::LIST_CAPS[0]);
        let mut shown = report.shown_calls(longest_list);
        let page = html.as_ref().and_then(|_| report.page());
        shown.extend(page.iter().flat_map(|page| &page.listed));
        let calls = dataset.excerpt(shown)?;

        let for_people = |out: &mut dyn Write| {
            if on_github {
                github::annotate(report, &calls, out)?;
            }
            terminal::write(&report.doc(&calls, listing.cap()), out)
        };
        if self.stdout_is_taken {
            _ = for_people(&mut anstream::stderr().lock());
        } else {
            to_terminal(for_people)?;
        }
        write(json, |out| report.json(out))?;
        write(markdown, |out| markdown::write(report, &calls, out))?;
        write(junit, |out| junit::write(report, &calls, out))?;
        write(html, |out| {
            html::write(
                report.page_doc(&calls, Cap::at(page_cap)),
                page.as_ref(),
                &calls,
                out,
            )
        })?;
        if on_github {
            add_to_step_summary(report, &calls);
        }
        Ok(report.status())
    }
}

/// The summary is a convenience, so failing to write it does not change the result.
fn add_to_step_summary(report: &dyn Report, calls: &Excerpt) {
    let Some(path) = variable("GITHUB_STEP_SUMMARY") else {
        return;
    };
    let summary = std::fs::File::options()
        .append(true)
        .create(true)
        .open(&path);
    if let Err(cause) = summary.and_then(|mut file| markdown::write(report, calls, &mut file)) {
        to_stderr(&format!(
            "warning: {}",
            io_error("write", Path::new(&path), cause).one_line()
        ));
    }
}

/// Fills the file at `path`, if one was named.
pub(crate) fn write(
    path: &Option<PathBuf>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    match path {
        None => Ok(()),
        Some(path) if path == STDOUT => to_stdout(fill),
        Some(path) => Replacement::prepare(path)?.write(fill),
    }
}

pub(crate) fn show(doc: &Doc) -> Result<()> {
    to_terminal(|out| terminal::write(doc, out))
}

fn to_terminal(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut text =
        anstream::AutoStream::new(Vec::new(), anstream::AutoStream::choice(&io::stdout()));
    to_stdout(|out| {
        fill(&mut text)?;
        out.write_all(&text.into_inner())
    })
}

/// A reader that stops early, such as `head`, is no error and must not change the exit code.
pub(crate) fn to_stdout(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = io::BufWriter::with_capacity(BUFFER_BYTES, UntilClosed(io::stdout().lock()));
    fill(&mut out)
        .and_then(|()| out.flush())
        .map_err(|cause| io_error("write", Path::new("stdout"), cause))
}

/// Drops what is written once the pipe has been closed.
struct UntilClosed<W>(W);

impl<W: Write> Write for UntilClosed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.write(bytes) {
            Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(bytes.len()),
            other => other,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self.0.flush() {
            Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
            other => other,
        }
    }
}

/// Errors quote users' files and end up in CI logs, so credentials in them are masked.
pub(crate) fn to_stderr(text: &str) {
    for line in secrets::mask(text).lines() {
        _ = writeln!(io::stderr(), "{}", inert::line(line));
    }
}
