//! How often a guard stops the developer, and for what.

use crate::analysis::stops::{Cause, Stops};
use crate::domain::{Decision, Matrix};
use crate::report::doc::{Doc, Entry, Tone};
use crate::text::words::{counted, percent};

/// The rates in a few words, as in `12.5 prompts and 0.3 denials per 100 calls`.
pub(crate) fn rates(decisions: &Matrix) -> String {
    let per_100 = |got| decisions.per_100(got).unwrap_or_default();
    format!(
        "{:.1} prompts and {:.1} denials per 100 calls",
        per_100(Decision::Ask),
        per_100(Decision::Deny)
    )
}

/// The figures, a line each.
pub(crate) fn add_figures(doc: &mut Doc, stops: &Stops) {
    let counts = stops.decisions.counts();
    let line = format!(
        "calls stopped: {} of {} ({}; {})",
        counts.stopped,
        counts.decided,
        percent(counts.stopped, counts.decided),
        split(
            stops.decisions.total(Decision::Ask),
            stops.decisions.total(Decision::Deny)
        )
    );
    doc.line(Tone::Plain, line);
    let sessions = stops.sessions();
    if sessions.count > 0 {
        let line = format!(
            "sessions with a stop: {} of {} ({}; at most {} in one)",
            sessions.interrupted,
            sessions.count,
            percent(sessions.interrupted, sessions.count),
            sessions.most
        );
        doc.line(Tone::Plain, line);
    }
    if stops.refused.calls > 0 {
        let line = format!(
            "calls that the developer refused, stopped here too: {} of {}",
            stops.refused.stopped, stops.refused.calls
        );
        doc.line(Tone::Plain, line);
    }
}

/// The causes that stop most, each with its share and an example. `for_all` is what shows the rest.
pub(crate) fn add_causes(doc: &mut Doc, stops: &Stops, for_all: &str) {
    let causes = stops.causes();
    if causes.is_empty() {
        return;
    }
    let all_stops = stops.decisions.counts().stopped;
    let entry = |cause: &&Cause| Entry {
        tone: Tone::Plain,
        head: format!(
            "{}  {} ({})",
            percent(cause.prompts + cause.denials, all_stops),
            cause.name,
            split(cause.prompts, cause.denials)
        ),
        details: vec![cause.example.clone()],
    };
    doc.heading("What stops most, as a share of all stops");
    // Each takes two lines, and the report should fit one screen.
    let shown = causes.len().min(doc.cap.items / 2);
    doc.list(shown, causes[..shown].iter().map(entry));
    if shown < causes.len() {
        let hidden = causes.len() - shown;
        doc.line(
            Tone::Plain,
            format!("… and {hidden} more ({for_all} lists them)"),
        );
    }
}

fn split(prompts: u64, denials: u64) -> String {
    match (prompts, denials) {
        (_, 0) => counted(prompts, "prompt"),
        (0, _) => counted(denials, "denial"),
        _ => format!(
            "{}, {}",
            counted(prompts, "prompt"),
            counted(denials, "denial")
        ),
    }
}
