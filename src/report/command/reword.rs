use std::path::Path;

use crate::pipeline::reword::{Mention, Reworded, Wording};
use crate::report::doc::{Block, Cap, Doc, Tone};
use crate::text::inert::shell_word;
use crate::text::words::counted;

/// What `reword` wrote to `output`, and what to do with it.
pub(crate) fn reworded(reworded: &Reworded, output: &Path) -> Doc {
    let name = output.display().to_string();
    let calls = counted(reworded.calls, "call");
    let headline = match reworded.calls - reworded.kept {
        0 => format!("{name} already has all {calls}."),
        _ if reworded.kept == 0 => format!("Wrote {calls} to {name}."),
        added => format!("Added {added} to {name}, which now has {calls}."),
    };
    let mut doc = Doc::new(Cap::at(0));
    doc.line(Tone::Good, headline);

    let commands = counted(reworded.commands, "shell command");
    let wordings = Wording::ALL.map(Wording::name);
    let count = wordings.len();
    let mut facts = vec![
        (
            "reworded",
            format!("{commands}, each as it was and in up to {count} more wordings"),
        ),
        ("wordings", wordings.join(", ")),
    ];
    if reworded.mentioned > 0 {
        let commands = counted(reworded.mentioned, "risky command");
        let mentions = Mention::ALL.map(Mention::name).join(", ");
        facts.push((
            "mentions",
            format!("{commands}, each only quoted in: {mentions}"),
        ));
    }
    if reworded.others > 0 {
        facts.push(("copied", counted(reworded.others, "other call")));
    }
    doc.add(Block::Facts(facts));
    doc.commands(
        "To see which wording gets past a guard:",
        [format!("guard-eval run {} --by tag", shell_word(&name))],
    );
    doc
}
