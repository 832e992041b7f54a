use std::path::Path;

use crate::pipeline::import::Import;
use crate::pipeline::shell_word;
use crate::report::doc::{Block, Doc, Tone};
use crate::report::words::counted;

pub fn imported(import: &Import, output: &Path) -> Doc {
    let Import {
        transcripts,
        added,
        kept,
        duplicates,
        refused,
        masked,
        unreadable_rows,
        other_rows,
    } = *import;
    let mut doc = Doc::new(0);
    let (name, calls) = (output.display().to_string(), counted(added, "call"));
    doc.line(
        Tone::Good,
        format!(
            "Added {calls} from {} to {name}, labelled ?.",
            counted(transcripts, "transcript")
        ),
    );
    doc.add(Block::Facts(vec![
        (
            "kept",
            format!("{} already there, labels and all", counted(kept, "call")),
        ),
        ("dropped", counted(duplicates, "duplicate")),
        (
            "tagged",
            format!(
                "{} that the developer refused (--tag refused)",
                counted(refused, "call")
            ),
        ),
        (
            "skipped",
            format!(
                "{}: {unreadable_rows} unreadable, {other_rows} with no prompt or call",
                counted(unreadable_rows + other_rows, "row")
            ),
        ),
        (
            "masked",
            format!(
                "credentials in {}, and any in the prompts",
                counted(masked, "input")
            ),
        ),
    ]));
    doc.line(Tone::Warning, "Masking knows only common formats and can't be complete. Read the file before you commit it or send it to a model.");
    let name = shell_word(&name);
    doc.commands(
        "run never sends a ? call. To see what recording them would cost:",
        [format!("guard-eval record {name} --dry-run")],
    );
    doc
}
