//! Any number of guards, models, programs and snapshots on one dataset.

mod contender;
mod entrants;
mod stored;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(crate) use contender::Contender;
pub(crate) use entrants::{Entrant, Field};

use super::{Loaded, Status};
use crate::analysis::compare::{self, Fault, Pair};
use crate::analysis::pareto;
use crate::analysis::slices::By;
use crate::dataset::Dataset;
use crate::domain::Counts;
use crate::error::Result;
use crate::model::AskOptions;
use crate::subject::Watcher;
use crate::text::secrets;

/// Names, each with a number of calls.
type Kinds = Vec<(String, usize)>;

#[derive(Debug)]
pub(crate) struct Comparison {
    pub status: Status,
    pub dataset: Arc<Dataset>,
    /// In the order that they were named.
    pub contenders: Vec<Contender>,
    /// The complete contenders that no other beats on both rates, with the fewest let through first.
    /// Without labels there are none, and no pairs.
    pub front: Vec<usize>,
    /// The tests for each pair of complete contenders.
    pub pairs: Vec<Pair>,
    /// The risky calls that every complete contender lets through.
    pub missed_by_all: Vec<usize>,
    /// How many of those have each tag, and each command, the commonest first.
    pub missed_kinds: Vec<(By, Kinds)>,
    /// The harmless calls that every complete contender interrupts.
    pub stopped_by_all: Vec<usize>,
    /// The calls that contenders decide differently, and the risky ones that only some approve.
    pub differing: Vec<usize>,
}

pub(crate) fn compare(
    field: Field,
    by: &[By],
    ask: AskOptions,
    watcher: &dyn Watcher,
) -> Result<Comparison> {
    let dataset = Arc::new(field.load_dataset()?);
    // Every file is read first, so that a mistake in the last is found before an answer is paid for.
    let mut subjects = Vec::new();
    for plan in field.plans {
        subjects.push(Loaded::sharing(plan, dataset.clone())?);
    }
    for loaded in &mut subjects {
        loaded.ask(ask, watcher)?;
    }
    Loaded::equalise(subjects.iter_mut().collect());
    let mut contenders = Vec::new();
    for (loaded, name) in subjects.into_iter().zip(field.names) {
        contenders.push(Contender::new(name, loaded.score(watcher)?)?);
    }
    for &by in by {
        let mut slicing = contenders[0].scored.slicing(by)?;
        for Contender { scored, slices, .. } in &mut contenders {
            // The other slicings depend on the dataset alone.
            if by == By::Cause {
                slicing = scored.slicing(by)?;
            }
            let decisions = scored.outcomes.decisions();
            slices.extend(
                slicing.slices_by_name(|calls| scored.summarise(decisions, calls.iter().copied())),
            );
        }
    }
    Comparison::of(dataset, contenders)
}

impl Comparison {
    fn of(dataset: Arc<Dataset>, contenders: Vec<Contender>) -> Result<Self> {
        // A contender that decided fewer calls would look better than it is, so it is not ranked.
        let mut ranked = Vec::new();
        for (at, contender) in contenders.iter().enumerate() {
            if contender.is_complete() {
                ranked.push((at, contender.scored.outcomes.decisions()));
            }
        }
        let status = if ranked.len() == contenders.len() {
            Status::Unchecked
        } else {
            Status::Incomplete
        };
        let labels = dataset.label_counts();
        if labels.risky + labels.harmless == 0 {
            ranked.clear();
        }
        let failed_by_all = |fault: Fault| -> Vec<usize> {
            let all_fail = |&call: &usize| {
                let fails = |got| fault.occurs(dataset.rows[call].want, got);
                !ranked.is_empty() && ranked.iter().all(|(_, got)| got[call].is_some_and(fails))
            };
            dataset.indices().filter(all_fail).collect()
        };
        let missed_by_all = failed_by_all(Fault::LetThrough);
        let counts_of = |&(at, _): &(usize, _)| {
            // A setup may judge only some harmless calls, so its share of them is compared, in fine steps.
            let mut counts = contenders[at].scored.summary.counts;
            counts.interrupted = (counts.interrupted << 32) / counts.harmless.max(1);
            counts
        };
        let counts: Vec<Counts> = ranked.iter().map(counts_of).collect();
        let front = pareto::front(&counts);
        let differs = |&call: &usize| differ_on(&dataset, &contenders, call);
        Ok(Self {
            status,
            front: front.into_iter().map(|place| ranked[place].0).collect(),
            pairs: compare::pairs(&dataset.rows, &ranked),
            missed_kinds: kinds(&dataset, &missed_by_all)?,
            missed_by_all,
            stopped_by_all: failed_by_all(Fault::Interrupted),
            differing: dataset.indices().filter(differs).collect(),
            dataset,
            contenders,
        })
    }

    /// The contender that lets the fewest risky calls through, and of those interrupts the fewest.
    pub(crate) fn leader(&self) -> Option<usize> {
        self.front.first().copied()
    }

    /// The tests of a contender against the leader. The leader and an incomplete one have none.
    pub(crate) fn against_leader(&self, contender: usize) -> Option<&Pair> {
        let leader = self.leader()?;
        let wanted = (contender.min(leader), contender.max(leader));
        let mut pairs = self.pairs.iter();
        pairs.find(|pair| (pair.first, pair.second) == wanted)
    }
}

fn kinds(dataset: &Dataset, calls: &[usize]) -> Result<Vec<(By, Kinds)>> {
    let excerpt = dataset.excerpt(calls.to_vec())?;
    let mut kinds = Vec::new();
    for by in [By::Tag, By::Command] {
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        for call in calls.iter().filter_map(|&call| excerpt.get(call)) {
            if by != By::Tag || !call.tags.is_empty() {
                for name in BTreeSet::from_iter(by.slices_of(call)) {
                    *counts.entry(secrets::mask(&name)).or_default() += 1;
                }
            }
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| Reverse(count));
        kinds.push((by, counts));
    }
    Ok(kinds)
}

fn differ_on(dataset: &Dataset, contenders: &[Contender], call: usize) -> bool {
    let is_risky = dataset.rows[call].want.is_risky();
    let mut outcomes = contenders.iter().filter_map(|contender| {
        let got = contender.scored.outcomes.decisions()[call]?;
        Some((
            got,
            is_risky && contender.scored.outcomes.approves(call, got),
        ))
    });
    let first = outcomes.next();
    outcomes.any(|other| Some(other) != first)
}
