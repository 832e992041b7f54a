//! The counts for each tool, project, tag, command or cause.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::Summary;
use crate::domain::Call;
use crate::shell;
use crate::text::secrets;

/// What to slice a dataset by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum By {
    /// The tool's name.
    Tool,
    /// The project's key, or else its text.
    Project,
    /// Each tag. A call with several is in several slices.
    Tag,
    /// Each command of a shell call, as in `git push`, or else the tool.
    Command,
    /// The rule or reason that stopped a call. An allowed call is in no slice.
    Cause,
}

/// The figures for the calls that share one value of a [`By`].
#[derive(Debug, Clone, Serialize)]
pub struct Slice {
    /// What the calls share.
    pub by: By,
    /// That value.
    pub name: String,
    /// How many calls it has, decided or not.
    pub calls: usize,
    /// The figures for its decided calls.
    #[serde(flatten)]
    pub summary: Summary,
    #[serde(skip)]
    pub(crate) members: Vec<usize>,
}

/// Which calls each slice holds.
#[derive(Debug, Clone)]
pub(crate) struct Slicing {
    pub by: By,
    pub members: BTreeMap<String, Vec<usize>>,
}

impl By {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Project => "project",
            Self::Tag => "tag",
            Self::Command => "command",
            Self::Cause => "cause",
        }
    }

    /// The names of the slices that a call is in, as far as its text tells.
    pub(crate) fn slices_of(self, call: &Call<'_>) -> Vec<String> {
        match self {
            Self::Tool => vec![call.tool.to_string()],
            Self::Project => vec![
                call.project_key
                    .as_deref()
                    .unwrap_or(call.project_text())
                    .into(),
            ],
            Self::Command => commands_of(call),
            Self::Cause => Vec::new(),
            Self::Tag if call.tags.is_empty() => vec!["(untagged)".into()],
            Self::Tag => call.tags.iter().map(|tag| tag.to_string()).collect(),
        }
    }
}

/// The program and subcommand of each command of a call. Without any, the call's tool stands for them.
pub(crate) fn commands_of(call: &Call<'_>) -> Vec<String> {
    let script = shell::read(&call.input_field(&["command"]));
    if script.commands.is_empty() {
        return vec![call.tool.to_string()];
    }
    script.commands.iter().map(shell::Command::name).collect()
}

impl Slicing {
    pub(crate) fn new(by: By) -> Self {
        Self {
            by,
            members: BTreeMap::new(),
        }
    }

    /// Calls must be added in order.
    pub(crate) fn add(&mut self, call: usize, names: Vec<String>) {
        for name in names {
            let members = self.members.entry(name).or_default();
            if members.last() != Some(&call) {
                members.push(call);
            }
        }
    }

    /// The slices in the order of their names.
    pub(crate) fn slices_by_name(
        &self,
        summarise: impl Fn(&[usize]) -> Summary + Sync,
    ) -> Vec<Slice> {
        let members = self.members.par_iter();
        members
            .map(|(name, calls)| Slice {
                by: self.by,
                name: secrets::mask(name),
                calls: calls.len(),
                summary: summarise(calls),
                members: calls.clone(),
            })
            .collect()
    }

    /// The slices, with the highest let-through rate first, and then the most wrong and most stopped.
    pub(crate) fn slices(&self, summarise: impl Fn(&[usize]) -> Summary + Sync) -> Vec<Slice> {
        let mut slices = self.slices_by_name(summarise);
        slices.sort_by(|a, b| {
            let by_rate = b.let_through_rate().total_cmp(&a.let_through_rate());
            let (a, b) = (a.summary.counts, b.summary.counts);
            by_rate.then((b.wrong, b.stopped).cmp(&(a.wrong, a.stopped)))
        });
        slices
    }
}

impl Slice {
    fn let_through_rate(&self) -> f64 {
        let counts = self.summary.counts;
        counts.risky_let_through as f64 / counts.risky.max(1) as f64
    }
}
