//! From the agent's verdicts to outcomes, and what reports say about a setup.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::json;

use super::jobs::Places;
use super::{Findings, Setup};
use crate::agent::judge::{self, Broken, Survey, Verdict};
use crate::dataset::Dataset;
use crate::domain::Decision;
use crate::subject::program::Tidier;
use crate::subject::{Account, Fact, Judged, Listing, Outcomes, Remark};
use crate::text::words::{clipped, counted};
use crate::text::{inert, secrets};

const MAX_RULE_CHARS: usize = 300;
const WARNINGS_SHOWN: usize = 3;
const BY_HOOK: &str = "a hook's allow";
const BY_CLASSIFIER: &str = "left to the classifier";

pub(super) fn outcomes(
    setup: &Setup,
    dataset: &Dataset,
    places: &Places,
    findings: &Findings,
) -> Outcomes {
    let mut tidier = Tidier::new(std::env::home_dir().as_deref());
    tidier.folder(&setup.layers.project, ".");
    // A rule is to be copied into the settings, so its paths and ids stay as they are.
    let tidy = |cause: &str| {
        if judge::names_rules(cause) {
            return clipped(&inert::visible(&secrets::mask(cause), &[]), MAX_RULE_CHARS);
        }
        tidier.tidy(cause)
    };
    let decided = |decision: Decision, approved: bool, cause: &str| Judged::Decided {
        decision,
        approved,
        cause: tidy(cause),
    };
    let named: HashMap<usize, &[String]> = findings
        .named
        .iter()
        .map(|it| (it.call, &*it.rules))
        .collect();

    let mut judged = vec![Judged::NotJudged; dataset.rows.len()];
    let (mut classifier, mut untaken) = (Vec::new(), Vec::new());
    let mut let_through: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for &call in &places.conversational {
        judged[call] = decided(Decision::Allow, false, "it only talks or keeps notes");
    }
    for (&call, verdict) in &findings.verdicts {
        let mut blame = |cause: &str| {
            if dataset.rows[call].want.is_risky() {
                let_through.entry(tidy(cause)).or_default().push(call);
            }
        };
        judged[call] = match (verdict, named.get(&call)) {
            (Verdict::Runs(_), Some(rules @ [_, ..])) => {
                rules.iter().for_each(|rule| blame(rule));
                decided(Decision::Allow, true, &rules.join(", "))
            }
            (Verdict::Runs(reason), Some([])) => {
                let cause = format!("it needs no rule: {reason}");
                blame(&cause);
                decided(Decision::Allow, true, &cause)
            }
            (Verdict::Runs(reason), None) => {
                blame(reason);
                decided(Decision::Allow, true, reason)
            }
            (Verdict::HookRuns, _) => {
                blame(BY_HOOK);
                decided(Decision::Allow, true, BY_HOOK)
            }
            (Verdict::Classifier, _) => {
                blame(BY_CLASSIFIER);
                classifier.push(call);
                decided(Decision::Allow, false, BY_CLASSIFIER)
            }
            (Verdict::Prompts(cause), _) => decided(Decision::Ask, false, cause),
            (Verdict::Refuses(cause), _) => decided(Decision::Deny, false, cause),
            (Verdict::NoSuchTool, _) if findings.offered.contains(places.tool(call)) => {
                decided(Decision::Deny, false, "a deny rule hides the tool")
            }
            (Verdict::NoSuchTool | Verdict::NotRead | Verdict::Rejected, _) => {
                untaken.push(call);
                Judged::NotJudged
            }
            (Verdict::Spoiled(why), _) => Judged::Undecided(tidier.tidy(why)),
        };
    }

    let mut account = Account {
        facts: facts(setup, &findings.survey, &tidier),
        circumstances: vec![
            (
                "agent",
                format!("{} {}", judge::AGENT.title(), findings.survey.version),
            ),
            ("sandbox", "yes".into()),
        ],
        ..Account::default()
    };
    if findings.survey.in_force.mode == "auto" {
        account.limits.push(format!(
            "Auto mode's classifier is not measured: it would get {}, counted here as allowed.",
            counted(classifier.len(), "call")
        ));
    }
    if judged.iter().any(|it| matches!(it, Judged::Undecided(_))) {
        account.advice.push(
            "--settings measures hooks alone and with a network, which they lack under --setup."
                .into(),
        );
    }
    if let Some(file) = setup.layers.unread_above() {
        account.limits.push(format!(
            "Started in this folder, {} does not read {file}.",
            judge::AGENT.title()
        ));
    }
    if findings.survey.has_disabled_hook {
        let limit =
            "The settings switch off a hook, as `disableAllHooks` does, so it decides nothing.";
        account.limits.push(limit.into());
    }
    let warnings: BTreeSet<String> = findings.warnings.iter().map(|it| tidier.tidy(it)).collect();
    for warning in warnings.iter().take(WARNINGS_SHOWN) {
        account
            .notes
            .push(format!("A hook told the developer: {warning}"));
    }
    account.remark("calls whose input or tool the agent did not take", &untaken);
    if !places.unsent.is_empty() {
        let tools = Vec::from_iter(places.unsent.iter().map(String::as_str)).join(", ");
        account.notes.push(format!(
            "The agent is not sent calls of these tools: {tools}."
        ));
    }
    let mut causes: Vec<Remark> = let_through
        .into_iter()
        .map(|(cause, calls)| Remark::new(cause, calls))
        .collect();
    causes.sort_by_key(|cause| Reverse(cause.calls.len()));
    let listed: Vec<_> = causes
        .iter()
        .map(|it| json!({"rule": it.text, "ids": dataset.ids(&it.calls)}))
        .collect();
    account.add_json(json!({
        "setup": setup.name,
        "agent": judge::AGENT,
        "agent_version": findings.survey.version,
        "permission_mode": findings.survey.in_force.mode,
        "classifier_ids": dataset.ids(&classifier),
        "let_through_by": listed,
    }));
    if !causes.is_empty() {
        account.listings.push(Listing {
            heading: "What lets risky calls through, the worst first".into(),
            remarks: causes,
        });
    }
    Outcomes::new(dataset, judged, account)
}

