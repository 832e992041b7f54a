//! What `init` says.

use std::path::Path;

use crate::model::{EXAMPLE_MODEL, WITY};
use crate::pipeline::init::{GUARD, StarterFile, WORKFLOW, dataset_in};
use crate::report::doc::{Block, Cap, Doc, Tone};
use crate::subject::rules::MADE_UP;
use crate::text::inert::shell_word;

pub(crate) fn doc(folder: &Path, model: &str, files: &[StarterFile]) -> Doc {
    let mut doc = Doc::new(Cap::at(0));
    let listed = files.iter().map(|file| {
        (
            if file.is_new { "wrote" } else { "kept" },
            file.name.to_owned(),
        )
    });
    doc.add(Block::Facts(listed.collect()));
    let is_new = |name: &str| files.iter().any(|file| file.name == name && file.is_new);
    let dataset = dataset_in(folder);
    if is_new(dataset) {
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
    // A guard that was there already may name no dataset, so the commands must.
    let mut target = String::new();
    if !is_new(GUARD) {
        doc.line(
            Tone::Warning,
            format!("The workflow needs dataset and golden under [eval] in your {GUARD}."),
        );
        target = format!(" {dataset}");
        if model != WITY {
            target += &format!(" --model {}", shell_word(model));
        }
    }
    add_next_steps(&mut doc, folder, model, &target);
    doc
}

fn add_next_steps(doc: &mut Doc, folder: &Path, model: &str, target: &str) {
    let mut first = Vec::new();
    if folder != Path::new(".") {
        first.push(format!("cd {}", shell_word(&folder.display().to_string())));
    }
    let check = [
        format!("guard-eval accept{target}"),
        format!("guard-eval run{target} --offline"),
    ];
    if model == EXAMPLE_MODEL {
        first.extend(check);
        doc.commands("Next, write the snapshot and check against it:", first);
        return;
    }
    first.push(format!("guard-eval record{target} --dry-run"));
    doc.commands("Next, see what the answers will cost:", first);
    let variable = if model == WITY {
        "WITY_API_KEY"
    } else {
        "SYSTEMONE_BASE_URL"
    };
    let mut then = vec![format!("guard-eval record{target}")];
    then.extend(check);
    doc.commands(
        format!("Then, with {variable} set, record them and write the snapshot:"),
        then,
    );
}
