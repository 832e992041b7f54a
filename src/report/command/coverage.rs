use std::io::{self, Write};

use serde_json::json;

use crate::analysis::coverage::{DROP_RULE, Mutant};
use crate::dataset::Excerpt;
use crate::pipeline::{Scored, Status};
use crate::report::Report;
use crate::report::doc::{Block, Doc, Entry, Table, Tone};
use crate::report::format::json::{self, Joined};
use crate::report::section::context;
use crate::report::words::counted;

#[derive(Debug)]
pub struct Coverage<'a>(pub &'a Scored, pub &'a [Mutant]);

impl Report for Coverage<'_> {
    /// Coverage informs, and gates nothing.
    fn status(&self) -> Status {
        Status::Unchecked
    }

    fn doc(&self, _calls: &Excerpt, cap: usize) -> Doc {
        let Self(scored, mutants) = self;
        let is_unnoticed = |mutant: &&Mutant| mutant.calls_changed == 0;
        let deletable = mutants
            .iter()
            .filter(is_unnoticed)
            .filter(|mutant| mutant.change == DROP_RULE);
        let deletable: Vec<&str> = deletable.map(|mutant| &*mutant.rule).collect();
        let unnoticed = mutants.iter().filter(is_unnoticed).count();
        let mut doc = Doc::new(cap);
        doc.line(
            Tone::Plain,
            format!(
                "The dataset notices {} of {} to the rules.",
                mutants.len() - unnoticed,
                counted(mutants.len(), "change")
            ),
        );
        if !deletable.is_empty() {
            doc.line(
                Tone::Bad,
                format!(
                    "Rules that can be deleted unnoticed: {}",
                    deletable.join(", ")
                ),
            );
        }
        context::add(&mut doc, scored);

        let mut table = Table::new(["Rule", "calls changed if dropped", "mutants noticed"]);
        for rule in mutants.chunk_by(|a, b| a.rule == b.rule) {
            let noticed = format!(
                "{}/{}",
                rule.len() - rule.iter().filter(is_unnoticed).count(),
                rule.len()
            );
            table.rows.push(vec![
                rule[0].rule.clone(),
                rule[0].calls_changed.to_string(),
                noticed,
            ]);
        }
        doc.add(Block::Table(table));

        let mut untested: Vec<&Mutant> = mutants
            .iter()
            .filter(is_unnoticed)
            .filter(|mutant| !mutant.implied)
            .collect();
        untested.sort_by_key(|mutant| mutant.change != DROP_RULE);
        if !untested.is_empty() {
            doc.heading("Untested: no decision changes");
            let entry = |mutant: &&Mutant| Entry {
                tone: Tone::Warning,
                head: format!("{}: {}", mutant.rule, mutant.change),
                details: Vec::new(),
            };
            doc.cap = cap.saturating_mul(3);
            doc.list(untested.len(), untested.iter().map(entry));
            doc.paragraph(
                Tone::Plain,
                "For each, add a call that only this part decides, or remove the part.",
            );
        }
        doc
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        json::report(
            self.status(),
            Joined {
                first: context::json(self.0),
                second: json!({"mutants": self.1}),
            },
            out,
        )
    }
}
