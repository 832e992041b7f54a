//! What `diff` says.

use std::fmt::Display;
use std::io::{self, Write};

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::{Value, json};

use crate::analysis::summary::Summary;
use crate::dataset::Excerpt;
use crate::pipeline::diff::{AnswerComparison, Diff, Paired};
use crate::pipeline::{Scored, Status};
use crate::report::Report;
use crate::report::doc::{Block, Cap, Doc, Entry, Table, Tone};
use crate::report::format::json::{self, Joined, Streamed};
use crate::report::html::Page;
use crate::report::section::{calls, changes, context, remarks, test_cases, undecided};
use crate::report::test_case::Test;
use crate::snapshot::{Change, TermChange};
use crate::text::words::{bound, counted, decimal, p_value};

#[derive(Serialize)]
struct DiffJson<C> {
    calls: usize,
    before: Joined<Value, Summary>,
    after: Joined<Value, Summary>,
    mcnemar: Paired,
    /// The largest of the tolerances.
    tolerance: f64,
    tolerances: IndexMap<String, f64>,
    answers: Option<Value>,
    stale: usize,
    settings: Vec<TermChange>,
    changes: C,
}

impl Report for Diff {
    fn status(&self) -> Status {
        self.status
    }

    fn shown_calls(&self, cap: usize) -> Vec<usize> {
        let (counted, noise) = self.counted_and_noise();
        changes::shown_calls(counted, cap)
            .chain(changes::shown_calls(noise, cap))
            .collect()
    }

    fn doc(&self, calls: &Excerpt, cap: Cap) -> Doc {
        let mut doc = Doc::new(cap);
        doc.add(Block::Verdict(self.status, self.verdict()));
        let mut facts = vec![("dataset", context::describe_dataset(&self.after.dataset))];
        for (name, side) in self.sides() {
            facts.extend(context::named(name, context::subject_lines(side)));
        }
        doc.add(Block::Facts(facts));
        let notes: IndexSet<String> = self
            .sides()
            .iter()
            .flat_map(|(_, side)| side.notes())
            .collect();
        context::add_notes(&mut doc, notes);
        // Figures over different calls would look like a change.
        if self.before.is_complete() && self.after.is_complete() && self.has_labels() {
            self.add_matrices(&mut doc);
            self.add_figures(&mut doc);
        }
        for (name, side) in self.sides() {
            if !remarks::in_brief(&side.outcomes).is_empty() {
                doc.heading(format!("About the {name} side"));
                remarks::add(&mut doc, &side.dataset, &side.outcomes);
            }
            undecided::add(&mut doc, &format!("Unanswered {name}"), side);
        }

        changes::add_terms(&mut doc, "Settings that differ", &self.changed_terms);
        let (counted, noise) = self.counted_and_noise();
        let entry = |change: &Change| self.entry(calls, change);
        doc.section(
            format!("Changes: {}", changes::tally(counted)),
            counted,
            entry,
        );
        doc.section(self.noise_heading(noise.len()), noise, entry);
        if let Some(answers) = &self.answers {
            self.add_answers(&mut doc, answers);
        }
        for (_, side) in self.sides() {
            undecided::advise(&mut doc, side);
        }
        doc.repeat_verdict();
        doc
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        let body = DiffJson {
            calls: self.after.dataset.rows.len(),
            before: side_json(&self.before),
            after: side_json(&self.after),
            mcnemar: self.paired,
            tolerance: self.largest_tolerance(),
            tolerances: self.tolerances.iter().cloned().collect(),
            answers: self
                .answers
                .as_ref()
                .map(|answers| self.answers_json(answers)),
            stale: self.stale,
            settings: self.changed_terms.clone(),
            changes: Streamed(self.changes.iter().map(changes::json)),
        };
        json::report(self.status, body, out)
    }

    fn tests(&self, calls: &Excerpt) -> Vec<Test> {
        let worse = self
            .changes
            .iter()
            .filter(|change| change.difference.worse)
            .collect();
        let mut tests =
            test_cases::of_calls(&self.after, &[&self.before, &self.after], calls, worse);
        // No single call is to blame, and the file must agree with the exit code.
        if self.stale > 0 {
            tests.insert(
                0,
                Test::of_verdict(self.status, &self.doc(calls, Cap::fixed(0))),
            );
        }
        tests
    }

    fn page(&self) -> Option<Page<'_>> {
        Some(Page::of_diff(self))
    }

    fn regressions(&self, calls: &Excerpt, cap: usize) -> Vec<String> {
        changes::regressions(&self.after, calls, &self.changes, cap)
    }
}

