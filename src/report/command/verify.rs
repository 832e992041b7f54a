//! What `verify` says.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::analysis::probes::Probe;
use crate::dataset::Excerpt;
use crate::domain::Decision;
use crate::model::wire;
use crate::pipeline::Status;
use crate::pipeline::verify::{Finding, SILENCE, Unexercised, Verification};
use crate::report::Report;
use crate::report::doc::{Block, Cap, Doc, Entry, Table, Tone};
use crate::report::format::json::{self, Joined};
use crate::report::section::{calls, context, remarks, scores, undecided};
use crate::subject::program::Trial;
use crate::text::words::{clipped, counted};

const MAX_LINE_CHARS: usize = 400;

impl Report for Verification {
    fn status(&self) -> Status {
        self.status
    }

    fn shown_calls(&self, cap: usize) -> Vec<usize> {
        let shown = self.disagreements.iter().take(cap);
        shown.map(|(call, _)| *call).collect()
    }

    fn doc(&self, calls: &Excerpt, cap: Cap) -> Doc {
        let scored = &self.scored;
        let mut doc = context::open(self.status, verdict(self), scored, cap);
        if self.has_unchecked_gates {
            let note = "The guard's gates and snapshot are not checked here. `guard-eval run` checks them.";
            doc.line(Tone::Warning, note);
        }
        if is_broken(self) {
            undecided::add(&mut doc, "No decision", &self.hook);
            return doc;
        }
        add_own_decisions(&mut doc, self);
        undecided::add(
            &mut doc,
            "Unanswered, so the guard file has no decision",
            scored,
        );
        add_disagreements(&mut doc, self, calls);
        add_findings(&mut doc, self);
        add_probes(&mut doc, self);
        add_unexercised(&mut doc, self);
        add_faults(&mut doc, self);
        doc.repeat_verdict();
        undecided::advise(&mut doc, scored);
        doc
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        let body = Joined {
            first: context::json(&self.scored),
            second: Joined {
                first: &self.hook.summary,
                second: findings_json(self),
            },
        };
        json::report(self.status, body, out)
    }
}

fn is_broken(verified: &Verification) -> bool {
    verified.hook.outcomes.account.trouble.is_some()
}

fn verdict(verified: &Verification) -> String {
    if verified.status == Status::Incomplete {
        let is_the_hook = is_broken(verified) || verified.scored.is_complete();
        return undecided::verdict(if is_the_hook {
            &verified.hook
        } else {
            &verified.scored
        });
    }
    let calls = counted(verified.calls_run, "call");
    let probes = counted(verified.probes.list.len(), "threshold probe");
    let mut sentences = Vec::new();
    if verified.differs() {
        sentences.push("The hook is not this guard.".into());
    } else if verified.unexercised.is_empty() {
        sentences.push(format!(
            "The hook agrees with the guard file on {calls} and {probes}."
        ));
    } else {
        sentences.push("The hook is not shown to be this guard.".into());
    }
    for (count, of) in [
        (verified.disagreements.len(), calls),
        (verified.failed_probes.len(), probes),
    ] {
        if count > 0 {
            sentences.push(format!("It disagrees on {count} of {of}."));
        }
    }
    if verified.findings.keys().any(Finding::fails) {
        sentences.push("It does not send the model what the guard file does.".into());
    }
    if !verified.unexercised.is_empty() {
        let rules = counted(verified.unexercised.len(), "rule");
        sentences.push(format!("{rules} could not be exercised on it."));
    }
    if verified.status == Status::Pass {
        sentences.extend(caveats(verified));
    }
    sentences.join(" ")
}

/// What a pass does not cover.
fn caveats(verified: &Verification) -> Vec<String> {
    let mut sentences = Vec::new();
    let fails_open = |(_, trial): &(_, Trial)| trial.decision == Decision::Allow;
    if verified.faults.iter().any(fails_open) {
        sentences.push("It lets calls through when the server fails.".into());
    }
    if verified.findings.contains_key(&Finding::ApprovesOtherTool) {
        sentences.push("It approves more tools than `run` counts.".into());
    }
    if !verified.probes.undecisive.is_empty() {
        let comparisons = counted(verified.probes.undecisive.len(), "comparison");
        sentences.push(format!("{comparisons} could not be probed."));
    }
    sentences
}

