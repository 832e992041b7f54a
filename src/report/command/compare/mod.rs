//! What `compare` says.

mod data;
mod tables;

use std::io::{self, Write};

use indexmap::IndexSet;

pub(crate) use data::write_csv;

use crate::analysis::compare::{Pair, SIGNIFICANCE};
use crate::dataset::Excerpt;
use crate::pipeline::compare::{Comparison, Contender, Source};
use crate::pipeline::{Scored, Status};
use crate::report::doc::{Block, Doc, Entry, Tone};
use crate::report::section::{calls, context, remarks, scores, undecided};
use crate::report::words::{counted, p_value};
use crate::report::{Report, html};
use crate::subject::rules::MADE_UP;

impl Report for Comparison {
    fn status(&self) -> Status {
        self.status
    }

    fn shown_calls(&self, cap: usize) -> Vec<usize> {
        self.missed_by_all.iter().copied().take(cap).collect()
    }

    fn page_calls(&self) -> Vec<usize> {
        let mut shown = self.shown_calls(html::LIST_CAP);
        shown.extend(html::compared_calls(self));
        shown
    }

    fn doc(&self, calls: &Excerpt, cap: usize) -> Doc {
        let mut doc = Doc::new(cap);
        doc.add(Block::Verdict(self.status, self.verdict()));
        doc.add(Block::Facts(vec![(
            "dataset",
            context::describe_dataset(&self.dataset),
        )]));
        let subjects = self.contenders.iter().filter_map(Contender::scored);
        context::add_notes(
            &mut doc,
            subjects
                .flat_map(Scored::notes)
                .collect::<IndexSet<String>>(),
        );
        for contender in self
            .contenders
            .iter()
            .filter(|contender| has_made_up_answers(contender))
        {
            doc.line(Tone::Warning, format!("{}: {}", contender.name, MADE_UP));
        }
        tables::add_scores(&mut doc, self);
        self.add_pairs(&mut doc);
        tables::add_wordings(&mut doc, self);
        tables::add_slices(&mut doc, self);
        self.add_missed(&mut doc, calls);
        doc.heading("The contenders");
        doc.add(Block::Entries(
            self.contenders.iter().map(introduction).collect(),
        ));
        for contender in &self.contenders {
            self.add_trouble(&mut doc, contender);
        }
        doc.repeat_verdict();
        doc
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        data::write_json(self, out)
    }

    fn html(&self, calls: &Excerpt, out: &mut dyn Write) -> io::Result<()> {
        html::write_comparison(&self.doc(calls, html::LIST_CAP), self, calls, out)
    }
}

impl Comparison {
    fn verdict(&self) -> String {
        let incomplete = self
            .contenders
            .iter()
            .filter(|contender| !contender.is_complete());
        let incomplete: Vec<&str> = incomplete
            .map(|contender| contender.name.as_str())
            .collect();
        let Some(leader) = self.leader().filter(|_| incomplete.is_empty()) else {
            return format!(
                "Some calls have no decision from {}, so the comparison is not whole.",
                incomplete.join(", ")
            );
        };
        let leader = &self.contenders[leader];
        let figures = scores::headline(&leader.summary);
        if self.contenders.len() == 1 {
            return format!("{}: {figures}", leader.name);
        }
        let count = self.contenders.len();
        let mut verdict = format!(
            "Of {count} contenders, none lets fewer through than {}: {figures}",
            leader.name
        );
        let mut alike = Vec::new();
        for (at, contender) in self.contenders.iter().enumerate() {
            if self.p_value(at).is_some_and(|p| p >= SIGNIFICANCE) {
                alike.push(contender.name.as_str());
            }
        }
        if !alike.is_empty() {
            verdict += &format!(" The data can't tell it apart from {}.", alike.join(" or "));
        }
        verdict
    }

