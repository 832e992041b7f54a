//! The one or two commands worth trying after a plain measurement.

use crate::pipeline::DatasetFile;
use crate::pipeline::run::Run;
use crate::report::command_line::command;
use crate::report::doc::Doc;

pub(crate) fn add(doc: &mut Doc, run: &Run) {
    let plan = &run.scored.plan;
    let counts = run.scored.summary.counts;
    let again = command("run", &plan.inputs);
    let rules = run.thresholds_and_rules();
    let could_blame_questions = rules.is_some_and(|(thresholds, rules)| {
        rules.has_questions() && thresholds.questions.is_empty()
    });
    if could_blame_questions && counts.wrong > 0 {
        let lead = "To see which question is behind the misses:";
        doc.commands(lead, [format!("{again} --by question")]);
    } else if run.slices.is_empty() && counts.stopped > 0 {
        let lead = "To see the figures for each command:";
        doc.commands(lead, [format!("{again} --by command")]);
    }

    if plan.dataset == DatasetFile::Example && rules.is_some() {
        let lead = "To see what your own Claude Code settings make of these calls:";
        doc.commands(lead, ["guard-eval run example --setup .".into()]);
    } else if plan.dataset == DatasetFile::Example {
        let lead = "To measure it on your own sessions, import them:";
        let import = "guard-eval import ~/.claude/projects -o calls.jsonl";
        doc.commands(lead, [import.into()]);
    } else {
        let lead = "Nothing is checked yet. To catch changes from now on, write a snapshot:";
        doc.commands(lead, [command("accept", &plan.inputs)]);
    }
}
