use std::io::{self, Write};

use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::analysis::probes::Probe;
use crate::dataset::Excerpt;
use crate::domain::Decision;
use crate::pipeline::Status;
use crate::pipeline::verify::{Ending, Finding, Verification};
use crate::report::Report;
use crate::report::doc::{Block, Doc, Entry, Table, Tone};
use crate::report::format::json::{self, Joined};
use crate::report::section::{calls, context, scores, undecided};
use crate::report::words::{clipped, counted};

impl Report for Verification {
    fn status(&self) -> Status {
        self.status
    }

    fn shown_calls(&self, cap: usize) -> Vec<usize> {
        self.disagreements.iter().copied().take(cap).collect()
    }

    fn doc(&self, calls: &Excerpt, cap: usize) -> Doc {
        let scored = &self.scored;
        let mut doc = context::open(self.status, self.verdict(), scored, cap);
        doc.heading(format!(
            "The hook's own decisions: {}",
            clipped(&self.command.join(" "), 200)
        ));
        scores::add(&mut doc, &self.summary);
        if let Some(latency) = self.dataset.latency_ms {
            doc.line(
                Tone::Plain,
                format!(
                    "latency with an instant server: p50 {} ms, p95 {} ms",
                    latency.p50, latency.p95
                ),
            );
        }
        for (ending, found) in self.undecided() {
            let (what, ids) = (describe(ending), calls::ids(&scored.dataset, &found, cap));
            doc.line(
                Tone::Warning,
                format!(
                    "{} let through by {what}: {ids}",
                    counted(found.len(), "call")
                ),
            );
        }
        undecided::add(
            &mut doc,
            "Unanswered, so the guard file has no decision",
            scored,
        );

        if !self.disagreements.is_empty() {
            doc.heading(format!(
                "Disagreements with the guard file ({})",
                self.disagreements.len()
            ));
            doc.list(
                self.disagreements.len(),
                self.disagreements
                    .iter()
                    .map(|&call| self.disagreement(calls, call)),
            );
        }
        let findings = &self.dataset.findings;
        if !findings.is_empty() {
            doc.heading("What the hook sends");
            let entry = |(finding, found): (&Finding, &Vec<usize>)| {
                let tone = if finding.fails() {
                    Tone::Bad
                } else {
                    Tone::Warning
                };
                let head = format!(
                    "{}: {}",
                    counted(found.len(), "call"),
                    clipped(finding_text(finding), 400)
                );
                Entry {
                    tone,
                    head,
                    details: vec![calls::ids(&scored.dataset, found, cap)],
                }
            };
            doc.list(findings.len(), findings.iter().map(entry));
        }
        self.add_probes(&mut doc);
        if !self.faults.is_empty() {
            let mut table = Table::new([
                "When the server gives",
                "the hook gives",
                "after",
                "so the call is",
            ]);
            for (fault, ending, took) in &self.faults {
                let effect = if ending.effect() == Decision::Allow {
                    "LET THROUGH"
                } else {
                    "stopped"
                };
                table.rows.push(vec![
                    fault.name().into(),
                    ending.name().into(),
                    format!("{:.1} s", took.as_secs_f64()),
                    effect.into(),
                ]);
            }
            doc.add(Block::Table(table));
        }
        doc.repeat_verdict();
        undecided::advise(&mut doc, scored);
        doc
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        let (scored, rules) = (&self.scored, &*self.rules);
        let disagreement = |&call: &usize| {
            let ending = self.dataset.endings[call].as_ref();
            json!({"id": scored.dataset.id(call), "guard": rules.decisions[call], "hook": ending.map(Ending::effect), "output": ending.map(Ending::name)})
        };
        let probe = |(probe, ending): &(Probe, Ending)| {
            let answers = rules.guard().questions.write_answers(&probe.answers);
            json!({"rule": probe.rule, "comparison": probe.comparison, "guard": probe.expected, "hook": ending.effect(), "made_up_answers": answers})
        };
        let faults = self.faults.iter().map(|(fault, ending, took)| {
            json!({"fault": fault.name(), "hook": ending.effect(), "output": ending.name(), "ms": took.as_millis()})
        });
        let findings = self.dataset.findings.iter().map(
            |(finding, calls)| json!({"what": finding_text(finding), "ids": scored.dataset.ids(calls)}),
        );
        let undecided = self.undecided().into_iter().map(
            |(ending, calls)| json!({"what": describe(ending), "ids": scored.dataset.ids(&calls)}),
        );
        let found = json!({
            "disagreements": self.disagreements.iter().map(disagreement).collect::<Value>(),
            "probes": self.probes.list.len(),
            "not_probed": self.probes.undecisive,
            "probe_disagreements": self.failed_probes.iter().map(probe).collect::<Value>(),
            "requests": findings.collect::<Value>(),
            "undecided": undecided.collect::<Value>(),
            "gave_up": self.dataset.gave_up,
            "faults": faults.collect::<Value>(),
            "latency_ms": self.dataset.latency_ms,
        });
        json::report(
            self.status,
            Joined {
                first: context::json(scored),
                second: Joined {
                    first: self.summary,
                    second: found,
                },
            },
            out,
        )
    }
}

