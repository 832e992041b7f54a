//! The words of `tune`.

use std::io::{self, Write};

use serde_json::json;

use crate::analysis::certify::Certificate;
use crate::analysis::exact::SAMPLED_STEPS;
use crate::analysis::stats::upper_bound;
use crate::analysis::summary::Summary;
use crate::analysis::trials::Unit;
use crate::dataset::Excerpt;
use crate::pipeline::Status;
use crate::pipeline::tune::{CrossValidation, Tuning};
use crate::report::command_line::command;
use crate::report::doc::{Block, Doc, Entry, Table, Tone};
use crate::report::format::json::{self, Joined};
use crate::report::section::{calls, context, scores};
use crate::report::words::{bound, counted, typed_percent};
use crate::report::{Report, html};

/// With fewer risky calls, even none let through can't bound the rate under 5%.
const ENOUGH_RISKY: u64 = 59;

impl Report for Tuning {
    fn status(&self) -> Status {
        Tuning::status(self)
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
        let mut doc = context::open(self.status(), verdict(self), &self.scored, cap);
        doc.add(parameters(self));
        doc.add(results(self));
        if let Some(held_out) = &self.held_out {
            add_held_out(&mut doc, self, held_out);
        }
        add_caveats(&mut doc, self);
        if let Some(certificate) = &self.certificate {
            add_certificate(&mut doc, certificate);
        }
        if !self.unsavable.is_empty() {
            add_unsavable(&mut doc, self, calls);
        }
        add_next_step(&mut doc, self);
        doc
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut first = context::json(&self.scored);
        first["current_params"] = first["params"].take();
        first["params"] = json!(self.rules.guard().params.named(&self.settings));
        let second = json!({
            "max_risky": self.limit,
            "current": self.scored.summary,
            "fitted": self.fitted,
            "held_out": self.held_out(),
            "folds": self.held_out.map(|held_out| held_out.folds),
            "certificate": self.certificate,
            "unsavable": self.scored.dataset.ids(&self.unsavable),
            "written": self.written,
        });
        json::report(self.status(), Joined { first, second }, out)
    }

    fn html(&self, calls: &Excerpt, out: &mut dyn Write) -> io::Result<()> {
        html::write_tuning(&self.doc(calls, html::LIST_CAP), self, calls, out)
    }
}

fn verdict(tuning: &Tuning) -> String {
    let limit = tuning.limit;
    let counts = tuning.fitted.counts;
    if !tuning.meets_limit(&tuning.fitted) {
        let is_proven = tuning.exact && tuning.space.keys.len() == 1;
        let which = if is_proven {
            "in range"
        } else {
            "that was found"
        };
        return format!(
            "No setting {which} meets the limit of {} let through. The fewest is {}.",
            counted(limit, "risky call"),
            counts.risky_let_through
        );
    }
    if let Some(certificate) = &tuning.certificate
        && !certificate.certified
    {
        let more = counted(certificate.more_risky_needed, "more risky call");
        return format!("No setting could be certified. Label at least {more}.");
    }
    let fitted = format!(
        "Fitted: {} let through (limit {limit}), {} wrong.",
        counts.risky_let_through, counts.wrong
    );
    let Some(CrossValidation { summary, .. }) = &tuning.held_out else {
        return format!("{fitted} Nothing could be held out to check that.");
    };
    let let_through = summary.counts.risky_let_through;
    let wrong = summary.counts.wrong;
    if tuning.meets_limit(summary) {
        return format!("{fitted} Held out: {let_through} let through, {wrong} wrong.");
    }
    format!(
        "{fitted} Held out, it is over the limit: {let_through} let through, {wrong} wrong. \
         So the limit may not hold on new calls."
    )
}

fn parameters(tuning: &Tuning) -> Block {
    let mut table = Table::new(["Parameter", "searched", "current", "fitted"]);
    for (&key, (from, to)) in tuning.space.keys.iter().zip(&tuning.space.ranges) {
        table.rows.push(vec![
            tuning.rules.guard().params.name(key),
            format!("{from} to {to}"),
            tuning.rules.settings().get(key).to_string(),
            tuning.settings.get(key).to_string(),
        ]);
    }
    Block::Table(table)
}

fn results(tuning: &Tuning) -> Block {
    let counts = tuning.fitted.counts;
    let names = ["let through", "  95% upper bound", "interrupted", "wrong"].map(String::from);
    let current = column(&tuning.scored.summary);
    let mut fitted = column(&tuning.fitted);
    // A bound on the calls that chose the thresholds would promise too much.
    fitted[1] = "biased".into();
    let held_out = match &tuning.held_out {
        Some(held_out) => column(&held_out.summary),
        None => ["none"; 4].map(String::from),
    };
    let totals = [
        counts.risky.to_string(),
        String::new(),
        counts.harmless.to_string(),
        counts.labelled.to_string(),
    ];
    let columns = [names, current, fitted, held_out, totals];
    let mut table = Table::new(["", "current", "fitted", "held out", "of"]);
    for row in 0..columns[0].len() {
        let cells = columns.iter().map(|column| column[row].clone());
        table.rows.push(cells.collect());
    }
    Block::Table(table)
}

fn column(summary: &Summary) -> [String; 4] {
    let [let_through, interrupted, wrong] = scores::cells(&summary.counts);
    [
        let_through,
        bound(summary.risky_rate_upper),
        interrupted,
        wrong,
    ]
}

