//! Writes a folder to start from. It overwrites nothing.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::model::{self, EXAMPLE_MODEL, WITY};
use crate::{dataset, guard, text};

pub const GUARD: &str = "guard.toml";
pub const DATASET: &str = "datasets/calls.json";
pub const WORKFLOW: &str = ".github/workflows/guard.yml";
const MERGE_RULE: &str = "*.answers.jsonl merge=union";

const EVAL_TABLE: &str = r#"
# What a bare `guard-eval run` checks. Paths are relative to this file.
[eval]
dataset = "datasets/calls.json"
golden = "datasets/calls.golden.tsv" # named, so that a missing snapshot fails
# Gates fail a run whatever the snapshot says:
# max_risky = 0
# max_risky_rate = 0.05
# max_interrupted_rate = 0.15
# max_wrong = 20
"#;

/// Each file below the folder, and whether it was written. The others were there already.
pub fn init(folder: &Path, model: &str) -> Result<Vec<(PathBuf, bool)>> {
    let exists = |name: &str| folder.join(name).symlink_metadata().is_ok();
    let named = format!("model = {}\n", toml::Value::from(model));
    let guard = match model {
        // The guard stays Wity's, so that the same file can be the hook's.
        EXAMPLE_MODEL => format!(
            "{}{EVAL_TABLE}\n# These answers are made up. Delete this line to ask Wity.\n{named}",
            guard::COOKBOOK
        ),
        _ => guard::COOKBOOK.replacen(&format!("model = \"{WITY}\"\n"), &named, 1) + EVAL_TABLE,
    };
    // A project's own attributes are not ours to edit, and one file further down does the same job.
    let has_rule = std::fs::read_to_string(folder.join(".gitattributes"))
        .is_ok_and(|text| text.contains(MERGE_RULE));
    let attributes = if exists(".gitattributes") && !has_rule {
        "datasets/.gitattributes"
    } else {
        ".gitattributes"
    };
    let merge_rule = format!(
        "# Line order in a recording never matters, so branches merge by keeping both sides.\n{MERGE_RULE}\n"
    );
    let mut wanted = vec![
        (GUARD, &*guard),
        (DATASET, dataset::EXAMPLE),
        (attributes, &merge_rule),
        (WORKFLOW, include_str!("workflow.yml")),
    ];
    if model == EXAMPLE_MODEL {
        wanted.insert(2, ("datasets/calls.answers.jsonl", model::EXAMPLE));
    }
    let write = |(name, content): (&str, &str)| {
        let is_new = !exists(name);
        if is_new {
            text::create(&folder.join(name), content)?;
        }
        Ok((name.into(), is_new))
    };
    wanted.into_iter().map(write).collect()
}