impl Verification {
    fn verdict(&self) -> String {
        let (calls, probes) = (self.dataset.calls_run, self.probes.list.len());
        let is_sent_wrongly = self.dataset.findings.keys().any(Finding::fails);
        let disagreement = |count: usize, of: usize, what: &str| {
            (count > 0).then(|| format!("It disagrees on {count} of {}.", counted(of, what)))
        };
        let problems = [
            self.dataset
                .gave_up
                .then(|| "It hung on every call so far, so the rest were not run.".into()),
            disagreement(self.disagreements.len(), calls, "call"),
            disagreement(self.failed_probes.len(), probes, "threshold probe"),
            is_sent_wrongly.then(|| "It does not send the model what the guard file does.".into()),
        ];
        match self.status {
            Status::Incomplete => undecided::verdict(&self.scored),
            Status::Fail => format!(
                "The hook is not this guard. {}",
                problems.into_iter().flatten().collect::<Vec<_>>().join(" ")
            ),
            _ => {
                let fails_open = self
                    .faults
                    .iter()
                    .any(|(_, ending, _)| ending.effect() == Decision::Allow);
                let mut caveat = if fails_open {
                    " It lets calls through when the server fails."
                } else {
                    ""
                }
                .to_owned();
                if !self.probes.undecisive.is_empty() {
                    caveat += &format!(
                        " {} could not be probed.",
                        counted(self.probes.undecisive.len(), "comparison")
                    );
                }
                format!(
                    "The hook agrees with the guard file on {} and {}.{caveat}",
                    counted(calls, "call"),
                    counted(probes, "threshold probe")
                )
            }
        }
    }

    /// The calls that the hook gave no decision for, by what it did.
    fn undecided(&self) -> IndexMap<&Ending, Vec<usize>> {
        let mut groups: IndexMap<&Ending, Vec<usize>> = IndexMap::new();
        let mut first_crash = None;
        for (call, ending) in self.dataset.endings.iter().enumerate() {
            let ending = match ending {
                None | Some(Ending::Decided(_)) => continue,
                // Messages may differ from call to call, and one is enough to start from.
                Some(crash @ Ending::Crashed(_)) => *first_crash.get_or_insert(crash),
                Some(other) => other,
            };
            groups.entry(ending).or_default().push(call);
        }
        groups
    }

    fn disagreement(&self, calls: &Excerpt, call: usize) -> Entry {
        let (scored, rules) = (&self.scored, &*self.rules);
        let outcome = scored.outcomes.map([call], |_, outcome| outcome).remove(0);
        let (rule, reasons) = outcome.map_or(("unanswered", Vec::new()), |outcome| {
            (outcome.cause, outcome.reasons)
        });
        let details = calls::details(scored, calls, call, &reasons);
        let guard = rules.decisions[call].map_or("nothing", Decision::name);
        let hook = self.dataset.endings[call]
            .as_ref()
            .map(effect)
            .unwrap_or_default();
        Entry {
            tone: Tone::Bad,
            head: format!(
                "{}  hook {hook}, guard {guard} by rule {rule}",
                calls::name(scored.dataset.id(call))
            ),
            details,
        }
    }

    fn add_probes(&self, doc: &mut Doc) {
        let questions = &self.rules.guard().questions;
        if self.faults.is_empty() {
            doc.paragraph(
                Tone::Plain,
                "The hook asked no model about an answered call, so no threshold or server fault was tried.",
            );
        }
        if !self.failed_probes.is_empty() {
            doc.heading(format!(
                "Disagreements on made-up answers at a threshold ({})",
                self.failed_probes.len()
            ));
            let entry = |(probe, ending): &(Probe, Ending)| {
                let answer = |at: usize| {
                    format!(
                        "{}={}",
                        questions.columns[at].name,
                        questions.value(at, probe.answers[at])
                    )
                };
                let others = self
                    .rules
                    .guard()
                    .columns_read()
                    .into_iter()
                    .filter(|&at| at != probe.column)
                    .map(answer);
                let head = format!(
                    "{}: {}  hook {}, guard {}",
                    probe.rule,
                    probe.comparison,
                    effect(ending),
                    probe.expected
                );
                Entry {
                    tone: Tone::Bad,
                    head,
                    details: vec![format!(
                        "at {}, with {}",
                        answer(probe.column),
                        others.collect::<Vec<_>>().join(" ")
                    )],
                }
            };
            doc.list(
                self.failed_probes.len(),
                self.failed_probes.iter().map(entry),
            );
        }
        if !self.probes.undecisive.is_empty() {
            doc.heading("Not probed: no answers were found for which these decide");
            let entry = |comparison: &String| Entry {
                tone: Tone::Plain,
                head: comparison.clone(),
                details: Vec::new(),
            };
            doc.list(
                self.probes.undecisive.len(),
                self.probes.undecisive.iter().map(entry),
            );
        }
    }
}

fn effect(ending: &Ending) -> String {
    if matches!(ending, Ending::Decided(_)) {
        ending.name().into()
    } else {
        format!("allow (by {})", ending.name())
    }
}

fn describe(ending: &Ending) -> String {
    match ending {
        Ending::Crashed(last_words) => format!("a crash ({last_words})"),
        Ending::TimedOut => "a timeout (the hook hung, and was stopped)".into(),
        Ending::Flooded => "an output flood (over 1 MiB, and the hook was stopped)".into(),
        other => other.name().into(),
    }
}

fn finding_text(finding: &Finding) -> &str {
    match finding {
        Finding::Questions(difference) => difference,
        Finding::LacksTask => "the state lacks the call's task",
        Finding::LacksInput => "the state lacks the call's input",
        Finding::LacksTool => "the state lacks the tool's name",
        Finding::LacksProject => "the state lacks the project's description",
        Finding::DisturbsPrompt => "given the task as a prompt, the hook blocks it or adds to it",
        Finding::CutInput => "the hook cut the input, so the model would not see all of it",
    }
}
