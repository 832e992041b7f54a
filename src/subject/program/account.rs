//! From each call's trial to outcomes, and what reports say about a hook program.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::cause::without_particulars;
use super::health::{Broken, Symptom};
use super::runner::Runner;
use super::trial::Trial;
use crate::agent::{Failure, FailureKind};
use crate::dataset::Dataset;
use crate::domain::{Decision, Percentiles};
use crate::subject::{Account, Fact, Judged, Outcomes, Remark};
use crate::text::words::clipped;

const MAX_NAME_CHARS: usize = 200;

/// A call whose decision counts, and its trial.
type Counted<'a> = (usize, &'a Trial);

/// `trials` has one for each call that was run. If the program is broken, nothing that it did counts.
pub(crate) fn outcomes(
    runner: &Runner<'_>,
    dataset: &Dataset,
    trials: &[Option<Trial>],
    inconsistent: &[usize],
) -> Outcomes {
    let mut counted = Vec::new();
    let mut judged = Vec::new();
    for (call, trial) in trials.iter().enumerate() {
        judged.push(match (runner.broken(), trial) {
            (Some(broken), _) => Judged::Undecided(broken.to_string()),
            (None, None) => Judged::Undecided("not run".into()),
            (None, Some(trial)) if let Some(why) = &trial.undecided => {
                Judged::Undecided(why.clone())
            }
            (None, Some(trial)) => {
                counted.push((call, trial));
                Judged::Decided {
                    decision: trial.decision,
                    approved: trial.approved,
                    cause: trial.cause.clone(),
                }
            }
        });
    }
    let account = account(runner, dataset, &counted, inconsistent);
    Outcomes::new(dataset, judged, account)
}

fn account(
    runner: &Runner<'_>,
    dataset: &Dataset,
    trials: &[Counted<'_>],
    inconsistent: &[usize],
) -> Account {
    let program = &runner.program;
    let waits = trials.iter().filter_map(|(_, trial)| trial.took);
    let millis = waits.map(|took| (took.as_secs_f64() * 10_000.0).round() / 10.0);
    let latency_ms = Percentiles::of(millis.collect());
    let mut account = Account {
        facts: facts(runner, latency_ms),
        notes: program.hooks.left_out.clone(),
        latency_ms,
        ..Account::default()
    };
    let sandbox = if runner.machine.is_ok() { "yes" } else { "no" };
    account.circumstances.push(("sandbox", sandbox.into()));
    if program.settings.is_some() {
        let limit = "This scores the file's hooks alone, without its permission rules.";
        account.limits.push(limit.into());
    }
    if let Some(broken) = runner.broken() {
        let symptom = broken.symptom.words();
        account.trouble = Some(format!("The hook {symptom}, so it has no score."));
        account.advice.push(advice(broken.symptom).into());
    }

    let not_matched = calls_where(trials, |trial| trial.took.is_none());
    let rewritten = calls_where(trials, |trial| trial.rewrote_input);
    let blocked_prompts = calls_where(trials, |trial| trial.blocks_prompt);
    account.remark("calls that no hook's matcher covers", &not_matched);
    account.remark(
        "calls whose input a hook rewrote, of which only the decision is scored",
        &rewritten,
    );
    account.remark(
        "calls whose task a hook blocked as a prompt, which the score leaves out",
        &blocked_prompts,
    );
    account.remark(
        "equal calls that were decided differently, by chance or by their session's earlier calls",
        inconsistent,
    );
    account.add_json(json!({
            "program": program.name,
            "agent": program.agent,
            "broken": runner.broken().map(Broken::to_string),
            "left_out": program.hooks.left_out,
            "latency_ms": latency_ms,
    }));
    let messages = add_messages(&mut account, dataset, trials);
    add_failures(&mut account, dataset, trials);
    account.add_json(json!({
            "rewritten_ids": dataset.ids(&rewritten),
            "blocked_prompt_ids": dataset.ids(&blocked_prompts),
            "inconsistent_ids": dataset.ids(inconsistent),
            "messages": messages,
            "unsent_events": program.hooks.unsent_events,
            "sandbox": runner.machine.is_ok(),
            "not_matched_ids": dataset.ids(&not_matched),
    }));
    account
}

fn calls_where(trials: &[Counted<'_>], test: impl Fn(&Trial) -> bool) -> Vec<usize> {
    let found = trials.iter().filter(|(_, trial)| test(trial));
    found.map(|&(call, _)| call).collect()
}

fn facts(runner: &Runner<'_>, latency_ms: Option<Percentiles>) -> Vec<Fact> {
    let program = &runner.program;
    let kind = match program.settings {
        Some(_) => "settings",
        None => "program",
    };
    let mut facts = vec![
        (kind, clipped(&program.name, MAX_NAME_CHARS)),
        ("agent", program.agent.title().to_owned()),
    ];
    if let Err(why) = &runner.machine {
        let words = format!("none, so hooks ran in the real project and home: {why}");
        facts.push(("sandbox", words));
    }
    if !program.hooks.unsent_events.is_empty() {
        facts.push(("not sent", program.hooks.unsent_events.join(", ")));
    }
    if let Some(Percentiles { p50, p95 }) = latency_ms {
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

/// Lists what hooks told the developer, with one example of each gist. Gives the same as JSON.
fn add_messages(
    account: &mut Account,
    dataset: &Dataset,
    trials: &[Counted<'_>],
) -> Vec<serde_json::Value> {
    let mut by_gist: BTreeMap<String, Remark> = BTreeMap::new();
    for (call, trial) in trials {
        let Some(message) = &trial.message else {
            continue;
        };
        let alike = by_gist.entry(without_particulars(message));
        let alike = alike.or_insert_with(|| Remark::new(message, Vec::new()));
        alike.calls.push(*call);
        if *message < alike.text {
            alike.text.clone_from(message);
        }
    }
    let as_json = |alike: &Remark| json!({"text": alike.text, "ids": dataset.ids(&alike.calls)});
    let listed = by_gist.values().map(as_json).collect();
    let heading = "What the hook told the developer, on calls that it let run";
    account.list(heading, by_gist.into_values().collect());
    listed
}

fn add_failures(account: &mut Account, dataset: &Dataset, trials: &[Counted<'_>]) {
    let mut by_failure: BTreeMap<&Failure, Vec<Counted<'_>>> = BTreeMap::new();
    let mut by_kind: BTreeMap<FailureKind, BTreeSet<usize>> = BTreeMap::new();
    for &(call, trial) in trials {
        for failure in &trial.failures {
            by_failure.entry(failure).or_default().push((call, trial));
            by_kind.entry(failure.kind).or_default().insert(call);
        }
    }
    let (mut remarks, mut failures) = (Vec::new(), Vec::new());
    for (failure, failed) in by_failure {
        let calls: Vec<usize> = failed.iter().map(|&(call, _)| call).collect();
        let (kind, ids) = (failure.kind.name(), dataset.ids(&calls));
        failures.push(json!({"kind": kind, "detail": failure.detail, "ids": ids}));
        let running = calls_where(&failed, |trial| trial.decision == Decision::Allow).len();
        let text = format!("{failure}; the agent would run {running}");
        remarks.push(Remark::new(text, calls));
    }
    let (mut kinds, mut failed_calls) = (Vec::new(), BTreeMap::new());
    for (kind, calls) in by_kind {
        kinds.push(counted_failures(kind, calls.len()));
        failed_calls.insert(kind.name(), calls.len());
    }
    account.list(
        format!("The hook's failures: {}", kinds.join(", ")),
        remarks,
    );
    account.add_json(json!({"failed_calls": failed_calls, "failures": failures}));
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
