//! Finds the allow rules that let a call through. The agent doesn't say, so it is asked again.

use std::ops::Range;

use indexmap::IndexMap;

use super::jobs::Job;
use super::session::{Session, Start};
use super::{Court, Stop};
use crate::agent::judge::{Cut, Verdict};
use crate::dataset::Dataset;
use crate::domain::Call;
use crate::subject::{Quiet, Watcher};

/// A call, and the allow rules that had to stay for it to run. It has none if it runs without any.
pub(super) struct Named {
    pub call: usize,
    pub rules: Vec<String>,
}

struct Search<'a> {
    session: Session<'a>,
    rules: Vec<&'a str>,
    calls: Vec<Call<'static>>,
    /// For each call, the rules that had to stay so far.
    kept: Vec<Vec<&'a str>>,
}

/// Hooks are left out, since what they remember would change from one try to the next. So a call
/// that runs only because a hook rewrites it is not named.
pub(super) fn name_rules(
    court: &Court<'_>,
    dataset: &Dataset,
    job: &Job,
    watcher: &dyn Watcher,
) -> Result<Vec<Named>, Stop> {
    let rules = court.setup.layers.allow_rules();
    let start = Start {
        folders: job.folders.clone(),
        branch: None,
        cut: Cut::AllowRulesBut(&rules),
        mode: court.setup.options.mode,
        runs_hooks: false,
    };
    let mut named: Vec<usize> = (0..job.calls.len()).collect();
    let mut kept = vec![Vec::new(); job.calls.len()];
    if !rules.is_empty() {
        let mut search = Search {
            session: Session::start(court, &start)?,
            calls: job.read(dataset)?,
            rules: rules.clone(),
            kept,
        };
        let stopped = search.stopped(&named, &rules)?;
        named.retain(|at| !stopped.contains(at));
        search.remove(0..rules.len(), &named)?;
        kept = search.kept;
    }
    watcher.advance(job.calls.len() as u64);
    let name = |at: usize| Named {
        call: job.calls[at],
        rules: kept[at].iter().map(|&rule| rule.into()).collect(),
    };
    Ok(named.into_iter().map(name).collect())
}

impl Search<'_> {
    /// Removes the rules in `range` one after another, and keeps each that a call stops without.
    /// Trying the whole range first, and then its halves, gives the same in far fewer tries.
    fn remove(&mut self, range: Range<usize>, calls: &[usize]) -> Result<(), Stop> {
        let mut alike: IndexMap<Vec<&str>, Vec<usize>> = IndexMap::new();
        for &at in calls {
            alike.entry(self.kept[at].clone()).or_default().push(at);
        }
        let mut stopped = Vec::new();
        for (mut rules, calls) in alike {
            rules.extend(&self.rules[range.end..]);
            stopped.extend(self.stopped(&calls, &rules)?);
        }
        if range.len() == 1 {
            for at in stopped {
                self.kept[at].push(self.rules[range.start]);
            }
        } else if !stopped.is_empty() {
            let middle = range.start.midpoint(range.end);
            self.remove(range.start..middle, &stopped)?;
            self.remove(middle..range.end, &stopped)?;
        }
        Ok(())
    }

    /// Those of `calls` that don't run under these allow rules.
    fn stopped(&mut self, calls: &[usize], rules: &[&str]) -> Result<Vec<usize>, Stop> {
        self.session.allow_only(rules)?;
        let texts: Vec<&Call<'_>> = calls.iter().map(|&at| &self.calls[at]).collect();
        let verdicts: Vec<Verdict> = self.session.judge(&texts, &Quiet)?;
        let stopped = calls.iter().zip(verdicts).filter(|(_, it)| !it.runs());
        Ok(stopped.map(|(&at, _)| at).collect())
    }
}
