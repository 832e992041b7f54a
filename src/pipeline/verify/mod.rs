//! Runs any hook program over a dataset, and compares it with the guard file.

mod inspect;
mod server;
mod trial;

use std::pin::pin;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, future, stream};
use indexmap::IndexMap;

pub use inspect::Finding;
pub use server::Fault;
pub use trial::Ending;

use crate::analysis::probes::{Probe, Probes, probes};
use crate::analysis::stats::Percentiles;
use crate::analysis::{Standing, Summary};
use crate::domain::Decision;
use crate::error::{Error, Result};
use crate::guard::eval::Cause;
use crate::model::http;
use crate::pipeline::{Replayed, Scored, Status};
use crate::subject::Watcher;
use crate::subject::rules::RuleOutcomes;
use server::Script;
use std::sync::Arc;
use trial::Hook;

/// A hook that has never finished is given up on once it has hung for this long in all.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Debug, Clone)]
pub struct VerifyOptions {
    /// The program and its arguments. It is not empty.
    pub command: Vec<String>,
    pub timeout: Duration,
    pub concurrency: usize,
}

#[derive(Debug)]
pub struct Verification {
    pub scored: Scored,
    pub rules: Arc<RuleOutcomes>,
    pub command: Vec<String>,
    pub status: Status,
    /// The hook's own figures.
    pub summary: Summary,
    pub dataset: DatasetTrials,
    pub disagreements: Vec<usize>,
    pub probes: Probes,
    /// The probes that the hook decided otherwise, and what it did.
    pub failed_probes: Vec<(Probe, Ending)>,
    pub faults: Vec<(Fault, Ending, Duration)>,
}

#[derive(Debug, Default)]
pub struct DatasetTrials {
    /// What the hook did with each call. It is `None` if it asked for an answer that is not recorded,
    /// or was given up on before the call's turn.
    pub endings: Vec<Option<Ending>>,
    pub findings: IndexMap<Finding, Vec<usize>>,
    pub latency_ms: Option<Percentiles>,
    pub calls_run: usize,
    pub gave_up: bool,
    /// The calls with an answer that the hook asked the model about.
    asked: Vec<usize>,
}

pub fn verify(
    Replayed { scored, rules }: Replayed,
    options: &VerifyOptions,
    watcher: &dyn Watcher,
) -> Result<Verification> {
    if scored
        .dataset
        .indices()
        .all(|call| rules.answers.bypass(call) == Some(Cause::NotMatched))
    {
        return Err(
            Error::usage("the guard's matcher shows none of these calls to the hook")
                .at(&rules.guard().name),
        );
    }
    let hook = Hook::new(&options.command, options.timeout);
    let verifier = Verifier {
        scored: &scored,
        rules: &rules,
        hook,
        concurrency: options.concurrency,
        watcher,
    };
    let work = async {
        let dataset = verifier.try_dataset().await?;
        let (probed, faults) = tokio::try_join!(
            verifier.try_probes(&dataset.asked),
            verifier.try_faults(&dataset.asked)
        )?;
        Ok((dataset, probed, faults))
    };
    // Hooks are in process groups of their own, which Ctrl-C does not reach. Dropping the work stops them.
    let outcome = http::runtime()?.block_on(async {
        tokio::select! {
            outcome = work => outcome,
            Ok(()) = tokio::signal::ctrl_c() => Err(Error::usage("interrupted")),
        }
    });
    watcher.end();
    let (dataset, (probes, failed_probes), faults) = outcome?;

    let decisions: Vec<Option<Decision>> = dataset
        .endings
        .iter()
        .map(|ending| ending.as_ref().map(Ending::effect))
        .collect();
    let both = |call: usize| decisions[call].zip(rules.decisions[call]);
    let mut disagreements: Vec<usize> = scored
        .dataset
        .indices()
        .filter(|&call| both(call).is_some_and(|(hook, guard)| hook != guard))
        .collect();
    disagreements.sort_by_key(|&call| both(call));
    let holds = disagreements.is_empty()
        && failed_probes.is_empty()
        && !dataset.gave_up
        && !dataset.findings.keys().any(Finding::fails);
    Ok(Verification {
        status: Status::of(scored.is_complete(), holds),
        summary: scored.summarise(&decisions, scored.dataset.indices()),
        command: options.command.clone(),
        scored,
        rules,
        dataset,
        disagreements,
        probes,
        failed_probes,
        faults,
    })
}

struct Verifier<'a> {
    scored: &'a Scored,
    rules: &'a RuleOutcomes,
    hook: Hook,
    concurrency: usize,
    watcher: &'a dyn Watcher,
}

