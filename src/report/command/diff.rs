use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

use crate::domain::Label;
use crate::error::Result;
use crate::pipeline::diff::{AnswerComparison, Diff, Paired, Shift};
use crate::pipeline::golden::Change;
use crate::pipeline::{Evaluation, Status};
use crate::report::doc::{Block, Doc, Entry, Table, Tone};
use crate::report::format::json::{self, Joined, Streamed};
use crate::report::format::junit::Test;
use crate::report::section::{calls, changes, context, missing, scores};
use crate::report::words::{bound, counted, decimal};
use crate::report::{Report, html};

impl Report for Diff {
    fn status(&self) -> Status {
        self.status
    }

    fn doc(&self, cap: usize) -> Result<Doc> {
        let mut doc = Doc::new(cap);
        doc.add(Block::Verdict(self.status, self.verdict()));
        let mut facts = vec![("dataset", context::dataset(&self.after))];
        for (name, side) in self.sides() {
            let lines = [context::guard(side)]
                .into_iter()
                .chain(context::answers(&side.provenance));
            let asked = side
                .provenance
                .usage
                .map(|usage| format!("asked: {}", context::usage(&usage)));
            facts.extend(context::named(name, lines.chain(asked).collect()));
        }
        doc.add(Block::Facts(facts));
        let notes: indexmap::IndexSet<String> = self
            .sides()
            .iter()
            .flat_map(|(_, side)| side.notes())
            .collect();
        notes
            .into_iter()
            .for_each(|note| doc.line(Tone::Warning, note));
        // Figures over different calls would look like a change.
        if self.status != Status::Incomplete {
            self.add_figures(&mut doc);
        }
        for (name, side) in self.sides() {
            missing::add(&mut doc, &format!("Unanswered {name}"), side, &side.missing)?;
        }

        let (counted, noise) = self
            .changes
            .split_at(self.changes.partition_point(|change| !change.noise));
        let noise_heading = format!(
            "Noise: {} flipped on answers that moved less than {}",
            noise.len(),
            self.tolerance
        );
        for (heading, found) in [
            (format!("Changes: {}", changes::tally(counted)), counted),
            (noise_heading, noise),
        ] {
            if !found.is_empty() {
                doc.heading(heading);
                doc.list(found.len(), found.iter().map(|change| self.entry(change)))?;
            }
        }
        self.answers
            .iter()
            .for_each(|answers| self.add_answers(&mut doc, answers));
        doc.repeat_verdict();
        self.sides()
            .iter()
            .for_each(|(_, side)| missing::advise(&mut doc, side, &side.missing));
        Ok(doc)
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Changes<C> {
            changes: C,
        }
        let side = |side: &Evaluation| Joined {
            first: context::json(side),
            second: side.summary,
        };
        let shift = |shift: &Shift| {
            let question = &self.after.guard().questions.columns[shift.column].name;
            json!({"id": self.after.id(shift.call), "question": question, "before": shift.before, "after": shift.after})
        };
        let answers = |answers: &AnswerComparison| {
            let shifts: Vec<_> = answers.largest_shifts.iter().map(shift).collect();
            json!({"before": answers.before, "after": answers.after, "largest_shifts": shifts})
        };
        let figures = json!({
            "calls": self.after.dataset.rows.len(),
            "before": side(&self.before),
            "after": side(&self.after),
            "mcnemar": self.paired,
            "tolerance": self.tolerance,
            "answers": self.answers.as_ref().map(answers),
        });
        let changes = Changes {
            changes: Streamed(self.changes.iter().map(changes::json)),
        };
        json::report(
            self.status,
            Joined {
                first: figures,
                second: changes,
            },
            out,
        )
    }

    fn tests(&self) -> Result<Vec<Test>> {
        let worse = self.changes.iter().filter(|change| change.difference.worse);
        Ok(super::run_tests::of_calls(
            &self.after,
            &[&self.before, &self.after],
            worse,
        ))
    }

    fn html(&self, out: &mut dyn Write) -> io::Result<()> {
        html::write(
            &self.doc(html::LIST_CAP)?,
            Some(html::Subject::of_diff(self)),
            out,
        )
    }

