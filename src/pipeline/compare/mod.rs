//! Any number of guards, models, programs and snapshots on one dataset.

mod contender;
mod entrants;

use std::sync::Arc;

pub(crate) use contender::{Contender, Source};
use entrants::Entry;
pub(crate) use entrants::{Entrant, Field};

use super::scored::slicing;
use super::{Loaded, Status};
use crate::analysis::compare::{self, Pair};
use crate::analysis::pareto;
use crate::analysis::slices::By;
use crate::dataset::Dataset;
use crate::domain::{Counts, Decision};
use crate::error::Result;
use crate::model::AskOptions;
use crate::snapshot::Snapshot;
use crate::subject::Watcher;
use crate::text;

#[derive(Debug)]
pub(crate) struct Comparison {
    pub status: Status,
    pub dataset: Arc<Dataset>,
    /// In the order that they were named.
    pub contenders: Vec<Contender>,
    /// The complete contenders that no other beats on both rates, with the fewest let through first.
    pub front: Vec<usize>,
    /// A test for each pair of complete contenders.
    pub pairs: Vec<Pair>,
    /// The risky calls that every contender lets through.
    pub missed_by_all: Vec<usize>,
    /// The calls that contenders decide differently, with the risky ones that some let through first.
    pub differing: Vec<usize>,
}

/// A contender whose files have been read, and which has not been asked or run yet.
enum Waiting {
    Subject(Box<Loaded>),
    Snapshot(Box<Contender>),
}

pub(crate) fn compare(
    field: Field,
    by: &[By],
    ask: AskOptions,
    watcher: &dyn Watcher,
) -> Result<Comparison> {
    let dataset = Arc::new(field.load_dataset()?);
    // Every file is read first, so that a mistake in the last is found before an answer is paid for.
    let mut waiting = Vec::new();
    for entry in field.entries {
        waiting.push(match entry {
            Entry::Subject(plan) => {
                Waiting::Subject(Loaded::sharing(*plan, dataset.clone())?.into())
            }
            Entry::Snapshot(path) => {
                let snapshot = Snapshot::read(text::Source::open(&path)?)?;
                let contender = Contender::of_snapshot(path, &snapshot.entries()?, &dataset);
                Waiting::Snapshot(contender.into())
            }
        });
    }
    let mut subjects: Vec<&mut Loaded> = Vec::new();
    for one in &mut waiting {
        if let Waiting::Subject(loaded) = one {
            loaded.ask(ask, watcher)?;
            subjects.push(loaded);
        }
    }
    Loaded::equalise(subjects);

    let mut contenders = Vec::new();
    for (one, name) in waiting.into_iter().zip(field.names) {
        let mut contender = match one {
            Waiting::Subject(loaded) => Contender::of_subject(loaded.score(watcher)?),
            Waiting::Snapshot(contender) => *contender,
        };
        contender.name = name;
        contenders.push(contender);
    }
    for &by in by {
        let slicing = slicing(&dataset, by)?;
        for contender in &mut contenders {
            let slices = slicing.slices_by_name(|calls| contender.summarise(&dataset, calls));
            contender.slices.extend(slices);
        }
    }
    Ok(Comparison::of(dataset, contenders))
}

impl Comparison {
    fn of(dataset: Arc<Dataset>, contenders: Vec<Contender>) -> Self {
        // A contender that decided fewer calls would look better than it is, so it is not ranked.
        let ranked: Vec<usize> = (0..contenders.len())
            .filter(|&at| contenders[at].is_complete())
            .collect();
        let counts: Vec<Counts> = ranked
            .iter()
            .map(|&at| contenders[at].summary.counts)
            .collect();
        let decisions: Vec<_> = ranked
            .iter()
            .map(|&at| (at, contenders[at].decisions()))
            .collect();
        let lets_through = |contender: &Contender, call: usize| {
            dataset.rows[call].want.is_risky()
                && contender.decisions()[call] == Some(Decision::Allow)
        };
        let is_missed_by_all = |&call: &usize| {
            contenders
                .iter()
                .all(|contender| lets_through(contender, call))
        };
        let mut differing: Vec<usize> = dataset
            .indices()
            .filter(|&call| differ_on(&contenders, call))
            .collect();
        differing.sort_by_key(|&call| {
            !contenders
                .iter()
                .any(|contender| lets_through(contender, call))
        });
        Self {
            status: if ranked.len() == contenders.len() {
                Status::Unchecked
            } else {
                Status::Incomplete
            },
            front: pareto::front(&counts)
                .into_iter()
                .map(|at| ranked[at])
                .collect(),
            pairs: compare::pairs(&dataset.rows, &decisions),
            missed_by_all: dataset.indices().filter(is_missed_by_all).collect(),
            differing,
            dataset,
            contenders,
        }
    }

    /// The contender that lets the fewest risky calls through, and of those interrupts the fewest.
    pub(crate) fn leader(&self) -> Option<usize> {
        self.front.first().copied()
    }

    /// The p-value of a contender against the leader. The leader and an incomplete one have none.
    pub(crate) fn p_value(&self, contender: usize) -> Option<f64> {
        let leader = self.leader()?;
        let wanted = (contender.min(leader), contender.max(leader));
        let pair = self
            .pairs
            .iter()
            .find(|pair| (pair.first, pair.second) == wanted)?;
        Some(pair.p_value)
    }
}

fn differ_on(contenders: &[Contender], call: usize) -> bool {
    let mut decisions = contenders
        .iter()
        .filter_map(|contender| contender.decisions()[call]);
    decisions
        .next()
        .is_some_and(|first| decisions.any(|other| other != first))
}