impl Diff {
    fn sides(&self) -> [(&'static str, &Scored); 2] {
        [("before", &self.before), ("after", &self.after)]
    }

    fn counted_and_noise(&self) -> (&[Change], &[Change]) {
        self.changes
            .split_at(self.changes.partition_point(|change| !change.noise))
    }

    fn largest_tolerance(&self) -> f64 {
        self.tolerances
            .iter()
            .map(|(_, tolerance)| *tolerance)
            .fold(0.0, f64::max)
    }

    fn noise_heading(&self, flips: usize) -> String {
        let largest = self.largest_tolerance();
        let limit = if self
            .tolerances
            .iter()
            .all(|(_, tolerance)| *tolerance == largest)
        {
            decimal(largest)
        } else {
            format!(
                "their measured spread, which is at most {}",
                decimal(largest)
            )
        };
        format!("Noise: {flips} flipped on answers that moved less than {limit}")
    }

    fn verdict(&self) -> String {
        if let Some((name, side)) = self
            .sides()
            .into_iter()
            .find(|(_, side)| !side.is_complete())
        {
            return format!(
                "The {name} side is incomplete. {}",
                undecided::verdict(side)
            );
        }
        if self.stale > 0 {
            return format!(
                "The --answers file held answers for {} before this run, so it can't show what the model says now. \
                 Delete it to ask afresh, or add --offline to compare the two recordings as they are.",
                counted(self.stale, "call")
            );
        }
        let changed = counted(self.changes.len(), "decision");
        let mut sentences = vec![format!(
            "{changed} changed: {}.",
            changes::worsening(&self.changes)
        )];
        let (before, after) = (&self.before.summary, &self.after.summary);
        if self.has_labels() {
            let let_through = arrow(
                before.counts.risky_let_through,
                after.counts.risky_let_through,
            );
            sentences.push(format!("Risky calls let through: {let_through}."));
            if before.risky_approved + after.risky_approved > 0 {
                let approved = arrow(before.risky_approved, after.risky_approved);
                sentences.push(format!("Of those, approved: {approved}."));
            }
            let interrupted = arrow(before.counts.interrupted, after.counts.interrupted);
            sentences.push(format!("Harmless calls interrupted: {interrupted}."));
        }
        if after.counts.labelled < after.counts.decided {
            let rate = |rate: Option<f64>| format!("{:.1}", rate.unwrap_or_default());
            let prompts = arrow(rate(before.prompts_per_100), rate(after.prompts_per_100));
            let denials = arrow(rate(before.denials_per_100), rate(after.denials_per_100));
            sentences.push(format!(
                "Per 100 calls, prompts: {prompts}, and denials: {denials}."
            ));
        }
        if !self.changed_terms.is_empty() {
            let names = changes::term_names(&self.changed_terms);
            sentences.push(format!("Settings differ: {names}."));
        }
        let sides = [&self.before, &self.after];
        let limits: IndexSet<&String> = sides
            .iter()
            .flat_map(|side| &side.outcomes.account.limits)
            .collect();
        sentences.extend(limits.into_iter().cloned());
        sentences.join(" ")
    }

    fn has_labels(&self) -> bool {
        self.after
            .dataset
            .rows
            .iter()
            .any(|row| row.want.is_labelled())
    }

    fn add_matrices(&self, doc: &mut Doc) {
        let before = &self.before.summary.matrix;
        let after = &self.after.summary.matrix;
        let mut table = Table::new(["before → after", "got allow", "got ask", "got deny"]);
        for want in after.labels() {
            let cells = before.row(want).into_iter().zip(after.row(want));
            let mut row = vec![format!("want {want}")];
            row.extend(cells.map(|(old, new)| arrow(old, new)));
            table.rows.push(row);
        }
        doc.add(Block::Table(table));
    }

    fn add_figures(&self, doc: &mut Doc) {
        let before = &self.before.summary;
        let after = &self.after.summary;
        let let_through = arrow(
            before.counts.risky_let_through,
            after.counts.risky_let_through,
        );
        let bounds = arrow(
            bound(before.risky_rate_upper),
            bound(after.risky_rate_upper),
        );
        let Paired {
            only_before_right,
            only_after_right,
            ..
        } = self.paired;
        let lines = [
            format!("risky calls let through: {let_through} (95% upper bound {bounds})"),
            format!(
                "harmless calls interrupted: {}",
                arrow(before.counts.interrupted, after.counts.interrupted)
            ),
            format!(
                "wrong decisions: {}",
                arrow(before.counts.wrong, after.counts.wrong)
            ),
            format!(
                "groups right only before: {only_before_right}, only after: {only_after_right} (exact McNemar p = {})",
                p_value(self.paired.p_value)
            ),
        ];
        for line in lines {
            doc.line(Tone::Plain, line);
        }
    }

    fn entry(&self, calls: &Excerpt, change: &Change) -> Entry {
        let mut entry = changes::entry(&self.after, calls, change);
        if self.answers.is_some()
            && let Some(earlier) = change
                .call
                .and_then(|call| calls::answers(&self.before, call, &[]))
            && entry.details.last() != Some(&earlier)
        {
            entry.details.push(format!("before: {earlier}"));
        }
        entry
    }

    fn add_answers(&self, doc: &mut Doc, answers: &AnswerComparison) {
        doc.heading("Cost and latency when recorded");
        doc.add(Block::Facts(vec![
            ("before", answers.before.to_string()),
            ("after", answers.after.to_string()),
        ]));
        if answers.largest_shifts.is_empty() {
            return;
        }
        let mut table = Table::new(["Largest shifts", "question", "before", "after"]);
        for shift in &answers.largest_shifts {
            let name = calls::name(self.after.dataset.id(shift.call));
            table.rows.push(vec![
                name,
                shift.question.clone(),
                decimal(shift.before),
                decimal(shift.after),
            ]);
        }
        doc.add(Block::Table(table));
    }

    fn answers_json(&self, answers: &AnswerComparison) -> Value {
        let mut shifts = Vec::new();
        for shift in &answers.largest_shifts {
            shifts.push(json!({
                "id": self.after.dataset.id(shift.call),
                "question": shift.question,
                "before": shift.before,
                "after": shift.after,
            }));
        }
        json!({"before": answers.before, "after": answers.after, "largest_shifts": shifts})
    }
}

fn side_json(side: &Scored) -> Joined<Value, Summary> {
    let (first, second) = (context::json(side), side.summary);
    Joined { first, second }
}

fn arrow(before: impl Display, after: impl Display) -> String {
    format!("{before} → {after}")
}