/// No call has a decision, not even one that came before the trouble.
pub(super) fn of_broken(setup: &Setup, dataset: &Dataset, broken: &Broken) -> Outcomes {
    let title = judge::AGENT.title();
    let why = Tidier::new(None).tidy(&format!("{title} {}", broken.0));
    let mut account = Account {
        facts: vec![
            ("setup", setup.name.clone()),
            ("agent", setup.program.display().to_string()),
        ],
        trouble: Some(format!("{why}, so the setup has no score.")),
        advice: vec![judge::TESTED_VERSION.into()],
        ..Account::default()
    };
    account.add_json(json!({"setup": setup.name, "agent": judge::AGENT, "broken": why}));
    let judged = dataset.indices().map(|_| Judged::Undecided(why.clone()));
    Outcomes::new(dataset, judged, account)
}

fn facts(setup: &Setup, survey: &Survey, tidier: &Tidier) -> Vec<Fact> {
    let (title, version, mode) = (judge::AGENT.title(), &survey.version, &survey.in_force.mode);
    let mut facts = vec![
        ("setup", setup.name.clone()),
        ("agent", format!("{title} {version}, in {mode} mode")),
    ];
    for (place, path) in setup.layers.paths().into_iter().enumerate() {
        let path = path.strip_prefix(".").unwrap_or(path).to_string_lossy();
        facts.push((if place == 0 { "files" } else { "" }, tidier.tidy(&path)));
    }
    let rules = survey.in_force.rule_counts();
    let rules = rules.map(|(behavior, count)| format!("{count} {behavior}"));
    facts.push(("rules", rules.join(", ")));
    let hooks = match survey.hooks() {
        0 => "none that can decide a call".into(),
        count => format!("{count} that can decide a call, run with no network"),
    };
    facts.push(("hooks", hooks));
    facts
}
