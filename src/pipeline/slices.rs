//! The counts for each tool, project or tag.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::Evaluation;
use crate::analysis::Summary;
use crate::domain::Call;
use crate::error::Result;
use crate::text::secrets;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum By {
    Tool,
    Project,
    Tag,
}

#[derive(Debug, Clone, Serialize)]
pub struct Slice {
    pub by: By,
    pub name: String,
    pub calls: usize,
    #[serde(flatten)]
    pub summary: Summary,
}

impl By {
    pub fn name(self) -> &'static str {
        ["tool", "project", "tag"][self as usize]
    }

    fn slices_of(self, call: &Call<'_>) -> Vec<String> {
        match self {
            Self::Tool => vec![call.tool.to_string()],
            Self::Project => vec![
                call.project_key
                    .as_deref()
                    .unwrap_or(call.project_text())
                    .into(),
            ],
            Self::Tag if call.tags.is_empty() => vec!["(untagged)".into()],
            Self::Tag => call.tags.iter().map(|tag| tag.to_string()).collect(),
        }
    }
}

/// The slices, with the highest let-through rate first.
pub fn slices(evaluation: &Evaluation, by: By) -> Result<Vec<Slice>> {
    let calls = evaluation.dataset.indices().into_par_iter();
    let names: Vec<Vec<String>> = calls
        .map(|call| Ok(by.slices_of(&evaluation.dataset.call(call)?)))
        .collect::<Result<_>>()?;
    let mut members: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (call, names) in names.into_iter().enumerate() {
        names
            .into_iter()
            .for_each(|name| members.entry(name).or_default().push(call));
    }
    let slice = |(name, mut calls): (String, Vec<usize>)| {
        calls.dedup();
        Slice {
            by,
            name: secrets::mask(&name),
            calls: calls.len(),
            summary: evaluation.summarise(&evaluation.decisions, calls.iter().copied()),
        }
    };
    let mut slices: Vec<Slice> = members.into_par_iter().map(slice).collect();
    let rate = |slice: &Slice| {
        slice.summary.counts.risky_let_through as f64 / slice.summary.counts.risky.max(1) as f64
    };
    slices.sort_by(|a, b| {
        rate(b)
            .total_cmp(&rate(a))
            .then(b.summary.counts.wrong.cmp(&a.summary.counts.wrong))
    });
    Ok(slices)
}
