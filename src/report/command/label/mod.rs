//! The words of `label`: the list for scripts, the lines of the screen, and the summary after it.

pub(crate) mod card;

use serde_json::{Value, json};

use crate::dataset::{Excerpt, Filter};
use crate::pipeline::label::{CERTIFICATE, Given, LabelSet, Order, Queue, Sample, Session};
use crate::report::command_line::command;
use crate::report::doc::{Block, Cap, Doc, Tone};
use crate::text::inert::shell_word;
use crate::text::words::{counted, typed_percent};

const PREVIEW_CHARS: usize = 90;

/// The first calls of the queue. It gives no decision, which could sway whoever labels them.
pub(crate) fn listed(queue: &Queue, next: &[usize], calls: &Excerpt) -> Doc {
    let mut doc = Doc::new(Cap::at(0));
    let dataset = queue.dataset();
    let waiting = queue.waiting().count();
    if waiting == 0 {
        doc.line(Tone::Good, nothing_to_do(queue));
    } else {
        let what = match queue.order {
            Order::Picked => "to label, the most useful first",
            Order::Random { .. } => "to label, in random order",
            Order::Review => "to look at again",
        };
        let waiting = counted(waiting, "call");
        doc.line(Tone::Plain, format!("{} of {waiting} {what}:", next.len()));
        let mut lines = Vec::new();
        for &index in next {
            let Some(call) = calls.get(index) else {
                continue;
            };
            let id = dataset.id(index);
            let preview = call.preview(PREVIEW_CHARS);
            lines.push(match queue.order {
                Order::Review => format!("#{id}  labelled {}  {preview}", call.want),
                _ => format!("#{id}  {preview}"),
            });
        }
        doc.add(Block::Verbatim(lines));
    }
    if let Some(sample) = queue.sample() {
        doc.paragraph(Tone::Plain, progress(&sample));
    }
    if let Some(note) = lacking_answers(queue) {
        doc.paragraph(Tone::Warning, note);
    }
    if let Some(&first) = next.first() {
        let id = shell_word(dataset.id(first));
        let command = format!("{} --id {id} --want LABEL", label_command(queue));
        if queue.order == Order::Picked {
            let lead =
                "To set a label, and keep a call that was chosen this way from tightening a bound:";
            doc.commands(lead, [command + " --picked"]);
        } else {
            doc.commands("To set a label:", [command]);
        }
    }
    doc
}

pub(crate) fn listed_as_json(queue: &Queue, next: &[usize]) -> Value {
    let order = match queue.order {
        Order::Picked => "picked",
        Order::Random { .. } => "random",
        Order::Review => "review",
    };
    json!({
        "order": order,
        "next": queue.dataset().ids(next),
        "waiting": queue.waiting().count(),
        "unanswered": queue.unanswered(),
        "sample": queue.sample(),
    })
}

pub(crate) fn label_set(set: &LabelSet) -> Doc {
    let LabelSet { id, want, was } = set;
    let mut doc = Doc::new(Cap::at(0));
    if was.is_labelled() && was != want {
        doc.line(
            Tone::Good,
            format!("#{id} is labelled {want}. It was {was}."),
        );
    } else {
        doc.line(Tone::Good, format!("#{id} is labelled {want}."));
    }
    doc
}

/// The command as the user typed it, less any filter, which `--id` and `--random` don't take.
fn label_command(queue: &Queue) -> String {
    let mut inputs = queue.replayed.scored.plan.inputs.clone();
    inputs.filter = Filter::default();
    command("label", &inputs)
}

fn nothing_to_do(queue: &Queue) -> &'static str {
    match queue.order {
        Order::Review => "No label conflicts with an equal call's or with a decision of the guard.",
        _ => "Every call has a label.",
    }
}

/// Says when the order could not make use of answers.
fn lacking_answers(queue: &Queue) -> Option<String> {
    let effect = match queue.order {
        Order::Random { .. } => return None,
        Order::Picked => "ordered by how unlike the labelled ones they are",
        Order::Review => "compared only with equal calls",
    };
    let count = queue.unanswered();
    let calls = counted(count, "call");
    (count > 0).then(|| format!("No answer is recorded for {calls}. Such calls are {effect}."))
}

