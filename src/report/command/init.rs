use std::path::{Path, PathBuf};

use crate::model::{EXAMPLE_MODEL, WITY};
use crate::pipeline::init::{DATASET, GUARD, WORKFLOW};
use crate::pipeline::shell_word;
use crate::report::doc::{Block, Doc, Tone};
use crate::report::section::context::MADE_UP;

/// `files` are those of [`crate::pipeline::init::init`].
pub fn initialised(folder: &Path, model: &str, files: &[(PathBuf, bool)]) -> Doc {
    let mut doc = Doc::new(0);
    let listed = files.iter().map(|(name, is_new)| {
        (
            if *is_new { "wrote" } else { "kept" },
            name.display().to_string(),
        )
    });
    doc.add(Block::Facts(listed.collect()));
    let is_new = |name: &str| files.contains(&(name.into(), true));
    if is_new(DATASET) {
        doc.line(
            Tone::Plain,
            "The dataset is the built-in example, model-labelled. Add your own calls to it.",
        );
    }
    if model == EXAMPLE_MODEL {
        doc.line(Tone::Warning, MADE_UP);
    }
    if is_new(WORKFLOW) {
        doc.line(
            Tone::Warning,
            "Edit the workflow's one marked line, which installs guard-eval.",
        );
    }
    let mut target = String::new();
    if !is_new(GUARD) {
        doc.line(
            Tone::Warning,
            format!("The workflow needs dataset and golden under [eval] in your {GUARD}."),
        );
        target = if model == WITY {
            format!(" {DATASET}")
        } else {
            format!(" {DATASET} --model {}", shell_word(model))
        };
    }
    let command = |verb: &str, flags: &str| format!("guard-eval {verb}{target}{flags}");
    let enter = (folder != Path::new("."))
        .then(|| format!("cd {}", shell_word(&folder.display().to_string())));
    let check = [command("accept", ""), command("run", " --offline")];
    if model == EXAMPLE_MODEL {
        doc.commands(
            "Next, write the snapshot and check against it:",
            enter.into_iter().chain(check),
        );
    } else {
        doc.commands(
            "Next, see what the answers will cost:",
            enter.into_iter().chain([command("record", " --dry-run")]),
        );
        let variable = if model == WITY {
            "WITY_API_KEY"
        } else {
            "SYSTEMONE_BASE_URL"
        };
        doc.commands(
            format!("Then, with {variable} set, record them and write the snapshot:"),
            [command("record", "")].into_iter().chain(check),
        );
    }
    doc
}
