//! What `record` got, or would get.

use crate::pipeline::Status;
use crate::pipeline::record::{Estimate, Imported, Pruning, Recorded, Requests, Work};
use crate::report::command_line::command;
use crate::report::doc::{Block, Cap, Doc, Tone};
use crate::report::section::{calls, context, missing, undecided};
use crate::subject::rules::{ModelShare, account};
use crate::text::words::{counted, dollars, percent};

type Lines = Vec<(Tone, String)>;

pub(crate) fn recorded(recorded: &Recorded, cap: Cap) -> Doc {
    let answers = &recorded.answers;
    let is_incomplete = recorded.status == Status::Incomplete;
    let mut doc = Doc::new(cap);
    if is_incomplete {
        doc.add(Block::Verdict(recorded.status, verdict(recorded)));
    }
    let account = account(answers, &recorded.provenance, &recorded.missing);
    doc.add(Block::Facts(context::facts(&account, &answers.dataset)));
    context::add_notes(&mut doc, recorded.plan.notes.clone());
    context::add_notes(&mut doc, answers.notes());

    let lines = results(recorded, cap.items);
    if !lines.is_empty() {
        doc.add(Block::Lines(lines));
    }
    if is_incomplete {
        undecided::add_reasons(&mut doc, "Unanswered", &answers.dataset, &account);
        advise(&mut doc, recorded);
    }
    doc
}

fn verdict(recorded: &Recorded) -> String {
    let missing = recorded.missing.count();
    let calls = counted(recorded.answers.dataset.rows.len(), "call");
    match recorded.options.demand().answers_each {
        1 => format!("No answer for {missing} of {calls}. This is not a pass."),
        each => format!("Fewer than {each} answers for {missing} of {calls}."),
    }
}

fn results(recorded: &Recorded, cap: usize) -> Lines {
    let dry_run = recorded.options.dry_run;
    let mut lines = Lines::new();
    if !recorded.answers.rules.has_questions() {
        let text = "The guard has no questions, so there is nothing to record.";
        lines.push((Tone::Plain, text.into()));
        lines.extend(pruning(recorded.pruning, dry_run));
        return lines;
    }
    let share = recorded.share;
    if dry_run || share.spared > 0 {
        lines.push((Tone::Plain, share_sentence(share)));
    }
    match &recorded.work {
        Work::Asked => {}
        Work::Estimated(estimate) => add_estimate(&mut lines, estimate),
        Work::Imported(imported) => add_imported(&mut lines, imported, dry_run, cap),
    }
    lines.extend(pruning(recorded.pruning, dry_run));
    if dry_run {
        let text = "This was a dry run: no call was sent, and the recording is as it was.";
        lines.push((Tone::Plain, text.into()));
    } else if recorded.missing.calls.is_empty() {
        lines.push((Tone::Good, completion(recorded)));
    }
    lines
}

fn share_sentence(share: ModelShare) -> String {
    let mut sentence = format!(
        "The model is needed for {} of {} ({}).",
        share.needs_model,
        counted(share.calls, "call"),
        percent(share.needs_model as u64, share.calls as u64)
    );
    if share.spared > 0 {
        sentence += &format!(" The rules settle {} by text alone.", share.spared);
    }
    sentence
}

fn completion(recorded: &Recorded) -> String {
    let demand = recorded.options.demand();
    let which = if recorded.share.spared > 0 && !demand.with_settled {
        "Every call that needs the model"
    } else {
        "Every call"
    };
    match demand.answers_each {
        1 => format!("{which} has its answer."),
        each => format!("{which} has at least {each} answers. `run` lists the unstable ones."),
    }
}

fn add_estimate(lines: &mut Lines, estimate: &Estimate) {
    let text = format!("Would send {}.", requests(estimate.to_send));
    lines.push((Tone::Plain, text));
    if estimate.unlabelled > 0 {
        let text = format!(
            "That includes {} for unlabelled calls. Check those for private text first.",
            counted(estimate.unlabelled, "request")
        );
        lines.push((Tone::Warning, text));
    }
    if estimate.saved.count > 0 {
        let text = format!("The text rules save {}.", requests(estimate.saved));
        lines.push((Tone::Plain, text));
    }
}

fn requests(requests: Requests) -> String {
    let cost = match requests.cost {
        Some(cost) => format!("estimated cost {}", dollars(cost)),
        None => "the price is not known".into(),
    };
    format!(
        "{}: about {}, {cost}",
        counted(requests.count, "request"),
        counted(requests.tokens, "token")
    )
}

fn add_imported(lines: &mut Lines, imported: &Imported, dry_run: bool, cap: usize) {
    let verb = if dry_run { "Would import" } else { "Imported" };
    let new = counted(imported.new, "answer");
    let text = format!("{verb} {new}; {} already recorded.", imported.already_there);
    lines.push((Tone::Plain, text));
    if imported.repeats > 0 {
        let text = format!(
            "That includes {} to the same request. All are kept, and a call counts by its worst.",
            counted(imported.repeats, "further answer")
        );
        lines.push((Tone::Warning, text));
    }
    if !imported.unknown_ids.is_empty() {
        let shown = imported.unknown_ids.iter().take(cap);
        let names: Vec<String> = shown.map(|id| calls::name(id)).collect();
        let text = format!(
            "Skipped {} whose id no call has, such as {}",
            counted(imported.unknown_ids.len(), "row"),
            names.join(" ")
        );
        lines.push((Tone::Warning, text));
    }
}

fn pruning(pruning: Pruning, dry_run: bool) -> Option<(Tone, String)> {
    match pruning {
        Pruning::NotAskedFor => None,
        Pruning::Refused => {
            let text = "Nothing was pruned, because some calls lack an answer.";
            Some((Tone::Bad, text.into()))
        }
        Pruning::Removed(count) => {
            let verb = if dry_run { "Would prune" } else { "Pruned" };
            let text = format!("{verb} {}.", counted(count, "unused answer"));
            Some((Tone::Plain, text))
        }
    }
}

fn advise(doc: &mut Doc, recorded: &Recorded) {
    let demand = recorded.options.demand();
    let mut flags = String::new();
    if demand.answers_each > 1 {
        flags += &format!(" --repeat {}", demand.answers_each);
    }
    if demand.with_settled {
        flags += " --all-calls";
    }
    if flags.is_empty() {
        missing::advise(doc, &recorded.plan, &recorded.answers, &recorded.missing);
    } else {
        let again = command("record", &recorded.plan.inputs) + &flags;
        doc.commands(missing::ASK_FOR_THE_REST, [again]);
    }
}
