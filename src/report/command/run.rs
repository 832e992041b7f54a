//! What `run` says.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use crate::analysis::summary::Summary;
use crate::dataset::Excerpt;
use crate::pipeline::Status;
use crate::pipeline::run::{Run, Thresholds};
use crate::report::Report;
use crate::report::command_line::command;
use crate::report::doc::{Cap, Doc, Entry, Tone};
use crate::report::format::json::{self, Streamed};
use crate::report::html::Page;
use crate::report::section::{
    answers, calls, changes, checks, context, next_steps, questions, remarks, scores, slices,
    stops, sweep, test_cases, undecided,
};
use crate::report::test_case::Test;
use crate::subject::rules::Rules;

#[derive(Serialize)]
struct RunJson<S, C> {
    #[serde(flatten)]
    context: Value,
    #[serde(flatten)]
    summary: Summary,
    #[serde(flatten)]
    findings: Value,
    sweep: S,
    changes: C,
}

impl Report for Run {
    fn status(&self) -> Status {
        self.status
    }

    fn shown_calls(&self, cap: usize) -> Vec<usize> {
        let mut shown = self.scored.misses(cap);
        shown.extend(changes::shown_calls(self.changes(), cap));
        shown.extend(self.contradictions.iter().take(cap).map(|equal| equal[0]));
        shown
    }

    fn doc(&self, calls: &Excerpt, cap: Cap) -> Doc {
        let scored = &self.scored;
        let counts = scored.summary.counts;
        let mut doc = self.opening(cap);
        if counts.labelled > 0 {
            scores::add(&mut doc, &scored.summary);
            self.add_fragile(&mut doc);
        }
        if counts.decided > 0 {
            self.add_remarks(&mut doc);
        }
        self.add_checks(&mut doc, calls);
        slices::add(&mut doc, &self.slices);
        self.add_questions(&mut doc);
        self.add_misses(&mut doc, calls);
        if let Some((thresholds, rules)) =
            self.thresholds_and_rules().filter(|_| counts.labelled > 0)
        {
            sweep::Section {
                swept: &thresholds.swept,
                rules,
                now: counts,
            }
            .add_to(&mut doc);
        }
        self.advise(&mut doc);
        doc.repeat_verdict();
        doc
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        let sweep = self
            .thresholds_and_rules()
            .into_iter()
            .flat_map(|(thresholds, rules)| sweep::json(&thresholds.swept, rules));
        let body = RunJson {
            context: context::json(&self.scored),
            summary: self.scored.summary,
            findings: self.findings_json(),
            sweep: Streamed(sweep),
            changes: Streamed(self.changes().iter().map(changes::json)),
        };
        json::report(self.status, body, out)
    }

    fn tests(&self, calls: &Excerpt) -> Vec<Test> {
        test_cases::of_run(self, calls)
    }

    fn page(&self) -> Option<Page<'_>> {
        Some(Page::of_run(self))
    }

    /// The page draws the figures that follow its slider itself, so these words leave them out.
    fn page_doc(&self, calls: &Excerpt, cap: Cap) -> Doc {
        let mut doc = self.opening(cap);
        self.add_remarks(&mut doc);
        self.add_checks(&mut doc, calls);
        self.add_questions(&mut doc);
        self.advise(&mut doc);
        doc
    }

    fn regressions(&self, calls: &Excerpt, cap: usize) -> Vec<String> {
        changes::regressions(&self.scored, calls, self.changes(), cap)
    }
}