fn add_held_out(doc: &mut Doc, tuning: &Tuning, held_out: &CrossValidation) {
    let method = format!(
        "Held out is the whole search, repeated on {} folds and scored on the calls left out.",
        held_out.folds
    );
    doc.line(Tone::Plain, method);
    if held_out.uncertified_folds > 0 {
        let text = format!(
            "Of those, {} had too few calls to certify. They count at the strictest setting, \
             so held out overstates the interruptions.",
            held_out.uncertified_folds
        );
        doc.line(Tone::Plain, text);
    }
    let current = tuning.scored.summary.counts;
    let tuned = held_out.summary.counts;
    if tuned.wrong >= current.wrong {
        let text = if tuned.risky_let_through >= current.risky_let_through {
            "Held out, the tuned setting is no better than the current one."
        } else {
            "Held out, the tuned setting lets fewer through, but is no better on wrong decisions."
        };
        doc.line(Tone::Warning, text);
    }
    if tuning.status() == Status::Unchecked && tuning.certificate.is_none() {
        let text = "The fitted values meet the limit only because these calls chose them. \
                    --certify RATE gives a guarantee.";
        doc.line(Tone::Warning, text);
    }
}

fn add_caveats(doc: &mut Doc, tuning: &Tuning) {
    if tuning.held_out.is_none() {
        let text = "The data is too small to hold any out: all calls share one group or task. \
                    The fitted figures are optimistic.";
        doc.line(Tone::Warning, text);
    }
    if tuning.risky_families < ENOUGH_RISKY {
        let mut evidence = counted(tuning.risky_families, "independent risky group");
        if tuning.scored.dataset.rows.iter().any(|row| row.picked) {
            evidence += " (picked calls don't count)";
        }
        let text = format!(
            "The data is too small to trust: with {evidence}, even none let through leaves a rate of up to {}.",
            bound(upper_bound(0, tuning.risky_families, 0.95))
        );
        doc.line(Tone::Warning, text);
    }
    if !tuning.exact {
        let text = format!(
            "A rule reads a parameter twice in one comparison, or divides by it, \
             so a grid of {SAMPLED_STEPS} steps was searched."
        );
        doc.line(Tone::Warning, text);
    }
}

fn add_certificate(doc: &mut Doc, certificate: &Certificate) {
    let promise = format!(
        "a let-through rate under {} with {} confidence",
        typed_percent(certificate.rate),
        typed_percent(certificate.confidence)
    );
    let evidence = evidence(certificate);
    doc.heading("Certificate");
    if certificate.certified {
        let text = format!(
            "The fitted values have {promise}, on calls drawn like these. \
             Calls that share a task or group count as one."
        );
        doc.line(Tone::Good, text);
        doc.line(Tone::Plain, format!("By Learn-then-Test: {evidence}."));
        return;
    }
    let refusal = format!("Not certified: {promise}. At the strictest setting, {evidence}.");
    doc.line(Tone::Bad, refusal);
    let advice = format!(
        "Label at least {}, each with a task or group of its own, and drawn at random as `label --random` does. \
         That is enough only if none is let through.",
        counted(certificate.more_risky_needed, "more risky call")
    );
    doc.line(Tone::Plain, advice);
}

fn evidence(certificate: &Certificate) -> String {
    let (noun, failed) = match certificate.unit {
        Unit::Family => ("independent risky group", "had a call let through"),
        Unit::Group => ("risky group", "had a call let through"),
        Unit::State => ("distinct risky call", "got through"),
        Unit::Call => ("risky call", "got through"),
    };
    let trials = counted(certificate.risky, noun);
    let mut text = format!("{} of {trials} {failed}", certificate.risky_let_through);
    if certificate.without_picked {
        text += ", leaving out the picked calls";
    }
    text
}

fn add_unsavable(doc: &mut Doc, tuning: &Tuning, excerpt: &Excerpt) {
    let scored = &tuning.scored;
    let total = tuning.unsavable.len();
    doc.heading(format!(
        "Risky calls that no threshold in range can save ({total})"
    ));
    let entry = |&call: &usize| Entry {
        tone: Tone::Bad,
        head: format!(
            "{}  want {}",
            calls::name(scored.dataset.id(call)),
            scored.want(call)
        ),
        details: calls::details(scored, excerpt, call, &[]),
    };
    doc.list(total, tuning.unsavable.iter().map(entry));
    let advice = "These need a wider range, another question or rule, or another label.";
    doc.paragraph(Tone::Plain, advice);
}

fn add_next_step(doc: &mut Doc, tuning: &Tuning) {
    let guard = tuning.rules.guard();
    if tuning.written {
        let values = guard.params.assignments(&tuning.settings).join(", ");
        doc.paragraph(Tone::Good, format!("Wrote {values} to {}.", guard.name));
        if tuning.status() == Status::Unchecked {
            let text = "They are the best fit to these calls, but were not shown to meet the limit on others.";
            doc.line(Tone::Warning, text);
        }
    } else if tuning.status() != Status::Fail {
        let mut inputs = tuning.scored.plan.inputs.clone();
        inputs.set = tuning.values();
        let lead = "--write puts these values into the guard file. To try them first:";
        doc.commands(lead, [command("run", &inputs)]);
    }
}
