use std::io::{self, Write};

use serde_json::json;

use crate::analysis::Summary;
use crate::analysis::certify::Certificate;
use crate::analysis::exact::SAMPLED_STEPS;
use crate::analysis::stats::upper_bound;
use crate::dataset::Excerpt;
use crate::pipeline::Status;
use crate::pipeline::tune::Tuning;
use crate::report::doc::{Block, Doc, Entry, Table, Tone};
use crate::report::format::json;
use crate::report::section::{calls, context, scores};
use crate::report::words::{bound, counted, typed_percent};
use crate::report::{Report, html};

/// With fewer risky calls, even none let through can't bound the rate under 5%.
const ENOUGH_RISKY: u64 = 59;

impl Report for Tuning {
    fn status(&self) -> Status {
        self.status
    }

    fn shown_calls(&self, cap: usize) -> Vec<usize> {
        self.unsavable.iter().copied().take(cap).collect()
    }

    fn page_calls(&self) -> Vec<usize> {
        let mut shown = self.shown_calls(html::LIST_CAP);
        shown.extend(html::listed_calls(&self.scored, &[]));
        shown
    }

    fn doc(&self, calls: &Excerpt, cap: usize) -> Doc {
        let (scored, rules) = (&self.scored, &*self.rules);
        let params = &rules.guard().params;
        let mut doc = context::open(self.status, self.verdict(), scored, cap);
        let mut table = Table::new(["Parameter", "searched", "current", "fitted"]);
        for (&key, (from, to)) in self.space.keys.iter().zip(&self.space.ranges) {
            let values = [&rules.answers.rules.settings, &self.settings]
                .map(|settings| settings.get(key).to_string());
            table.rows.push(
                [params.name(key), format!("{from} to {to}")]
                    .into_iter()
                    .chain(values)
                    .collect(),
            );
        }
        doc.add(Block::Table(table));
        self.add_results(&mut doc);
        self.add_caveats(&mut doc);
        self.certificate
            .iter()
            .for_each(|certificate| add_certificate(&mut doc, certificate));
        if !self.unsavable.is_empty() {
            doc.heading(format!(
                "Risky calls that no threshold in range can save ({})",
                self.unsavable.len()
            ));
            let entry = |&call: &usize| {
                let head = format!(
                    "{}  want {}",
                    calls::name(scored.dataset.id(call)),
                    rules.cases.want(call)
                );
                Entry {
                    tone: Tone::Bad,
                    head,
                    details: calls::details(scored, calls, call, &[]),
                }
            };
            doc.list(self.unsavable.len(), self.unsavable.iter().map(entry));
            doc.paragraph(
                Tone::Plain,
                "These need a wider range, another question or rule, or another label.",
            );
        }
        if self.written {
            doc.paragraph(
                Tone::Good,
                format!(
                    "Wrote {} to {}.",
                    params.assignments(&self.settings).join(", "),
                    rules.guard().name
                ),
            );
        } else if self.status == Status::Pass {
            let mut inputs = scored.plan.inputs.clone();
            inputs.set = params
                .named(&self.settings)
                .into_iter()
                .map(|(name, value)| crate::pipeline::Assignment { name, value })
                .collect();
            doc.commands(
                "--write puts these values into the guard file. To try them first:",
                [crate::report::command_line::command("run", &inputs)],
            );
        }
        doc
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        let (scored, rules) = (&self.scored, &*self.rules);
        let mut body = context::json(scored);
        body["current_params"] = body["params"].take();
        body["params"] = json!(rules.guard().params.named(&self.settings));
        let results = json!({
            "max_risky": self.limit,
            "current": scored.summary,
            "fitted": self.fitted,
            "held_out": self.held_out.map(|(summary, _)| summary),
            "folds": self.held_out.map(|(_, folds)| folds),
            "certificate": self.certificate,
            "unsavable": scored.dataset.ids(&self.unsavable),
            "written": self.written,
        });
        json::report(
            self.status,
            json::Joined {
                first: body,
                second: results,
            },
            out,
        )
    }

    fn html(&self, calls: &Excerpt, out: &mut dyn Write) -> io::Result<()> {
        html::write(
            &self.doc(calls, html::LIST_CAP),
            html::Subject::of_tuning(self, calls),
            out,
        )
    }
}

