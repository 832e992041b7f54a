//! Where reports go: files, stdout, the terminal and GitHub Actions.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::flags::Listing;
use crate::error::{Error, Result};
use crate::model::http::variable;
use crate::pipeline::Status;
use crate::report::format::{github, junit, markdown, terminal};
use crate::report::{Doc, Report};
use crate::text::{self, Replacement, inert, io_error};

const STDOUT: &str = "-";

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct Outputs {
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
pub struct Sinks {
    outputs: Outputs,
    stdout_is_taken: bool,
}

impl Outputs {
    /// Checks these paths and the command's `own`, before the slow work. None may be one of `inputs`.
    pub fn prepare(self, inputs: &[&Path], own: &[&Option<PathBuf>]) -> Result<Sinks> {
        let named = [&self.json, &self.markdown, &self.junit, &self.html];
        let paths = named.iter().chain(own).filter_map(|path| path.as_deref());
        let paths: Vec<&Path> = paths
            .map(|path| {
                if path == "/dev/stdout" {
                    Path::new(STDOUT)
                } else {
                    path
                }
            })
            .collect();
        for (at, &path) in paths.iter().enumerate() {
            let clash = |others: &[&Path], cause: &str| match others
                .iter()
                .any(|other| text::is_same(path, other))
            {
                true if path != "/dev/null" => Err(Error::usage(cause)
                    .at(path.display())
                    .help("name another file")),
                _ => Ok(()),
            };
            clash(&paths[..at], "two reports would go to one place")?;
            if path != STDOUT {
                clash(inputs, "a report would overwrite this input")?;
                Replacement::prepare(path)?;
            }
        }
        Ok(Sinks {
            stdout_is_taken: paths.contains(&Path::new(STDOUT)),
            outputs: self,
        })
    }
}

impl Sinks {
    /// Writes every report that was asked for, and shows the one for people.
    pub fn deliver(&self, report: &dyn Report) -> Result<Status> {
        let Outputs {
            json,
            markdown,
            junit,
            html,
            listing,
        } = &self.outputs;
        let doc = report.doc(listing.cap())?;
        let on_github = variable("GITHUB_ACTIONS").as_deref() == Some("true");
        let for_people = |out: &mut dyn Write| {
            if on_github {
                github::annotate(report, out)?;
            }
            terminal::write(&doc, out)
        };
        if self.stdout_is_taken {
            _ = for_people(&mut anstream::stderr().lock());
        } else {
            to_terminal(for_people)?;
        }
        write(json, |out| report.json(out))?;
        write(markdown, |out| markdown::write(report, out))?;
        write(junit, |out| junit::write(report, out))?;
        write(html, |out| report.html(out))?;
        if let Some(path) = variable("GITHUB_STEP_SUMMARY").filter(|_| on_github) {
            let summary = std::fs::File::options()
                .append(true)
                .create(true)
                .open(&path);
            if let Err(cause) = summary.and_then(|mut file| markdown::write(report, &mut file)) {
                to_stderr(&format!(
                    "warning: {}",
                    io_error("write", Path::new(&path), cause).one_line()
                ));
            }
        }
        Ok(report.status())
    }
}

/// Fills the file at `path`, if one was named.
pub fn write(
    path: &Option<PathBuf>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    match path {
        None => Ok(()),
        Some(path) if path == STDOUT => to_stdout(fill),
        Some(path) => Replacement::prepare(path)?.write(fill),
    }
}

pub fn show(doc: &Doc) -> Result<()> {
    to_terminal(|out| terminal::write(doc, out))
}

fn to_terminal(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut text =
        anstream::AutoStream::new(Vec::new(), anstream::AutoStream::choice(&io::stdout()));
    to_stdout(|out| fill(&mut text).and_then(|()| out.write_all(&text.into_inner())))
}

/// A reader that stops early, such as `head`, is no error and must not change the exit code.
pub fn to_stdout(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    struct UntilClosed<W>(W);
    impl<W: Write> Write for UntilClosed<W> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.write(bytes).or_else(|cause| {
                if cause.kind() == ErrorKind::BrokenPipe {
                    Ok(bytes.len())
                } else {
                    Err(cause)
                }
            })
        }

        fn flush(&mut self) -> io::Result<()> {
            self.0.flush().or_else(|cause| {
                if cause.kind() == ErrorKind::BrokenPipe {
                    Ok(())
                } else {
                    Err(cause)
                }
            })
        }
    }
    let mut out = io::BufWriter::with_capacity(1 << 16, UntilClosed(io::stdout().lock()));
    fill(&mut out)
        .and_then(|()| out.flush())
        .map_err(|cause| io_error("write", Path::new("stdout"), cause))
}

pub fn to_stderr(text: &str) {
    text.lines()
        .for_each(|line| _ = writeln!(io::stderr(), "{}", inert::line(line)));
}
