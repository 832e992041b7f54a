use crate::pipeline::Status;
use crate::pipeline::record::{Estimate, Imported, Recorded};
use crate::report::doc::{Block, Doc, Tone};
use crate::report::section::{calls, context, missing};
use crate::report::words::{counted, dollars};

pub fn recorded(recorded: &Recorded, cap: usize) -> Doc {
    let Recorded {
        plan,
        answers,
        status,
        dry_run,
        missing: gaps,
        provenance,
        ..
    } = recorded;
    let mut doc = Doc::new(cap);
    if *status == Status::Incomplete {
        doc.add(Block::Verdict(
            *status,
            missing::verdict(&answers.dataset, gaps),
        ));
    }
    doc.add(Block::Facts(context::rule_facts(
        &answers.rules,
        &answers.dataset,
        provenance,
    )));
    context::add_notes(&mut doc, plan.notes.iter().cloned().chain(answers.notes()));
    let mut lines: Vec<(Tone, String)> = Vec::new();
    if let Some(Estimate {
        requests,
        unlabelled,
        tokens,
        cost,
    }) = recorded.estimate
    {
        let cost = cost.map_or("the price is not known".into(), |cost| {
            format!("estimated cost {}", dollars(cost))
        });
        lines.push((
            Tone::Plain,
            format!(
                "Would send {}: about {}, {cost}.",
                counted(requests, "request"),
                counted(tokens, "token")
            ),
        ));
        if unlabelled > 0 {
            lines.push((
                Tone::Warning,
                format!("Of those, {unlabelled} are unlabelled calls. Check them for private text first."),
            ));
        }
    }
    if let Some(Imported {
        new,
        already_there,
        unknown_ids,
    }) = &recorded.imported
    {
        let verb = if *dry_run { "Would import" } else { "Imported" };
        lines.push((
            Tone::Plain,
            format!(
                "{verb} {}; {already_there} already recorded.",
                counted(*new, "answer")
            ),
        ));
        if !unknown_ids.is_empty() {
            let names: Vec<String> = unknown_ids
                .iter()
                .take(cap)
                .map(|id| calls::name(id))
                .collect();
            let count = counted(unknown_ids.len(), "row");
            lines.push((
                Tone::Warning,
                format!(
                    "Skipped {count} whose id no call has, such as {}",
                    names.join(" ")
                ),
            ));
        }
    }
    lines.extend(recorded.pruned.map(|pruned| match (pruned, dry_run) {
        (None, _) => (
            Tone::Bad,
            "Nothing was pruned, because some calls have no answer.".into(),
        ),
        (Some(count), true) => (
            Tone::Plain,
            format!("Would prune {}.", counted(count, "unused answer")),
        ),
        (Some(count), false) => (
            Tone::Plain,
            format!("Pruned {}.", counted(count, "unused answer")),
        ),
    }));
    if *dry_run {
        lines.push((
            Tone::Plain,
            "This was a dry run: no call was sent, and the recording is as it was.".into(),
        ));
    } else if gaps.calls.is_empty() {
        lines.push((Tone::Good, "Every call has its answer.".into()));
    }
    if !lines.is_empty() {
        doc.add(Block::Lines(lines));
    }
    if *status == Status::Incomplete {
        missing::add(&mut doc, "Unanswered", &answers.dataset, gaps);
        missing::advise(&mut doc, plan, answers, gaps);
    }
    doc
}
