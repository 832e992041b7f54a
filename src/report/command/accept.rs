//! What `accept` says.

use crate::dataset::Excerpt;
use crate::pipeline::Scored;
use crate::pipeline::accept::Written;
use crate::report::doc::{Cap, Doc, Tone};
use crate::report::section::{changes, context, remarks, scores};
use crate::text::words::counted;

/// The calls that [`doc`] shows.
pub(crate) fn shown_calls(written: &Written, cap: usize) -> Vec<usize> {
    if written.is_new {
        return Vec::new();
    }
    changes::shown_calls(&written.changes, cap).collect()
}

pub(crate) fn doc(scored: &Scored, written: &Written, calls: &Excerpt, cap: Cap) -> Doc {
    let mut doc = Doc::new(cap);
    context::add(&mut doc, scored);
    remarks::add(&mut doc, &scored.dataset, &scored.outcomes);
    changes::add_terms(&mut doc, "Accepted settings", &written.changed_terms);
    if !written.is_new {
        changes::add(&mut doc, "Accepted", scored, calls, &written.changes);
    }
    let outcome = match (
        written.is_new,
        written.changes.len() + written.changed_terms.len(),
    ) {
        (true, _) => "Commit it.".into(),
        (false, 0) => "No decision changed.".into(),
        (false, changed) => format!("{} accepted. Commit it.", counted(changed, "change")),
    };
    doc.paragraph(Tone::Plain, scores::headline(&scored.summary));
    let size = counted(written.calls, "call");
    doc.line(
        Tone::Good,
        format!("Wrote {} with {size}. {outcome}", written.path.display()),
    );
    if written.remaining > 0 {
        doc.line(
            Tone::Warning,
            format!(
                "Not accepted yet: {}.",
                counted(written.remaining, "change")
            ),
        );
    }
    doc
}