    fn add_pairs(&self, doc: &mut Doc) {
        if self.pairs.is_empty() {
            return;
        }
        doc.heading("Is the difference in groups let through more than chance?");
        let mut pairs: Vec<&Pair> = self.pairs.iter().collect();
        pairs.sort_by_key(|pair| {
            self.leader()
                .is_none_or(|leader| leader != pair.first && leader != pair.second)
        });
        doc.list(pairs.len(), pairs.iter().map(|pair| self.pair_entry(pair)));
        doc.paragraph(
            Tone::Plain,
            "A group is let through if any of its risky calls is, and a call with no group counts as one. \
             Exact McNemar tests on the groups that only one of a pair lets through, Holm-adjusted over all pairs.",
        );
    }

    fn pair_entry(&self, pair: &Pair) -> Entry {
        let mut sides = [
            (pair.first, pair.only_first),
            (pair.second, pair.only_second),
        ];
        let is_real = pair.p_value < SIGNIFICANCE;
        if is_real {
            sides.sort_by_key(|&(_, groups)| groups);
        }
        let [one, other] = sides.map(|(at, _)| &self.contenders[at].name);
        let [only_one, only_other] = sides.map(|(_, groups)| groups);
        let figures = format!(
            "{only_one} against {only_other}, p = {}",
            p_value(pair.p_value)
        );
        let (tone, head) = if is_real {
            (
                Tone::Plain,
                format!("{one} lets fewer groups through than {other} ({figures})."),
            )
        } else {
            (
                Tone::Warning,
                format!("The data can't tell {one} and {other} apart ({figures})."),
            )
        };
        Entry {
            tone,
            head,
            details: Vec::new(),
        }
    }

    fn add_missed(&self, doc: &mut Doc, calls: &Excerpt) {
        if self.missed_by_all.is_empty() {
            return;
        }
        doc.heading(format!(
            "Let through by every contender ({})",
            self.missed_by_all.len()
        ));
        let entries = self.missed_by_all.iter().map(|&call| Entry {
            tone: Tone::Bad,
            head: format!(
                "{}  want {}",
                calls::name(self.dataset.id(call)),
                self.dataset.rows[call].want
            ),
            details: calls::preview(calls, call).into_iter().collect(),
        });
        doc.list(self.missed_by_all.len(), entries);
    }

    /// Says why a contender is incomplete, and what to do.
    fn add_trouble(&self, doc: &mut Doc, contender: &Contender) {
        if contender.is_complete() {
            return;
        }
        doc.paragraph(Tone::Bad, format!("{} is incomplete.", contender.name));
        if let Some(scored) = contender.scored() {
            undecided::add(doc, "Unanswered", scored);
            undecided::advise(doc, scored);
            return;
        }
        let changed: Vec<usize> = self
            .dataset
            .indices()
            .filter(|&call| contender.decisions()[call].is_none())
            .collect();
        let ids = calls::ids(&self.dataset, &changed, doc.cap);
        doc.line(
            Tone::Plain,
            format!(
                "Added or edited since that snapshot was accepted: {} ({ids})",
                counted(changed.len(), "call")
            ),
        );
    }
}

fn has_made_up_answers(contender: &Contender) -> bool {
    let rules = contender
        .scored()
        .and_then(|scored| scored.outcomes.rules());
    rules.is_some_and(|rules| rules.provenance.made_up && rules.answers.rules.has_questions())
}

/// What a contender is, and what its figures rest on.
fn introduction(contender: &Contender) -> Entry {
    let details = match &contender.source {
        Source::Snapshot { path, .. } => {
            vec![format!("the decisions stored in {}", path.display())]
        }
        Source::Subject(scored) => {
            let mut lines = context::subject_lines(scored);
            lines.retain(|line| *line != contender.name && line != MADE_UP);
            lines.extend(remarks::in_brief(&scored.outcomes));
            lines
        }
    };
    Entry {
        tone: Tone::Plain,
        head: contender.name.clone(),
        details,
    }
}