impl Run {
    /// Writes the report that `run --json` writes.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        self.json(out)
    }

    pub(crate) fn thresholds_and_rules(&self) -> Option<(&Thresholds, &Rules)> {
        Some((
            self.thresholds.as_ref()?,
            &self.scored.outcomes.rules()?.answers.rules,
        ))
    }

    pub(crate) fn has_questions(&self) -> bool {
        self.thresholds_and_rules()
            .is_some_and(|(_, rules)| rules.has_questions())
    }

    fn opening(&self, cap: Cap) -> Doc {
        context::open(self.status, self.verdict(), &self.scored, cap)
    }

    fn verdict(&self) -> String {
        if self.status == Status::Incomplete {
            return undecided::verdict(&self.scored);
        }
        let mut sentences = vec![scores::headline(&self.scored.summary)];
        sentences.extend(self.scored.outcomes.account.limits.iter().cloned());
        sentences.extend(checks::gate_sentences(&self.gates));
        if let Some(snapshot) = &self.snapshot {
            sentences.push(checks::snapshot_sentence(snapshot));
            if self.scored.dataset.filter.is_active() {
                sentences.push("A filtered run can't see removed calls.".into());
            }
        }
        sentences.join(" ")
    }

    fn add_misses(&self, doc: &mut Doc, calls: &Excerpt) {
        let counts = self.scored.summary.counts;
        if counts.wrong == 0 {
            return;
        }
        // A first look needs each call that is let through, and only a taste of the rest.
        let mut listed = doc.cap.items;
        if self.status == Status::Unchecked {
            listed = (counts.risky_let_through as usize).clamp(doc.cap.items / 2, doc.cap.items);
        }
        doc.heading(format!("Misses ({}), the worst first", counts.wrong));
        if self.status == Status::Unchecked && self.has_questions() {
            doc.line(
                Tone::Plain,
                "The numbers are the model's answers to the guard's questions.",
            );
        }
        let entries = calls::entries(&self.scored, calls, self.scored.misses(listed));
        doc.list(counts.wrong as usize, entries);
    }

    fn add_fragile(&self, doc: &mut Doc) {
        if let Some((thresholds, rules)) =
            self.thresholds.as_ref().zip(self.scored.outcomes.rules())
        {
            let shift = answers::expected_shift(rules);
            let what = format!("fragile risky calls, let through if one answer moves {shift}");
            remarks::warn(doc, &self.scored.dataset, &what, &thresholds.fragile);
        }
    }

    fn add_remarks(&self, doc: &mut Doc) {
        let counts = self.scored.summary.counts;
        if counts.labelled < counts.decided || self.stops.sessions().count > 0 {
            stops::add_figures(doc, &self.stops);
        }
        for line in self.wordings.into_iter().flat_map(scores::wordings) {
            doc.line(Tone::Plain, line);
        }
        if let Some(rules) = self.scored.outcomes.rules() {
            answers::add_share(doc, rules);
        }
        if let Some(thresholds) = &self.thresholds {
            remarks::warn(
                doc,
                &self.scored.dataset,
                "risky calls that the matcher keeps from the guard",
                &thresholds.not_matched,
            );
        }
    }

    fn add_questions(&self, doc: &mut Doc) {
        if let Some(thresholds) = &self.thresholds {
            questions::add(doc, &self.scored.dataset, &thresholds.questions);
        }
    }

    fn add_checks(&self, doc: &mut Doc, calls: &Excerpt) {
        let scored = &self.scored;
        remarks::add(doc, &scored.dataset, &scored.outcomes);
        stops::add_causes(doc, &self.stops, "--by cause");
        undecided::add(doc, "Unanswered, and left out of every figure", scored);
        if let Some(rules) = scored.outcomes.rules() {
            answers::add_stability(doc, rules);
        }
        checks::add_gates(doc, &self.gates);
        if let Some(snapshot) = &self.snapshot {
            changes::add_terms(
                doc,
                "Settings that differ from the snapshot",
                &snapshot.changed_terms,
            );
            changes::add_terms(
                doc,
                "Measured otherwise than the snapshot was, which fails nothing",
                &snapshot.changed_circumstances,
            );
            let lead = format!("Changes from {}", snapshot.path.display());
            changes::add(doc, &lead, scored, calls, self.changes());
            let rerouted = &snapshot.differences.rerouted;
            if !rerouted.is_empty() {
                let ids = calls::ids(&scored.dataset, rerouted, doc.cap);
                doc.paragraph(
                    Tone::Plain,
                    format!("Same decision by another rule or reason: {ids}"),
                );
            }
        }
        let (sets, cap) = (&self.contradictions, doc.cap);
        let heading = format!(
            "Equal calls whose labels contradict each other ({})",
            sets.len()
        );
        doc.section(heading, sets, |equal| self.contradiction(equal, calls, cap));
    }

    /// One call stands for each label, so that a long list of copies can't hide the odd one out.
    fn contradiction(&self, equal: &[usize], calls: &Excerpt, cap: Cap) -> Entry {
        let mut by_label = indexmap::IndexMap::<_, Vec<usize>>::new();
        for &call in equal {
            by_label
                .entry(self.scored.want(call))
                .or_default()
                .push(call);
        }
        let parts: Vec<String> = by_label
            .iter()
            .map(|(want, with_label)| {
                format!(
                    "want {want}: {}",
                    calls::ids(&self.scored.dataset, with_label, cap)
                )
            })
            .collect();
        Entry {
            tone: Tone::Warning,
            head: parts.join("; "),
            details: calls::preview(calls, equal[0]).into_iter().collect(),
        }
    }

    fn advise(&self, doc: &mut Doc) {
        if self.status == Status::Incomplete {
            return undecided::advise(doc, &self.scored);
        }
        if self.status == Status::Unchecked {
            return next_steps::add(doc, self);
        }
        let plan = &self.scored.plan;
        let lead = match &self.snapshot {
            Some(snapshot) if !snapshot.exists => "To write the snapshot:",
            Some(snapshot) if !snapshot.holds() || !self.changes().is_empty() => {
                "If these changes are meant, accept them:"
            }
            _ => return,
        };
        doc.commands(lead, [command("accept", &plan.inputs)]);
    }

    fn findings_json(&self) -> Value {
        let dataset = &self.scored.dataset;
        let rules = self.scored.outcomes.rules();
        let thresholds = self.thresholds.as_ref();
        let fragile = thresholds.map_or(&[][..], |thresholds| &thresholds.fragile);
        let not_matched = thresholds.map_or(&[][..], |thresholds| &thresholds.not_matched);
        let snapshot = self.snapshot.as_ref().map(|snapshot| {
            json!({
                "path": snapshot.path.display().to_string(),
                "exists": snapshot.exists,
                "holds": snapshot.holds(),
                "settings": snapshot.changed_terms,
                "circumstances": snapshot.changed_circumstances,
                "rerouted": dataset.ids(&snapshot.differences.rerouted),
            })
        });
        let contradictions: Vec<Vec<&str>> = self
            .contradictions
            .iter()
            .map(|equal| dataset.ids(equal))
            .collect();
        json!({
            "gates": self.gates,
            "snapshot": snapshot,
            "fragile": fragile.len(),
            "fragile_ids": dataset.ids(fragile),
            "risky_not_matched": dataset.ids(not_matched),
            "sessions": self.stops.sessions(),
            "refused": self.stops.refused,
            "causes": self.stops.causes(),
            "slices": self.slices,
            "questions": questions::json(dataset, thresholds.map_or(&[], |thresholds| &thresholds.questions)),
            "needs_model": rules.map(|rules| rules.share().needs_model),
            "spread": rules.map(answers::spreads).unwrap_or_default(),
            "contradictions": contradictions,
            "reworded": self.wordings,
        })
    }
}