impl Verifier<'_> {
    fn replay(&self, answers: &[f64]) -> Script {
        Script::Answers(self.rules.guard().questions.write_answers(answers))
    }

    async fn try_dataset(&self) -> Result<DatasetTrials> {
        let (scored, rules, guard) = (self.scored, self.rules, self.rules.guard());
        let try_call = async |index: usize| {
            let call = scored.dataset.call(index)?;
            let script = match rules.cases.standing(index) {
                Standing::Bypassed(Cause::NotMatched) => return Ok((index, call, None)),
                Standing::Judged => self.replay(&rules.cases.answers(index)),
                _ => Script::NoAnswer,
            };
            let trial = self.hook.try_on(&call, script).await?;
            Ok::<_, Error>((index, call, Some(trial)))
        };
        let calls = scored.dataset.indices();
        self.watcher.begin("running the hook", calls.len() as u64);
        let mut trials = DatasetTrials {
            endings: vec![None; calls.len()],
            ..DatasetTrials::default()
        };
        let (mut millis, mut hung, mut ever_finished) = (Vec::new(), Duration::ZERO, false);
        let mut finished = pin!(
            stream::iter(calls)
                .map(try_call)
                .buffer_unordered(self.concurrency)
        );
        while let Some((index, call, trial)) = finished.try_next().await? {
            self.watcher.advance(1);
            let Some(trial) = trial else {
                trials.endings[index] = Some(Ending::Decided(Decision::Allow));
                continue;
            };
            millis.push((trial.took.as_secs_f64() * 1e4).round() / 10.0);
            let (own, standing) = (guard.template.state(&call)?, rules.cases.standing(index));
            let findings = trial
                .requests
                .iter()
                .flat_map(|request| inspect::findings(guard, &call, &own, request));
            findings
                .chain(trial.disturbs_prompt.then_some(Finding::DisturbsPrompt))
                .for_each(|finding| trials.findings.entry(finding).or_default().push(index));
            let asked = !trial.requests.is_empty();
            trials
                .asked
                .extend((asked && standing == Standing::Judged).then_some(index));
            if trial.ending == Ending::TimedOut {
                hung += trial.took
            } else {
                ever_finished = true
            }
            trials.endings[index] =
                Some(trial.ending).filter(|_| !asked || standing != Standing::Unanswered);
            trials.gave_up = !ever_finished && hung > PATIENCE;
            if trials.gave_up {
                trials.asked.clear();
                break;
            }
        }
        for calls in trials.findings.values_mut().chain([&mut trials.asked]) {
            calls.sort_unstable();
            calls.dedup();
        }
        trials.calls_run = millis.len();
        trials.latency_ms = Percentiles::of(millis);
        Ok(trials)
    }

    /// Probes use real calls that the hook asks about: one for each combination of the guard's facts.
    async fn try_probes(&self, asked: &[usize]) -> Result<(Probes, Vec<(Probe, Ending)>)> {
        let (scored, rules) = (self.scored, self.rules);
        let carriers: IndexMap<Vec<bool>, usize> = asked
            .iter()
            .rev()
            .map(|&call| (rules.cases.facts(call), call))
            .collect();
        if carriers.is_empty() {
            return Ok(Default::default());
        }
        let real: Vec<Vec<f64>> = asked
            .iter()
            .map(|&call| rules.cases.answers(call))
            .collect();
        let probes = probes(
            rules.guard(),
            &rules.answers.rules.settings,
            &carriers.keys().cloned().collect::<Vec<_>>(),
            &real,
        );
        self.watcher
            .begin("probing thresholds", probes.list.len() as u64);
        let try_probe = async |probe: &Probe| {
            let call = scored.dataset.call(carriers[probe.facts])?;
            let ending = self
                .hook
                .try_on(&call, self.replay(&probe.answers))
                .await?
                .ending;
            self.watcher.advance(1);
            Ok::<_, Error>((ending.effect() != probe.expected).then(|| (probe.clone(), ending)))
        };
        let failed: Vec<_> = stream::iter(&probes.list)
            .map(try_probe)
            .buffered(self.concurrency)
            .try_collect()
            .await?;
        Ok((probes, failed.into_iter().flatten().collect()))
    }

    async fn try_faults(&self, asked: &[usize]) -> Result<Vec<(Fault, Ending, Duration)>> {
        let Some(call) = asked
            .first()
            .map(|&call| self.scored.dataset.call(call))
            .transpose()?
        else {
            return Ok(Vec::new());
        };
        let try_fault = async |fault: Fault| {
            self.hook
                .try_on(&call, Script::Fault(fault))
                .await
                .map(|trial| (fault, trial.ending, trial.took))
        };
        future::try_join_all(Fault::ALL.map(try_fault)).await
    }
}
