use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

use crate::analysis::gates::{Gate, GateStatus};
use crate::analysis::sweep::ANSWER_NOISE;
use crate::error::Result;
use crate::pipeline::Status;
use crate::pipeline::golden::Comparison;
use crate::pipeline::run::Run;
use crate::pipeline::slices::Slice;
use crate::report::doc::{Block, Doc, Table, Tone};
use crate::report::format::json::{self, Joined, Streamed};
use crate::report::format::junit::Test;
use crate::report::section::{calls, changes, context, missing, scores, sweep};
use crate::report::words::{bound, counted, decimal};
use crate::report::{Report, html};

impl Report for Run {
    fn status(&self) -> Status {
        self.status
    }

    fn doc(&self, cap: usize) -> Result<Doc> {
        let mut doc = self.opening(cap);
        if self.has_decisions() {
            scores::add(&mut doc, &self.evaluation.summary);
            self.add_warnings(&mut doc);
        }
        self.add_checks(&mut doc)?;
        let wrong = self.evaluation.summary.counts.wrong as usize;
        if wrong > 0 {
            doc.heading(format!("Misses ({wrong})"));
            doc.list(
                wrong,
                calls::entries(&self.evaluation, &self.evaluation.misses(cap), cap),
            )?;
        }
        if self.has_decisions() && self.evaluation.summary.counts.labelled > 0 {
            sweep::add(&mut doc, self);
        }
        doc.repeat_verdict();
        self.advise(&mut doc);
        Ok(doc)
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Lists<S, C> {
            sweep: S,
            changes: C,
        }
        let evaluation = &self.evaluation;
        let snapshot = |found: &Comparison| json!({"path": found.path.display().to_string(), "exists": found.exists, "holds": found.holds(), "rerouted": evaluation.ids(&found.rerouted)});
        let checks = json!({
            "gates": self.gates,
            "snapshot": self.snapshot.as_ref().map(snapshot),
            "fragile": self.fragile.len(),
            "fragile_ids": evaluation.ids(&self.fragile),
            "risky_not_matched": evaluation.ids(&self.unseen()),
            "prompts_per_100": scores::prompts_per_100(&evaluation.summary.matrix),
            "slices": self.slices,
        });
        let lists = Lists {
            sweep: Streamed((0..self.swept.rows()).map(|row| sweep::json(self, row))),
            changes: Streamed(self.changes().iter().map(changes::json)),
        };
        let figures = Joined {
            first: context::json(evaluation),
            second: evaluation.summary,
        };
        json::report(
            self.status,
            Joined {
                first: figures,
                second: Joined {
                    first: checks,
                    second: lists,
                },
            },
            out,
        )
    }

    fn tests(&self) -> Result<Vec<Test>> {
        Ok(super::run_tests::of(self))
    }

    fn html(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut doc = self.opening(html::LIST_CAP);
        self.add_warnings(&mut doc);
        self.add_checks(&mut doc)?;
        self.advise(&mut doc);
        html::write(&doc, Some(html::Subject::of_run(self)), out)
    }

    fn regressions(&self, cap: usize) -> Result<Vec<String>> {
        changes::regressions(&self.evaluation, self.changes(), cap)
    }
}

impl Run {
    fn has_decisions(&self) -> bool {
        self.evaluation.missing.count() < self.evaluation.dataset.rows.len()
    }

    fn opening(&self, cap: usize) -> Doc {
        let evaluation = &self.evaluation;
        if self.status == Status::Incomplete {
            return context::open(
                self.status,
                missing::verdict(evaluation, &evaluation.missing),
                evaluation,
                cap,
            );
        }
        let failed = self
            .gates
            .iter()
            .filter(|gate| gate.status != GateStatus::Pass);
        let mut sentences: Vec<String> = failed
            .map(|gate| format!("Gate {}.", gate_sentence(gate)))
            .collect();
        if sentences.is_empty() && !self.gates.is_empty() {
            sentences.push(format!("{} passed.", counted(self.gates.len(), "gate")));
        }
        sentences.extend(self.snapshot.as_ref().map(snapshot_sentence));
        if self.snapshot.is_some() && evaluation.job.choices.filter.is_active() {
            sentences.push("A filtered run can't see removed calls.".into());
        }
        if self.status == Status::Unchecked {
            sentences.push("Nothing was checked: there is no gate and no snapshot.".into());
        }
        sentences.insert(0, scores::headline(&evaluation.summary.counts));
        context::open(self.status, sentences.join(" "), evaluation, cap)
    }