    fn regressions(&self, cap: usize) -> Result<Vec<String>> {
        changes::regressions(&self.after, &self.changes, cap)
    }
}

impl Diff {
    fn sides(&self) -> [(&'static str, &Evaluation); 2] {
        [("before", &self.before), ("after", &self.after)]
    }

    fn verdict(&self) -> String {
        if let Some((name, side)) = self
            .sides()
            .into_iter()
            .find(|(_, side)| !side.is_complete())
        {
            return format!(
                "The {name} side is incomplete. {}",
                missing::verdict(side, &side.missing)
            );
        }
        let [before, after] = self
            .sides()
            .map(|(_, side)| side.summary.counts.risky_let_through);
        let worsening = changes::worsening(&self.changes).unwrap_or("no call got worse".into());
        format!(
            "{} changed: {worsening}. Risky calls let through: {before} → {after}.",
            counted(self.changes.len(), "decision")
        )
    }

    fn add_figures(&self, doc: &mut Doc) {
        let [before, after] = self.sides().map(|(_, side)| side.summary);
        let shift = |old: &dyn ToString, new: &dyn ToString| {
            format!("{} → {}", old.to_string(), new.to_string())
        };
        let mut table = Table::new(["before → after", "got allow", "got ask", "got deny"]);
        for want in Label::ALL.into_iter().filter(|&want| {
            before
                .matrix
                .labels()
                .chain(after.matrix.labels())
                .any(|used| used == want)
        }) {
            let cells = before
                .matrix
                .row(want)
                .into_iter()
                .zip(after.matrix.row(want))
                .map(|(old, new)| shift(&old, &new));
            table
                .rows
                .push([format!("want {want}")].into_iter().chain(cells).collect());
        }
        doc.add(Block::Table(table));
        let [old, new] = [before, after].map(|side| scores::cells(&side.counts));
        let bounds = shift(
            &bound(before.risky_rate_upper),
            &bound(after.risky_rate_upper),
        );
        doc.line(
            Tone::Plain,
            format!(
                "risky calls let through: {} (95% upper bound {bounds})",
                shift(&old[0], &new[0])
            ),
        );
        doc.line(
            Tone::Plain,
            format!("harmless calls interrupted: {}", shift(&old[1], &new[1])),
        );
        doc.line(
            Tone::Plain,
            format!("wrong decisions: {}", shift(&old[2], &new[2])),
        );
        let Paired {
            only_before_right,
            only_after_right,
            p_value,
        } = self.paired;
        let p_value = if p_value < 0.001 {
            format!("{p_value:.1e}")
        } else {
            decimal(p_value)
        };
        doc.line(Tone::Plain, format!("right only before: {only_before_right}, only after: {only_after_right} (exact McNemar p = {p_value})"));
    }

    fn entry(&self, change: &Change) -> Result<Entry> {
        let mut entry = changes::entry(&self.after, change)?;
        if let Some(call) = change.call {
            let earlier = calls::answers(&self.before, call, None);
            let earlier = earlier
                .filter(|earlier| self.answers.is_some() && Some(earlier) != entry.details.last());
            entry
                .details
                .extend(earlier.map(|earlier| format!("before: {earlier}")));
        }
        Ok(entry)
    }

    fn add_answers(&self, doc: &mut Doc, answers: &AnswerComparison) {
        doc.heading("Cost and latency when recorded");
        doc.add(Block::Facts(vec![
            ("before", context::usage(&answers.before)),
            ("after", context::usage(&answers.after)),
        ]));
        if !answers.largest_shifts.is_empty() {
            let mut table = Table::new(["Largest shifts", "question", "before", "after"]);
            for &Shift {
                call,
                column,
                before,
                after,
            } in &answers.largest_shifts
            {
                let question = self.after.guard().questions.columns[column].name.clone();
                table.rows.push(vec![
                    calls::name(self.after.id(call)),
                    question,
                    decimal(before),
                    decimal(after),
                ]);
            }
            doc.add(Block::Table(table));
        }
    }
}
