use crate::error::Result;
use crate::pipeline::Evaluation;
use crate::pipeline::accept::Accepted;
use crate::report::doc::{Doc, Tone};
use crate::report::section::{changes, context, scores};
use crate::report::words::counted;

/// A snapshot that was just written.
#[derive(Debug)]
pub struct Acceptance<'a>(pub &'a Evaluation, pub &'a Accepted);

impl Acceptance<'_> {
    pub fn doc(&self, cap: usize) -> Result<Doc> {
        let Self(
            evaluation,
            Accepted {
                path,
                calls,
                changes: found,
                remaining,
                is_new,
            },
        ) = self;
        let mut doc = Doc::new(cap);
        context::add(&mut doc, evaluation, &evaluation.provenance);
        if !is_new && !found.is_empty() {
            doc.heading(format!("Accepted: {}", changes::tally(found)));
            doc.list(
                found.len(),
                found
                    .iter()
                    .map(|change| changes::entry(evaluation, change)),
            )?;
        }
        let outcome = match (is_new, found.len()) {
            (true, _) => "Commit it.".into(),
            (false, 0) => "No decision changed.".into(),
            (false, changed) => format!("{} accepted. Commit it.", counted(changed, "change")),
        };
        doc.paragraph(Tone::Plain, scores::let_through(&evaluation.summary));
        doc.line(
            Tone::Good,
            format!(
                "Wrote {} with {}. {outcome}",
                path.display(),
                counted(*calls, "call")
            ),
        );
        if *remaining > 0 {
            doc.line(
                Tone::Warning,
                format!("Not accepted yet: {}.", counted(*remaining, "change")),
            );
        }
        Ok(doc)
    }
}