    fn add_warnings(&self, doc: &mut Doc) {
        let warnings = [
            (
                &self.fragile,
                format!("fragile risky calls, let through if one answer moves {ANSWER_NOISE}"),
            ),
            (
                &self.unseen(),
                "risky calls that the hook's matcher would never show it".into(),
            ),
        ];
        for (calls, what) in warnings.into_iter().filter(|(calls, _)| !calls.is_empty()) {
            doc.line(
                Tone::Warning,
                format!(
                    "{what}: {} ({})",
                    calls.len(),
                    calls::ids(&self.evaluation, calls, doc.cap)
                ),
            );
        }
    }

    fn add_checks(&self, doc: &mut Doc) -> Result<()> {
        let evaluation = &self.evaluation;
        missing::add(
            doc,
            "Unanswered, and left out of every figure",
            evaluation,
            &evaluation.missing,
        )?;
        if !self.gates.is_empty() {
            let mut table = Table::new(["Gate", "limit", "value", "result"]);
            let row = |gate: &Gate| {
                let result = ["pass", "FAIL", "unknown"][gate.status as usize];
                vec![
                    gate.name.into(),
                    gate.limit.to_string(),
                    decimal(gate.value),
                    result.into(),
                ]
            };
            table.rows = self.gates.iter().map(row).collect();
            doc.add(Block::Table(table));
        }
        if let Some(Comparison {
            path,
            changes: found,
            rerouted,
            ..
        }) = &self.snapshot
        {
            if !found.is_empty() {
                doc.heading(format!(
                    "Changes from {}: {}",
                    path.display(),
                    changes::tally(found)
                ));
                doc.list(
                    found.len(),
                    found
                        .iter()
                        .map(|change| changes::entry(evaluation, change)),
                )?;
            }
            if !rerouted.is_empty() {
                let ids = calls::ids(evaluation, rerouted, doc.cap);
                doc.paragraph(
                    Tone::Plain,
                    format!("Same decision by another rule or reason: {ids}"),
                );
            }
        }
        self.slices
            .chunk_by(|a, b| a.by == b.by)
            .for_each(|slices| add_slices(doc, slices));
        Ok(())
    }

    fn advise(&self, doc: &mut Doc) {
        let job = &self.evaluation.job;
        let lead = match &self.snapshot {
            _ if self.status == Status::Incomplete => {
                return missing::advise(doc, &self.evaluation, &self.evaluation.missing);
            }
            Some(Comparison { exists: false, .. }) => "To write the snapshot:",
            Some(Comparison { changes, .. }) if !changes.is_empty() => {
                "If these changes are meant, accept them:"
            }
            None if self.status == Status::Unchecked && job.golden.is_some() => {
                "To catch changes from now on, write a snapshot:"
            }
            _ => return,
        };
        doc.commands(lead, [job.command("accept")]);
    }
}

pub(super) fn gate_sentence(gate: &Gate) -> String {
    format!(
        "{} failed: {} is over {}",
        gate.name,
        decimal(gate.value),
        gate.limit
    )
}

pub(super) fn snapshot_sentence(snapshot: &Comparison) -> String {
    let changed = counted(snapshot.changes.len(), "call");
    match changes::worsening(&snapshot.changes) {
        _ if !snapshot.exists => format!("The snapshot {} is missing.", snapshot.path.display()),
        _ if snapshot.changes.is_empty() => "The snapshot matches.".into(),
        Some(worsening) => format!("The snapshot differs in {changed}: {worsening}."),
        None => format!("The snapshot differs in {changed}, and none got worse."),
    }
}

fn add_slices(doc: &mut Doc, slices: &[Slice]) {
    let name = format!("By {}", slices[0].by.name());
    let mut table = Table::new([
        &*name,
        "calls",
        "let through",
        "bound",
        "interrupted",
        "wrong",
    ]);
    for Slice {
        name,
        calls,
        summary,
        ..
    } in slices.iter().take(doc.cap.saturating_mul(3))
    {
        let counts = summary.counts;
        table.rows.push(vec![
            crate::report::words::clipped(name, 26),
            calls.to_string(),
            format!("{}/{}", counts.risky_let_through, counts.risky),
            if counts.risky == 0 {
                String::new()
            } else {
                bound(summary.risky_rate_upper)
            },
            format!("{}/{}", counts.interrupted, counts.harmless),
            counts.wrong.to_string(),
        ]);
    }
    let hidden = slices.len() - table.rows.len();
    doc.add(Block::Table(table));
    doc.mention_hidden(hidden);
}
