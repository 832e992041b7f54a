//! What `import` says: what went into the dataset, and what a log shows of the guard.

use crate::pipeline::import::{Activity, Import, ImportOptions};
use crate::report::doc::{Block, Cap, Doc, Tone};
use crate::report::section::stops;
use crate::text::inert::shell_word;
use crate::text::words::counted;

const LISTED: usize = 10;

pub(crate) fn imported(import: &Import, options: &ImportOptions) -> Doc {
    let mut doc = Doc::new(Cap::at(LISTED));
    doc.line(Tone::Good, headline(import, options));
    doc.add(Block::Facts(facts(import)));
    add_left_out(&mut doc, &import.left_out());
    if import.activity.calls > 0 {
        add_activity(&mut doc, &import.activity);
    }
    if import.transcripts + import.logs > 0 {
        doc.paragraph(
            Tone::Warning,
            "Masking can't be complete. Read the file before you commit it or send it to a model.",
        );
    }
    if import.converted_sets > 0 {
        doc.paragraph(Tone::Plain, "A converted set is not masked.");
    }
    if let Some(guard) = &import.unanswered_guard {
        doc.paragraph(
            Tone::Warning,
            format!(
                "The guard that `run` finds ({guard}) has another model or other questions than \
                 the logged answers. To replay them, name the hook's guard with --guard."
            ),
        );
    }
    add_next_steps(&mut doc, import, options);
    doc
}

fn headline(import: &Import, options: &ImportOptions) -> String {
    let mut sources = Vec::new();
    for (count, noun) in [
        (import.logs, "log"),
        (import.transcripts, "transcript"),
        (import.converted_sets, "converted set"),
    ] {
        if count > 0 {
            sources.push(counted(count, noun));
        }
    }
    let labels = match import.unlabelled {
        0 => String::new(),
        all if all >= import.added => ", labelled ?".into(),
        some => format!(", {some} of them labelled ?"),
    };
    format!(
        "Added {} from {} to {}{labels}.",
        counted(import.added, "call"),
        sources.join(" and "),
        options.output.display()
    )
}

fn facts(import: &Import) -> Vec<(&'static str, String)> {
    let kept = counted(import.kept, "call");
    let mut facts = vec![
        ("kept", format!("{kept} already there, labels and all")),
        ("dropped", counted(import.duplicates, "duplicate")),
    ];
    if import.transcripts > 0 {
        let calls = counted(import.refused, "call");
        facts.push((
            "tagged",
            format!("{calls} that the developer refused (--tag refused)"),
        ));
    }
    if import.transcripts + import.logs > 0 {
        let calls = counted(import.masked, "call");
        facts.push(("masked", format!("credentials in {calls} (--tag masked)")));
    }
    if let Some(rows) = skipped_rows(import) {
        facts.push(("skipped", rows));
    }
    if let Some(recording) = &import.recording {
        let answers = counted(import.answers_filed, "logged answer");
        facts.push(("filed", format!("{answers} in {}", recording.display())));
    }
    facts
}

fn skipped_rows(import: &Import) -> Option<String> {
    let mut total = 0;
    let mut causes = Vec::new();
    let listed = import.skipped_rows.values().map(|rows| rows.count).sum();
    for (count, cause) in [
        (listed, "named below"),
        (import.other_rows, "with no prompt or call"),
        (import.activity.without_call, "with a decision but no call"),
    ] {
        if count > 0 {
            total += count;
            causes.push(format!("{count} {cause}"));
        }
    }
    (total > 0).then(|| format!("{}: {}", counted(total, "row"), causes.join(", ")))
}

fn add_left_out(doc: &mut Doc, skipped: &[String]) {
    if skipped.is_empty() {
        return;
    }
    doc.paragraph(Tone::Warning, "Not imported:");
    for sentence in skipped.iter().take(LISTED) {
        doc.line(Tone::Warning, format!("  {sentence}"));
    }
    if skipped.len() > LISTED {
        doc.line(
            Tone::Warning,
            format!("  … and {} more", skipped.len() - LISTED),
        );
    }
}

fn add_activity(doc: &mut Doc, activity: &Activity) {
    let verb = match activity.shadowed {
        0 => "did",
        all if all == activity.calls => "would have done",
        _ => "did or would have done",
    };
    let calls = counted(activity.calls, "logged call");
    doc.heading(format!(
        "What the guard {verb} on {calls}, duplicates included"
    ));
    doc.line(Tone::Plain, stops::rates(&activity.stops.decisions));
    stops::add_figures(doc, &activity.stops);
    let latency = format!(
        "latency: p50 {} ms, p95 {} ms, slowest {} ms",
        activity.latency(50),
        activity.latency(95),
        activity.latency(100)
    );
    doc.line(Tone::Plain, latency);
    let failures = activity.failures();
    let failed: usize = failures.iter().map(|&(_, calls)| calls).sum();
    doc.line(
        Tone::Plain,
        format!("calls that the hook failed to judge: {failed}"),
    );
    for (cause, calls) in failures.into_iter().take(LISTED) {
        doc.line(Tone::Warning, format!("  {calls} × {cause}"));
    }
    stops::add_causes(doc, &activity.stops, "run --by command");
}

fn add_next_steps(doc: &mut Doc, import: &Import, options: &ImportOptions) {
    let mut inputs = shell_word(&options.output.display().to_string());
    for (flag, path) in [("--guard", &options.guard), ("--answers", &options.answers)] {
        if let Some(path) = path {
            inputs += &format!(" {flag} {}", shell_word(&path.display().to_string()));
        }
    }
    if import.logs > 0 {
        let run = format!("guard-eval run {inputs} --offline");
        let label = format!("guard-eval label {inputs}");
        doc.commands("Replay the calls, then label them:", [run, label]);
    } else if import.transcripts > 0 {
        let dataset = shell_word(&options.output.display().to_string());
        doc.commands(
            "See how often your Claude Code setup would stop these calls, and for what:",
            [format!("guard-eval run {dataset} --setup .")],
        );
    } else {
        doc.commands(
            "Score a guard on them:",
            [format!("guard-eval run {inputs}")],
        );
    }
}
