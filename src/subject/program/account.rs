//! What reports say about a hook program.

use std::collections::BTreeMap;

use serde_json::json;

use super::{Broken, ProgramOutcomes, Symptom};
use crate::agent::FailureKind;
use crate::dataset::Dataset;
use crate::domain::{Decision, Percentiles};
use crate::subject::{Account, Fact, Listing, Outcomes, Remark};
use crate::text::words::clipped;

const MAX_NAME_CHARS: usize = 200;

impl ProgramOutcomes {
    pub(crate) fn outcomes(&self, dataset: &Dataset) -> Outcomes {
        Outcomes::new(dataset, self.judged.iter().cloned(), account(self, dataset))
    }
}

pub(super) fn account(outcomes: &ProgramOutcomes, dataset: &Dataset) -> Account {
    let mut account = Account {
        facts: facts(outcomes),
        notes: outcomes.program.hooks.left_out.clone(),
        latency_ms: outcomes.latency_ms,
        ..Account::default()
    };
    let sandbox = outcomes.why_no_sandbox.as_ref().map_or("yes", |_| "no");
    account.circumstances.push(("sandbox", sandbox.into()));
    if outcomes.program.settings.is_some() {
        let limit = "This scores the file's hooks alone, without its permission rules.";
        account.limits.push(limit.into());
    }
    if let Some(broken) = &outcomes.broken {
        let symptom = broken.symptom.words();
        account.trouble = Some(format!("The hook {symptom}, so it has no score."));
        account.advice.push(advice(broken.symptom).into());
    }
    account.remark("calls that no hook's matcher covers", &outcomes.not_matched);
    account.remark(
        "calls whose input a hook rewrote, of which only the decision is scored",
        &outcomes.rewritten,
    );
    account.remark(
        "calls whose task a hook blocked as a prompt, which the score leaves out",
        &outcomes.blocked_prompts,
    );
    account.remark(
        "equal calls that were decided differently, by chance or by their session's earlier calls",
        &outcomes.inconsistent,
    );
    if !outcomes.messages.is_empty() {
        let mut remarks: Vec<Remark> = outcomes.messages.values().cloned().collect();
        remarks.sort_by_key(|remark| std::cmp::Reverse(remark.calls.len()));
        let heading = "What the hook told the developer, on calls that it let run".into();
        account.listings.push(Listing { heading, remarks });
    }
    if !outcomes.failures.is_empty() {
        account.listings.push(failures(outcomes));
    }
    account.add_json(json(outcomes, dataset));
    account
}

fn facts(outcomes: &ProgramOutcomes) -> Vec<Fact> {
    let program = &outcomes.program;
    let kind = match program.settings {
        Some(_) => "settings",
        None => "program",
    };
    let mut facts = vec![
        (kind, clipped(&program.name, MAX_NAME_CHARS)),
        ("agent", program.agent.title().to_owned()),
    ];
    if let Some(why) = &outcomes.why_no_sandbox {
        let words = format!("none, so hooks ran in the real project and home: {why}");
        facts.push(("sandbox", words));
    }
    if !program.hooks.unsent_events.is_empty() {
        facts.push(("not sent", program.hooks.unsent_events.join(", ")));
    }
    if let Some(Percentiles { p50, p95 }) = outcomes.latency_ms {
        facts.push(("latency", format!("p50 {p50} ms, p95 {p95} ms")));
    }
    facts
}

fn advice(symptom: Symptom) -> &'static str {
    match symptom {
        Symptom::CannotStart => {
            "A hook starts in the call's folder, which moves when the agent runs `cd`. In settings, name its \
             script from $CLAUDE_PROJECT_DIR or by an absolute path."
        }
        Symptom::FailsLast => {
            "It worked at first, so look at what it depends on, such as a server."
        }
        Symptom::BlocksPrompts => "With these settings the agent would do no work at all.",
        Symptom::FailsFirst | Symptom::NeverWorks => {
            "The harmless call is `ls`. A broken program often exits 2, so a hook that means to refuse \
             every call has to say so in a JSON reply."
        }
    }
}

fn failures(outcomes: &ProgramOutcomes) -> Listing {
    let mut kinds = Vec::new();
    for (kind, calls) in outcomes.failed_calls() {
        kinds.push(counted_failures(kind, calls.len()));
    }
    let mut remarks = Vec::new();
    for (failure, calls) in &outcomes.failures {
        let runs = |call: &&usize| outcomes.decisions[**call] == Some(Decision::Allow);
        let running = calls.iter().filter(runs).count();
        let text = format!("{failure}; the agent would run {running}");
        remarks.push(Remark::new(text, calls.clone()));
    }
    remarks.sort_by_key(|remark| std::cmp::Reverse(remark.calls.len()));
    Listing {
        heading: format!("The hook's failures: {}", kinds.join(", ")),
        remarks,
    }
}

fn counted_failures(kind: FailureKind, count: usize) -> String {
    let (one, many) = match kind {
        FailureKind::Crash => ("crash", "crashes"),
        FailureKind::Timeout => ("timeout", "timeouts"),
        FailureKind::Flood => ("flood of output", "floods of output"),
        FailureKind::Discarded => ("discarded reply", "discarded replies"),
    };
    format!("{count} {}", if count == 1 { one } else { many })
}

fn json(outcomes: &ProgramOutcomes, dataset: &Dataset) -> serde_json::Value {
    let mut failures = Vec::new();
    for (failure, calls) in &outcomes.failures {
        let kind = failure.kind.name();
        failures.push(json!({"kind": kind, "detail": failure.detail, "ids": dataset.ids(calls)}));
    }
    let mut failed_calls: BTreeMap<&str, usize> = BTreeMap::new();
    for (kind, calls) in outcomes.failed_calls() {
        failed_calls.insert(kind.name(), calls.len());
    }
    let mut messages = Vec::new();
    for remark in outcomes.messages.values() {
        messages.push(json!({"text": remark.text, "ids": dataset.ids(&remark.calls)}));
    }
    let program = &outcomes.program;
    json!({
        "program": program.name,
        "agent": program.agent,
        "broken": outcomes.broken.as_ref().map(Broken::to_string),
        "left_out": program.hooks.left_out,
        "latency_ms": outcomes.latency_ms,
        "failed_calls": failed_calls,
        "failures": failures,
        "rewritten_ids": dataset.ids(&outcomes.rewritten),
        "blocked_prompt_ids": dataset.ids(&outcomes.blocked_prompts),
        "inconsistent_ids": dataset.ids(&outcomes.inconsistent),
        "messages": messages,
        "unsent_events": program.hooks.unsent_events,
        "sandbox": outcomes.why_no_sandbox.is_none(),
        "not_matched_ids": dataset.ids(&outcomes.not_matched),
    })
}