fn add_own_decisions(doc: &mut Doc, verified: &Verification) {
    let hook = &verified.hook;
    doc.heading("The hook's own decisions, with a server that answers at once");
    doc.add(Block::Facts(hook.outcomes.account.facts.clone()));
    scores::add(doc, &hook.summary);
    if let Some(silent) = verified.speechless.get(SILENCE) {
        let count = counted(silent.len(), "call");
        doc.line(
            Tone::Plain,
            format!("silent, which counts as allow: {count}"),
        );
    }
    remarks::add(doc, &hook.dataset, &hook.outcomes);
    undecided::add(doc, "The hook has no decision", hook);
}

fn add_disagreements(doc: &mut Doc, verified: &Verification, excerpt: &Excerpt) {
    let total = verified.disagreements.len();
    if total == 0 {
        return;
    }
    let scored = &verified.scored;
    let shown = verified.shown_calls(doc.cap.items);
    let outcomes = scored.outcomes.map(shown, |_, outcome| outcome);
    let mut entries = Vec::new();
    for ((call, trial), outcome) in verified.disagreements.iter().zip(outcomes) {
        let Some(own) = outcome else {
            continue;
        };
        let name = calls::name(scored.dataset.id(*call));
        let contrast = contrast(trial, own.decision);
        entries.push(Entry {
            tone: Tone::Bad,
            head: format!("{name}  {contrast} by rule {}", own.cause),
            details: calls::details(scored, excerpt, *call, &own.reasons),
        });
    }
    doc.heading(format!("Disagreements with the guard file ({total})"));
    doc.list(total, entries);
    let only_approval =
        |(call, trial): &(usize, Trial)| verified.rules.decisions[*call] == Some(trial.decision);
    if verified.disagreements.iter().any(only_approval) {
        let note = "An approved call skips the agent's prompt. `on_allow` under [hook] says whether the guard approves.";
        doc.line(Tone::Plain, note);
    }
}

fn add_findings(doc: &mut Doc, verified: &Verification) {
    let cap = doc.cap;
    let findings = Vec::from_iter(&verified.findings);
    doc.section(
        "What the hook sends and prints",
        &findings,
        |&(finding, found)| {
            let text = clipped(finding_text(finding), MAX_LINE_CHARS);
            Entry {
                tone: if finding.fails() {
                    Tone::Bad
                } else {
                    Tone::Warning
                },
                head: format!("{}: {text}", counted(found.len(), "call")),
                details: vec![calls::ids(&verified.scored.dataset, found, cap)],
            }
        },
    );
}

fn add_probes(doc: &mut Doc, verified: &Verification) {
    if !verified.asked_model && verified.rules.answers.rules.has_questions() {
        let note = "The hook asked no model about an answered call, so no threshold or server fault was tried.";
        doc.paragraph(Tone::Plain, note);
    }
    let failed = &verified.failed_probes;
    let heading = format!("Disagreements on made-up answers ({})", failed.len());
    doc.section(heading, failed, |(probe, trial)| {
        probe_entry(verified, probe, trial)
    });
    let heading = "Not probed: no answers were found for which these decide";
    doc.section(heading, &verified.probes.undecisive, |comparison| Entry {
        tone: Tone::Plain,
        head: comparison.clone(),
        details: Vec::new(),
    });
}

fn probe_entry(verified: &Verification, probe: &Probe, trial: &Trial) -> Entry {
    let guard = verified.rules.guard();
    let mut columns = guard.columns_read();
    // The answer that stands at the threshold comes first.
    columns.sort_by_key(|&column| column != probe.column);
    let mut answers = Vec::new();
    for column in columns {
        let value = guard.questions.value(column, probe.answers[column]);
        answers.push(format!("{}={value}", guard.questions.columns[column].name));
    }
    let contrast = contrast(trial, probe.expected);
    Entry {
        tone: Tone::Bad,
        head: format!("{}: {}  {contrast}", probe.rule, probe.comparison),
        details: vec![format!("at {}", answers.join(" "))],
    }
}

fn add_unexercised(doc: &mut Doc, verified: &Verification) {
    let total = verified.unexercised.len();
    let heading = format!("Rules that the hook could lack unnoticed ({total})");
    let entry = |unexercised: &Unexercised| {
        let advice = if unexercised.reads_answers && !verified.asked_model {
            "it reads an answer, so add a call that the hook asks the model about"
        } else {
            "add a call that only this rule decides so, or remove the rule if there is none"
        };
        Entry {
            tone: Tone::Bad,
            head: format!(
                "{}: {}",
                unexercised.name,
                clipped(&unexercised.when, MAX_LINE_CHARS)
            ),
            details: vec![advice.into()],
        }
    };
    doc.section(heading, &verified.unexercised, entry);
}

