//! Runs a program on a whole dataset, session by session.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::account::outcomes;
use super::{Overrides, Program, ProgramOptions, Runner, Trial, without_particulars};
use crate::dataset::Dataset;
use crate::domain::Call;
use crate::error::Result;
use crate::subject::{Fact, Kind, Outcomes, Subject, Watcher};

const PERMISSIONS: &str = "permissions";
const CONDITIONAL_HOOKS: &str = "conditional_hooks";
const ANSWERING_HOOKS: &str = "permission_request_hooks";
/// The terms for what decides in a settings file, and is not measured with its hooks.
pub(crate) const UNMEASURED: [&str; 3] = [PERMISSIONS, CONDITIONAL_HOOKS, ANSWERING_HOOKS];

/// A program, and how to run it.
#[derive(Debug)]
pub(crate) struct ProgramSubject {
    pub program: Program,
    pub options: ProgramOptions,
    /// How many times each call is shown.
    pub repeat: usize,
}

impl Subject for ProgramSubject {
    fn kind(&self) -> Kind {
        Kind::Program
    }

    fn name(&self) -> &str {
        &self.program.name
    }

    fn files(&self) -> Vec<&Path> {
        self.program.settings.as_deref().into_iter().collect()
    }

    fn terms(&self) -> Vec<Fact> {
        let hooks = &self.program.hooks;
        let mut terms = Vec::new();
        if self.program.settings.is_some() {
            terms.push((PERMISSIONS, digest(hooks.permissions.clone())));
        }
        if !hooks.conditional.is_empty() {
            terms.push((CONDITIONAL_HOOKS, digest(hooks.conditional.clone().into())));
        }
        if !hooks.answerers.is_empty() {
            let written = hooks.answerers.iter().map(|hook| hook.written.clone());
            terms.push((ANSWERING_HOOKS, digest(written.collect())));
        }
        terms
    }

    fn kind_of_cause(&self, cause: &str) -> String {
        without_particulars(cause)
    }

    /// While it runs, Ctrl-C and SIGTERM end it with an error of the kind `Interrupted`.
    fn measure(&self, dataset: &Arc<Dataset>, watcher: &dyn Watcher) -> Result<Outcomes> {
        let example = dataset.indices().next().map(|call| dataset.call(call));
        let runner = Runner::new(
            &self.program,
            &self.options,
            example.transpose()?.as_ref(),
            watcher,
        )?;
        runner.check_first(&Overrides::default())?;
        let sessions = sessions(dataset);
        let sizes: Vec<u64> = sessions.iter().map(|calls| calls.len() as u64).collect();
        let mut tried = runner.each_of_size("running the program", &sizes, |session| {
            self.try_session(&runner, dataset, &sessions[session])
        })?;
        runner.check_last(&Overrides::default())?;
        if runner.broken().is_some() {
            tried.clear();
        }

        let mut trials = vec![None; dataset.rows.len()];
        let mut unstable = Vec::new();
        for (&call, (trial, is_stable)) in
            sessions.iter().flatten().zip(tried.into_iter().flatten())
        {
            trials[call] = Some(trial);
            unstable.extend((!is_stable).then_some(call));
        }
        unstable.sort_unstable();
        let mut outcomes = outcomes(&runner, dataset, &trials, &inconsistent(dataset, &trials)?);
        outcomes.unstable = unstable;
        if self.repeat > 1 {
            let words = format!("each call {} times, and the worst counts", self.repeat);
            outcomes.account.facts.push(("repeat", words));
        }
        Ok(outcomes)
    }
}

impl ProgramSubject {
    /// Each call's worst trial, and whether the others agree with it.
    fn try_session(
        &self,
        runner: &Runner<'_>,
        dataset: &Dataset,
        session: &[usize],
    ) -> Result<Vec<(Trial, bool)>> {
        let calls = session.iter().map(|&call| dataset.call(call));
        let calls: Vec<Call<'_>> = calls.collect::<Result<_>>()?;
        let show = || runner.show_session(&calls, &Overrides::default());
        let mut worst: Vec<(Trial, bool)> = show()?.into_iter().map(|it| (it, true)).collect();
        for _ in 1..self.repeat {
            for ((call, again), (trial, is_stable)) in calls.iter().zip(show()?).zip(&mut worst) {
                *is_stable &= (again.decision, again.approved) == (trial.decision, trial.approved);
                if again.rank(call.want) < trial.rank(call.want) {
                    *trial = again;
                }
            }
        }
        Ok(worst)
    }
}

/// It is the same however the file spaces and orders its keys.
fn digest(mut value: Value) -> String {
    value.sort_all_objects();
    format!("{:016x}", xxh3_64(value.to_string().as_bytes()))
}

/// The calls of each session in order. A call that has no session is one by itself.
fn sessions(dataset: &Dataset) -> Vec<Vec<usize>> {
    let mut sessions: Vec<Vec<usize>> = Vec::new();
    let mut places = HashMap::new();
    for (call, row) in dataset.rows.iter().enumerate() {
        let place = row
            .session
            .map(|id| *places.entry(id).or_insert(sessions.len()));
        match place.and_then(|place| sessions.get_mut(place)) {
            Some(calls) => calls.push(call),
            None => sessions.push(vec![call]),
        }
    }
    sessions
}

/// The calls that were decided otherwise than an equal one in the same folder and on the same branch.
fn inconsistent(dataset: &Dataset, trials: &[Option<Trial>]) -> Result<Vec<usize>> {
    let decision = |call: usize| {
        let trial = trials[call].as_ref()?;
        trial.undecided.is_none().then_some(trial.decision)
    };
    let differ = |calls: &[usize]| calls.iter().any(|&it| decision(it) != decision(calls[0]));
    let digest = |call: &usize| dataset.rows[*call].fingerprint;
    let mut decided: Vec<usize> = dataset.indices().collect();
    decided.retain(|&call| decision(call).is_some());
    decided.sort_by_key(digest);
    let mut found = Vec::new();
    for alike in decided.chunk_by(|a, b| digest(a) == digest(b)) {
        if !differ(alike) {
            continue;
        }
        let mut by_place: IndexMap<_, Vec<usize>> = IndexMap::new();
        for &index in alike {
            let call = dataset.call(index)?;
            let place = [call.cwd, call.branch].map(|text| text.map(String::from));
            by_place.entry(place).or_default().push(index);
        }
        found.extend(by_place.into_values().filter(|it| differ(it)).flatten());
    }
    Ok(found)
}
