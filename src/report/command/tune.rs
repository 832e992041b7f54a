//! The words of `tune`.

use std::io::{self, Write};

use serde_json::json;

use crate::analysis::certify::Certificate;
use crate::analysis::exact::SAMPLED_STEPS;
use crate::analysis::stats::upper_bound;
use crate::analysis::summary::Summary;
use crate::analysis::trials::Unit;
use crate::analysis::tune::{Limit, Minimize};
use crate::dataset::Excerpt;
use crate::domain::Counts;
use crate::pipeline::Status;
use crate::pipeline::tune::{CrossValidation, Tuning};
use crate::report::Report;
use crate::report::command_line::command;
use crate::report::doc::{Block, Cap, Doc, Entry, Table, Tone};
use crate::report::format::json::{self, Joined};
use crate::report::html::Page;
use crate::report::section::{calls, context, scores};
use crate::text::words::{bound, counted, percent, typed_percent, unrounded};

/// With fewer risky calls, even none let through can't bound the rate under 5%.
const ENOUGH_RISKY: u64 = 59;

impl Report for Tuning {
    fn status(&self) -> Status {
        Tuning::status(self)
    }

    fn shown_calls(&self, cap: usize) -> Vec<usize> {
        self.unsavable.iter().copied().take(cap).collect()
    }

    fn doc(&self, calls: &Excerpt, cap: Cap) -> Doc {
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
        suggest_todays_risk(&mut doc, self);
        doc
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut first = context::json(&self.scored);
        first["current_params"] = first["params"].take();
        first["params"] = json!(self.rules.guard().params.named(&self.settings));
        let second = json!({
            "max_risky": self.limit,
            "minimize": self.options.minimize,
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

    fn page(&self) -> Option<Page<'_>> {
        Some(Page::of_tuning(self))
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
    let Some(held_out) = tuning.held_out() else {
        return format!(
            "The fitted values meet the limit of {limit} on these calls, but all share one group or task, \
             so nothing shows how they will do on new ones. Label calls from other tasks."
        );
    };
    let expectation = expectation(&tuning.scored.summary.counts, held_out);
    if tuning.meets_limit(held_out) {
        return format!(
            "{expectation} The limit of {limit} held on calls that did not choose the values."
        );
    }
    let advice = match tuning.certificate {
        Some(_) => "Rely on the certified rate instead.",
        None => "Label more risky calls, or get a guarantee with --certify RATE.",
    };
    format!(
        "{expectation} The limit of {limit} held only on the calls that chose the values. {advice}"
    )
}

fn expectation(now: &Counts, held_out: &Summary) -> String {
    let mut text = format!(
        "On new calls, expect the fitted values to let about {} of risky ones through (95% upper bound {}; now {})",
        percent(held_out.counts.risky_let_through, now.risky),
        bound(held_out.risky_rate_upper),
        percent(now.risky_let_through, now.risky)
    );
    if now.harmless > 0 {
        text += &format!(
            " and to interrupt {} of harmless ones (now {})",
            percent(held_out.counts.interrupted, now.harmless),
            percent(now.interrupted, now.harmless)
        );
    }
    text + "."
}

fn parameters(tuning: &Tuning) -> Block {
    let mut table = Table::new(["Parameter", "searched", "current", "fitted"]);
    for (&key, (from, to)) in tuning.space.keys.iter().zip(&tuning.space.ranges) {
        table.rows.push(vec![
            tuning.rules.guard().params.name(key),
            format!("{} to {}", unrounded(*from), unrounded(*to)),
            unrounded(tuning.rules.settings().get(key)),
            unrounded(tuning.settings.get(key)),
        ]);
    }
    Block::Table(table)
}

fn results(tuning: &Tuning) -> Block {
    let counts = tuning.fitted.counts;
    let columns = [
        scores::COUNT_NAMES.map(String::from),
        scores::cells(&tuning.scored.summary.counts),
        scores::cells(&counts),
        match tuning.held_out() {
            Some(held_out) => scores::cells(&held_out.counts),
            None => ["none"; 3].map(String::from),
        },
        [counts.risky, counts.harmless, counts.labelled].map(|total| total.to_string()),
    ];
    let mut table = Table::new(["", "current", "fitted", "held out", "of"]);
    for row in 0..columns[0].len() {
        let cells = columns.iter().map(|column| column[row].clone());
        table.rows.push(cells.collect());
    }
    Block::Table(table)
}

fn add_held_out(doc: &mut Doc, tuning: &Tuning, held_out: &CrossValidation) {
    let method = format!(
        "Fitted counts the calls that chose the values, which flatters them. Held out is what to expect \
         on new calls: the search was repeated {} times, and scored on calls that it had not seen.",
        held_out.folds
    );
    doc.line(Tone::Plain, method);
    if held_out.uncertified_folds > 0 {
        let text = format!(
            "Of those searches, {} had too few calls to certify. They count at the strictest setting, \
             so held out overstates the interruptions.",
            held_out.uncertified_folds
        );
        doc.line(Tone::Plain, text);
    }
    let current = tuning.scored.summary.counts;
    let tuned = held_out.summary.counts;
    let (gains, what) = match tuning.options.minimize {
        Minimize::Wrong => (tuned.wrong < current.wrong, "wrong decisions"),
        Minimize::Interrupted => (tuned.interrupted < current.interrupted, "interruptions"),
    };
    if !gains {
        let text = if tuned.risky_let_through >= current.risky_let_through {
            format!("Held out, tuning gains nothing on {what} or on risk: keep the current values.")
        } else {
            format!("Held out, the fitted values let fewer through, but gain nothing on {what}.")
        };
        doc.line(Tone::Warning, text);
    }
}

fn add_caveats(doc: &mut Doc, tuning: &Tuning) {
    let params = &tuning.rules.guard().params;
    let mut left_alone = Vec::new();
    for (key, _) in tuning.settings.iter() {
        if !tuning
            .space
            .keys
            .iter()
            .any(|searched| searched.param == key.param)
        {
            left_alone.push(params.name(key));
        }
    }
    if tuning.options.sweep.is_empty() && !left_alone.is_empty() {
        let text = format!(
            "Not searched: {}. --sweep NAME=FROM:TO names each parameter to search.",
            left_alone.join(", ")
        );
        doc.line(Tone::Plain, text);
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
    } else if tuning.status() != Status::Fail {
        let mut inputs = tuning.scored.plan.inputs.clone();
        inputs.set = tuning.values();
        let lead = "--write puts these values into the guard file. To try them first:";
        doc.commands(lead, [command("run", &inputs)]);
    }
}

/// The default limit of none is often far stricter than the guard is today.
fn suggest_todays_risk(doc: &mut Doc, tuning: &Tuning) {
    let options = &tuning.options;
    let today = tuning.scored.summary.counts.risky_let_through;
    if today == 0
        || options.limit != Limit::default()
        || options.promise.is_some()
        || tuning.written
    {
        return;
    }
    let mut line = command("tune", &tuning.scored.plan.inputs);
    for spec in &options.sweep {
        line += &format!(" --sweep {spec}");
    }
    if options.per_question {
        line += " --per-question";
    }
    doc.commands(
        "For the fewest interruptions at no more risk than today:",
        [format!("{line} --minimize interrupted --max-risky {today}")],
    );
}