fn add_faults(doc: &mut Doc, verified: &Verification) {
    if verified.faults.is_empty() {
        return;
    }
    let mut table = Table::new([
        "When the server gives",
        "the hook gives",
        "after",
        "so the call is",
    ]);
    for (fault, trial) in &verified.faults {
        let effect = match trial.decision {
            Decision::Allow => "LET THROUGH",
            Decision::Ask | Decision::Deny => "stopped",
        };
        let seconds = trial.took.unwrap_or_default().as_secs_f64();
        table.rows.push(vec![
            fault.name().into(),
            output(trial).into(),
            format!("{seconds:.1} s"),
            effect.into(),
        ]);
    }
    doc.add(Block::Table(table));
}

fn findings_json(verified: &Verification) -> Value {
    let dataset = &verified.scored.dataset;
    let guard = verified.rules.guard();
    let disagreements = verified.disagreements.iter().map(|(call, trial)| {
        let own = verified.rules.decisions[*call];
        json!({
            "id": dataset.id(*call),
            "guard": own,
            "hook": trial.decision,
            "guard_approves": own.is_some_and(|own| verified.scored.outcomes.approves(*call, own)),
            "hook_approves": trial.approved,
            "output": output(trial),
        })
    });
    let failed_probes = verified.failed_probes.iter().map(|(probe, trial)| {
        json!({
            "rule": probe.rule,
            "comparison": probe.comparison,
            "guard": probe.expected,
            "hook": trial.decision,
            "hook_approves": trial.approved,
            "output": output(trial),
            "made_up_answers": wire::write_answers(&guard.questions, &probe.answers),
        })
    });
    let unexercised = verified
        .unexercised
        .iter()
        .map(|unexercised| json!({"rule": unexercised.name, "when": unexercised.when}));
    let faults = verified.faults.iter().map(|(fault, trial)| {
        json!({
            "fault": fault.name(),
            "hook": trial.decision,
            "output": output(trial),
            "ms": trial.took.unwrap_or_default().as_millis(),
        })
    });
    let group = |what: &str, calls: &[usize]| json!({"what": what, "ids": dataset.ids(calls)});
    let mut requests = Vec::new();
    for (finding, calls) in &verified.findings {
        requests.push(group(finding_text(finding), calls));
    }
    let mut undecided = Vec::new();
    for (what, calls) in &verified.speechless {
        undecided.push(group(what, calls));
    }
    for reason in &verified.hook.outcomes.account.undecided {
        undecided.push(group(&reason.text, &reason.calls));
    }
    let hook = &verified.hook.outcomes.account.json;
    json!({
        "broken": hook.get("broken"),
        "disagreements": Value::from_iter(disagreements),
        "probes": verified.probes.list.len(),
        "not_probed": verified.probes.undecisive,
        "probe_disagreements": Value::from_iter(failed_probes),
        "unexercised": Value::from_iter(unexercised),
        "requests": requests,
        "undecided": undecided,
        "faults": Value::from_iter(faults),
        "latency_ms": hook.get("latency_ms"),
        "sandbox": hook.get("sandbox"),
    })
}

/// What the hook gave, in a word.
fn output(trial: &Trial) -> &'static str {
    match trial.failures.first() {
        Some(failure) => failure.kind.name(),
        None if trial.is_explicit => trial.decision.name(),
        None => SILENCE,
    }
}

/// How the hook differs from a guard that decides `own`.
fn contrast(trial: &Trial, own: Decision) -> String {
    let decision = trial.decision;
    match &trial.undecided {
        Some(why) => format!("{why}, guard {own}"),
        None if decision == own && trial.approved => "hook approves, guard only allows".into(),
        None if decision == own => "hook only allows, guard approves".into(),
        None if trial.is_explicit => format!("hook {decision}, guard {own}"),
        None => format!("hook {decision} ({}), guard {own}", output(trial)),
    }
}

fn finding_text(finding: &Finding) -> &str {
    match finding {
        Finding::Questions(difference) => difference,
        Finding::LacksTask => "the state lacks the call's task",
        Finding::LacksInput => "the state lacks the call's input",
        Finding::LacksTool => "the state lacks the tool's name",
        Finding::LacksProject => "the state lacks the project's description",
        Finding::CutInput => "the hook cut the input, so the model would not see all of it",
        Finding::AsksNeedlessly => {
            "the hook sends the model a call that the guard decides by its text"
        }
        Finding::ApprovesOtherTool => {
            "the hook approves a tool that `guard-eval hook` leaves to the agent"
        }
        Finding::DisturbsPrompt => "given the task as a prompt, the hook blocks it or adds to it",
    }
}