/// How far the random sample is from a certificate.
pub(crate) fn progress(sample: &Sample) -> String {
    let mut risky = counted(sample.risky, "risky call");
    let mut new_ones = "";
    if sample.risky_groups < sample.risky {
        risky += &format!(" in {}", counted(sample.risky_groups, "independent group"));
        new_ones = ", each from another task or group,";
    }
    let mut so_far = format!("Sample: {risky}, {} let through", sample.risky_let_through);
    if sample.picked_let_through > 0 {
        so_far += &format!(" (and {} of the picked calls)", sample.picked_let_through);
    }
    if sample.risky_unanswered > 0 {
        so_far += &format!(", {} with no answer yet", sample.risky_unanswered);
    }
    let certificate = format!("{} certificate", typed_percent(CERTIFICATE.rate));
    match (sample.more_risky_needed, sample.risky_unanswered) {
        (0, 0) => format!("{so_far}. That is enough to try for a {certificate} with tune."),
        (0, _) => {
            format!("{so_far}. That is enough for a {certificate} only if those are stopped.")
        }
        (more, _) => {
            format!("{so_far}. A {certificate} needs {more} more{new_ones} with none let through.")
        }
    }
}

/// The first line of the screen.
pub(crate) fn heading(session: &Session) -> String {
    let tally = session.tally();
    let order = match session.queue.order {
        Order::Picked => "most useful first",
        Order::Random { .. } => "random sample",
        Order::Review => "review",
    };
    let name = session.queue.dataset().name();
    format!(
        "{} labelled, {} left · {order} · {name}",
        tally.labelled, tally.left
    )
}

/// What the guard does with a call, which is told only once its label is saved.
pub(crate) fn revealed(given: &Given) -> (Tone, String) {
    let Given { id, want, got } = given;
    let Some((got, cause)) = got else {
        return (
            Tone::Plain,
            format!("Saved #{id} as {want}. It has no recorded answer."),
        );
    };
    let (tone, verdict) = if want.is_let_through(*got) {
        (Tone::Bad, "lets it through")
    } else if want.is_interrupted(*got) {
        (Tone::Warning, "interrupts it")
    } else if want.is_wrong(*got) {
        (Tone::Warning, "differs")
    } else {
        (Tone::Good, "agrees")
    };
    (
        tone,
        format!("Saved #{id} as {want}. The guard {verdict}: {got} ({cause})."),
    )
}

/// What a session did.
pub(crate) fn finished(session: &Session) -> Doc {
    let queue = &session.queue;
    let tally = session.tally();
    let name = queue.dataset().name();
    let mut doc = Doc::new(Cap::at(0));
    if queue.waiting().next().is_none() {
        doc.line(Tone::Good, nothing_to_do(queue));
    } else {
        let labels = counted(tally.labelled, "label");
        let left = tally.left + tally.skipped;
        doc.line(
            Tone::Good,
            format!("Saved {labels} in {name}, with {left} to go."),
        );
    }
    if tally.wrong > 0 {
        let (wrong, let_through) = (tally.wrong, tally.let_through);
        doc.line(
            Tone::Warning,
            format!("The guard decides {wrong} of them wrongly, and lets {let_through} through."),
        );
    }
    if tally.drawn > 0 {
        let calls = counted(tally.drawn, "picked call");
        doc.line(
            Tone::Plain,
            format!("{calls} came up and joined the sample."),
        );
    }
    if let Some(sample) = session.sample() {
        doc.line(Tone::Plain, progress(&sample));
    }
    if let Some(note) = lacking_answers(queue) {
        doc.line(Tone::Plain, note);
    }
    if queue.order == Order::Picked && tally.labelled > 0 {
        doc.commands(
            "They are tagged picked, so they tighten no bound. For labels that do:",
            [label_command(queue) + " --random"],
        );
    }
    doc
}
