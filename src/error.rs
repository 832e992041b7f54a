//! Bad usage or input. Every [`Error`] ends a command with exit code 2.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How many problems one error lists before it only counts them.
pub const MAX_LISTED: usize = 20;

/// One or more things that the user must fix.
#[derive(Debug, Clone)]
pub struct Error {
    pub problems: Vec<Problem>,
    /// Further problems that were found and not kept.
    pub unlisted: usize,
}

#[derive(Debug, Clone)]
pub struct Problem {
    pub place: Place,
    pub message: String,
    pub help: Option<String>,
}

#[derive(Debug, Clone)]
pub enum Place {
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
    pub fn new(message: impl fmt::Display) -> Self {
        let problem = Problem {
            place: Place::Nowhere,
            message: message.to_string(),
            help: None,
        };
        Self {
            problems: vec![problem],
            unlisted: 0,
        }
    }

    pub fn at(self, place: impl fmt::Display) -> Self {
        self.placed(Place::Named(place.to_string()))
    }

    pub fn placed(mut self, place: Place) -> Self {
        self.problems[0].place = place;
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.problems[0].help = Some(help.into());
        self
    }

    /// Names the closest of `known` to `typed`, or else lists them.
    pub fn suggest<S: AsRef<str>>(self, typed: &str, known: impl IntoIterator<Item = S>) -> Self {
        let known: Vec<S> = known.into_iter().collect();
        let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
        let typed: String = typed
            .chars()
            .take(80)
            .flat_map(char::to_lowercase)
            .collect();
        let likeness =
            |name: &str| strsim::normalized_damerau_levenshtein(&typed, &name.to_lowercase());
        let closest = known.iter().take(10_000).map(|name| (likeness(name), name));
        match closest.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((score, name)) if score >= 0.6 => self.help(format!("did you mean `{name}`?")),
            Some(_) if known.len() <= 20 => self.help(format!("choose from: {}", known.join(", "))),
            _ => self,
        }
    }

    /// The first problem and its place, for use inside a sentence.
    pub fn one_line(&self) -> String {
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

    /// Fails with all of `errors` at once, if there are any. `unlisted` more were only counted.
    pub fn gather(errors: impl IntoIterator<Item = Error>, unlisted: usize) -> Result<()> {
        let mut all = Self {
            problems: Vec::new(),
            unlisted,
        };
        for error in errors {
            all.problems.extend(error.problems);
            all.unlisted += error.unlisted + all.problems.len().saturating_sub(MAX_LISTED);
            all.problems.truncate(MAX_LISTED);
        }
        if all.problems.is_empty() {
            Ok(())
        } else {
            Err(all)
        }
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

impl std::error::Error for Error {}

impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        Self::other(error.one_line())
    }
}

/// User text for a message: in backticks, on one line, and cut short.
pub fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(60).collect();
    let cut = if shown.len() < text.len() { "…" } else { "" };
    format!("`{}{cut}`", shown.replace('\n', "\\n"))
}

/// A JSON parser's complaint without its position, for callers that know the real one.
pub fn json_cause(error: &serde_json::Error) -> String {
    let text = error.to_string();
    text.rsplit_once(" at line ")
        .map_or(text.as_str(), |(cause, _)| cause)
        .chars()
        .take(200)
        .collect()
}