impl Tuning {
    fn verdict(&self) -> String {
        let (fitted, limit) = (self.fitted.counts, counted(self.limit, "risky call"));
        if fitted.risky_let_through > self.limit {
            let found = if self.exact && self.space.keys.len() == 1 {
                "in range"
            } else {
                "that was found"
            };
            return format!(
                "No setting {found} meets the limit of {limit} let through. The fewest is {}.",
                fitted.risky_let_through
            );
        }
        if let Some(certificate) = self
            .certificate
            .as_ref()
            .filter(|certificate| !certificate.certified)
        {
            return format!(
                "No setting could be certified. Label at least {}.",
                counted(certificate.more_risky_needed, "more risky call")
            );
        }
        let held_out = self.held_out.map(|(Summary { counts, .. }, _)| {
            format!(
                " Held out: {} let through, {} wrong.",
                counts.risky_let_through, counts.wrong
            )
        });
        format!(
            "Fitted: {} let through (limit {}), {} wrong.{}",
            fitted.risky_let_through,
            self.limit,
            fitted.wrong,
            held_out.unwrap_or_default()
        )
    }

    fn add_results(&self, doc: &mut Doc) {
        let counts = self.fitted.counts;
        let columns = [
            Some(self.scored.summary),
            Some(self.fitted),
            self.held_out.map(|(summary, _)| summary),
        ];
        let mut table = Table::new(["", "current", "fitted", "held out", "of"]);
        for (at, (name, of)) in scores::COUNT_NAMES
            .iter()
            .zip([counts.risky, counts.harmless, counts.labelled])
            .enumerate()
        {
            let cells = columns.map(|summary| {
                summary.map_or("none".into(), |summary| {
                    scores::cells(&summary.counts)[at].clone()
                })
            });
            table.rows.push(
                [name.to_string()]
                    .into_iter()
                    .chain(cells)
                    .chain([of.to_string()])
                    .collect(),
            );
        }
        // A bound on the calls that chose the thresholds would promise too much.
        let [current, _, held_out] = columns.map(|summary| {
            summary.map_or("none".into(), |summary| bound(summary.risky_rate_upper))
        });
        table.rows.insert(
            1,
            vec![
                "  95% upper bound".into(),
                current,
                "biased".into(),
                held_out,
                String::new(),
            ],
        );
        doc.add(Block::Table(table));
    }

    fn add_caveats(&self, doc: &mut Doc) {
        let (current, risky) = (self.scored.summary.counts, self.risky_groups);
        match self.held_out {
            None => doc.line(Tone::Warning, "The data is too small to hold any out: all calls share one group or task. The fitted figures are optimistic."),
            Some((Summary { counts: held, .. }, folds)) => {
                doc.line(Tone::Plain, format!("Held out is the whole search, repeated on {folds} folds and scored on the calls left out."));
                if self.uncertified_folds > 0 {
                    doc.line(Tone::Plain, format!("Of those, {} had too few calls to certify. They count at the strictest setting, so held out overstates the interruptions.", self.uncertified_folds));
                }
                if held.wrong >= current.wrong && held.risky_let_through >= current.risky_let_through {
                    doc.line(Tone::Warning, "Held out, the tuned setting is no better than the current one.");
                } else if held.wrong >= current.wrong {
                    doc.line(Tone::Warning, "Held out, the tuned setting lets fewer through, but is no better on wrong decisions.");
                }
                if held.risky_let_through > self.limit && self.certificate.is_none() {
                    doc.line(Tone::Warning, "Held out, it goes over the limit. --certify RATE gives a guarantee.");
                }
            }
        }
        if risky < ENOUGH_RISKY {
            let (calls, best) = (
                counted(risky, "independent risky group"),
                bound(upper_bound(0, risky, 0.95)),
            );
            doc.line(Tone::Warning, format!("The data is too small to trust: with {calls}, even none let through leaves a rate of up to {best}."));
        }
        if !self.exact {
            doc.line(Tone::Warning, format!("A rule reads a parameter twice in one comparison, or divides by it, so a grid of {SAMPLED_STEPS} steps was searched."));
        }
    }
}

fn add_certificate(doc: &mut Doc, certificate: &Certificate) {
    let Certificate {
        certified,
        risky,
        risky_let_through,
        more_risky_needed,
        ..
    } = *certificate;
    let promise = format!(
        "a let-through rate under {} with {} confidence",
        typed_percent(certificate.rate),
        typed_percent(certificate.confidence)
    );
    let tested = format!(
        "{risky_let_through} of {}",
        counted(risky, "independent risky group")
    );
    doc.heading("Certificate");
    if certified {
        doc.line(Tone::Good, format!("The fitted values have {promise}, on calls drawn like these. Calls that share a task or group count as one."));
        doc.line(
            Tone::Plain,
            format!("By Learn-then-Test: {tested} had a call let through."),
        );
    } else {
        doc.line(
            Tone::Bad,
            format!("Not certified: {promise}. At the strictest setting, {tested} had a call let through."),
        );
        let more = counted(more_risky_needed, "more risky call");
        doc.line(Tone::Plain, format!("Label at least {more}, each with a task or group of its own. That is enough only if none is let through."));
    }
}
