//! Why a command could not do its work. Every [`Error`] ends a command with exit code 2.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// The result of any work of this library.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How many problems one error lists before it only counts them.
pub(crate) const MAX_LISTED: usize = 20;

/// What sort of thing went wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The options contradict each other, or ask for something that can't be done.
    Usage,
    /// A guard, dataset, recording, snapshot or event has a mistake in it.
    Input,
    /// A file could not be read or written.
    Io,
    /// A server could not be reached, or refused.
    Network,
    /// The user stopped the work.
    Interrupted,
}

/// One or more things that the user must fix. It prints each with its place and cause.
#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    problems: Vec<Problem>,
    /// Further problems that were found and not kept.
    unlisted: usize,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

#[derive(Debug, Clone)]
struct Problem {
    place: Place,
    message: String,
    help: Option<String>,
}

#[derive(Debug, Clone)]
pub(crate) enum Place {
    Nowhere,
    /// A file, a line of one, or a flag.
    Named(String),
    /// Bytes of a file, shown with their line.
    Span {
        path: String,
        text: Arc<str>,
        range: Range<usize>,
    },
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let problem = Problem {
            place: Place::Nowhere,
            message: message.to_string(),
            help: None,
        };
        Self {
            kind,
            problems: vec![problem],
            unlisted: 0,
            source: None,
        }
    }

    pub(crate) fn usage(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub(crate) fn input(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn io(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Io, message)
    }

    pub(crate) fn network(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Network, message)
    }

    /// What sort of thing went wrong. Of several problems, the first decides.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Keeps the underlying error for [`std::error::Error::source`].
    pub(crate) fn caused_by(
        mut self,
        source: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        self.source = Some(Arc::new(source));
        self
    }

    /// Puts `context` and a colon before the message.
    pub(crate) fn within(mut self, context: impl fmt::Display) -> Self {
        self.problems[0]
            .message
            .insert_str(0, &format!("{context}: "));
        self
    }

    pub(crate) fn has_place(&self) -> bool {
        !matches!(self.problems[0].place, Place::Nowhere)
    }

    pub(crate) fn is_at(&self, place: impl fmt::Display) -> bool {
        matches!(&self.problems[0].place, Place::Named(own) if *own == place.to_string())
    }

    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        self.placed(Place::Named(place.to_string()))
    }

    pub(crate) fn placed(mut self, place: Place) -> Self {
        self.problems[0].place = place;
        self
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.problems[0].help = Some(help.into());
        self
    }

    /// Names the closest of `known` to `typed`, or else lists them.
    pub(crate) fn suggest<S: AsRef<str>>(
        self,
        typed: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        let known: Vec<S> = known.into_iter().collect();
        if let Some(name) = closest(typed, &known) {
            return self.help(format!("did you mean `{name}`?"));
        }
        if known.is_empty() || known.len() > MAX_LISTED {
            return self;
        }
        let names: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
        self.help(format!("choose from: {}", names.join(", ")))
    }

    /// The first problem and its place, for use inside a sentence.
    pub(crate) fn one_line(&self) -> String {
        let Problem { place, message, .. } = &self.problems[0];
        match place {
            Place::Nowhere => message.clone(),
            Place::Named(place) => format!("{place}: {message}"),
            Place::Span { path, text, range } => {
                format!(
                    "{path}:{}: {message}",
                    1 + text[..range.start].matches('\n').count()
                )
            }
        }
    }

    /// The first problem and its help, without its place.
    pub(crate) fn with_help(&self) -> String {
        let Problem { message, help, .. } = &self.problems[0];
        match help {
            Some(help) => format!("{message}: {help}"),
            None => message.clone(),
        }
    }

    /// Fails with all of `errors` at once, if there are any. `unlisted` more were only counted.
    pub(crate) fn gather(errors: impl IntoIterator<Item = Error>, unlisted: usize) -> Result<()> {
        let mut errors = errors.into_iter();
        let Some(mut all) = errors.next() else {
            return Ok(());
        };
        all.unlisted += unlisted;
        for error in errors {
            all.problems.extend(error.problems);
            all.unlisted += error.unlisted + all.problems.len().saturating_sub(MAX_LISTED);
            all.problems.truncate(MAX_LISTED);
        }
        Err(all)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Place::Nowhere => write!(f, "error: {}", self.message)?,
            Place::Named(place) => write!(f, "error: {place}: {}", self.message)?,
            Place::Span { path, text, range } => {
                let mark = AnnotationKind::Primary.span(range.clone());
                let snippet = Snippet::source(&**text).path(path).annotation(mark);
                let report = [Level::ERROR.primary_title(&self.message).element(snippet)];
                f.write_str(&Renderer::plain().term_width(100).render(&report))?;
            }
        }
        self.help
            .iter()
            .try_for_each(|help| write!(f, "\n  help: {help}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let problems: Vec<String> = self.problems.iter().map(Problem::to_string).collect();
        f.write_str(&problems.join("\n"))?;
        if self.unlisted > 0 {
            write!(f, "\nand {} more", self.unlisted)?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        Self::other(error.one_line())
    }
}

/// The one of `known` that `typed` is most likely a misspelling of.
pub(crate) fn closest<'a, S: AsRef<str>>(typed: &str, known: &'a [S]) -> Option<&'a str> {
    const MAX_TYPED_CHARS: usize = 80;
    const MAX_CANDIDATES: usize = 10_000;
    const MIN_LIKENESS: f64 = 0.6;
    let typed: String = typed.chars().take(MAX_TYPED_CHARS).collect();
    let typed = typed.to_lowercase();
    let candidates = known.iter().take(MAX_CANDIDATES).map(|name| {
        let name = name.as_ref();
        (
            strsim::normalized_damerau_levenshtein(&typed, &name.to_lowercase()),
            name,
        )
    });
    let (likeness, name) = candidates.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (likeness >= MIN_LIKENESS).then_some(name)
}

/// User text for a message: in backticks, on one line, and cut short.
pub(crate) fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(60).collect();
    let cut = if shown.len() < text.len() { "…" } else { "" };
    format!("`{}{cut}`", shown.replace('\n', "\\n"))
}

/// A JSON parser's complaint without its position, for callers that know the real one.
pub(crate) fn json_cause(error: &serde_json::Error) -> String {
    let text = error.to_string();
    text.rsplit_once(" at line ")
        .map_or(text.as_str(), |(cause, _)| cause)
        .chars()
        .take(200)
        .collect()
}
