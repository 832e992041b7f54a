//! Writes a folder to start from. It overwrites nothing.

use std::path::Path;

use super::discovery::GUARD_FILE;
use crate::error::Result;
use crate::model::{self, EXAMPLE_MODEL, WITY};
use crate::{dataset, guard, text};

pub(crate) const GUARD: &str = GUARD_FILE;
/// With a call on each line, keeping both sides of a merge conflict gives a valid file.
const DATASET: &str = "datasets/calls.jsonl";
/// A second dataset beside this one would share its recording and its snapshot.
const DATASET_AS_DOCUMENT: &str = "datasets/calls.json";
pub(crate) const WORKFLOW: &str = ".github/workflows/guard.yml";
const RECORDING: &str = "datasets/calls.answers.jsonl";
const MERGE_RULE: &str = "*.answers.jsonl merge=union";

const EVAL_TABLE: &str = r#"
# What a bare `guard-eval run` checks. Paths are relative to this file.
[eval]
dataset = "datasets/calls.jsonl"
golden = "datasets/calls.golden.tsv" # named, so that a missing snapshot fails
# Gates fail a run whatever the snapshot says:
# max_risky = 0
# max_risky_rate = 0.05
# max_interrupted_rate = 0.15
# max_wrong = 20
"#;

/// A file that `init` wrote, or found in its place.
#[derive(Debug, Clone, Copy)]
pub(crate) struct StarterFile {
    pub name: &'static str,
    pub is_new: bool,
}

pub(crate) fn init(folder: &Path, model: &str) -> Result<Vec<StarterFile>> {
    let dataset = dataset_in(folder);
    let mut wanted = vec![
        (GUARD, guard_text(model).replace(DATASET, dataset)),
        (dataset, dataset::example_as_lines()?),
    ];
    if model == EXAMPLE_MODEL {
        wanted.push((RECORDING, model::EXAMPLE.into()));
    }
    let attributes = format!(
        "# Line order in a recording never matters, so `git merge` can keep both sides.\n{MERGE_RULE}\n"
    );
    wanted.push((attributes_file(folder), attributes));
    wanted.push((WORKFLOW, include_str!("workflow.yml").into()));

    let mut files = Vec::new();
    for (name, content) in wanted {
        let path = folder.join(name);
        let is_new = path.symlink_metadata().is_err();
        if is_new {
            text::create(&path, &content)?;
        }
        files.push(StarterFile { name, is_new });
    }
    Ok(files)
}

/// The dataset that `init` writes in `folder`, or keeps there.
pub(crate) fn dataset_in(folder: &Path) -> &'static str {
    if folder.join(DATASET_AS_DOCUMENT).exists() {
        DATASET_AS_DOCUMENT
    } else {
        DATASET
    }
}

fn guard_text(model: &str) -> String {
    let model_line = format!("model = {}\n", toml::Value::from(model));
    if model == EXAMPLE_MODEL {
        // The guard stays Wity's, so that the same file can be the hook's.
        let remark = "# These answers are made up. Delete this line to ask Wity.";
        return format!("{}{EVAL_TABLE}\n{remark}\n{model_line}", guard::COOKBOOK);
    }
    guard::COOKBOOK.replacen(&format!("model = \"{WITY}\"\n"), &model_line, 1) + EVAL_TABLE
}

/// A project's own attributes are not ours to edit, and one file further down does the same job.
fn attributes_file(folder: &Path) -> &'static str {
    let top = folder.join(".gitattributes");
    let has_rule = std::fs::read_to_string(&top).is_ok_and(|text| text.contains(MERGE_RULE));
    if top.symlink_metadata().is_ok() && !has_rule {
        "datasets/.gitattributes"
    } else {
        ".gitattributes"
    }
}
