//! Narrows a dataset to some tools or tags, or to a sample.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use crate::domain::Call;
use crate::error::{Error, Result, quoted};

/// Keeps the calls that have one of `tools` and one of `tags`. An empty list keeps all.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// Tool names, matched exactly.
    pub tools: Vec<String>,
    /// Tags, matched in any letter case.
    pub tags: Vec<String>,
    /// Keeps about this many of those calls, in whole sessions, and the same ones each time.
    pub sample: Option<NonZeroUsize>,
}

impl Filter {
    pub(crate) fn is_active(&self) -> bool {
        !self.tools.is_empty() || !self.tags.is_empty() || self.sample.is_some()
    }

    /// Whether the call has a tool and a tag that are asked for.
    pub(super) fn matches(&self, call: &Call<'_>) -> bool {
        let has_tool = self.tools.is_empty() || self.tools.iter().any(|tool| *tool == call.tool);
        let has_tag = self.tags.is_empty() || self.tags.iter().any(|tag| call.has_tag(tag));
        has_tool && has_tag
    }

    /// A misspelt value beside a right one would silently check fewer calls.
    pub(super) fn check_known(&self, seen: &Seen) -> Result<()> {
        let mut errors = Vec::new();
        for tool in &self.tools {
            errors.extend(unknown("tool", tool, &seen.tools));
        }
        for typed in &self.tags {
            let mut tags = Call::split_tags(typed).peekable();
            if tags.peek().is_none() {
                errors.extend(unknown("tag", typed, &seen.tags));
            }
            for tag in tags {
                errors.extend(unknown("tag", &tag, &seen.tags));
            }
        }
        Error::gather(errors, 0)
    }
}

fn unknown(what: &str, typed: &str, known: &BTreeSet<String>) -> Option<Error> {
    if known.contains(typed) {
        return None;
    }
    Some(Error::usage(format!("no call has the {what} {}", quoted(typed))).suggest(typed, known))
}

/// The tools and tags that calls have.
#[derive(Debug, Default)]
pub(super) struct Seen {
    tools: BTreeSet<String>,
    tags: BTreeSet<String>,
}

impl Seen {
    pub(crate) fn note(&mut self, call: &Call<'_>) {
        self.tools.insert(call.tool.to_string());
        for tag in &call.tags {
            self.tags.insert(tag.to_string());
        }
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.tools.extend(other.tools);
        self.tags.extend(other.tags);
    }
}
